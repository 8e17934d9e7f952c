import { LeastSquares } from '../../numerics/least-squares.js';
import {
  dot,
  mean,
  quantileOfSorted,
  sortedValues,
  winsorised,
} from '../../numerics/summary-statistics.js';

/** A few spikes would otherwise decide every correlation. */
const EXTREME_SHARE = 0.005;
const BENDS = [0.2, 0.4, 0.6, 0.8];

/** Without its extremes and its mean. No value becomes 0, which moves no fit. */
export function centred(values: Float64Array): Float64Array {
  const tamed = winsorised(values, EXTREME_SHARE);
  const centre = mean(tamed.filter((value) => !Number.isNaN(value)));
  return tamed.map((value) => value - centre || 0);
}

/** Of centred columns. 0 where either is constant. */
export function correlation(a: Float64Array, b: Float64Array): number {
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
}

/** The share of a centred column's variance that is gone from `left`. */
export function explainedShare(column: Float64Array, left: Float64Array): number {
  return 1 - dot(left, left) / dot(column, column) || 0;
}

/** A constant, and for each variable a line that may bend at its quintiles. */
export function bentLines(variables: readonly Float64Array[], length: number): Float64Array[] {
  const lines = variables.map(centred).flatMap((variable) => {
    const sorted = sortedValues(variable);
    const bends = BENDS.map((share) => quantileOfSorted(sorted, share));
    return [variable, ...bends.map((bend) => variable.map((value) => Math.max(0, value - bend)))];
  });
  return [new Float64Array(length).fill(1), ...lines];
}

/** What `fit` leaves of a column. Rows with no value are left at 0. */
export function unexplained(fit: LeastSquares, values: Float64Array): Float64Array {
  const filled = centred(values);
  let left = fit.residuals(filled);
  if (!values.some(Number.isNaN)) return left;
  // Filling the holes from the fit, over and over, converges on the fit to the known rows.
  for (let round = 0; round < 8; round++) {
    for (let row = 0; row < left.length; row++) {
      if (Number.isNaN(values[row])) filled[row] -= left[row];
    }
    left = fit.residuals(filled);
  }
  return left.map((value, row) => (Number.isNaN(values[row]) ? 0 : value));
}

export function fitOn(variables: readonly Float64Array[], length: number): LeastSquares {
  return new LeastSquares(bentLines(variables, length));
}

/** How many independent rows a centred series in time order is worth. */
export function independentRows(series: Float64Array): number {
  const memory = Math.max(0, correlation(series.subarray(1), series.subarray(0, -1)));
  return Math.max(2, (series.length * (1 - memory)) / (1 + memory));
}
