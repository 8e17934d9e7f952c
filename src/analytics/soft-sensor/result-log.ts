import { lastAtMost } from '../../numerics/bisection.js';
import { quantile } from '../../numerics/summary-statistics.js';
import { type Bias, type BiasModel, BiasTracker } from './bias-tracker.js';
import { FrameRing, type SavedRing } from './frame-ring.js';
import { COVERAGE } from './model.js';

/** What the sensor made of one frame, scaled. */
export interface Said {
  /** Before the bias is added. */
  readonly estimate: number;
  /** The variance that missing or unusual inputs added. */
  readonly doubt: number;
  readonly bias: number;
  /** Half the interval, before any widening. */
  readonly reach: number;
}

const SAID_KEYS = ['estimate', 'doubt', 'bias', 'reach'] as const;

interface Entry {
  readonly frame: number;
  /** Scaled. */
  readonly value: number;
  readonly said?: Said;
}

export interface SavedResults {
  readonly entries: readonly Entry[];
  readonly said: readonly SavedRing[];
}

/** Older results have next to no weight in the bias. */
const REMEMBERED = 128;
/** In standard deviations. Errors have long tails, and only a blunder should be left out. */
const BLUNDER = 10;
/** Against recent results, the interval from training weighs as much as this many. */
const TRAINING_WEIGHT = 20;
/** Among fewer, one bad result would set the interval. */
const LEAST_TO_WIDEN = 11;

/** Recent lab results, each beside what the sensor had made of the frame it was sampled in. */
export class ResultLog {
  readonly #entries: Entry[];
  readonly #said: readonly FrameRing[];
  readonly #delayFrames: number;
  /** How many of the entries may be used. */
  #known = 0;
  #widening = { newest: undefined as Entry | undefined, factor: 1 };

  /** A result that comes more than `reachFrames` after sampling finds no estimate to go beside. */
  constructor(delayFrames: number, reachFrames: number, saved?: SavedResults) {
    this.#delayFrames = delayFrames;
    this.#entries = [...(saved?.entries ?? [])];
    this.#said = SAID_KEYS.map((_, at) => new FrameRing(reachFrames, saved?.said[at]));
  }

  /** NaN withdraws. */
  note(frame: number, value: number): void {
    const at = this.#lastUpTo(frame);
    const old = this.#entries[at]?.frame === frame ? this.#entries.splice(at, 1)[0] : undefined;
    this.#widening = { newest: undefined, factor: 1 };
    if (!Number.isFinite(value)) return;
    const said = old?.said ?? this.#saidOf(frame);
    this.#entries.splice(old ? at : at + 1, 0, { frame, value, said });
  }

  /** Makes known the results whose delay has passed by `frame`. Call it before what follows. */
  advanceTo(frame: number): void {
    const known = this.#lastUpTo(frame - this.#delayFrames) + 1;
    this.#known = Math.min(known, REMEMBERED);
    this.#entries.splice(0, known - this.#known);
  }

  noteEstimate(frame: number, said: Said): void {
    for (const [at, key] of SAID_KEYS.entries()) this.#said[at].put(frame, said[key]);
    const at = this.#lastUpTo(frame);
    const entry = this.#entries[at];
    if (entry?.frame === frame) this.#entries[at] = { ...entry, said: this.#saidOf(frame) };
  }

  /** NaN for none, and for a blunder: one far from the estimate, with no neighbour to bear it out. */
  believedAt(frame: number, usualVariance: number): number {
    const at = this.#lastUpTo(frame);
    const entry = this.#knownEntry(at);
    if (entry?.frame !== frame) return Number.NaN;
    const { value, said: { estimate, doubt } = { estimate: 0, doubt: 1 } } = entry;
    const difference = Math.abs(value - estimate);
    if (difference < BLUNDER * Math.sqrt(usualVariance + doubt)) return value;
    const isBorneOut = [this.#knownEntry(at - 1), this.#knownEntry(at + 1)].some(
      (other) => other && Math.abs(other.value - value) < difference / 2,
    );
    return isBorneOut ? value : Number.NaN;
  }

  /** Worked out afresh, as results come in any order and can be corrected. */
  biasAt(frame: number, model: BiasModel): Bias {
    const tracker = new BiasTracker(model);
    for (const { frame: sampled, value, said } of this.#entries.slice(0, this.#known)) {
      if (said) tracker.add(sampled, value - said.estimate, said.doubt);
    }
    return tracker.at(frame);
  }

  /** What the interval must be multiplied by to hold its share of recent results. */
  widening(): number {
    const newest = this.#knownEntry(this.#known - 1);
    if (newest === this.#widening.newest) return this.#widening.factor;
    const misses = this.#entries
      .slice(0, this.#known)
      .flatMap(({ value, said }) =>
        said?.reach ? Math.abs(value - said.estimate - said.bias) / said.reach : [],
      );
    const share = misses.length / (misses.length + TRAINING_WEIGHT);
    const factor =
      misses.length < LEAST_TO_WIDEN ? 1 : 1 + share * (quantile(misses, COVERAGE) - 1);
    this.#widening = { newest, factor };
    return factor;
  }

  save(): SavedResults {
    return { entries: [...this.#entries], said: this.#said.map((ring) => ring.save()) };
  }

  #knownEntry(at: number): Entry | undefined {
    return at < this.#known ? this.#entries[at] : undefined;
  }

  #saidOf(frame: number): Said | undefined {
    const [estimate, doubt, bias, reach] = this.#said.map((ring) => ring.at(frame));
    return Number.isFinite(estimate + doubt + bias + reach)
      ? { estimate, doubt, bias, reach }
      : undefined;
  }

  #lastUpTo(frame: number): number {
    return lastAtMost(this.#entries.length, (at) => this.#entries[at].frame, frame);
  }
}
