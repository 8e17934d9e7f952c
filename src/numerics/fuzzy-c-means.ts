// Fuzzy c-means (Bezdek, 1981) with a fuzzifier of 2.
import { seedCentres, unweighted } from './k-means.js';
import type { Random } from './random.js';
import { dot } from './summary-statistics.js';

/** Points one after another in `values`. */
interface Points {
  readonly values: Float32Array;
  readonly dimensions: number;
}

export interface FuzzyPartition {
  readonly centres: Float64Array;
  /** The mean of a point's squared memberships: 1 for crisp clusters, and 1/c for none. */
  readonly coefficient: number;
}

const MOST_ITERATIONS = 100;
/** Iterations end once no membership changes by this much. */
const TOLERANCE = 1e-3;

/** For each point in turn, its share in each cluster. */
export function membershipsOf({ values, dimensions }: Points, centres: Float64Array): Float64Array {
  const clusters = centres.length / dimensions;
  const memberships = new Float64Array((values.length / dimensions) * clusters);
  for (let from = 0, at = 0; from < values.length; from += dimensions, at += clusters) {
    let total = 0;
    for (let cluster = 0; cluster < clusters; cluster++) {
      // Not from 0, so that a point on a centre belongs wholly to it.
      let squares = 1e-30;
      for (let d = 0; d < dimensions; d++) {
        const gap = values[from + d] - centres[cluster * dimensions + d];
        squares += gap * gap;
      }
      memberships[at + cluster] = 1 / squares;
      total += 1 / squares;
    }
    for (let cluster = 0; cluster < clusters; cluster++) memberships[at + cluster] /= total;
  }
  return memberships;
}

export function centresOf({ values, dimensions }: Points, memberships: Float64Array): Float64Array {
  const clusters = memberships.length / (values.length / dimensions);
  const centres = new Float64Array(clusters * dimensions);
  const totals = new Float64Array(clusters);
  for (let from = 0, at = 0; from < values.length; from += dimensions) {
    for (let cluster = 0; cluster < clusters; cluster++, at++) {
      const weight = memberships[at] * memberships[at];
      totals[cluster] += weight;
      for (let d = 0; d < dimensions; d++)
        centres[cluster * dimensions + d] += weight * values[from + d];
    }
  }
  return centres.map((total, at) => total / totals[Math.floor(at / dimensions)]);
}

export function fuzzyCMeans(points: Points, clusters: number, random: Random): FuzzyPartition {
  const { values, dimensions } = points;
  let centres = seedCentres(unweighted(new Float64Array(values), dimensions), clusters, random);
  let memberships = membershipsOf(points, centres);
  for (let iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
    const before = memberships;
    centres = centresOf(points, before);
    memberships = membershipsOf(points, centres);
    if (memberships.every((share, at) => Math.abs(share - before[at]) < TOLERANCE)) break;
  }
  return { centres, coefficient: dot(memberships, memberships) / (values.length / dimensions) };
}

/** Of 2 to `mostClusters` clusters, the partition with the largest coefficient. */
export function crispestPartition(
  points: Points,
  mostClusters: number,
  random: Random,
): FuzzyPartition {
  let best = fuzzyCMeans(points, 2, random);
  for (let clusters = 3; clusters <= mostClusters; clusters++) {
    const tried = fuzzyCMeans(points, clusters, random);
    if (tried.coefficient > best.coefficient) best = tried;
  }
  return best;
}
