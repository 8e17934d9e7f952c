import { LinkLost, OpcuaFault } from './fault.js';

/** Keeps a reply well below the 800 kB that the library allows a server to send. */
const MAX_BATCH = 5000;
/** A link that breaks under a smaller request did not break because of its size. */
const MIN_SUSPECT_BATCH = 50;
const TOO_LARGE =
  /^Bad(TooManyOperations|(Request|Response|TcpMessage)TooLarge|EncodingLimitsExceeded|OutOfMemory)$/;

type Send<Result> = (start: number, end: number) => Promise<Result[] | null>;

/** How many nodes one request may carry: what the server declares, or less if it proves so. */
export class BatchLimit {
  #size: number;
  #largestServed = 0;

  constructor(configured = MAX_BATCH) {
    this.#size = Math.min(configured, MAX_BATCH);
  }

  get size(): number {
    return this.#size;
  }

  /** Zero, or nothing, means that the server declares no limit. */
  obey(declared: unknown): void {
    if (typeof declared === 'number' && declared >= 1)
      this.#size = Math.min(this.#size, Math.floor(declared));
  }

  /** Sends items `start` to `end` at a time, and returns one result for each of `count` items. */
  async run<Result>(count: number, send: Send<Result>): Promise<Result[]> {
    const batches: Result[][] = [];
    await this.runEach(count, send, (results) => batches.push(results));
    return batches.flat();
  }

  async runEach<Result>(
    count: number,
    send: Send<Result>,
    take: (results: Result[], start: number) => void,
  ): Promise<void> {
    for (let start = 0; start < count; ) {
      const size = Math.min(this.#size, count - start);
      const results = await send(start, start + size).catch((fault: unknown) =>
        this.#refused(fault, size),
      );
      // A short reply cannot be matched to its nodes.
      if (results?.length === size) {
        this.#largestServed = Math.max(this.#largestServed, size);
        take(results, start);
        start += size;
      } else if (size > 1) {
        this.#size = Math.ceil(size / 2);
      } else {
        throw new OpcuaFault('The server gave no result for a request of one node');
      }
    }
  }

  #refused(fault: unknown, size: number): null {
    if (size > 1 && fault instanceof OpcuaFault && TOO_LARGE.test(fault.status ?? '')) return null;
    // Some servers hang up instead of refusing.
    if (fault instanceof LinkLost && size > Math.max(this.#largestServed, MIN_SUSPECT_BATCH)) {
      this.#size = Math.ceil(size / 2);
    }
    throw fault;
  }
}
