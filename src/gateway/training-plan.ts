import type { AssetDefinition } from '../asset/definition.js';
import type { ModelVersion } from '../store/models.js';
import type { TrainingOrder } from './background-trainer.js';

/** Below this no model can be trained, so no process is started. */
export const FEWEST_FRAMES = 30;
const GROWTH_BEFORE_RETRY = 1.25;
const LONGEST_RETRY_PAUSE_MS = 6 * 3_600_000;
/** A first model, made as soon as it could be, is soon outgrown. */
const GROWTH_BEFORE_RETRAINING = 2;

export interface AssetProgress {
  readonly nowMs: number;
  readonly storedFrames: number;
  /** The frames that this run has added to history. */
  readonly liveFrames: number;
  readonly benchmark?: ModelVersion;
  readonly learningMonitors: readonly string[];
}

/** Decides when the daemon trains an asset by itself. */
export class TrainingPlan {
  readonly #asset: AssetDefinition;
  #attempt = { atMs: Number.NEGATIVE_INFINITY, storedFrames: 0, unseenFrames: 0 };

  constructor(asset: AssetDefinition) {
    this.#asset = asset;
  }

  /** An order that is returned counts as tried. */
  next(progress: AssetProgress): TrainingOrder | undefined {
    const { nowMs, storedFrames, liveFrames, learningMonitors } = progress;
    if (storedFrames < FEWEST_FRAMES) return undefined;
    // A monitor warms up on live frames by itself. Training helps only with frames it never saw.
    const unseenFrames = storedFrames - liveFrames;
    const hasUnseen = unseenFrames >= FEWEST_FRAMES + this.#attempt.unseenFrames;
    const monitorParts = hasUnseen ? learningMonitors : [];
    if (monitorParts.length === 0 && !this.#isBenchmarkDue(progress)) return undefined;
    this.#attempt = { atMs: nowMs, storedFrames, unseenFrames };
    return { asset: this.#asset, monitorParts };
  }

  #isBenchmarkDue({ nowMs, storedFrames, benchmark }: AssetProgress): boolean {
    const { everyMs, spanMs } = this.#asset.training;
    const mayRetry =
      storedFrames >= GROWTH_BEFORE_RETRY * this.#attempt.storedFrames ||
      Math.abs(nowMs - this.#attempt.atMs) >= LONGEST_RETRY_PAUSE_MS;
    if (!this.#asset.benchmark || !mayRetry) return false;
    if (!benchmark) return true;
    // A model brought from elsewhere is not replaced by one that knows far less.
    if (everyMs === false || 2 * storedFrames < benchmark.frameCount) return false;
    const usedMostOfSpan = benchmark.toMs - benchmark.fromMs >= spanMs / GROWTH_BEFORE_RETRAINING;
    const isOutgrown =
      benchmark.automatic &&
      !usedMostOfSpan &&
      storedFrames >= GROWTH_BEFORE_RETRAINING * benchmark.frameCount;
    return isOutgrown || nowMs - benchmark.trainedAtMs >= everyMs;
  }
}
