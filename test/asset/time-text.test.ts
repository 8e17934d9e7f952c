import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isoTime } from '../../src/asset/time-text.js';

it('spells any run of times as Date does', () => {
  const start = fc.oneof(fc.integer({ min: -8e15, max: 8e15 }), fc.constant(0));
  const steps = fc.array(fc.double({ min: -4e6, max: 4e6, noNaN: true }));
  const property = fc.property(start, steps, (startMs, stepsMs) => {
    for (const timeMs of stepsMs.map((stepMs) => startMs + stepMs)) {
      expect(isoTime(timeMs)).toBe(new Date(timeMs).toISOString());
    }
  });
  fc.assert(property, { seed: 1 });
  expect(() => isoTime(Number.NaN)).toThrow(RangeError);
});
