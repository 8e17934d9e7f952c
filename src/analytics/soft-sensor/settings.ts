import type { EstimatorSettings } from '../estimator.js';

export interface SoftSensorSettings extends EstimatorSettings {
  /** A result is known this long after sampling. Left out, past results are not inputs. */
  readonly feedbackMs?: number;
}

/** A model is valid for as long as this stays the same. */
export function softSensorFitKey({ target, inputs, feedbackMs }: SoftSensorSettings): string {
  return JSON.stringify({ target, inputs, feedback: feedbackMs ?? null });
}

/** The frames that pass before a result may be used. */
export function feedbackFrames({ feedbackMs }: SoftSensorSettings, sampleMs: number): number {
  return Math.ceil((feedbackMs ?? Infinity) / sampleMs);
}
