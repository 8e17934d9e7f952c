import type { Frame, FrameLayout } from '../asset/frame.js';
import { UserError } from '../user-error.js';
import type { Instant, Scenario } from './scenario.js';

/** Serves each frame of a file for one scan, at its own time. The clock jumps over gaps. */
export class FileScenario implements Scenario {
  readonly startMs: number;
  readonly #sampleMs: number;
  readonly #later: Iterable<Frame>;
  readonly #slots: Map<string, number>;
  #served: Frame;

  constructor(layout: FrameLayout, frames: Generator<Frame>) {
    const first = frames.next();
    if (first.done) throw new UserError(`The files hold no row for ${layout.name}.`);
    this.#served = first.value;
    this.startMs = this.#served.timeMs - 1;
    this.#sampleMs = layout.sampleMs;
    this.#later = frames;
    this.#slots = new Map(layout.inputs.map(({ from }, slot) => [from, slot]));
  }

  readonly read = (tag: string): number | string | null => {
    const slot = this.#slots.get(tag) as number;
    const value = this.#served.values[slot];
    return this.#served.texts?.get(slot) ?? (Number.isNaN(value) ? null : value);
  };

  *instants(): Iterable<Instant> {
    yield { timeMs: this.#served.timeMs, lastsMs: this.#sampleMs };
    for (const frame of this.#later) {
      this.#served = frame;
      yield { timeMs: frame.timeMs, lastsMs: this.#sampleMs };
    }
  }
}
