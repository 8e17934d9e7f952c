import { nextRandom, type RandomState } from './random.js';

/**
 * A bounded random sample of a stream (Vitter's algorithm R). It is uniform over the first
 * `memory` items; after that, older items fade with a mean life of `memory` items.
 */
export class Reservoir<Item> {
  readonly items: Item[] = [];
  offered = 0;
  private readonly capacity: number;
  private readonly memory: number;
  private readonly random: RandomState = { counter: 1 };

  constructor(capacity: number, memory: number) {
    this.capacity = capacity;
    this.memory = Math.max(capacity, memory);
  }

  /** The index in `items` at which to put the stream's next item, or −1 to pass it over. */
  nextPlace(): number {
    this.offered++;
    if (this.items.length < this.capacity) return this.items.length;
    const place = Math.floor(nextRandom(this.random) * Math.min(this.offered, this.memory));
    return place < this.capacity ? place : -1;
  }
}
