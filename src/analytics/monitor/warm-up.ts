import { packFloats, unpackFloats } from '../../numerics/packed-floats.js';
import { clamp, quantile } from '../../numerics/summary-statistics.js';
import { fitNormalModel, type NormalModel } from './normal-model.js';
import { DAY_MS, leastFrames } from './pace.js';
import { chooseTrainingRows } from './training-rows.js';

/** Bounds the memory, the checkpoint and the one step that fits the model. */
const MOST_VALUES = 8000;
const MOST_FRAMES = 1440;
/** Monitors that started together end up to this many frames apart, so that no scan fits all. */
const STAGGER_FRAMES = 100;
const SEED = 1;

export interface WarmUpState {
  /** For each frame, its values and then the time since the frame before. */
  readonly rows: string;
  readonly lastMs?: number;
}

/** Collects a day of frames, or as many as fit, and trains on them. */
export class WarmUp {
  readonly #tags: readonly string[];
  readonly #sampleMs: number;
  readonly #width: number;
  readonly #mostFrames: number;
  readonly #rows: Float32Array;
  #count: number;
  #lastMs: number | undefined;

  constructor(tags: readonly string[], sampleMs: number, state?: WarmUpState) {
    const saved = unpackFloats(state?.rows ?? '');
    this.#tags = tags;
    this.#sampleMs = sampleMs;
    this.#width = tags.length + 1;
    const fitting = Math.min(MOST_FRAMES, Math.floor(MOST_VALUES / tags.length));
    this.#mostFrames = Math.max(fitting, leastFrames(0, tags.length));
    this.#rows = new Float32Array((this.#mostFrames + STAGGER_FRAMES) * this.#width);
    this.#rows.set(saved);
    this.#count = saved.length / this.#width;
    this.#lastMs = state?.lastMs;
  }

  /** Returns the model once there is one. */
  add(timeMs: number, values: Float64Array, slots: readonly number[]): NormalModel | undefined {
    if (!slots.some((slot) => Number.isFinite(values[slot]))) return undefined;
    const at = this.#count++ * this.#width;
    for (let tag = 0; tag < slots.length; tag++) this.#rows[at + tag] = values[slots[tag]];
    this.#rows[at + slots.length] = timeMs - (this.#lastMs ?? Number.NaN);
    this.#lastMs = timeMs;
    const isFull = this.#count * this.#width === this.#rows.length;
    if (!isFull && !this.#isDue()) return undefined;
    const model = this.#fit();
    if (!model && isFull) {
      const dropped = Math.ceil(this.#count / 4);
      this.#rows.copyWithin(0, dropped * this.#width);
      this.#count -= dropped;
    }
    return model;
  }

  save(): WarmUpState {
    const rows = packFloats(this.#rows.subarray(0, this.#count * this.#width));
    return { rows, lastMs: this.#lastMs };
  }

  #isDue(): boolean {
    const stepMs = this.#stepMs(9);
    const least = leastFrames(stepMs, this.#tags.length);
    const wanted = Math.round(clamp(DAY_MS / stepMs, least, this.#mostFrames));
    if (this.#count < wanted) return false;
    // The first frame's low bits stand in for a name, which pure code is not given.
    const bits = new Uint32Array(this.#rows.buffer, 0, this.#width - 1);
    const hash = bits.reduce((sofar, word) => Math.imul(sofar ^ word, 0x9e3779b1) >>> 7, 0);
    return this.#count >= wanted + (hash % Math.min(STAGGER_FRAMES, Math.floor(wanted / 4)));
  }

  /** The median over the latest frames. */
  #stepMs(frames: number): number {
    const first = Math.max(0, this.#count - frames);
    const gaps: number[] = [];
    for (let row = first; row < this.#count; row++)
      gaps.push(this.#rows[(row + 1) * this.#width - 1]);
    return Math.max(this.#sampleMs, quantile(gaps, 0.5) || 0);
  }

  #fit(): NormalModel | undefined {
    const usable = Array.from({ length: this.#count }, (_, row) => row);
    const columns = this.#tags.map((_, tag) =>
      Float64Array.from(usable, (row) => this.#rows[row * this.#width + tag]),
    );
    const stepMs = this.#stepMs(this.#count);
    const rows = chooseTrainingRows(columns, usable, stepMs);
    return 'waitingFor' in rows
      ? undefined
      : fitNormalModel(this.#tags, rows, { stepMs, seed: SEED });
  }
}
