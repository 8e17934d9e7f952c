import type { AssetDefinition } from '../../asset/definition.js';
import { BENCHMARK_PART } from '../../asset/model-parts.js';
import type { ModelVersion } from '../../store/models.js';
import type { TrainingOrder } from './background-trainer.js';

/** Below this no model can be trained, so no process is started. */
export const FEWEST_FRAMES = 30;
const GROWTH_BEFORE_RETRY = 1.25;
const LONGEST_RETRY_PAUSE_MS = 6 * 3_600_000;
/** A first model, made as soon as it could be, is soon outgrown. */
const GROWTH_BEFORE_RETRAINING = 2;

/** A part that the daemon trains again and again: the benchmark, a soft sensor or a classifier. */
export interface RetrainedPart {
  readonly part: string;
  readonly newest?: ModelVersion;
  /** Its estimates no longer agree with the lab. */
  readonly hasDrifted?: boolean;
}

export interface AssetProgress {
  readonly nowMs: number;
  /** Of those that a training would use. */
  readonly storedFrames: number;
  /** The frames that this run has added to history. */
  readonly liveFrames: number;
  readonly retrained: readonly RetrainedPart[];
  readonly learningMonitors: readonly string[];
}

/** Decides when the daemon trains an asset by itself. */
export class TrainingPlan {
  readonly #asset: AssetDefinition;
  readonly #attempts = new Map<string, { atMs: number; storedFrames: number }>();
  #unseenFramesTried = 0;

  constructor(asset: AssetDefinition) {
    this.#asset = asset;
  }

  /** An order that is returned counts as tried. */
  next(progress: AssetProgress): TrainingOrder | undefined {
    const { nowMs, storedFrames, liveFrames, learningMonitors } = progress;
    if (storedFrames < FEWEST_FRAMES) return undefined;
    const parts = progress.retrained
      .filter((each) => this.#isDue(each, progress))
      .map(({ part }) => part);
    for (const part of parts) this.#attempts.set(part, { atMs: nowMs, storedFrames });
    // A monitor warms up on live frames by itself. Training helps only with frames it never saw.
    const unseenFrames = storedFrames - liveFrames;
    if (unseenFrames >= FEWEST_FRAMES + this.#unseenFramesTried && learningMonitors.length > 0) {
      this.#unseenFramesTried = unseenFrames;
      parts.push(...learningMonitors);
    }
    return parts.length > 0 ? { asset: this.#asset, parts } : undefined;
  }

  #isDue(
    { part, newest, hasDrifted }: RetrainedPart,
    { nowMs, storedFrames }: AssetProgress,
  ): boolean {
    const { everyMs, spanMs } = this.#asset.training;
    const attempt = this.#attempts.get(part);
    const mayRetry =
      !attempt ||
      storedFrames >= GROWTH_BEFORE_RETRY * attempt.storedFrames ||
      Math.abs(nowMs - attempt.atMs) >= LONGEST_RETRY_PAUSE_MS;
    if (!mayRetry) return false;
    if (!newest) return true;
    if (everyMs === false) return false;
    // A model brought from elsewhere is not replaced by one that knows far less. For the other
    // parts that is a matter of lab results, which only the training process can count.
    if (part === BENCHMARK_PART && 2 * storedFrames < newest.frameCount) return false;
    const usedMostOfSpan = newest.toMs - newest.fromMs >= spanMs / GROWTH_BEFORE_RETRAINING;
    const isOutgrown =
      newest.automatic &&
      !usedMostOfSpan &&
      storedFrames >= GROWTH_BEFORE_RETRAINING * newest.frameCount;
    const ageMs = nowMs - newest.trainedAtMs;
    return (
      isOutgrown || ageMs >= (hasDrifted ? Math.min(everyMs, LONGEST_RETRY_PAUSE_MS) : everyMs)
    );
  }
}
