import { expect, test } from 'vitest';
import { seededRandom } from '../../src/numerics/random.js';
import { shortestFloat32 } from '../../src/sources/float32.js';

const digitsOf = (value) => value.toExponential().replace(/e.*|\D/g, '').length;

function fewestDigits(single) {
  let digits = 1;
  while (Math.fround(Number(single.toPrecision(digits))) !== single) digits++;
  return digits;
}

test.each([0, 0.1, -0.1, 123.4, 538.25, 1e-7, 16777216, 1.5e10, 3.4028235e38, 1e-45])(
  '%d comes back as it was written',
  (written) => expect(shortestFloat32(Math.fround(written))).toBe(written),
);

test('NaN and the infinities pass through', () => {
  expect([NaN, Infinity, -Infinity].map(shortestFloat32)).toEqual([NaN, Infinity, -Infinity]);
});

test('floats of every magnitude keep their bits, in the fewest digits', () => {
  const random = seededRandom(1);
  const bits = Uint32Array.from({ length: 60_000 }, (_, i) =>
    i < 256 ? i << 23 : random() * 2 ** 32,
  );
  const wrong = [...new Float32Array(bits.buffer)].filter(Number.isFinite).filter((single) => {
    const shortest = shortestFloat32(single);
    return Math.fround(shortest) !== single || digitsOf(shortest) > fewestDigits(single);
  });
  expect(wrong).toEqual([]);
});
