import { packFloats, unpackFloats } from '../../numerics/packed-floats.js';
import type { SoftSensorModel } from './model.js';

/** A result, beside the estimate for the time of its sample. */
export interface Comparison {
  readonly timeMs: number;
  readonly result: number;
  readonly value: number;
  /** Half the 90 % interval. */
  readonly reach: number;
}

/** Scaled, and packed. Frames count from `firstFrame`. */
export interface PackedComparisons {
  readonly firstFrame: number;
  readonly columns: readonly string[];
}

export function packComparisons(
  frames: Float64Array,
  results: Float64Array,
  values: Float64Array,
  reaches: Float64Array,
): PackedComparisons {
  const columns = [frames.map((frame) => frame - frames[0]), results, values, reaches];
  return {
    firstFrame: frames[0],
    columns: columns.map((each) => packFloats(Float32Array.from(each))),
  };
}

/** Some of the results that validated the model. */
export function validationComparisons({
  validation,
  target,
  sampleMs,
}: SoftSensorModel): Comparison[] {
  const [frames, results, values, reaches] = validation.shown.columns.map(unpackFloats);
  return Array.from(frames, (frame, at) => ({
    timeMs: (validation.shown.firstFrame + frame) * sampleMs,
    result: target.centre + target.scale * results[at],
    value: target.centre + target.scale * values[at],
    reach: target.scale * reaches[at],
  }));
}
