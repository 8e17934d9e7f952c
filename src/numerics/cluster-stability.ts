// Chooses the number of clusters by how well K-Means agrees with itself on bootstrap samples.
import { Lloyd, leastInertia, seedCentres } from './k-means.js';
import type { Random } from './random.js';
import { mean } from './summary-statistics.js';

export interface StabilitySearch {
  readonly maxK: number;
  readonly bootstraps: number;
  /** K-Means starts for each sample and k. */
  readonly starts: number;
}

export interface Stability {
  readonly k: number;
  /** The mean Fowlkes-Mallows index over pairs of samples. */
  readonly agreement: number;
  /** The mean inertia of the samples' clusterings. */
  readonly inertia: number;
}

export const DEFAULT_SEARCH: StabilitySearch = { maxK: 8, bootstraps: 8, starts: 3 };

/** Merging true clusters is often as stable as finding them, so a near tie goes to the larger k. */
const NEAR_BEST = 0.02;

/**
 * The Fowlkes-Mallows index (1983) of two labellings with labels below `k`: the geometric mean of
 * precision and recall over pairs of points. Point i is counted `counts[i]` times.
 */
export function fowlkesMallows(
  a: Int32Array,
  b: Int32Array,
  k: number,
  counts: Int32Array,
): number {
  const table = new Int32Array(k * k);
  for (let i = 0; i < counts.length; i++) table[a[i] * k + b[i]] += counts[i];
  let pairsInBoth = 0;
  let pairsInA = 0;
  let pairsInB = 0;
  for (let i = 0; i < k; i++) {
    let inA = 0;
    let inB = 0;
    for (let j = 0; j < k; j++) {
      pairsInBoth += table[i * k + j] * (table[i * k + j] - 1);
      inA += table[i * k + j];
      inB += table[j * k + i];
    }
    pairsInA += inA * (inA - 1);
    pairsInB += inB * (inB - 1);
  }
  return pairsInBoth === 0 ? 0 : pairsInBoth / Math.sqrt(pairsInA * pairsInB);
}

interface ClusteredSample {
  /** How often each point was drawn. */
  readonly counts: Int32Array;
  /** For each k from 2, a label for each point; 0 where it was not drawn. */
  readonly labels: Int32Array[];
  readonly inertias: number[];
}

function clusterSample(
  values: Float64Array,
  dimensions: number,
  { maxK, starts }: StabilitySearch,
  random: Random,
): ClusteredSample {
  const counts = new Int32Array(values.length / dimensions);
  for (let draw = 0; draw < counts.length; draw++) counts[Math.floor(random() * counts.length)]++;
  // A repeated point becomes a weight, which saves over a third of the work.
  const drawn = counts.map((_, i) => i).filter((i) => counts[i] > 0);
  const points = {
    values: new Float64Array(drawn.length * dimensions),
    dimensions,
    weights: new Float64Array(drawn.length),
  };
  drawn.forEach((i, at) => {
    points.weights[at] = counts[i];
    for (let d = 0; d < dimensions; d++) {
      points.values[at * dimensions + d] = values[i * dimensions + d];
    }
  });
  const runs = Array.from(
    { length: starts },
    () => new Lloyd(points, seedCentres(points, 2, random), maxK),
  );
  const labels: Int32Array[] = [];
  const inertias: number[] = [];
  for (let k = 2; k <= maxK; k++) {
    if (k > 2) for (const run of runs) run.addCentre(random);
    const best = leastInertia(runs.map((run) => run.settle()));
    const ofAll = new Int32Array(counts.length);
    for (let at = 0; at < drawn.length; at++) ofAll[drawn[at]] = best.labels[at];
    labels.push(ofAll);
    inertias.push(best.inertia);
  }
  return { counts, labels, inertias };
}

/** The stability of each k from 2 to `maxK`. Two samples are compared on the points they share. */
export function stabilityByK(
  values: Float64Array,
  dimensions: number,
  search: StabilitySearch,
  random: Random,
): Stability[] {
  const samples = Array.from({ length: search.bootstraps }, () =>
    clusterSample(values, dimensions, search, random),
  );
  const pairs = (samples.length * (samples.length - 1)) / 2;
  const stability = samples[0].labels.map((_, at) => ({
    k: at + 2,
    agreement: 0,
    inertia: mean(samples.map(({ inertias }) => inertias[at])),
  }));
  const shared = new Int32Array(values.length / dimensions);
  samples.forEach((one, index) => {
    for (const other of samples.slice(0, index)) {
      for (let i = 0; i < shared.length; i++) shared[i] = Math.min(one.counts[i], other.counts[i]);
      stability.forEach((entry, at) => {
        entry.agreement +=
          fowlkesMallows(one.labels[at], other.labels[at], entry.k, shared) / pairs;
      });
    }
  });
  return stability;
}

/** The largest k that is about as stable as the best, or 1 if none was tried. */
export function stableK(stability: readonly Omit<Stability, 'inertia'>[]): number {
  const best = Math.max(...stability.map(({ agreement }) => agreement));
  return stability.findLast(({ agreement }) => agreement >= best - NEAR_BEST)?.k ?? 1;
}
