import { expect, it } from 'vitest';
import {
  COLUMN_SENSOR,
  columnRows,
  estimateRows,
  historyOf,
  scoreOf,
  sensorOf,
} from '../../../scripts/support/soft-sensor-runs.js';
import { validationComparisons } from '../../../src/analytics/soft-sensor/comparisons.js';
import { describeSoftSensor } from '../../../src/analytics/soft-sensor/describe.js';
import { trainSoftSensor } from '../../../src/analytics/soft-sensor/train.js';
import { softSensorSchema } from '../../../src/config/soft-sensor-schema.js';
import { late, plain, rowsOf, train, withCell } from './rig.js';

const linear = (ago, _, noise) => 50 + 2 * ago(0) - ago(1) + 0.1 * noise();
const scoreAfter = (settings, model, rows, cut) =>
  scoreOf(rows, estimateRows(sensorOf(settings, model), rows).slice(cut));

it('finds a dead time and a window, and estimates with them as it trained', () => {
  const rows = rowsOf(6000, (ago, at, noise) => {
    const window = [3, 4, 5, 6, 7].reduce((total, lag) => total + ago(1, lag), 0);
    return at % 40 === 39 ? 3 * ago(0, 21) + window + 0.1 * noise() : Number.NaN;
  });
  const model = train(plain, rows.slice(0, 4000));
  expect(describeSoftSensor(plain, model)).toContain('Lags, in samples: a 21; b 3 to 7.');
  expect(scoreAfter(plain, model, rows, 4000).rmse).toBeLessThan(0.13);
});

it('takes no lag and no past result from shuffled rows, and keeps the linear form', () => {
  const rows = rowsOf(1100, linear);
  const model = train(late(2), rows.slice(0, 100));
  expect(model.terms.map(({ farthest }) => farthest)).toEqual([0, 0, 0]);
  expect(model.form).toBe('linear');
  const { rmse, coveredPercent } = scoreAfter(late(2), model, rows, 100);
  expect(rmse).toBeLessThan(0.108);
  expect(Math.abs(coveredPercent - 90)).toBeLessThan(4);
});

it('chooses a kernel form where the plant bends, and reports all three', () => {
  const rows = rowsOf(900, (ago, _, noise) => Math.sin(2 * ago(0)) + ago(1) + 0.05 * noise());
  const model = train(plain, rows.slice(0, 600));
  expect(model.form).not.toBe('linear');
  expect(scoreAfter(plain, model, rows, 600).rmse).toBeLessThan(0.1);
  const lines = describeSoftSensor(plain, model).filter((line) =>
    /RMSE .* largest error/.test(line),
  );
  expect(lines).toHaveLength(3);
  const errors = validationComparisons(model).map(({ value, result }) => Math.abs(value - result));
  expect(Math.max(...errors)).toBeCloseTo(model.validation.largestError, 4);
});

it('finds the three regimes of the column, the same each time', () => {
  const rows = columnRows(3, 80);
  const model = train(COLUMN_SENSOR, rows);
  expect(model.validation.forms[2].members).toBe(3);
  expect(model.validation.rmse).toBeLessThan(model.validation.forms[0].rmse);
  expect(train(COLUMN_SENSOR, rows)).toEqual(model);
});

it('leaves out mistyped results and wild readings', () => {
  const clean = rowsOf(300, linear);
  let rows = withCell(clean, 20, 0, 1e6);
  for (const [at, value] of [
    [5, 500],
    [31, 0],
    [58, clean[58][3] + 2],
  ])
    rows = withCell(rows, at, 3, value);
  const model = train(plain, rows.slice(0, 60));
  expect(model.results).toEqual({ used: 56, strays: 3 });
  expect(scoreAfter(plain, model, clean, 60).rmse).toBeLessThan(0.115);
});

it('copes with a constant input, a repeated one and 30 results', () => {
  const rows = rowsOf(230, linear).map(([a, b, , y]) => [a, b, 0.1, 1e6 * a + 5, y]);
  const settings = { target: 'y', inputs: ['a', 'b', 'flat', 'twin'] };
  const model = train(settings, rows.slice(0, 30));
  expect(describeSoftSensor(settings, model)).toContain('Not used, as they never moved: flat.');
  expect(scoreAfter(settings, model, rows, 30).rmse).toBeLessThan(0.13);
});

it('fits an exact relation, and more inputs than results', () => {
  const exact = rowsOf(80, (ago) => 2 * ago(0));
  expect(scoreAfter(late(1), train(late(1), exact.slice(0, 40)), exact, 40).rmse).toBeLessThan(
    1e-3,
  );
  const sets = Array.from({ length: 10 }, (_, seed) => rowsOf(60, linear, seed));
  const wide = sets[0].map((row, at) => [...sets.flatMap((set) => set[at].slice(0, 3)), row[3]]);
  const settings = { target: 'y', inputs: wide[0].slice(1).map((_, at) => `u${at}`) };
  expect(scoreAfter(settings, train(settings, wide.slice(0, 22)), wide, 22).rmse).toBeLessThan(2.2);
});

it('reads no lag across a stop', () => {
  const rows = rowsOf(300, (ago, _, noise) => ago(0, 2) + 0.05 * noise());
  const history = historyOf(plain, rows);
  const isRunning = (row) => row % 30 >= 2;
  history.usable.set(history.usable.map((_, row) => Number(isRunning(row))));
  const a = history.table.columns.get('a');
  a.set(a.map((value, row) => (isRunning(row) ? value : -8)));
  const results = history.results.filter((_, row) => isRunning(row));
  expect(trainSoftSensor(plain, { ...history, results }, 1, () => {}).validation.rmse).toBeLessThan(
    0.07,
  );
});

it.each([
  [rowsOf(19, linear), '20 results of y (there are 19)'],
  [[], '20 results of y that are numbers (there are 0)'],
  [rowsOf(1, linear), 'there is 1: a value that repeats is one result'],
  [rowsOf(40, () => 7), 'results of y that are not all the same'],
  [
    rowsOf(40, linear).map((row) => row.with(1, Number.NaN)),
    'a number in b at the results of y. An input of words',
  ],
  [
    rowsOf(40, linear).map((row, at) => (at < 5 ? row : row.with(1, Number.NaN))),
    'b has one at 5 of the 40',
  ],
  [rowsOf(40, linear).map((row) => [1, 2, 3, row[3]]), 'an input that differs'],
])('says what it is waiting for (%#)', (rows, reason) => {
  expect(train(plain, rows).waitingFor).toContain(reason);
});

it.each([
  [['a', 'y'], 'y is the target'],
  [['a', 'a'], 'repeats a'],
  [Array.from({ length: 61 }, (_, at) => `u${at}`), 'at most 60'],
])('refuses unusable inputs (%#)', (inputs, message) => {
  expect(softSensorSchema.safeParse({ target: 'y', inputs }).error.issues[0].message).toContain(
    message,
  );
});
