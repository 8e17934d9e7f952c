// K-Means: greedy k-means++ seeding (Arthur and Vassilvitskii, 2007), then Lloyd's iterations.
// Hamerly's bounds (2010) skip most distances and change no result.
import type { Random } from './random.js';

/** Points one after another in `values`. A weight of 2 counts a point twice. */
export interface WeightedPoints {
  readonly values: Float64Array;
  readonly dimensions: number;
  readonly weights: Float64Array;
}

export interface Clustering {
  readonly centres: Float64Array;
  readonly labels: Int32Array;
  /** The weighted sum of squared distances from each point to its centre. */
  readonly inertia: number;
}

const MAX_ITERATIONS = 300;
/** Iterations end once the centres' squared movement is this share of a dimension's variance. */
const TOLERANCE = 1e-4;

export function unweighted(values: Float64Array, dimensions: number): WeightedPoints {
  return { values, dimensions, weights: new Float64Array(values.length / dimensions).fill(1) };
}

function squaredGap(a: Float64Array, aAt: number, b: Float64Array, bAt: number, size: number) {
  let sum = 0;
  for (let d = 0; d < size; d++) {
    const gap = a[aAt + d] - b[bAt + d];
    sum += gap * gap;
  }
  return sum;
}

export function nearestCentre(centres: Float64Array, point: Float64Array): number {
  let nearest = 0;
  let least = Infinity;
  for (let at = 0; at < centres.length; at += point.length) {
    const gap = squaredGap(centres, at, point, 0, point.length);
    if (gap < least) {
      least = gap;
      nearest = at / point.length;
    }
  }
  return nearest;
}

function drawIndex(masses: Float64Array, total: number, random: Random): number {
  let left = random() * total;
  let index = 0;
  for (; index < masses.length - 1; index++) {
    left -= masses[index];
    if (left < 0) break;
  }
  return index;
}

/** Starting centres. The first few of them are just as good a start for a smaller k. */
export function seedCentres(points: WeightedPoints, k: number, random: Random): Float64Array {
  const { values, dimensions, weights } = points;
  const centres = new Float64Array(k * dimensions);
  let masses = new Float64Array(weights.length).fill(Infinity);
  let best = new Float64Array(weights.length);
  let trial = new Float64Array(weights.length);
  let total = weights.reduce((sum, weight) => sum + weight, 0);
  for (let centre = 0; centre < k; centre++) {
    const trials = centre === 0 ? 1 : 2 + Math.floor(Math.log(k));
    let bestTotal = Infinity;
    for (let attempt = 0; attempt < trials; attempt++) {
      const at = drawIndex(centre === 0 ? weights : masses, total, random) * dimensions;
      let trialTotal = 0;
      for (let i = 0; i < weights.length; i++) {
        const mass = weights[i] * squaredGap(values, i * dimensions, values, at, dimensions);
        trial[i] = Math.min(mass, masses[i]);
        trialTotal += trial[i];
      }
      if (trialTotal < bestTotal) {
        bestTotal = trialTotal;
        centres.set(values.subarray(at, at + dimensions), centre * dimensions);
        [best, trial] = [trial, best];
      }
    }
    [masses, best] = [best, masses];
    total = bestTotal;
  }
  return centres;
}

/** Runs Lloyd's iterations on one set of points, from as many starts as are wanted. */
export class Lloyd {
  readonly #points: WeightedPoints;
  readonly #tolerance: number;
  /** For each point, at least its distance to its own centre. */
  readonly #upper: Float64Array;
  /** For each point, at most its distance to any other centre. */
  readonly #lower: Float64Array;

  constructor(points: WeightedPoints) {
    this.#points = points;
    this.#upper = new Float64Array(points.weights.length);
    this.#lower = new Float64Array(points.weights.length);
    this.#tolerance = TOLERANCE * meanVariance(points);
  }

