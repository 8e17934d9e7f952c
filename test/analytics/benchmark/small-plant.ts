// A plant small enough to reason about in a test: three crews hold o2 at 3, 4 and 5.
import { Guide } from '../../../src/analytics/benchmark/guide.js';
import { trainBenchmark } from '../../../src/analytics/benchmark/train.js';
import { benchmarkSchema } from '../../../src/config/benchmark-schema.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

export const SAMPLE_MS = 600_000;
export const DAY_MS = 86_400_000;
export const START_MS = Date.UTC(2026, 0, 1);
export const STEADY = { running: true, steady: true };

export const settingsWith = (more = {}) =>
  benchmarkSchema.parse({
    minimize: 'rate',
    conditions: { load: 20 },
    context: ['ambient'],
    levers: ['o2', 'idle'],
    ...more,
  });

export const trueRate = ({ load, ambient, o2 }) =>
  330 - 0.1 * load + 0.3 * ambient + 2 * (o2 - 3.2) ** 2;

/** `change` may alter each row, and is given its index and a source of normal noise. */
export function smallHistory(days, change = (_row, _index, _noise) => {}, seed = 1) {
  const random = seededRandom(seed);
  const noise = () => gaussian(random);
  const rows = [];
  let [load, o2, idle] = [0, 0, 0];
  for (let i = 0; i < days * 144; i++) {
    if (i % 18 === 0) load = 200 + 60 * random();
    if (i % 24 === 0) [o2, idle] = [3 + Math.floor(3 * random()) + 0.1 * noise(), 50 + noise()];
    const ambient = 15 + 5 * Math.sin(i / 23) + 4 * Math.sin(i / 400);
    const row = { load, ambient, o2: o2 + 0.03 * noise(), idle: idle + 0.1 * noise() };
    row.rate = trueRate(row) + 0.5 * noise();
    change(row, i, noise);
    rows.push(row);
  }
  return rows;
}

export function trained(settings, rows, limits = [], seed = 1) {
  const table = {
    timesMs: Float64Array.from(rows, (_, i) => START_MS + i * SAMPLE_MS),
    columns: new Map(
      Object.keys(rows[0]).map((tag) => [tag, Float64Array.from(rows, (row) => row[tag])]),
    ),
  };
  const usable = new Uint8Array(rows.length).fill(1);
  return trainBenchmark(settings, { table, usable, sampleMs: SAMPLE_MS, limits }, seed);
}

/** A guide, and a function that steps it one sample on with the given row. */
export function guiding(settings, model, context = {}, saved = undefined) {
  const tags = ['load', 'ambient', 'o2', 'idle', 'rate', 'nox', 'mills', 'spray', '__proto__'];
  const units = { o2: '%', rate: 'g/kWh' };
  const guide = new Guide(
    settings,
    model && JSON.parse(JSON.stringify(model)),
    {
      slotOf: (tag) => tags.indexOf(tag),
      unitOf: (tag) => (Object.hasOwn(units, tag) ? units[tag] : undefined),
      limits: [],
      sampleMs: SAMPLE_MS,
      mayAdvise: false,
      ...context,
    },
    saved,
  );
  let timeMs = START_MS + 400 * DAY_MS;
  const step = (row = {}, plant = STEADY) => {
    const full = { load: 230, ambient: 15, o2: 4.5, idle: 50, ...row };
    full.rate ??= trueRate(full);
    timeMs += SAMPLE_MS;
    const values = Float64Array.from(tags, (tag) => (Object.hasOwn(full, tag) ? full[tag] : NaN));
    return guide.step(timeMs, values, plant);
  };
  return { guide, step };
}
