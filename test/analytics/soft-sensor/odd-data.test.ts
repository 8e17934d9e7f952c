import { expect, it } from 'vitest';
import { estimateRows, MINUTE_MS, sensorOf } from '../../../scripts/support/soft-sensor-runs.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';
import { train } from './rig.js';

const INPUTS = [
  (random) => gaussian(random),
  (random) => Number(random() < 0.5),
  (random) => Number(random() < 0.05),
  (_, at) => at,
  (_, at) => Math.floor(at / 15),
  (random) => 1e9 + gaussian(random),
  (random) => 1e-9 * Math.exp(3 * gaussian(random)),
  (random) => (random() < 0.2 ? Number.NaN : random()),
];
const RESULTS = [
  (first) => first,
  (first, random) => first + gaussian(random),
  (_, random) => Math.max(0, gaussian(random) - 0.5),
  (_, random) => Math.round(3 * random()),
];

it.each(Array.from({ length: 24 }, (_, seed) => seed))(
  'gives ordered, finite numbers on odd data (seed %d)',
  (seed) => {
    const random = seededRandom(seed);
    const kinds = Array.from(
      { length: 1 + (seed % 3) },
      (_, at) => INPUTS[(seed + 3 * at) % INPUTS.length],
    );
    const result = RESULTS[Math.floor(random() * RESULTS.length)];
    const rows = Array.from({ length: 40 + 3 * seed }, (_, at) => {
      const inputs = kinds.map((kind) => kind(random, at));
      return [...inputs, result(inputs[0], random)];
    });
    const feedbackMs = seed % 5 < 3 ? MINUTE_MS : undefined;
    const settings = { target: 'y', inputs: kinds.map((_, at) => `u${at}`), feedbackMs };
    const estimates = estimateRows(sensorOf(settings, train(settings, rows)), rows);
    const given = estimates.filter(({ value }) => value !== null);
    expect(given.length).toBeGreaterThan(rows.length / 2);
    for (const { low, value, high } of given) {
      expect(Number.isFinite(high - low) && low <= value && value <= high).toBe(true);
    }
  },
);
