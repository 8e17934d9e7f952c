import { describe, expect, test } from 'vitest';
import { conditionWidth, stopLevel } from '../../../src/analytics/features/condition-guess.js';
import { centred, independentRows } from '../../../src/analytics/features/correlation.js';
import { proposeRoles } from '../../../src/analytics/features/propose.js';
import { stepwise } from '../../../src/analytics/features/stepwise.js';
import { hasWeatherName } from '../../../src/analytics/features/weather.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

const ROWS = 3000;
const SAMPLE_MS = 600_000;
const series = (valueAt) => Float64Array.from({ length: ROWS }, (_, row) => valueAt(row));
const noise = (random) => series(() => gaussian(random));

function wandering(random) {
  let level = 0;
  return series(() => {
    level = 0.98 * level + 0.2 * gaussian(random);
    return level;
  });
}

describe('stepwise regression', () => {
  test('drops a first choice that only stood in for two later ones', () => {
    const random = seededRandom(1);
    const [a, b, idle] = [0, 1, 2].map(() => noise(random));
    const proxy = series((row) => a[row] + b[row] + 0.6 * gaussian(random));
    const target = series((row) => 1.2 * a[row] + b[row] + 0.2 * gaussian(random));
    const steps = stepwise([proxy, idle, b, a].map(centred), centred(target), ROWS);
    expect(steps.map(({ column }) => column)).toEqual([3, 2]);
    expect(steps[0].gain).toBeCloseTo(1.44 / 2.48, 1);
    expect(steps[1].gain).toBeCloseTo(1 / 2.48, 1);
  });

  test('finds little among slow series that have nothing to do with each other', () => {
    const chosen = (rowsOf) =>
      [1, 2, 3, 4, 5].flatMap((seed) => {
        const random = seededRandom(seed);
        const [target, ...columns] = Array.from({ length: 31 }, () => centred(wandering(random)));
        return stepwise(columns, target, rowsOf(target));
      }).length;
    expect(chosen(independentRows)).toBeLessThanOrEqual(1);
    expect(chosen(() => ROWS)).toBeGreaterThan(20);
  });
});

function plant(seed) {
  const random = seededRandom(seed);
  const [air, flame, idle] = [0, 1, 2].map(() => noise(random));
  const weather = series(
    (row) => 15 + 5 * Math.sin((2 * Math.PI * row) / 144) + 0.5 * gaussian(random),
  );
  const duty = series((row) => (row % 500 < 20 ? 0 : 100 + 200 * random()));
  const rate = series(
    (row) =>
      300 + 2 * air[row] ** 2 - 1.5 * flame[row] + 0.4 * weather[row] + 0.8 * gaussian(random),
  );
  const columns = new Map([
    ['rate', rate.map((value, row) => (duty[row] > 0 ? value : 0))],
    ['idle', idle],
    ['fuel', series((row) => rate[row] * duty[row])],
    ['L1', duty],
    ['steam', series((row) => 3 * duty[row] + 2 * gaussian(random))],
    ['T_amb', weather],
    ['lighting', series((row) => (row % 144 < 72 ? 9 : 1) + gaussian(random))],
    ['air', air],
    ['flame', flame],
    ['flame copy', series((row) => flame[row] + 0.15 * gaussian(random))],
    ['spare', series(() => 4)],
    ['stuck', series((row) => (row < 900 ? gaussian(random) : 0.25))],
  ]);
  const table = { timesMs: series((row) => row * SAMPLE_MS), columns };
  return {
    table,
    sampleMs: SAMPLE_MS,
    objective: 'rate',
    operands: [],
    divisors: [],
    conditions: [],
  };
}

test.each([1, 2, 3])('columns get their roles from their numbers alone (seed %i)', (seed) => {
  const proposal = proposeRoles(plant(seed));
  const screened = (name) => proposal.screened.find(({ tag }) => tag === name);
  expect(proposal.guess).toEqual({ tag: 'L1', because: 'divisor' });
  expect(proposal.running).toEqual({ tag: 'L1', above: 50, stops: 120 });
  expect(proposal.context).toEqual(['T_amb']);
  expect(proposal.cycling.filter((tag) => tag !== 'fuel')).toEqual(['lighting']);
  // The effect of air is a bowl, with no slope for a correlation to find.
  expect(
    proposal.candidates.slice(0, 3).map(({ tag, gain, twinOf }) => [tag, gain > 0, twinOf]),
  ).toEqual([
    ['air', true, undefined],
    ['flame', true, undefined],
    ['flame copy', false, 'flame'],
  ]);
  expect(proposal.restatements.map(({ tag, of }) => [tag, of])).toEqual([
    ['fuel', 'objective'],
    ['steam', 'condition'],
  ]);
  expect(screened('spare').constantAt).toBe(4);
  expect(screened('stuck').frozenShare).toBeCloseTo(0.7, 1);
  expect(proposal.sparse).toEqual(['stuck']);
  expect(proposal.monitorTags.toSorted()).toEqual([
    'L1',
    'T_amb',
    'air',
    'flame',
    'idle',
    'lighting',
    'rate',
  ]);
});

test('a temperature that passes through zero shows no stop, nor does a load that never stops', () => {
  expect(stopLevel(series((row) => -10 + (40 * row) / ROWS))).toBeUndefined();
  expect(stopLevel(series((row) => (40 * row) / ROWS))).toBeUndefined();
  expect(stopLevel(series((row) => 100 + (row % 200)))).toBeUndefined();
  expect(stopLevel(series((row) => (row % 30 === 0 ? 1e7 : 400 + (row % 9))))).toBeUndefined();
});

test('widths are round, wider where conditions multiply, and absent for a count', () => {
  const load = series((row) => 100 + (150 * row) / ROWS);
  expect([conditionWidth(load, 1), conditionWidth(load, 2)]).toEqual([10, 50]);
  expect(
    conditionWidth(
      series((row) => 2 + (row % 3)),
      1,
    ),
  ).toBeNull();
});

test.each([
  ['AT', true],
  ['T_amb', true],
  ['AT-101', false],
  ['RH_TEMP', false],
  ['TAT', false],
])('tells whether %s is named like weather', (name, expected) => {
  expect(hasWeatherName(name)).toBe(expected);
});
