// A smooth, slow tag that nothing else explains, such as a bearing's temperature, has not shown its
// range in a short history. Judged by that range it would raise an alarm within minutes.
import { addOuterProduct, Precision } from '../../numerics/precision.js';
import { clamp, standardDeviation } from '../../numerics/summary-statistics.js';
import type { HeldOutBlock } from './held-out.js';
import { DAY_MS, followFrames } from './pace.js';
import { stepDeviation } from './scaling.js';

/** A series is slow if its means over this part of the history still vary as much as it does. */
const BLOCK_SHARE = 0.05;
/** A day is never taken to vary by more than this many times what history did. */
const MOST_EXTRAPOLATION = 300;
const LEVEL_DOUBT = 10;
/** In scales. Less than this is not worth training more gases to check. */
const NEGLIGIBLE = 0.5;

/**
 * For each axis, how far it may move by itself, as a standard deviation. `holdOut` is called only
 * if that seems far: a return to modes that other periods have shown is not wander.
 */
export function estimateWander(
  points: readonly Float64Array[],
  { stepMs, frameCount }: { stepMs: number; frameCount: number },
  holdOut: () => HeldOutBlock[],
): number[] {
  const unfollowed = Math.min(1, followFrames(stepMs, frameCount) / frameCount);
  // A random walk's variance grows in step with time, so it is given that of a whole day.
  const days = clamp(DAY_MS / stepMs / frameCount, unfollowed, MOST_EXTRAPOLATION);
  const linear = unexplainedParts(points);
  const wanders = linear.map((own, axis) => {
    const tag = new Float64Array(points.length).map((_, row) => points[row][axis]);
    const isSmooth = between(1 - (stepDeviation(tag) / standardDeviation(tag)) ** 2, 0.6, 0.9);
    const isSlow = between(slowShare(tag), 0.3, 0.7);
    const isAlone = between(slowShare(own), 0.1, 0.4);
    // Any tag with a slow part has a less certain level than its number of frames suggests.
    const doubt = LEVEL_DOUBT * unfollowed * slowShare(own) ** 2;
    return standardDeviation(own) * Math.sqrt((isSmooth * isSlow * isAlone) ** 2 * days + doubt);
  });
  if (wanders.every((wander) => wander < NEGLIGIBLE)) return wanders;
  const size = wanders.length;
  const residuals = holdOut().flatMap(({ points, fine }) =>
    points.map((_, row) => fine.subarray(row * size, (row + 1) * size)),
  );
  return unexplainedParts(residuals).map((own, axis) => {
    // What share of the slow variance a gas from other periods fails to explain.
    const left = slowVariance(own) / slowVariance(linear[axis]);
    return wanders[axis] * between(left, 0.01, 0.1);
  });
}

/** 0 up to `from`, rising evenly to 1 at `to`. */
function between(value: number, from: number, to: number): number {
  return clamp((value - from) / (to - from), 0, 1) || 0;
}

/** The mean square of a centred series' long moving mean. */
function slowVariance(series: Float64Array): number {
  const block = Math.round(BLOCK_SHARE * series.length);
  let [total, squares] = [0, 0];
  for (let row = 0; row < series.length; row++) {
    total += series[row] - (row >= block ? series[row - block] : 0);
    if (row >= block - 1) squares += (total / block) ** 2;
  }
  return squares / (series.length - block + 1);
}

function slowShare(series: Float64Array): number {
  return Math.min(1, slowVariance(series) / standardDeviation(series) ** 2) || 0;
}

/** A column for each axis: what is left of it after regression on the others. */
function unexplainedParts(points: readonly Float64Array[]): Float64Array[] {
  const size = points[0].length;
  const scatter = new Float64Array(size * size);
  for (const point of points) addOuterProduct(scatter, point);
  const precision = Precision.of(size, (a, b) => {
    const covariance = scatter[a * size + b] / points.length;
    return a === b ? covariance * (1 + 1e-4) + 1e-6 : covariance;
  });
  const parts = Array.from({ length: size }, () => new Float64Array(points.length));
  const pull = new Float64Array(size);
  points.forEach((point, row) => {
    precision.measure(point, pull);
    for (let axis = 0; axis < size; axis++)
      parts[axis][row] = pull[axis] / precision.diagonal[axis];
  });
  return parts;
}
