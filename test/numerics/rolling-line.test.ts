import { expect, test } from 'vitest';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { RollingLine } from '../../src/numerics/rolling-line.js';
import { dot, mean } from '../../src/numerics/summary-statistics.js';

test('agrees with a direct fit, for uneven times and a changing span', () => {
  const random = seededRandom(1);
  const line = new RollingLine();
  let points = [];
  for (let i = 0, x = 0; i < 2000; i++) {
    x += 0.1 + random();
    const [y, span] = [gaussian(random) + x / 5, i % 500 < 250 ? 30 : 6];
    line.push(x, y, span);
    points = [...points, { x, y }].filter((point) => point.x > x - span);
    expect(line.count).toBe(points.length);
    if (points.length < 3) continue;
    const centred = (values) => values.map((value) => value - mean(values));
    const [xs, ys] = [centred(points.map((p) => p.x)), centred(points.map((p) => p.y))];
    const slope = dot(xs, ys) / dot(xs, xs);
    const errors = ys.map((value, j) => value - slope * xs[j]);
    expect(line.slope).toBeCloseTo(slope, 9);
    expect(line.stdDev).toBeCloseTo(Math.sqrt(dot(ys, ys) / (ys.length - 1)), 9);
    expect(line.residual).toBeCloseTo(Math.sqrt(dot(errors, errors) / (ys.length - 2)), 9);
  }
});

test('keeps its precision at a large offset, and no trace of a value that has left', () => {
  const line = new RollingLine();
  for (let i = 0; i < 100_000; i++) line.push(1.8e12 + i * 1000, 1e9 + (i % 2), 10_000);
  expect(line.stdDev).toBeCloseTo(Math.sqrt(2.5 / 9), 6);
  for (let i = 0; i <= 10; i++) line.push(1.9e12 + i * 1000, i === 0 ? 3e38 : 0.1, 10_000);
  expect(line).toMatchObject({ mean: 0.1, stdDev: 0, slope: 0 });
});
