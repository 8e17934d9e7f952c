import { expect, test } from 'vitest';
import { Reservoir } from '../../src/numerics/reservoir.js';
import { mean } from '../../src/numerics/summary-statistics.js';

test.each([
  [Infinity, 50_000],
  [5000, 5000],
])('with a memory of %d, its items are about %d old', (memory, age) => {
  const reservoir = new Reservoir(1000, memory);
  for (let itemAge = 100_000; itemAge > 0; itemAge--) {
    const place = reservoir.nextPlace();
    if (place >= 0) reservoir.items[place] = itemAge;
  }
  expect(reservoir.items).toHaveLength(1000);
  expect(Math.abs(mean(reservoir.items) / age - 1)).toBeLessThan(0.1);
});
