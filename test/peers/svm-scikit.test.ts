import { expect, it } from 'vitest';
import { askScikitLearn } from '../../scripts/support/scikit-learn.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { Svm } from '../../src/numerics/svm.js';
import { fitSvm } from '../../src/numerics/svm-fit.js';

it("gives the decisions of scikit-learn's SVC", () => {
  const random = seededRandom(3);
  const cases = Array.from({ length: 24 }, (_, at) => {
    const [classes, dimensions] = [2 + (at % 3), 2 + (at % 5)];
    const labels = Array.from({ length: 30 + 8 * at }, (_, index) => index % classes);
    const draw = (label) =>
      Array.from({ length: dimensions }, (_, d) =>
        Math.fround(gaussian(random) + (d === label % dimensions ? 2 : 0)),
      );
    const settings = {
      kernel: at < 16 ? 'gaussian' : 'laplacian',
      cost: [0.1, 1, 10, 100][at % 4],
      gamma: [0.05, 0.3, 2][Math.floor(at / 4) % 3],
    };
    return { ...settings, labels, rows: labels.map(draw), tested: labels.slice(0, 30).map(draw) };
  });
  askScikitLearn('decisions', cases, 'svc.py').forEach((peer, at) => {
    const { rows, labels, tested } = cases[at];
    const points = {
      values: new Float32Array(rows.flat()),
      dimensions: rows[0].length,
      labels: new Int32Array(labels),
    };
    const state = fitSvm(points, cases[at], { tolerance: 1e-5, stepsPerPoint: 1000 });
    const [svm, size] = [new Svm(state), state.classes.length];
    expect(Math.abs(state.counts.reduce((a, b) => a + b) - peer.supports)).toBeLessThanOrEqual(1);
    tested.forEach((row, index) => {
      const pairs = [...svm.decisions(new Float32Array(row))].filter(
        (_, cell) => cell % size > cell / size,
      );
      expect(pairs).toEqual(peer.decisions[index].map((value) => expect.closeTo(value, 2)));
      // Where no class beats all others, the two break the tie differently.
      const { label, margin } = svm.classify(new Float32Array(row));
      if (margin > 0.01) expect(label).toBe(peer.labels[index]);
    });
  });
});
