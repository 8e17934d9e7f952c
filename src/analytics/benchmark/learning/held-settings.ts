// Where the levers have really been held together. Settings are offsets, in standard deviations.
import { LeastSquares } from '../../../numerics/least-squares.js';
import {
  dot,
  middleRange,
  quantile,
  sortedValues,
  spreadIndices,
} from '../../../numerics/summary-statistics.js';

/** Advice leaves out this share of operation at each end of a lever's range. */
const RARE = 0.01;
/** A setting needs this many held ones near it. */
const NEIGHBOURS = 3;
/** "Near" is never less than this for each lever. */
const LEAST_REACH = 0.5;
/** Levers that move in step may still part by this much. */
const LEAST_FREEDOM = 0.02;

function squaredDistance(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] - b[at]) ** 2;
  return total;
}

/** Rows that turn a setting into uncorrelated parts of unit variance. */
function decorrelation(settings: readonly Float64Array[]): number[][] {
  const columns = [...settings[0]].map((_, lever) =>
    Float64Array.from(settings, (setting) => setting[lever]),
  );
  return columns.map((column, lever) => {
    const earlier = new LeastSquares(columns.slice(0, lever));
    const free = earlier.residuals(column);
    const deviation = Math.max(LEAST_FREEDOM, Math.sqrt(dot(free, free) / free.length));
    return [...earlier.coefficients(column).map((slope) => -slope / deviation), 1 / deviation];
  });
}

export interface HeldRegion {
  readonly low: readonly number[];
  readonly high: readonly number[];
  readonly allows: (setting: Float64Array) => boolean;
}

export class HeldSettings {
  readonly #rows: readonly number[][];
  /** The range of each uncorrelated part, which bounds how far levers that move in step may part. */
  readonly #ranges: readonly (readonly [number, number])[];
  readonly #squaredRadius: number;
  readonly #squaredReach: number;

  /** `nearby` is a typical set of what `region` will be given. */
  constructor(all: readonly Float64Array[], nearby: readonly Float64Array[]) {
    this.#rows = decorrelation(all);
    this.#ranges = this.#rows.map((row) =>
      middleRange(
        all.map((setting) => dot(row, setting)),
        RARE / 2,
      ),
    );
    this.#squaredRadius = quantile(
      all.map((setting) => this.#squaredLength(setting)),
      1 - RARE / 2,
    );
    const reaches = spreadIndices(nearby.length, 100).map(
      (at) => sortedValues(nearby.map((other) => squaredDistance(nearby[at], other)))[NEIGHBOURS],
    );
    this.#squaredReach = Math.max(LEAST_REACH ** 2 * all[0].length, quantile(reaches, 0.95) || 0);
  }

  /** Inside each lever's range, inside the ellipsoid of all operation, and in no gap. */
  region(nearby: readonly Float64Array[]): HeldRegion {
    const ranges = this.#rows.map((_, lever) =>
      middleRange(
        nearby.map((setting) => setting[lever]),
        RARE,
      ),
    );
    return {
      low: ranges.map(([low]) => low),
      high: ranges.map(([, high]) => high),
      allows: (setting) => {
        if (this.#squaredLength(setting) > this.#squaredRadius) return false;
        const isOutside = (row: number[], at: number): boolean => {
          const part = dot(row, setting);
          return part < this.#ranges[at][0] || part > this.#ranges[at][1];
        };
        if (this.#rows.some(isOutside)) return false;
        let wanted = NEIGHBOURS;
        return nearby.some(
          (held) => squaredDistance(setting, held) <= this.#squaredReach && --wanted === 0,
        );
      },
    };
  }

  #squaredLength(setting: Float64Array): number {
    return this.#rows.reduce((total, row) => total + dot(row, setting) ** 2, 0);
  }
}
