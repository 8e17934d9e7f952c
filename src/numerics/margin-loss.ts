import { clamp, mean, standardDeviation } from './summary-statistics.js';

/** An error count that also sees near misses, and so varies less from sample to sample. */
export function marginLoss(marginOfTrueClass: number): number {
  return clamp(0.5 - marginOfTrueClass, 0, 1);
}

/** Whether `rival`'s losses on the same points are lower by so many standard errors. */
export function isClearlyLower(
  rival: readonly number[],
  held: readonly number[],
  standardErrors: number,
): boolean {
  const gains = held.map((loss, at) => loss - rival[at]);
  const error = standardDeviation(gains) / Math.sqrt(gains.length);
  // A gain of under one point in all shows nothing, however steady.
  return mean(gains) > Math.max(standardErrors * error, 1 / gains.length);
}
