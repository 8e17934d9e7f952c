import { describe, expect, test } from 'vitest';
import {
  loadChangeFamily,
  RAMP_RISES,
  SCHEDULES,
  scoreLoadChanges,
} from '../../../scripts/support/load-changes.js';
import {
  describeSteady,
  SteadyDetector,
  steadyFitKey,
  trainSteady,
} from '../../../src/analytics/steady/index.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

const MINUTE = 60_000;
const settingsOf = (maxStdDev = 'auto', more = {}) => ({
  windowMs: 10 * MINUTE,
  tags: [{ tag: 'x', maxStdDev }],
  ...more,
});
const share = (verdicts) => verdicts.filter(Boolean).length / verdicts.length;

function series(length, valueAt) {
  const random = seededRandom(1);
  return Array.from({ length }, (_, i) => valueAt(i, gaussian(random)));
}

function judge(values, settings = settingsOf(), { minuteOf = (i) => i, model } = {}) {
  const detector = new SteadyDetector(settings, model, { slotOf: () => 0, sampleMs: MINUTE });
  return values.map((value, i) => detector.step(minuteOf(i) * MINUTE, Float64Array.of(value)));
}

function train(values, settings = settingsOf(), { minuteOf = (i) => i, runs = () => true } = {}) {
  const timesMs = Float64Array.from(values, (_, i) => minuteOf(i) * MINUTE);
  const table = { timesMs, columns: new Map([['x', Float64Array.from(values)]]) };
  const usable = Uint8Array.from(values, (_, i) => Number(runs(i)));
  return JSON.parse(JSON.stringify(trainSteady(settings, { table, usable, sampleMs: MINUTE })));
}

describe.each([true, false])('load changes, trained: %s', (isTrained) => {
  test.each(loadChangeFamily(RAMP_RISES.moderate, SCHEDULES['mostly ramping']))(
    '$name',
    ({ plant }) => {
      const { settled, ramping } = scoreLoadChanges(plant, { windows: 400, seed: 1, isTrained });
      expect(settled).toBeGreaterThan(0.9);
      expect(ramping).toBeLessThan(0.05);
    },
  );
});

describe('the window', () => {
  const flat = series(60, () => 5);
  const unknownRows = (verdicts) => verdicts.flatMap((verdict, i) => (verdict === null ? i : []));
  const nineFrom = (first) => series(9, (i) => first + i);

  test('is unknown until it is full, and again after a gap or a bad value', () => {
    const afterGap = judge(flat, settingsOf(), { minuteOf: (i) => (i < 30 ? i : i + 1) });
    expect(unknownRows(afterGap)).toEqual([...nineFrom(0), ...nineFrom(30)]);
    for (const bad of [Number.NaN, Infinity]) {
      expect(unknownRows(judge(flat.with(30, bad)))).toEqual([...nineFrom(0), 30, ...nineFrom(31)]);
    }
  });

  test('starts again when time goes back, or when the first step proves to be a gap', () => {
    const back = judge(flat, settingsOf(), { minuteOf: (i) => i % 30 });
    expect(unknownRows(back)).toEqual([...nineFrom(0), ...nineFrom(30)]);
    const byDefault = settingsOf('auto', { isDefaultWindow: true });
    const late = judge(flat, byDefault, { minuteOf: (i) => (i === 0 ? -999 : i) });
    expect(late.indexOf(true)).toBeGreaterThanOrEqual(10);
  });

  test('forgives single missing frames if it is long', () => {
    const long = settingsOf('auto', { windowMs: 30 * MINUTE });
    expect(share(judge(flat, long, { minuteOf: (i) => Math.ceil(i * 1.1) }).slice(30))).toBe(1);
  });

  test('holds five sparse rows by default, but a written one never stretches', () => {
    const minuteOf = (i) => 10 * i;
    const byDefault = settingsOf('auto', { isDefaultWindow: true });
    expect(unknownRows(judge(flat, byDefault, { minuteOf }))).toEqual([0, 1, 2, 3]);
    expect(unknownRows(judge(flat, settingsOf(), { minuteOf }))).toHaveLength(60);
    const lines = describeSteady(settingsOf(), train(flat, settingsOf(), { minuteOf }));
    expect(lines.join('\n')).toContain('set sample to 600s');
  });

  test('is unknown with no tags', () => {
    expect(unknownRows(judge(flat, settingsOf('auto', { tags: [] })))).toHaveLength(60);
  });
});

