// Where the levers have really been held together. Settings are offsets, in standard deviations.
import { LeastSquares } from '../../../numerics/least-squares.js';
import {
  dot,
  middleRange,
  quantile,
  quantileOfSorted,
  sortedValues,
  spreadIndices,
} from '../../../numerics/summary-statistics.js';

/** Advice leaves out this share of operation at each end of a lever's range. */
const RARE = 0.01;
/** A setting needs this many held ones near it. */
const NEIGHBOURS = 3;
/** "Near" is a multiple of a cluster's size, or of each lever's standard deviation if that is less. */
const REACH = { ofCluster: 2, ofLever: 0.5 };
const CLUSTER_SHARE = 0.1;
/** Keeps a direction in which nothing varies from dividing by zero. */
const LEAST_FREEDOM = 0.02;
const SAMPLED_FOR_QUADRATIC = 500;

function squaredDistance(a: Float64Array, b: Float64Array): number {
  let total = 0;
  for (let at = 0; at < a.length; at++) total += (a[at] - b[at]) ** 2;
  return total;
}

function quadraticTerms(setting: Float64Array): Float64Array {
  const products = [...setting].flatMap((value, at) =>
    [...setting.subarray(0, at + 1)].map((other) => value * other),
  );
  return Float64Array.of(1, ...setting, ...products);
}

/** The ellipsoid around zero that holds nearly all of some points, and their range along its axes. */
class Cloud {
  /** Rows that turn a point into uncorrelated parts of unit variance. */
  readonly #rows: readonly number[][];
  readonly #ranges: readonly (readonly [number, number])[];
  readonly #squaredRadius: number;

  constructor(points: readonly Float64Array[]) {
    const columns = [...points[0]].map((_, at) => Float64Array.from(points, (point) => point[at]));
    this.#rows = columns.map((column, at) => {
      const earlier = new LeastSquares(columns.slice(0, at));
      const free = earlier.residuals(column);
      const deviation = Math.max(LEAST_FREEDOM, Math.sqrt(dot(free, free) / free.length));
      return [...earlier.coefficients(column).map((slope) => -slope / deviation), 1 / deviation];
    });
    const parts = points.map((point) => this.#partsOf(point));
    this.#ranges = columns.map((_, at) =>
      middleRange(
        parts.map((part) => part[at]),
        RARE / 2,
      ),
    );
    this.#squaredRadius = quantile(
      parts.map((part) => dot(part, part)),
      1 - RARE / 2,
    );
  }

  isInEllipsoid(point: Float64Array): boolean {
    const parts = this.#partsOf(point);
    return dot(parts, parts) <= this.#squaredRadius;
  }

  isInRanges(point: Float64Array): boolean {
    return this.#partsOf(point).every(
      (part, at) => part >= this.#ranges[at][0] && part <= this.#ranges[at][1],
    );
  }

  #partsOf(point: Float64Array): number[] {
    return this.#rows.map((row) => dot(row, point));
  }
}

export interface HeldRegion {
  readonly low: readonly number[];
  readonly high: readonly number[];
  readonly allows: (setting: Float64Array) => boolean;
}

export class HeldSettings {
  readonly #cloud: Cloud;
  readonly #squaredReach: number;
  /** Only where settings lie in tight clusters, as when each crew keeps to its own numbers. */
  readonly #between?: { readonly squaredReach: number; readonly quadratic: Cloud };

  /** `nearby` is a typical set of what `region` will be given. */
  constructor(all: readonly Float64Array[], nearby: readonly Float64Array[]) {
    const distances = spreadIndices(nearby.length, 100).map((at) =>
      sortedValues(nearby.map((other) => squaredDistance(nearby[at], other))),
    );
    const toNeighbours =
      quantile(
        distances.map((sorted) => sorted[NEIGHBOURS]),
        0.95,
      ) || 0;
    const acrossCluster = quantile(
      distances.map((sorted) => quantileOfSorted(sorted, CLUSTER_SHARE)),
      0.5,
    );
    const squaredReach = REACH.ofLever ** 2 * all[0].length;
    this.#cloud = new Cloud(all);
    this.#squaredReach = Math.max(
      toNeighbours,
      Math.min(squaredReach, REACH.ofCluster ** 2 * acrossCluster),
    );
    if (this.#squaredReach >= squaredReach) return;
    const sample = spreadIndices(all.length, SAMPLED_FOR_QUADRATIC).map((at) =>
      quadraticTerms(all[at]),
    );
    this.#between = { squaredReach, quadratic: new Cloud(sample) };
  }

  /**
   * Inside each lever's range and the cloud of all operation, and in no gap. A gap between clusters
   * is bridged only where they pin down a quadratic: three crews do for one lever, but not for three.
   */
  region(nearby: readonly Float64Array[]): HeldRegion {
    const ranges = [...nearby[0]].map((_, lever) =>
      middleRange(
        nearby.map((setting) => setting[lever]),
        RARE,
      ),
    );
    const isNear = (setting: Float64Array, squaredReach: number): boolean => {
      let wanted = NEIGHBOURS;
      return nearby.some(
        (held) => squaredDistance(setting, held) <= squaredReach && --wanted === 0,
      );
    };
    const between = this.#between;
    return {
      low: ranges.map(([low]) => low),
      high: ranges.map(([, high]) => high),
      allows: (setting) => {
        if (!this.#cloud.isInEllipsoid(setting) || !this.#cloud.isInRanges(setting)) return false;
        if (isNear(setting, this.#squaredReach)) return true;
        if (!between || !isNear(setting, between.squaredReach)) return false;
        return between.quadratic.isInEllipsoid(quadraticTerms(setting));
      },
    };
  }
}
