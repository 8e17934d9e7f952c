import { expect, test } from 'vitest';
import { findFrozen } from '../../src/analytics/frozen/index.js';
import { trainSteady } from '../../src/analytics/steady/index.js';
import { resolveSteady } from '../../src/config/steady-schema.js';
import { mean, quantile, standardDeviation } from '../../src/numerics/summary-statistics.js';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';

const MINUTE = 60_000;
const START = Date.UTC(2027, 0, 1);

function record(unit, steps, read, stepMs = MINUTE, fromMs = START) {
  return Float64Array.from({ length: steps }, (_, i) => {
    unit.advanceTo(fromMs + (i + 1) * stepMs);
    return read(unit);
  });
}

const fortnight = (read, seed = 1) => record(new SteamUnit(seed, START), 20_160, read);

test('runs like a coal unit whose crews are a few g/kWh off the best', () => {
  const load = fortnight((unit) => unit.read('load'));
  expect(quantile(load, 0)).toBeGreaterThan(148);
  expect(quantile(load, 1)).toBeLessThan(332);
  const rate = fortnight((unit) => (1000 * unit.read('coal')) / unit.read('load'));
  expect(quantile(rate, 0.02)).toBeGreaterThan(300);
  expect(quantile(rate, 0.98)).toBeLessThan(330);
  const saving = fortnight((unit) => unit.attainableSavingGramsPerKwh);
  expect(quantile(saving, 0.3)).toBeGreaterThan(2);
  expect(quantile(saving, 0.7)).toBeLessThan(5);
});

test('is steady about half the time, and has no frozen tag', () => {
  const tags = STEAM_UNIT_TAGS.map(({ name }) => name);
  const columns = new Map(tags.map((tag) => [tag, fortnight((unit) => unit.read(tag))]));
  const timesMs = columns.get('load').map((_, i) => i * MINUTE);
  const usable = new Uint8Array(timesMs.length).fill(1);
  const history = { table: { timesMs, columns }, usable, sampleMs: MINUTE };
  const { frames } = trainSteady(resolveSteady(undefined, MINUTE, ['load']), history);
  expect(Math.abs(frames.steady / frames.running - 0.5)).toBeLessThan(0.1);
  expect(findFrozen(tags, history).stretches).toEqual([]);
});

test('a seed gives the same one-minute means at any step', () => {
  const o2 = (unit) => unit.read('o2');
  const coarse = record(new SteamUnit(3, START), 600, o2);
  const fine = record(new SteamUnit(3, START), 36_000, o2, 1000);
  const gaps = coarse.map((value, i) => value - mean(fine.subarray(60 * i, 60 * i + 60)));
  expect(standardDeviation(gaps)).toBeLessThan(0.02);
  expect(record(new SteamUnit(4, START), 600, o2)).not.toEqual(coarse);
});

test('holds its load when asked, even in a ramp', () => {
  const unit = new SteamUnit(1, START);
  let nowMs = START;
  while (!unit.isRamping) {
    nowMs += MINUTE;
    unit.advanceTo(nowMs);
  }
  unit.holdLoadUntil(nowMs + 300 * MINUTE);
  const load = record(unit, 300, () => unit.read('load'), MINUTE, nowMs);
  expect(standardDeviation(load)).toBeLessThan(0.4);
  unit.advanceTo(nowMs + 301 * MINUTE);
  expect(unit.isRamping).toBe(true);
});

test.each([
  ['air-leak', 'vacuum', -3],
  ['bearing', 'vibration', 2.5],
])('the %s fault moves %s until it is taken away', (fault, tag, change) => {
  const [sound, faulty] = [new SteamUnit(1, START), new SteamUnit(1, START)];
  const gapAt = (minute) => {
    for (const unit of [sound, faulty]) unit.advanceTo(START + minute * MINUTE);
    return faulty.read(tag) - sound.read(tag);
  };
  faulty.injectFault(fault);
  expect(gapAt(30)).toBeCloseTo(change, 1);
  faulty.injectFault(undefined);
  expect(gapAt(60)).toBeCloseTo(0, 1);
});
