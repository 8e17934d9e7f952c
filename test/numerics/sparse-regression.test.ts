import { expect, it } from 'vitest';
import { LeastSquares } from '../../src/numerics/least-squares.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { NormalEquations, prunedRegression } from '../../src/numerics/sparse-regression.js';

const random = seededRandom(3);
const columns = Array.from({ length: 20 }, () => new Float64Array(400).map(() => gaussian(random)));
const exact = columns[0].map((value, i) => 3 * value - 0.5 * columns[7][i]);

it('keeps the columns that belong, with the error that least squares would give them', () => {
  const target = exact.map((value) => value + gaussian(random));
  const equations = new NormalEquations(20)
    .addRows(columns, target, 0, 150)
    .addRows(columns, target, 150);
  const problem = { equations, noiseVariance: 1, chances: columns.map(() => 0.1), sweeps: 200 };
  const { coefficients, covariance, chances } = prunedRegression(problem, random);
  expect([...chances].flatMap((chance, at) => (chance > 0.8 ? [at] : []))).toEqual([0, 7]);
  const [first, second] = new LeastSquares([columns[0], columns[7]]).coefficients(target);
  expect([coefficients[0], coefficients[7]]).toEqual([
    expect.closeTo(first, 1),
    expect.closeTo(second, 1),
  ]);
  expect(Math.sqrt(covariance[0])).toBeCloseTo(1 / Math.sqrt(400), 2);
});

it('solves least squares with a repeated column', () => {
  const fit = new LeastSquares([columns[0], columns[0].map((value) => 2 * value), columns[7]]);
  expect(fit.rank).toBe(2);
  expect(fit.coefficients(exact)).toEqual([expect.closeTo(3, 9), 0, expect.closeTo(-0.5, 9)]);
});
