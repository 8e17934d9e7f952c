import type { MarginCalibration } from '../../numerics/margin-calibration.js';
import { clamp } from '../../numerics/summary-statistics.js';
import type { Verdict } from '../../numerics/svm.js';

const MOST_CONFIDENCE = 0.99;

/** The chance that a verdict is right, by a calibration on `caseCount` cases. */
export function confidenceOf(
  { slope, offsets }: MarginCalibration,
  caseCount: number,
  { label, margin }: Verdict,
): number {
  // Laplace's rule: thirty cases, all right, do not show one error in a hundred.
  const most = Math.min(MOST_CONFIDENCE, (caseCount + 1) / (caseCount + 2));
  return clamp(1 / (1 + Math.exp(-slope * margin - offsets[label])), 1 / offsets.length, most);
}
