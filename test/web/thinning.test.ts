import { expect, test } from 'vitest';
import { broken, chartJson, overTime } from '../../src/web/charts/thinning.js';

test('thinning keeps a single spike, and breaks the line at a gap', () => {
  const timesMs = Float64Array.from(
    { length: 100_000 },
    (_, row) => 1000 * (row < 50_000 ? row : row + 50_000),
  );
  const values = new Float64Array(timesMs.length).fill(1).with(777, 9);
  const { x, mean, most } = overTime(timesMs, values, 150, 1000);
  expect(x).toHaveLength(101);
  expect([most[0], mean[0], most[1]]).toEqual([9, 1.008, 1]);
  expect(mean.findIndex(Number.isNaN)).toBe(50);
});

test('a line is not drawn across conditions that have no history', () => {
  expect(broken({ x: [5, 15, 45], y: [1, 2, 3] }, 10)).toEqual({
    x: [5, 15, 25, 45],
    y: [1, 2, Number.NaN, 3],
  });
});

test('rounding keeps small differences between large values, and between tiny ones', () => {
  const layer = { kind: 'dots', tone: 'main', x: [1e6 + 0.001, 1e6 + 0.002], y: [1e-9, 2e-9] };
  expect(JSON.parse(chartJson({ x: {}, y: {}, layers: [layer] })).layers).toEqual([layer]);
});
