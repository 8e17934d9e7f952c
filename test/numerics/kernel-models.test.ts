import { expect, it } from 'vitest';
import { blendAt, kernelSumAt } from '../../src/numerics/kernel-blend.js';
import { LsSvm, landmarkSolver } from '../../src/numerics/ls-svm.js';
import { fitMultiModel, partition } from '../../src/numerics/multi-model.js';
import { swarmMinimum } from '../../src/numerics/particle-swarm.js';
import { pickExamples } from '../../src/numerics/points.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { eigengapCount, spectralClusters } from '../../src/numerics/spectral.js';

const random = seededRandom(3);
const around = (x, y, spread) =>
  Float64Array.of(x + spread * gaussian(random), y + spread * gaussian(random));
const examplesOf = (points, target) => ({ points, targets: Float64Array.from(points, target) });
const settings = { sharpness: Float64Array.of(0.8, 0.3), linear: 0.5, gamma: 20 };
const wavy = examplesOf(
  Array.from({ length: 40 }, () => around(0, 0, 1)),
  ([x, y]) => 3 + Math.sin(2 * x) + y,
);

it('leaves one out as a refit would', () => {
  const leftOut = new LsSvm(wavy, settings).leaveOneOut();
  for (const at of [0, 17, 39]) {
    const others = pickExamples(wavy, [...wavy.points.keys()].toSpliced(at, 1));
    expect(leftOut[at]).toBeCloseTo(
      kernelSumAt(new LsSvm(others, settings).model, wavy.points[at]),
      9,
    );
  }
});

it('gives the exact LS-SVM when every point is a landmark', () => {
  const [exact, reduced] = [
    new LsSvm(wavy, settings).model,
    landmarkSolver(wavy, settings, 40)(20),
  ];
  for (const point of [around(0, 0, 1), around(4, -4, 1)]) {
    expect(kernelSumAt(reduced, point)).toBeCloseTo(kernelSumAt(exact, point), 3);
  }
});

it.each([2, 3, 4, 5])('finds %d clusters from the eigengap', (k) => {
  const points = Array.from({ length: 100 }, (_, at) => {
    const centre = (d) => (d === at % k ? 6 : 0);
    return Float64Array.from({ length: 6 }, (_, d) => centre(d) + gaussian(random));
  });
  const labels = spectralClusters(points, 6, random);
  expect(new Set(labels).size).toBe(k);
  expect([...labels]).toEqual(points.map((_, at) => labels[at % k]));
});

it('passes over a small early gap', () => {
  expect(eigengapCount([1, 0.97, 0.88, 0.45, 0.4, 0.3], 5)).toBe(3);
  expect(eigengapCount([1, 0.99, 0.8, 0.5, 0.45, 0.4], 5)).toBe(2);
});

it('gets past local minima by swarm, within its box', () => {
  const ripple = (x) => x * x + 3 * (1 - Math.cos(2 * Math.PI * x));
  const cost = ([x, y]) => ripple(x - 2) + (y - 9) ** 2;
  const search = { cost, low: [-5, -5], high: [5, 5], particles: 20, steps: 60 };
  expect([...swarmMinimum(search, Float64Array.of(-4, 0), random)]).toEqual([
    expect.closeTo(2, 2),
    5,
  ]);
});

it('weighs each member by where a point lies', () => {
  const points = Array.from({ length: 80 }, (_, at) => around(at % 2 ? 2 : -2, 0, 0.4));
  const examples = examplesOf(points, ([x, y]) => (x > 0 ? 5 + y : -2 * y));
  const clusters = [0, 1].map((side) => [...points.keys()].filter((at) => at % 2 === side));
  const blend = fitMultiModel(examples, clusters, { ...settings, gamma: 1000 }, 100, random);
  expect(blendAt(blend, Float64Array.of(2, 0.3))).toBeCloseTo(5.3, 1);
  expect(blendAt(blend, Float64Array.of(-2, 0.3))).toBeCloseTo(-0.6, 1);
});

it('gives the points of a tiny cluster to the nearest other', () => {
  const points = Array.from({ length: 22 }, (_, at) =>
    around(at < 10 ? 0 : at < 20 ? 10 : 14, 0, 0.1),
  );
  const clusters = partition(
    points,
    () => Int32Array.from(points, (_, at) => Math.floor(at / 10)),
    random,
  );
  expect(clusters.map(({ length }) => length)).toEqual([10, 12]);
});
