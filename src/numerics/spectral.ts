// Spectral clustering (Ng, Jordan and Weiss, 2002), with k from the eigengap.
import { EigenvalueDecomposition } from 'ml-matrix';
import { kMeans, unweighted } from './k-means.js';
import { type Points, squaredDistance } from './kernel-blend.js';
import { flattened } from './points.js';
import type { Random } from './random.js';
import { dot, quantile, sum } from './summary-statistics.js';

const LARGE_GAP = 0.06;
const NEIGHBOUR = 4;
/** So that a point far from all others still has a degree to divide by. */
const LEAST_AFFINITY = 1e-12;

export interface Spectrum {
  /** The eigenvalues of D^−½ W D^−½, largest first. */
  readonly values: readonly number[];
  /** Each point's row of the top k eigenvectors, at unit length. */
  readonly embedding: (k: number) => Points;
}

/** W[i][j] = exp(−‖pᵢ − pⱼ‖² / 2 width²), and 0 on the diagonal. */
export function spectrumOf(points: Points, width: number): Spectrum {
  const affinity = (a: Float64Array, b: Float64Array): number =>
    Math.max(LEAST_AFFINITY, Math.exp(-squaredDistance(a, b) / (2 * width ** 2)));
  const affinities = points.map((a, i) => points.map((b, j) => (i === j ? 0 : affinity(a, b))));
  const roots = affinities.map((row) => Math.sqrt(sum(row)));
  const eigen = new EigenvalueDecomposition(
    affinities.map((row, i) => row.map((value, j) => value / (roots[i] * roots[j]))),
    { assumeSymmetric: true },
  );
  const rows = eigen.eigenvectorMatrix.to2DArray();
  return {
    values: eigen.realEigenvalues.toReversed(),
    embedding: (k) =>
      rows.map((row) => {
        const top = Float64Array.from(row.slice(-k)).reverse();
        const length = Math.sqrt(dot(top, top)) || 1;
        return top.map((value) => value / length);
      }),
  };
}

/**
 * The place of the first large gap, from 2 to `mostK`. A gap under half the widest is not large:
 * clusters in a row open small gaps before the one that counts them. With none, the widest serves.
 */
export function eigengapCount(values: readonly number[], mostK: number): number {
  const gaps = values.slice(2, mostK + 1).map((value, at) => values[at + 1] - value);
  const widest = Math.max(...gaps);
  const large = Math.min(widest, Math.max(LARGE_GAP, widest / 2));
  return 2 + gaps.findIndex((gap) => gap >= large);
}

/** The usual distance to a near neighbour, which is short beside the gaps between clusters. */
function neighbourWidth(points: Points): number {
  const reaches = points.map((a) => {
    const apart = Float64Array.from(points, (b) => squaredDistance(a, b)).filter((gap) => gap > 0);
    return apart.sort()[Math.min(NEIGHBOUR, apart.length) - 1];
  });
  return Math.sqrt(quantile(reaches, 0.5) / 2) || 1;
}

/** A label for each point. The cost is the cube of their number, which must exceed `mostK`. */
export function spectralClusters(points: Points, mostK: number, random: Random): Int32Array {
  const { values, embedding } = spectrumOf(points, neighbourWidth(points));
  const k = eigengapCount(values, mostK);
  return kMeans(unweighted(flattened(embedding(k)), k), k, random).labels;
}
