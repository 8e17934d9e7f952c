import type { Frame, FrameLayout } from '../asset/frame.js';
import type { Instant, Scenario } from './scenario.js';

/** Serves each frame of a file for one scan, at its own time. The clock jumps over gaps. */
export class FileScenario implements Scenario {
  readonly startMs: number;
  readonly #sampleMs: number;
  readonly #frames: AsyncIterable<Frame>;
  readonly #slots: Map<string, number>;
  #served?: Frame;

  constructor(layout: FrameLayout, firstFrameMs: number, frames: AsyncIterable<Frame>) {
    this.startMs = firstFrameMs - 1;
    this.#sampleMs = layout.sampleMs;
    this.#frames = frames;
    this.#slots = new Map(layout.inputs.map(({ from }, slot) => [from, slot]));
  }

  readonly read = (tag: string): number | string | null => {
    const slot = this.#slots.get(tag) ?? -1;
    const value = this.#served?.values[slot] ?? Number.NaN;
    return this.#served?.texts?.get(slot) ?? (Number.isNaN(value) ? null : value);
  };

  async *instants(): AsyncIterable<Instant> {
    for await (const frame of this.#frames) {
      this.#served = frame;
      yield { timeMs: frame.timeMs, lastsMs: this.#sampleMs };
    }
  }
}
