import { describe, expect, it } from 'vitest';
import { discriminantDirections } from '../../src/numerics/discriminant.js';
import { crispestPartition, fuzzyCMeans, membershipsOf } from '../../src/numerics/fuzzy-c-means.js';
import { geneticSearch } from '../../src/numerics/genetic-search.js';
import { pointAt } from '../../src/numerics/labelled-points.js';
import { calibrateMargins } from '../../src/numerics/margin-calibration.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { Svm } from '../../src/numerics/svm.js';
import { fitSvm } from '../../src/numerics/svm-fit.js';
import { searchSvm } from '../../src/numerics/svm-search.js';

const pointsOf = (rows, labelOf = () => 0) => ({
  values: new Float32Array(rows.flat()),
  dimensions: rows[0].length,
  labels: Int32Array.from(rows, labelOf),
});
const drawn = (count, draw) => Array.from({ length: count }, (_, at) => draw(at));

describe('an SVM', () => {
  it.each(['gaussian', 'laplacian'])('puts two points on their margins (%s)', (kernel) => {
    const svm = new Svm(
      fitSvm(
        pointsOf([[0], [1]], (_, at) => 3 + 4 * at),
        { kernel, cost: 100, gamma: 1 },
      ),
    );
    expect(svm.classify(Float32Array.of(0))).toEqual({ label: 3, margin: expect.closeTo(1, 4) });
    expect(svm.classify(Float32Array.of(1))).toEqual({ label: 7, margin: expect.closeTo(1, 4) });
    expect(svm.classify(Float32Array.of(0.5)).margin).toBeCloseTo(0, 4);
  });

  it('sides with the majority of points that coincide', () => {
    const points = pointsOf(
      drawn(9, () => [1, 1]),
      (_, at) => Number(at > 2),
    );
    const svm = new Svm(fitSvm(points, { kernel: 'gaussian', cost: 10, gamma: 1 }));
    expect(svm.classify(pointAt(points, 0))).toEqual({ label: 1, margin: expect.closeTo(1, 3) });
  });

  it('is given settings that follow fine stripes, and keeps its start on noise', () => {
    const random = seededRandom(1);
    const rows = drawn(200, () => [4 * random()]);
    const start = { kernel: 'gaussian', cost: 4, gamma: 0.5 };
    const search = (labelOf) =>
      searchSvm(
        pointsOf(rows, labelOf),
        rows.map((_, at) => at % 7),
        start,
        random,
      );
    const stripeOf = ([x]) => Math.floor(3 * x) % 2;
    function errorsWith(settings) {
      const svm = new Svm(fitSvm(pointsOf(rows, stripeOf), settings));
      const tested = drawn(400, (at) => Float32Array.of(at / 100));
      return tested.filter((point) => svm.classify(point).label !== stripeOf(point)).length;
    }
    expect(errorsWith(start)).toBeGreaterThan(120);
    expect(errorsWith(search(stripeOf))).toBeLessThan(40);
    expect(search(() => Number(random() < 0.3))).toEqual(start);
  });
});

describe('fuzzy c-means', () => {
  it('shares a point by its inverse squared distances, and gives one on a centre wholly to it', () => {
    const shares = membershipsOf(pointsOf([[1], [0]]), Float64Array.of(0, 3));
    expect([...shares]).toEqual([0.8, 0.2, 1, 0].map((share) => expect.closeTo(share, 9)));
  });

  it.each([2, 3, 5])('finds %i separate clumps', (clumps) => {
    const random = seededRandom(clumps);
    const rows = drawn(300, (at) =>
      drawn(5, (d) => (d === at % clumps ? 20 : 0) + gaussian(random)),
    );
    const { centres, coefficient } = crispestPartition(pointsOf(rows), 8, random);
    expect(centres.filter((value) => Math.abs(value - 20) < 0.5)).toHaveLength(clumps);
    expect(centres).toHaveLength(5 * clumps);
    expect(coefficient).toBeGreaterThan(0.9);
  });

  it('survives points that all coincide', () => {
    expect(fuzzyCMeans(pointsOf(drawn(10, () => [2])), 2, seededRandom(1)).coefficient).toBeCloseTo(
      0.5,
    );
  });
});

it.each([1, 2, 3, 4, 5])('a genetic search nears the optimum and stops early (seed %i)', (seed) => {
  const asked = [];
  const lossOf = ([a, b]) => {
    asked.push(`${a} ${b}`);
    return (a - 7) ** 2 + (b + 4) ** 2;
  };
  const found = geneticSearch(
    { low: [-2, -7], high: [10, 6], start: [0, 0], lossOf, leastGain: 0 },
    seededRandom(seed),
  );
  expect(found.loss).toBeLessThanOrEqual(1);
  expect(found.generations).toBeLessThan(15);
  expect(asked[0]).toBe('0 0');
  expect(new Set(asked).size).toBe(asked.length);
});

it('a discriminant finds the relation that one class breaks', () => {
  const random = seededRandom(1);
  const rows = drawn(600, (at) => {
    const shared = gaussian(random);
    return [shared, shared + (at % 2 ? 0.3 : 0.03) * gaussian(random), gaussian(random)];
  });
  const [a, b, c] = discriminantDirections(pointsOf(rows, (_, at) => at % 2)).at(-1);
  expect(a / b).toBeCloseTo(-1, 1);
  expect(c / b).toBeCloseTo(0, 1);
});

describe('calibration', () => {
  const trialsWith = (logOdds) => {
    const random = seededRandom(1);
    return drawn(6000, (at) => {
      const [margin, label] = [2 * random(), at % 2];
      return { margin, label, isRight: random() < 1 / (1 + Math.exp(-logOdds(margin, label))) };
    });
  };

  it('recovers the curve behind the errors', () => {
    const { slope, offsets } = calibrateMargins(
      trialsWith((margin, label) => 2 * margin - label),
      2,
    );
    [2, 0, -1].forEach((truth, at) => {
      expect(Math.abs([slope, ...offsets][at] - truth)).toBeLessThan(0.2);
    });
  });

  it('never trusts a narrower margin more', () => {
    expect(
      calibrateMargins(
        trialsWith((margin) => 1 - margin),
        2,
      ).slope,
    ).toBe(0);
  });
});
