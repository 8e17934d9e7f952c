import { packFloats, unpackFloats } from '../../numerics/packed-floats.js';
import { middleRange, quantile } from '../../numerics/summary-statistics.js';
import { fitNormalModel, type NormalModel } from './normal-model.js';
import { leastFrames, matureMs } from './pace.js';
import { stepDeviation } from './scaling.js';
import { chooseTrainingRows } from './training-rows.js';

/** Bounds the memory, the checkpoint and the one step that fits the model. */
const MOST_VALUES = 8000;
const MOST_FRAMES = 1000;
/** Monitors that started together end up to this many frames apart, so that no scan fits all. */
const STAGGER_FRAMES = 100;
/** Two halves of a tag that wanders often agree by chance. Four parts seldom do. */
const PARTS = 4;
/** The parts agree if their extremes are within this much of the noise, and of their range. */
const AGREEMENT = { noise: 0.2, range: 0.2 };
const SEED = 1;

export interface WarmUpState {
  /** For each kept frame, its values and then the time since the frame before. */
  readonly rows?: string;
  readonly lastMs?: number;
  /** One frame in this many is kept. */
  readonly stride?: number;
  readonly skipped?: number;
  /** Whether to go on for the whole time, however alike the frames are. */
  readonly isPatient: boolean;
}

/**
 * Collects `matureMs` of running and trains on them, keeping ever fewer frames as its room fills.
 * It ends sooner if the plant has only been repeating itself.
 */
export class WarmUp {
  readonly #tags: readonly string[];
  readonly #sampleMs: number;
  readonly #isPatient: boolean;
  readonly #width: number;
  readonly #rows: Float32Array;
  #count: number;
  #stride: number;
  #skipped: number;
  #lastMs: number | undefined;

  constructor(tags: readonly string[], sampleMs: number, state?: WarmUpState) {
    const saved = unpackFloats(state?.rows ?? '');
    const fitting = Math.min(MOST_FRAMES, Math.floor(MOST_VALUES / tags.length));
    const frames = Math.max(fitting, leastFrames(0, tags.length)) + STAGGER_FRAMES;
    this.#tags = tags;
    this.#sampleMs = sampleMs;
    this.#isPatient = state?.isPatient ?? false;
    this.#width = tags.length + 1;
    this.#rows = new Float32Array(frames * this.#width);
    this.#rows.set(saved);
    this.#count = saved.length / this.#width;
    this.#stride = state?.stride ?? 1;
    this.#skipped = state?.skipped ?? 0;
    this.#lastMs = state?.lastMs;
  }

  /** Returns the model once there is one. */
  add(timeMs: number, values: Float64Array, slots: readonly number[]): NormalModel | undefined {
    if (!slots.some((slot) => Number.isFinite(values[slot]))) return undefined;
    const sinceMs = timeMs - (this.#lastMs ?? Number.NaN);
    this.#lastMs = timeMs;
    this.#skipped = (this.#skipped + 1) % this.#stride;
    if (this.#skipped > 0) return undefined;
    const at = this.#count++ * this.#width;
    for (let tag = 0; tag < slots.length; tag++) this.#rows[at + tag] = values[slots[tag]];
    this.#rows[at + slots.length] = sinceMs;

    const stagger = this.#stagger();
    const stepMs = this.#stepMs(9);
    const keptMs = this.#stride * stepMs;
    const wanted = Math.max(leastFrames(keptMs, slots.length), matureMs(stepMs) / keptMs);
    const isFull = this.#count >= this.#rows.length / this.#width - stagger * STAGGER_FRAMES;
    const isDue = this.#count >= wanted + stagger * Math.min(STAGGER_FRAMES, wanted / 10);
    if (!isDue && !isFull) return undefined;
    const isMature = this.#count >= wanted;
    const model = this.#fit(isMature);
    if (!model && isFull) this.#makeRoom(isMature);
    return model;
  }

  save(): WarmUpState {
    return {
      rows: packFloats(this.#rows.subarray(0, this.#count * this.#width)),
      lastMs: this.#lastMs,
      stride: this.#stride,
      skipped: this.#skipped,
      isPatient: this.#isPatient,
    };
  }

  /** From 0 to 1. The first frame's bits stand in for a name, which pure code is not given. */
  #stagger(): number {
    let hash = 0;
    for (let tag = 0; tag < this.#tags.length; tag++) {
      hash = (hash + ((Math.abs(this.#rows[tag]) * 12_345.678) % 1 || 0)) % 1;
    }
    return hash;
  }

  /** The median over the latest frames. */
  #stepMs(frames: number): number {
    const gaps: number[] = [];
    for (let row = Math.max(0, this.#count - frames); row < this.#count; row++) {
      gaps.push(this.#rows[(row + 1) * this.#width - 1]);
    }
    return Math.max(this.#sampleMs, quantile(gaps, 0.5) || 0);
  }

  #fit(isMature: boolean): NormalModel | undefined {
    if (this.#isPatient && !isMature) return undefined;
    const usable = Array.from({ length: this.#count }, (_, row) => row);
    const columns = this.#tags.map((_, tag) =>
      new Float64Array(usable.length).map((_, row) => this.#rows[row * this.#width + tag]),
    );
    const stepMs = this.#stepMs(this.#count);
    const rows = chooseTrainingRows(columns, usable, stepMs * this.#stride);
    if ('waitingFor' in rows || !(isMature || rows.columns.every(repeatsItself))) return undefined;
    return fitNormalModel(this.#tags, rows, { stepMs, stride: this.#stride, seed: SEED });
  }

  /** Keeps every other frame; or, if they already span enough but have gaps, the later half. */
  #makeRoom(isMature: boolean): void {
    const kept = Math.floor(this.#count / 2);
    for (let row = 0; row < kept; row++) {
      const from = (isMature ? this.#count - kept + row : 2 * row) * this.#width;
      this.#rows.copyWithin(row * this.#width, from, from + this.#width);
    }
    this.#count = kept;
    if (!isMature) this.#stride *= 2;
  }
}

function repeatsItself(column: Float64Array): boolean {
  const length = Math.floor(column.length / PARTS);
  const parts = Array.from({ length: PARTS }, (_, part) =>
    middleRange(column.subarray(part * length, (part + 1) * length), 0.05),
  );
  const range = Math.min(...parts.map(([low, high]) => high - low));
  const allowed = AGREEMENT.noise * stepDeviation(column) + AGREEMENT.range * range;
  return [0, 1].every((end) => {
    const ends = parts.map((part) => part[end]);
    return Math.max(...ends) - Math.min(...ends) <= allowed;
  });
}
