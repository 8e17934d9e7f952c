import { expect, it } from 'vitest';
import { mixture } from '../../scripts/support/mixtures.js';
import { askScikitLearn } from '../../scripts/support/scikit-learn.js';
import { kernelSumAt } from '../../src/numerics/kernel-blend.js';
import { LsSvm } from '../../src/numerics/ls-svm.js';
import { unflattened } from '../../src/numerics/points.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { spectrumOf } from '../../src/numerics/spectral.js';
import { dot } from '../../src/numerics/summary-statistics.js';

const random = seededRandom(11);
const pointsOf = (clusters, dimensions, points) =>
  unflattened(mixture({ clusters, dimensions, points, separation: 3 }, random), dimensions);
const closeTo = (values, digits) => values.map((value) => expect.closeTo(value, digits));

it("predicts as SciPy's solution of the LS-SVM system does, and as scikit-learn's kernel ridge", () => {
  const cases = Array.from({ length: 12 }, (_, at) => {
    const all = pointsOf(3, 1 + (at % 5), 40 + 10 * at);
    const points = all.slice(10);
    return {
      points,
      targets: Float64Array.from(points, ([x]) => 2 + Math.sin(x) + 0.1 * gaussian(random)),
      sharpness: all[0].map(() => 0.05 + random()),
      linear: at % 2 ? 0.3 : 0,
      gamma: 10 ** (at % 4),
      queries: all.slice(0, 10),
    };
  });
  askScikitLearn('ls_svm', cases).forEach((peer, at) => {
    const { model } = new LsSvm(cases[at], cases[at]);
    const ours = cases[at].queries.map((query) => kernelSumAt(model, query));
    expect(ours).toEqual(closeTo(peer.bordered, 7));
    expect(ours).toEqual(closeTo(peer.ridge, 3));
  });
});

it("has SciPy's eigenvalues and scikit-learn's spectral embedding", () => {
  const cases = Array.from({ length: 9 }, (_, at) => {
    const k = 2 + (at % 3);
    return { points: pointsOf(k, 2 + (at % 4), 40 + 10 * at), width: 2 + at / 4, k };
  });
  askScikitLearn('spectral', cases).forEach((peer, at) => {
    const { values, embedding } = spectrumOf(cases[at].points, cases[at].width);
    expect(values).toEqual(closeTo(peer.values, 8));
    // An eigenvector's sign is arbitrary, but the angles between rows are not.
    const angles = (rows) => rows.flatMap((a) => rows.slice(0, 5).map((b) => dot(a, b)));
    expect(angles(embedding(cases[at].k))).toEqual(closeTo(angles(peer.rows), 6));
  });
});
