import { expect, it } from 'vitest';
import { mixture } from '../../scripts/support/mixtures.js';
import { askScikitLearn } from '../../scripts/support/scikit-learn.js';
import { fowlkesMallows } from '../../src/numerics/cluster-stability.js';
import { Lloyd, seedCentres, unweighted } from '../../src/numerics/k-means.js';
import { seededRandom } from '../../src/numerics/random.js';

const random = seededRandom(7);
const below = (limit) => Math.floor(limit * random());

it('ends where scikit-learn does from the same start', () => {
  const cases = Array.from({ length: 24 }, (_, at) => {
    const shape = { clusters: 4, dimensions: 1 + (at % 6), points: 500, separation: 1 + (at % 5) };
    const points = unweighted(mixture(shape, random), shape.dimensions);
    if (at % 2 === 1) points.weights.set(points.weights.map(() => 1 + below(3)));
    return { ...points, start: seedCentres(points, 2 + (at % 7), random) };
  });
  askScikitLearn('lloyd', cases).forEach((peer, at) => {
    const ours = new Lloyd(cases[at], cases[at].start).settle();
    expect([...ours.labels]).toEqual(peer.labels);
    expect([...ours.centres]).toEqual(peer.centres.map((value) => expect.closeTo(value, 8)));
    expect(ours.inertia).toBeCloseTo(peer.inertia, 6);
  });
});

it('gives the Fowlkes-Mallows index that scikit-learn does', () => {
  const cases = Array.from({ length: 24 }, (_, at) => {
    const a = new Int32Array(5 + 20 * at).map(() => below(2 + (at % 7)));
    const b = a.map((label) => (random() < at / 24 ? label : below(8)));
    return { a, b, counts: a.map(() => below(3)) };
  });
  askScikitLearn('agreement', cases).forEach((peer, at) => {
    const { a, b, counts } = cases[at];
    expect(fowlkesMallows(a, b, 8, counts)).toBeCloseTo(peer, 12);
  });
});
