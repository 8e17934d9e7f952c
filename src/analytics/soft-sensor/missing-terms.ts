import { unpackFloats } from '../../numerics/packed-floats.js';
import { Precision } from '../../numerics/precision.js';
import { dot } from '../../numerics/summary-statistics.js';

/** Stands in for terms that have no value with what the others predict, and prices the guess. */
export class MissingTerms {
  readonly #precision: Precision;
  /** Of each term with the linear model's estimate. */
  readonly #covariances: Float64Array;
  readonly #variance: number;

  constructor(packedCovariance: string, slopes: Float64Array) {
    const triangle = unpackFloats(packedCovariance);
    const covariance = (a: number, b: number): number =>
      a < b ? covariance(b, a) : triangle[(a * (a + 1)) / 2 + b];
    this.#precision = Precision.of(slopes.length, covariance);
    this.#covariances = slopes.map((_, a) =>
      slopes.reduce((total, slope, b) => total + slope * covariance(a, b), 0),
    );
    this.#variance = dot(slopes, this.#covariances);
  }

  /** Replaces each NaN, and returns the variance that this adds to the estimate. */
  fillIn(point: Float64Array): number {
    const known = this.#covariances.map((value, at) =>
      Number.isNaN(point[at]) ? Number.NaN : value,
    );
    this.#precision.fillIn(point);
    this.#precision.fillIn(known);
    const explained = this.#precision.measure(known, new Float64Array(known.length));
    return Math.max(0, this.#variance - explained);
  }
}
