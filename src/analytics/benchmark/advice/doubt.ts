import type { AdviceModel } from './model.js';

export const NINETY_PERCENT = 1.645;
/** The share of any gain that is in doubt because no curve has exactly the plant's shape. */
const LEAST_SHAPE_DOUBT = 0.03;

/** The standard error of a gain, given the part of it that the fitted coefficients leave. */
export function gainError(advice: AdviceModel, gain: number, fitDeviation: number): number {
  const { excessVariance, trust, irregularity, typicalSaving } = advice;
  // Where the plant is seen to depart from a quadratic, the few bends that were fitted miss about
  // as much as they catch, at each end of a typical move.
  const missed = (2 * irregularity ** 2 * Math.abs(gain)) / typicalSaving;
  const proportional = (LEAST_SHAPE_DOUBT ** 2 + (1 - trust) ** 2) * gain ** 2;
  return Math.sqrt(excessVariance * fitDeviation ** 2 + missed + proportional);
}
