import { expect, it } from 'vitest';
import { mixture } from '../../scripts/support/mixtures.js';
import {
  DEFAULT_SEARCH,
  fowlkesMallows,
  stabilityByK,
  stableK,
} from '../../src/numerics/cluster-stability.js';
import { kMeans, nearestCentre, unweighted } from '../../src/numerics/k-means.js';
import { seededRandom } from '../../src/numerics/random.js';

it.each([1, 2, 3, 5, 9, 12])('skips no distance that matters in %i dimensions', (dimensions) => {
  const random = seededRandom(dimensions);
  const values = mixture({ clusters: 3, dimensions, points: 300, separation: 1 }, random);
  const { centres, labels } = kMeans(unweighted(values, dimensions), 7, random);
  const nearest = labels.map((_, i) =>
    nearestCentre(centres, values.subarray(i * dimensions, (i + 1) * dimensions)),
  );
  expect(labels).toEqual(nearest);
});

it('copes with fewer distinct points than clusters', () => {
  const { centres, inertia } = kMeans(
    unweighted(Float64Array.of(1, 1, 5, 5), 1),
    3,
    seededRandom(1),
  );
  expect(new Set(centres)).toEqual(new Set([1, 5]));
  expect(inertia).toBe(0);
});

it('counts pairs of points for the Fowlkes-Mallows index', () => {
  const [a, b] = [Int32Array.of(0, 0, 1), Int32Array.of(1, 0, 0)];
  // One pair is together in both, of three that are together in each.
  expect(fowlkesMallows(a, b, 2, Int32Array.of(1, 2, 1))).toBeCloseTo(1 / 3);
});

it.each([3, 4, 5, 6])('finds %i clusters', (clusters) => {
  const random = seededRandom(clusters);
  const values = mixture({ clusters, dimensions: 4, points: 300, separation: 6 }, random);
  expect(stableK(stabilityByK(values, 4, DEFAULT_SEARCH, random))).toBe(clusters);
});
