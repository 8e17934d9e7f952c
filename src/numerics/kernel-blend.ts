// Evaluates fitted LS-SVMs, alone or blended. Fitting is in ls-svm.ts and multi-model.ts.
import { dot } from './summary-statistics.js';

export type Points = readonly Float64Array[];

export interface Plane {
  readonly bias: number;
  readonly slopes: Float64Array;
}

/** A plane, plus Σ coefficients[i] · exp(−Σ sharpness[d] · (x[d] − supports[i][d])²). */
export interface KernelSum extends Plane {
  readonly sharpness: Float64Array;
  readonly supports: Points;
  readonly coefficients: Float64Array;
}

/** A member's weight goes as exp(its favour − steepness × the distance to its nearest support). */
export interface Gate {
  readonly favours: readonly number[];
  readonly steepness: number;
}

export interface Blend extends Gate {
  readonly members: readonly KernelSum[];
}

/** exp(−30) is lost beside 1, and exp is most of the cost. */
const NEGLIGIBLE_EXPONENT = 30;

export function radialKernel(a: Float64Array, b: Float64Array, sharpness: Float64Array): number {
  let exponent = 0;
  for (let d = 0; d < a.length; d++) {
    const gap = a[d] - b[d];
    exponent += sharpness[d] * gap * gap;
  }
  return exponent > NEGLIGIBLE_EXPONENT ? 0 : Math.exp(-exponent);
}

export function squaredDistance(a: Float64Array, b: Float64Array): number {
  let squares = 0;
  for (let d = 0; d < a.length; d++) {
    const gap = a[d] - b[d];
    squares += gap * gap;
  }
  return squares;
}

export function planeAt({ bias, slopes }: Plane, point: Float64Array): number {
  return bias + dot(slopes, point);
}

export function kernelSumAt(model: KernelSum, point: Float64Array): number {
  const { supports, coefficients, sharpness } = model;
  let total = planeAt(model, point);
  for (let i = 0; i < supports.length; i++) {
    total += coefficients[i] * radialKernel(supports[i], point, sharpness);
  }
  return total;
}

/** A point that is itself one of `supports` is measured to the others. */
export function distanceToNearest(supports: Points, point: Float64Array): number {
  let least = Infinity;
  for (const support of supports) {
    if (support !== point) least = Math.min(least, squaredDistance(support, point));
  }
  return Math.sqrt(least);
}

export function gated(gate: Gate, values: readonly number[], distances: readonly number[]): number {
  const nearest = Math.min(...distances);
  let total = 0;
  let weights = 0;
  for (let at = 0; at < values.length; at++) {
    const weight = Math.exp(gate.favours[at] - gate.steepness * (distances[at] - nearest));
    total += weight * values[at];
    weights += weight;
  }
  return total / weights;
}

export function blendOfOne(member: KernelSum): Blend {
  return { members: [member], favours: [0], steepness: 0 };
}

/** A blend with no members is 0. */
export function blendAt(blend: Blend, point: Float64Array): number {
  const values = blend.members.map((member) => kernelSumAt(member, point));
  if (values.length < 2) return values[0] ?? 0;
  const distances = blend.members.map(({ supports }) => distanceToNearest(supports, point));
  return gated(blend, values, distances);
}
