import { lastAtMost } from '../../numerics/bisection.js';
import { type Bias, type BiasModel, BiasTracker } from './bias-tracker.js';
import { FrameRing, type SavedRing } from './frame-ring.js';

/** Values are scaled. */
interface Entry {
  readonly frame: number;
  readonly value: number;
  /** From what the model said of that frame, if it said anything, and the variance it added. */
  difference?: number;
  doubt?: number;
}

export interface SavedResults {
  readonly entries: Entry[];
  readonly estimates: SavedRing;
  readonly doubts: SavedRing;
}

/** Older results have next to no weight in the bias. */
const REMEMBERED = 128;
/** In standard deviations. Errors have long tails, and only a blunder should be left out. */
const BLUNDER = 10;

/** Recent lab results, each beside what the model had made of the frame it was sampled in. */
export class ResultLog {
  readonly #entries: Entry[];
  readonly #estimates: FrameRing;
  readonly #doubts: FrameRing;
  readonly #delayFrames: number;
  #newestKnown = -Infinity;

  /** A result that comes more than `reachFrames` after sampling finds no estimate to go beside. */
  constructor(delayFrames: number, reachFrames: number, saved?: SavedResults) {
    this.#delayFrames = delayFrames;
    this.#entries = saved?.entries.map((entry) => ({ ...entry })) ?? [];
    this.#estimates = new FrameRing(reachFrames, saved?.estimates);
    this.#doubts = new FrameRing(reachFrames, saved?.doubts);
  }

  /** NaN withdraws. */
  note(frame: number, value: number): void {
    const at = this.#lastUpTo(frame);
    const old = this.#entries[at]?.frame === frame ? this.#entries.splice(at, 1)[0] : undefined;
    if (!Number.isFinite(value)) return;
    const entry: Entry = { ...old, frame, value };
    if (old?.difference === undefined) this.#compare(entry);
    else entry.difference = old.difference + value - old.value;
    this.#entries.splice(old ? at : at + 1, 0, entry);
  }

  /** Makes known the results whose delay has passed by `frame`. */
  advanceTo(frame: number): void {
    this.#newestKnown = frame - this.#delayFrames;
    this.#entries.splice(0, Math.max(0, this.#lastUpTo(this.#newestKnown) + 1 - REMEMBERED));
  }

  noteEstimate(frame: number, estimate: number, doubt: number): void {
    this.#estimates.put(frame, estimate);
    this.#doubts.put(frame, doubt);
    const entry = this.#entries[this.#lastUpTo(frame)];
    if (entry?.frame === frame) this.#compare(entry);
  }

  /** NaN for none, and for a blunder: one far from the estimate, with no neighbour to bear it out. */
  believedAt(frame: number, usualVariance: number): number {
    const at = this.#lastUpTo(frame);
    const entry = this.#known(at);
    if (entry?.frame !== frame) return Number.NaN;
    const { value, difference = value, doubt = 1 } = entry;
    if (difference ** 2 < BLUNDER ** 2 * (usualVariance + doubt)) return value;
    const isBorneOut = [this.#known(at - 1), this.#known(at + 1)].some(
      (other) => other && Math.abs(other.value - value) < Math.abs(difference) / 2,
    );
    return isBorneOut ? value : Number.NaN;
  }

  /** Worked out afresh, as results come in any order and can be corrected. */
  biasAt(frame: number, model: BiasModel): Bias {
    const tracker = new BiasTracker(model);
    for (const entry of this.#entries) {
      if (entry.frame > this.#newestKnown) break;
      if (entry.difference !== undefined) tracker.add(entry.frame, entry.difference, entry.doubt);
    }
    return tracker.at(frame);
  }

  save(): SavedResults {
    const entries = this.#entries.map((entry) => ({ ...entry }));
    return { entries, estimates: this.#estimates.save(), doubts: this.#doubts.save() };
  }

  #known(at: number): Entry | undefined {
    return this.#entries[at]?.frame <= this.#newestKnown ? this.#entries[at] : undefined;
  }

  #compare(entry: Entry): void {
    const estimate = this.#estimates.at(entry.frame);
    if (Number.isNaN(estimate)) return;
    entry.difference = entry.value - estimate;
    entry.doubt = this.#doubts.at(entry.frame);
  }

  #lastUpTo(frame: number): number {
    return lastAtMost(this.#entries.length, (at) => this.#entries[at].frame, frame);
  }
}
