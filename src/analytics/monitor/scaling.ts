import { mean, standardDeviation } from '../../numerics/summary-statistics.js';

/** A smooth tag must not be so fine a measure that the gas sees nothing else. */
const LEAST_SCALE_DEVIATIONS = 0.1;
/** A tag that never moved is scaled by this part of its value, or of 1 if that is zero. */
const CONSTANT_SCALE = 0.1;

/** A tag becomes an axis of the gas as (value − centre) / scale. */
export interface Axis {
  readonly centre: number;
  readonly scale: number;
  /** Its standard deviation from frame to frame, in scales. */
  readonly noise: number;
  /** How far it may yet move by itself, as a standard deviation in scales. */
  readonly wander: number;
}

/** Scaled by its noise, a tag draws the gas's units to loads and modes, and not to that noise. */
export function fitAxis(column: Float64Array): Axis {
  const centre = mean(column);
  if (column.every((value) => Math.abs(value - column[0]) <= 1e-12 * Math.abs(value) + 1e-100)) {
    return {
      centre,
      scale: CONSTANT_SCALE * (Math.abs(centre) > 1e-100 ? Math.abs(centre) : 1),
      noise: 0,
      wander: 0,
    };
  }
  const noise = stepDeviation(column);
  const scale = Math.hypot(noise, LEAST_SCALE_DEVIATIONS * standardDeviation(column));
  return { centre, scale, noise: noise / scale, wander: 0 };
}

/** Wander carries no more information than noise does, so it widens the scale too. */
export function withWander({ centre, scale, noise }: Axis, wander: number): Axis {
  const widening = Math.hypot(1, wander);
  return { centre, scale: scale * widening, noise: noise / widening, wander: wander / widening };
}

export function pointsOf(columns: readonly Float64Array[], axes: readonly Axis[]): Float64Array[] {
  const size = axes.length;
  const count = columns[0].length;
  const values = new Float64Array(count * size);
  axes.forEach(({ centre, scale }, axis) => {
    const column = columns[axis];
    for (let row = 0; row < count; row++)
      values[row * size + axis] = (column[row] - centre) / scale;
  });
  return Array.from({ length: count }, (_, row) => values.subarray(row * size, (row + 1) * size));
}

export function stepDeviation(series: Float64Array): number {
  let squares = 0;
  for (let row = 1; row < series.length; row++) squares += (series[row] - series[row - 1]) ** 2;
  return Math.sqrt(squares / (2 * (series.length - 1)));
}
