import { expect, it } from 'vitest';
import { upperTailOfT } from '../../src/numerics/student-t.js';

it.each([
  [6.314, 1, 0.05],
  [4.303, 2, 0.025],
  [4.032, 5, 0.005],
  [3.385, 30, 0.001],
  [-1.812, 10, 0.95],
])('gives the tabled tail beyond %d with %i degrees of freedom', (t, degrees, tail) => {
  expect(upperTailOfT(t, degrees)).toBeCloseTo(tail, 4);
});