  /** A centre that loses all its points stays where it is. */
  from(start: Float64Array): Clustering {
    const { values, dimensions, weights } = this.#points;
    const k = start.length / dimensions;
    const centres = start.slice();
    const labels = new Int32Array(weights.length).fill(-1);
    const totals = { sums: new Float64Array(start.length), weights: new Float64Array(k) };
    const shifts = new Float64Array(k);
    for (let i = 0; i < labels.length; i++) this.#assign(i, centres, labels, totals);
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      const movement = moveCentres(centres, totals, shifts);
      const changed = this.#reassign(centres, labels, totals, shifts);
      if (!changed || movement <= this.#tolerance) break;
    }
    let inertia = 0;
    for (let i = 0; i < labels.length; i++) {
      const gap = squaredGap(values, i * dimensions, centres, labels[i] * dimensions, dimensions);
      inertia += weights[i] * gap;
    }
    return { centres, labels, inertia };
  }

  #reassign(centres: Float64Array, labels: Int32Array, totals: Totals, shifts: Float64Array) {
    const { values, dimensions } = this.#points;
    const upper = this.#upper;
    const lower = this.#lower;
    const otherShifts = shifts.map((_, own) =>
      shifts.reduce((most, shift, other) => (other === own ? most : Math.max(most, shift)), 0),
    );
    let changed = false;
    for (let i = 0; i < labels.length; i++) {
      const label = labels[i];
      upper[i] += shifts[label];
      lower[i] -= otherShifts[label];
      if (upper[i] <= lower[i]) continue;
      const gap = squaredGap(values, i * dimensions, centres, label * dimensions, dimensions);
      upper[i] = Math.sqrt(gap);
      if (upper[i] <= lower[i]) continue;
      this.#assign(i, centres, labels, totals);
      changed ||= labels[i] !== label;
    }
    return changed;
  }

  #assign(i: number, centres: Float64Array, labels: Int32Array, totals: Totals): void {
    const { values, dimensions, weights } = this.#points;
    const at = i * dimensions;
    let least = Infinity;
    let next = Infinity;
    let nearest = 0;
    for (let centre = 0; centre < totals.weights.length; centre++) {
      const gap = squaredGap(values, at, centres, centre * dimensions, dimensions);
      if (gap < least) {
        next = least;
        least = gap;
        nearest = centre;
      } else if (gap < next) next = gap;
    }
    this.#upper[i] = Math.sqrt(least);
    this.#lower[i] = Math.sqrt(next);
    const previous = labels[i];
    if (previous === nearest) return;
    labels[i] = nearest;
    totals.weights[nearest] += weights[i];
    if (previous >= 0) totals.weights[previous] -= weights[i];
    for (let d = 0; d < dimensions; d++) {
      const part = weights[i] * values[at + d];
      totals.sums[nearest * dimensions + d] += part;
      if (previous >= 0) totals.sums[previous * dimensions + d] -= part;
    }
  }
}

/** What each cluster's points add up to. */
interface Totals {
  readonly sums: Float64Array;
  readonly weights: Float64Array;
}

function moveCentres(centres: Float64Array, totals: Totals, shifts: Float64Array): number {
  const dimensions = centres.length / shifts.length;
  let movement = 0;
  for (let centre = 0; centre < shifts.length; centre++) {
    const weight = totals.weights[centre];
    let squaredShift = 0;
    for (let at = centre * dimensions; weight > 1e-9 && at < (centre + 1) * dimensions; at++) {
      const moved = totals.sums[at] / weight;
      squaredShift += (moved - centres[at]) ** 2;
      centres[at] = moved;
    }
    shifts[centre] = Math.sqrt(squaredShift);
    movement += squaredShift;
  }
  return movement;
}

function meanVariance({ values, dimensions, weights }: WeightedPoints): number {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  const mean = new Float64Array(dimensions);
  for (let i = 0; i < weights.length; i++) {
    for (let d = 0; d < dimensions; d++)
      mean[d] += (weights[i] * values[i * dimensions + d]) / total;
  }
  let sum = 0;
  for (let i = 0; i < weights.length; i++) {
    sum += weights[i] * squaredGap(values, i * dimensions, mean, 0, dimensions);
  }
  return sum / total / dimensions;
}

/** The clustering of least inertia among several starts. */
export function kMeans(points: WeightedPoints, k: number, random: Random, starts = 3): Clustering {
  const lloyd = new Lloyd(points);
  return leastInertia(
    Array.from({ length: starts }, () => lloyd.from(seedCentres(points, k, random))),
  );
}

export function leastInertia(clusterings: readonly Clustering[]): Clustering {
  return clusterings.reduce((best, other) => (other.inertia < best.inertia ? other : best));
}
