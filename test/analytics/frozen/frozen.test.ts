import { expect, test } from 'vitest';
import { FrozenDetector, findFrozen } from '../../../src/analytics/frozen/index.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

const sampleMs = 60_000;
const detectorOf = (model) => new FrozenDetector(['x'], model, { slotOf: () => 0, sampleMs });

function series(length, valueAt, seed = 1) {
  const random = seededRandom(seed);
  return Array.from({ length }, (_, i) => valueAt(i, gaussian(random)));
}

function blankedRows(values, detector = detectorOf()) {
  return values.flatMap((value, i) => {
    const frame = Float64Array.of(value);
    detector.step(i * sampleMs, frame);
    return Object.is(frame[0], value) ? [] : i;
  });
}

function find(values, runs = () => true) {
  const timesMs = Float64Array.from(values, (_, i) => i * sampleMs);
  const table = { timesMs, columns: new Map([['x', Float64Array.from(values)]]) };
  const usable = Uint8Array.from(values, (_, i) => Number(runs(i)));
  return findFrozen(['x'], { table, usable, sampleMs });
}

const stuck = (from, to) => (i, noise) => (i >= from && i <= to ? 70.3 : 70 + noise);

/** Moves to a new level now and then, at once or by a ramp. */
function setPoint(meanHold, perFrame) {
  const random = seededRandom(7);
  let [value, target] = [50, 50];
  return () => {
    if (value === target && random() < 1 / meanHold) target = 20 + 60 * random();
    const gap = target - value;
    value = Math.abs(gap) <= perFrame ? target : value + Math.sign(gap) * perFrame;
    return value;
  };
}

const slow = (i) => 20 + 3 * Math.sin(i / 700);

test('blanks a noisy measurement from its 20th flat frame until it moves, however late', () => {
  const rows = blankedRows(series(100_100, stuck(100, 99_999)));
  expect([rows[0], rows.at(-1), rows.length]).toEqual([119, 99_999, 99_881]);
});

test('does not learn the fault: a second freeze is found as soon', () => {
  const values = [...series(5000, stuck(100, 4949)), ...series(100, () => 70.1)];
  expect(blankedRows(values).find((row) => row >= 5000)).toBe(5019);
});

test('is not mended by a glitch, a gap or the rounding of a mean', () => {
  const values = series(300, stuck(100, 299)).with(200, 0).with(220, Number.NaN);
  const rows = blankedRows(values.with(240, 70.3 + 3e-14));
  expect(series(181, (i) => 119 + i).filter((row) => !rows.includes(row))).toEqual([200, 201, 220]);
});

test('finds most freezes of a rounded value that is renewed every sixth frame', () => {
  const found = series(50, (seed) => {
    const hourly = series(
      200,
      (i, noise) => Math.round(750 + 30 * Math.sin(i / 4) + 5 * noise),
      seed,
    );
    const values = series(2000, (i) => hourly[Math.min(150 + seed, Math.floor(i / 6))] / 10);
    return blankedRows(values).includes(1999);
  });
  expect(found.filter(Boolean).length).toBeGreaterThanOrEqual(45);
});

test.each([
  ['a constant', () => 3.7],
  ['a switch', (i, noise) => Number(i < 500 ? noise > 0 : true)],
  ['a count of mills', (i) => 2 + (Math.floor(Math.sqrt(i) / 3) % 3)],
  ['a stepped set-point', setPoint(60, Infinity)],
  ['a ramped set-point', setPoint(100, 2)],
  ['a set-point moved hourly and then left', (i) => 51 + (Math.floor(Math.min(i, 9000) / 60) % 7)],
  ['a coarse slow measurement', (i, noise) => Math.round(slow(i) + noise / 20)],
  ['a flow that stops', (i, noise) => (i % 3000 < 1000 ? 40 + noise : 0)],
  ['a valve that opens fully', (i, noise) => (i % 3000 < 1000 ? 60 + noise : 100)],
  ['a valve that saturates', (i, noise) => Math.min(87.3, 80 + 15 * Math.sin(i / 300) + noise)],
])('leaves %s alone', (_, valueAt) => {
  const values = series(20_000, valueAt);
  expect(blankedRows(values).length).toBe(0);
  expect(find(values).stretches).toEqual([]);
});

test('leaves alone the mean of coarse readings, which moves only between two counts', () => {
  for (let seed = 0; seed < 20; seed++) {
    const readings = series(
      60_000,
      (i, noise) => Math.round(slow(i / 20 + 99 * seed) + noise / 20),
      seed,
    );
    const means = series(
      3000,
      (i) => readings.slice(20 * i, 20 * i + 20).reduce((a, b) => a + b) / 20,
    );
    expect(find(means).stretches, `seed ${seed}`).toEqual([]);
  }
});

test('a restart at any frame changes nothing', () => {
  const values = series(400, stuck(100, 300));
  let detector = detectorOf();
  const rows = values.flatMap((value, i) => {
    detector = detectorOf(JSON.parse(JSON.stringify(detector.save())));
    return detector.step(i * sampleMs, Float64Array.of(value)).length > 0 ? i : [];
  });
  expect(rows).toEqual(blankedRows(values));
});

test('names the frozen tags with one array until they change', () => {
  const slotOf = (tag) => (tag === 'a' ? 0 : 1);
  const detector = new FrozenDetector(['a', '__proto__'], undefined, { slotOf, sampleMs });
  const answers = series(200, (i, noise) =>
    detector.step(i * sampleMs, Float64Array.of(noise, stuck(100, 199)(i, noise))),
  );
  expect([...new Set(answers)]).toEqual([[], ['__proto__']]);
});

test('training gives whole stretches, even one that history starts with', () => {
  const values = [...series(1000, stuck(0, 799)), ...series(500, stuck(100, 499))];
  const { stretches, model } = find(values);
  expect(stretches).toEqual([
    { tag: 'x', value: 70.3, fromRow: 0, toRow: 799 },
    { tag: 'x', value: 70.3, fromRow: 1100, toRow: 1499 },
  ]);
  expect(blankedRows([70.3], detectorOf(model))).toEqual([0]);
  expect(blankedRows([70.3], detectorOf({ ...model, sampleMs: 1000 }))).toEqual([]);
});

test('training ignores what is flat while the asset is stopped', () => {
  expect(find(series(900, stuck(300, 599)), (i) => i < 300 || i > 599).stretches).toEqual([]);
});
