import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseNumber, parseShortDecimal } from '../../src/files/cell-value.js';

test('the quick reading of a decimal is exactly that of Number, or declines', () => {
  const decimal = fc.stringMatching(/^-?\d{0,9}\.?\d{0,9}$/);
  fc.assert(
    fc.property(decimal, (text) => {
      const digits = text.replace(/\D/g, '').length;
      const expected = digits === 0 || digits > 15 ? Number.NaN : Number(text);
      expect(parseShortDecimal(text, '.'.charCodeAt(0))).toBe(expected);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([
  ['1,234,567.5', '.', 1234567.5],
  ['1\u00a0234,5', ',', 1234.5],
  ['1,5E-03', ',', 0.0015],
  ['１２.５', '.', 12.5],
  ['12.5-', '.', -12.5],
  ['12,5', '.', Number.NaN],
  ['12.5', ',', Number.NaN],
  ['1,23,456', '.', Number.NaN],
] as const)('reads %s with the mark %s as %s', (text, mark, value) => {
  expect(parseNumber(text, mark)).toBe(value);
});
