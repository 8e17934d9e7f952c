import { describe, expect, it } from 'vitest';
import { Precision } from '../../src/numerics/precision.js';

// A chain in which each axis is correlated 0.8 with the next.
const chain = (size) => Precision.of(size, (row, column) => 0.8 ** (row - column));
const lengthOf = (precision, vector) =>
  precision.measure(Float64Array.from(vector), new Float64Array(vector.length));

describe('a precision matrix', () => {
  it('measures Mahalanobis length, also after packing', () => {
    const expected = 1 + (2 - 0.8) ** 2 / 0.36 + (-1 - 1.6) ** 2 / 0.36;
    expect(lengthOf(chain(3), [1, 2, -1])).toBeCloseTo(expected, 10);
    expect(lengthOf(Precision.unpack(3, chain(3).pack()), [1, 2, -1])).toBeCloseTo(expected, 4);
  });

  it('fills in conditional means, which leave the length of the rest', () => {
    const vector = Float64Array.of(1, 2, Number.NaN, Number.NaN);
    chain(4).fillIn(vector);
    expect([...vector]).toEqual([1, 2, expect.closeTo(1.6, 10), expect.closeTo(1.28, 10)]);
    expect(lengthOf(chain(4), [...vector])).toBeCloseTo(lengthOf(chain(2), [1, 2]), 10);
  });

  it('isolates faulty axes without blaming their neighbours', () => {
    const vector = [0, 9, 0, 0, -4, 0];
    const found = chain(6).isolate(Float64Array.from(vector), {
      most: 4,
      leastShare: 0.01,
      unknown: [],
    });
    expect(found.map(({ axis }) => axis)).toEqual([1, 4]);
    expect(found[0].drop + found[1].drop).toBeCloseTo(lengthOf(chain(6), vector), 8);
  });
});
