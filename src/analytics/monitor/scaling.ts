import { addOuterProduct, Precision } from '../../numerics/precision.js';
import { clamp, mean, standardDeviation } from '../../numerics/summary-statistics.js';
import { DAY_MS, followFrames } from './pace.js';

/** A smooth tag must not be so fine a measure that the gas sees nothing else. */
const LEAST_SCALE_DEVIATIONS = 0.1;
/** A tag that never moved is scaled by this part of its value, or of 1 if that is zero. */
const CONSTANT_SCALE = 0.1;
/** A tag is slow if its means over this part of the history still vary as much as it does. */
const BLOCK_SHARE = 0.05;
/** A day is never taken to vary by more than this many times what history did. */
const MOST_EXTRAPOLATION = 300;
const LEVEL_DOUBT = 10;

/** A tag becomes an axis of the gas as (value − centre) / scale. */
export interface Axis {
  readonly centre: number;
  readonly scale: number;
  /** Its standard deviation from frame to frame, in scales. */
  readonly noise: number;
  /** How far it may yet move by itself, as a standard deviation in scales. */
  readonly wander: number;
}

/**
 * Scales each tag by what in it carries no information: its noise, and its wander. The gas then
 * spends its units on loads and modes.
 */
export function fitAxes(columns: readonly Float64Array[], stepMs: number, frames: number): Axis[] {
  const centres = columns.map(mean);
  const deviations = columns.map((column) =>
    column.every((value) => Math.abs(value - column[0]) <= 1e-12 * Math.abs(value))
      ? 0
      : standardDeviation(column),
  );
  const standard = columns.map((column, axis) =>
    column.map((value) => (deviations[axis] ? (value - centres[axis]) / deviations[axis] : 0)),
  );
  const unexplained = unexplainedParts(standard);
  return centres.map((centre, axis) => {
    if (!deviations[axis]) {
      return { centre, scale: CONSTANT_SCALE * (Math.abs(centre) || 1), noise: 0, wander: 0 };
    }
    const noise = stepDeviation(standard[axis]);
    const wander = wanderOf(standard[axis], unexplained[axis], stepMs, frames);
    const scale = Math.hypot(noise, wander, LEAST_SCALE_DEVIATIONS);
    return {
      centre,
      scale: scale * deviations[axis],
      noise: noise / scale,
      wander: wander / scale,
    };
  });
}

/**
 * A smooth, slow tag that no other explains has not shown its range in a short history. Taken as a random
 * walk, its variance grows in step with time, so it is given that of a whole day.
 */
function wanderOf(tag: Float64Array, own: Float64Array, stepMs: number, frames: number): number {
  const between = (value: number, from: number, to: number): number =>
    clamp((value - from) / (to - from), 0, 1);
  const ownSlowShare = slowShare(own);
  const isSmooth = between(1 - stepDeviation(tag) ** 2, 0.6, 0.9);
  const isSlow = between(slowShare(tag), 0.3, 0.7);
  const isAlone = between(ownSlowShare, 0.1, 0.4);
  const walks = (isSmooth * isSlow * isAlone) ** 2;
  const unfollowed = Math.min(1, followFrames(stepMs, frames) / frames);
  const days = clamp(DAY_MS / stepMs / frames, unfollowed, MOST_EXTRAPOLATION);
  // Any tag with a slow part has a less certain level than its number of frames suggests.
  const doubt = LEVEL_DOUBT * unfollowed * ownSlowShare ** 2;
  return standardDeviation(own) * Math.sqrt(walks * days + doubt);
}

/** The part of a centred series' variance that survives a long moving mean. */
function slowShare(series: Float64Array): number {
  const block = Math.round(BLOCK_SHARE * series.length);
  let [total, slow] = [0, 0];
  for (let row = 0; row < series.length; row++) {
    total += series[row] - (row >= block ? series[row - block] : 0);
    if (row >= block - 1) slow += (total / block) ** 2;
  }
  return Math.min(1, slow / (series.length - block + 1) / standardDeviation(series) ** 2) || 0;
}

function stepDeviation(series: Float64Array): number {
  let squares = 0;
  for (let row = 1; row < series.length; row++) squares += (series[row] - series[row - 1]) ** 2;
  return Math.sqrt(squares / (2 * (series.length - 1)));
}

/** What is left of each standardised column after regression on the others. */
function unexplainedParts(columns: readonly Float64Array[]): Float64Array[] {
  const size = columns.length;
  const count = columns[0].length;
  const [point, pull] = [new Float64Array(size), new Float64Array(size)];
  const pointAt = (row: number): Float64Array => {
    for (let axis = 0; axis < size; axis++) point[axis] = columns[axis][row];
    return point;
  };
  const scatter = new Float64Array(size * size);
  for (let row = 0; row < count; row++) addOuterProduct(scatter, pointAt(row));
  const precision = Precision.of(
    size,
    (a, b) => scatter[a * size + b] / count + (a === b ? 1e-4 : 0),
  );
  const parts = columns.map(() => new Float64Array(count));
  for (let row = 0; row < count; row++) {
    precision.measure(pointAt(row), pull);
    for (let axis = 0; axis < size; axis++)
      parts[axis][row] = pull[axis] / precision.diagonal[axis];
  }
  return parts;
}