describe('auto', () => {
  test.each([
    ['zero', () => 0],
    ['a constant with rounding', (i) => 0.3 + (i % 3) * 1e-16],
    ['a rare flicker', (i) => 200 + Number(i % 25 === 0)],
    ['noise at a large offset', (_, noise) => 1e9 + noise / 100],
    ['a slow cycle around a set-point', (i, noise) => 50 + Math.sin(i / 2) + noise / 5],
    ['noise after a long rest at zero', (i, noise) => (i < 50 ? 0 : 200 + noise)],
    ['noise after a wild value', (i, noise) => (i === 80 ? 3e38 : 200 + noise)],
  ])('calls %s steady', (_, valueAt) => {
    const values = series(1000, valueAt);
    for (const model of [undefined, train(values)]) {
      expect(share(judge(values, settingsOf(), { model }).slice(91))).toBeGreaterThan(0.93);
    }
  });

  test.each([
    ['an endless clean ramp', (i) => i / 10],
    ['an endless noisy ramp', (i, noise) => i + noise],
    ['a triangle wave', (i, noise) => 2 * Math.abs((i % 100) - 50) + noise / 2],
    ['clean steps in every window', (i) => 100 + 20 * (Math.floor(i / 8) % 7)],
  ])('does not take %s for noise', (_, valueAt) => {
    const values = series(1000, valueAt);
    for (const model of [undefined, train(values)]) {
      expect(share(judge(values, settingsOf(), { model }))).toBeLessThan(0.03);
    }
  });

  test('lets a condition drift as slowly as the weather', () => {
    const values = series(3000, (i, noise) => 4 * Math.sin((2 * Math.PI * i) / 1440) + noise / 500);
    const tags = [{ tag: 'x', maxStdDev: 'auto', conditionWidth: 5 }];
    expect(share(judge(values, settingsOf('auto', { tags })))).toBeGreaterThan(0.95);
  });

  test('follows a lasting change in the noise when it learns online', () => {
    const values = series(60_000, (i, noise) => 200 + noise * (i < 20_000 ? 0.1 : 1));
    expect(share(judge(values).slice(-10_000))).toBeGreaterThan(0.93);
  });
});

describe('a written threshold', () => {
  test('is the largest standard deviation', () => {
    const swinging = series(30, (i) => (i % 2 ? 1 : -1));
    expect(judge(swinging, settingsOf(1.06)).at(-1)).toBe(true);
    expect(judge(swinging, settingsOf(1.05)).at(-1)).toBe(false);
  });

  test('does not pass a clear ramp that stays under it', () => {
    const ramp = series(200, (i, noise) => 0.3 * i + noise / 10);
    expect(share(judge(ramp, settingsOf(1.5)))).toBe(0);
    expect(share(judge(ramp, settingsOf(5)).slice(9))).toBe(1);
  });
});

describe('training', () => {
  test('learns only from running rows, and says what it found', () => {
    const values = series(2000, (i, noise) => (i < 1500 ? noise / 100 : 200 + noise));
    const model = train(values, settingsOf(), { runs: (i) => i >= 1500 });
    expect(model.tags[0].limits.stdDev).toBeGreaterThan(1.4);
    expect(model.tags[0].limits.stdDev).toBeLessThan(2.2);
    expect(model.frames).toMatchObject({ running: 500, unknown: 9 });
    expect(describeSteady(settingsOf(), model)[0]).toMatch(/^4\d\d of 500 running frames/);
  });

  test.each([0, 30])('leaves a tag with %d rows to be learned online', (rows) => {
    const model = train(series(rows, (_, noise) => noise));
    expect(model.tags).toEqual([]);
    expect(describeSteady(settingsOf(), model)[1]).toContain('learned online');
  });

  test('has a key that changes only with what is learned', () => {
    expect(steadyFitKey(settingsOf(1))).toBe(steadyFitKey(settingsOf(2)));
    expect(steadyFitKey(settingsOf(1))).not.toBe(steadyFitKey(settingsOf()));
    expect(steadyFitKey(settingsOf(1, { windowMs: 1 }))).not.toBe(steadyFitKey(settingsOf(1)));
  });
});
