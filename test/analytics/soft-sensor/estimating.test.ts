import { describe, expect, it } from 'vitest';
import {
  estimateRows,
  MINUTE_MS,
  START_MS,
  scoreOf,
  sensorOf,
} from '../../../scripts/support/soft-sensor-runs.js';
import { late, plain, rowsOf, train, withCell } from './rig.js';

const DELAY = 3;
const timeOf = (row) => START_MS + (row + 1) * MINUTE_MS;
const widthOf = ({ low, high }) => high - low;

/** A slow disturbance that no input shows, with a result in every `every`th frame. */
function drifting(count, every) {
  let hidden = 0;
  return rowsOf(count, (ago, at, noise) => {
    hidden = 0.99 * hidden + 0.05 * noise();
    return at % every === 0
      ? 2 * ago(0) + (every > 1 ? 0.5 * ago(1, 2) : 0) + hidden + 0.02 * noise()
      : Number.NaN;
  });
}

/** The same, but with inputs that move slowly, so that past results serve as terms. */
function sluggish(count) {
  let level = 0;
  return rowsOf(count, (ago, _, noise) => {
    level = 0.97 * level + 0.02 * ago(0, 1) + 0.05 * noise();
    return level;
  });
}

describe.each([
  ['as terms', sluggish(700), 300, false],
  ['for the bias', drifting(1200, 5), 600, true],
])('results used %s', (_, rows, cut, hasBias) => {
  const settings = late(DELAY);
  const model = train(settings, rows.slice(0, cut));
  const run = (some) => estimateRows(sensorOf(settings, model), some);
  const estimates = run(rows);
  const sampled = cut + 100;

  it('lower the error, with an interval that holds', () => {
    expect(model.bias !== undefined).toBe(hasBias);
    const without = estimateRows(sensorOf(plain, train(plain, rows.slice(0, cut))), rows);
    const { rmse, coveredPercent } = scoreOf(rows, estimates.slice(cut));
    expect(rmse).toBeLessThan(0.65 * scoreOf(rows, without.slice(cut)).rmse);
    expect(Math.abs(coveredPercent - 90)).toBeLessThan(6);
  });

  it('count from the frame in which the delay ends, and no sooner', () => {
    const changed = run(withCell(rows, sampled, 3, rows[sampled][3] + 0.1));
    expect(changed.slice(0, sampled + DELAY)).toEqual(estimates.slice(0, sampled + DELAY));
    expect(changed[sampled + DELAY].value).toBeGreaterThan(estimates[sampled + DELAY].value);
  });

  it('give the same when they come late, wrong at first, or are withdrawn', () => {
    const sensor = sensorOf(settings, model);
    const live = rows.map((row, at) => {
      const note = (ago, value) => sensor.noteResult({ sampledAtMs: timeOf(at - ago), value });
      const due = rows[at - DELAY]?.[3] ?? Number.NaN;
      note(DELAY, 9);
      note(DELAY, Number.isNaN(due) ? null : due);
      return sensor.step(timeOf(at), Float64Array.from(row));
    });
    expect(live).toEqual(estimates);
  });

  it('are not followed into a blunder', () => {
    const { largestError } = scoreOf(rows, run(withCell(rows, sampled, 3, 50)).slice(cut));
    expect(largestError).toBeLessThan(1.5 * scoreOf(rows, estimates.slice(cut)).largestError);
  });

  it('are followed through a step in the plant', () => {
    const stepped = rows.map((row, at) => (at < sampled ? row : row.with(3, row[3] + 2)));
    expect(scoreOf(stepped, run(stepped).slice(sampled + 20)).rmse).toBeLessThan(0.6);
  });

  it('leave a value with a wider interval when they stop', () => {
    const last = run(rows.map((row, at) => (at < sampled ? row : row.with(3, Number.NaN)))).at(-1);
    expect(widthOf(last)).toBeGreaterThan(1.5 * widthOf(estimates.at(-1)));
  });

  it('survive a restart', () => {
    const first = sensorOf(settings, model);
    estimateRows(first, rows.slice(0, sampled + 1));
    const second = sensorOf(settings, model, JSON.parse(JSON.stringify(first.save())));
    expect(estimateRows(second, rows, sampled + 1)).toEqual(estimates.slice(sampled + 1));
  });
});

describe('with no feedback', () => {
  const rows = rowsOf(200, (ago, _, noise) => 2 * ago(0) + 0.3 * ago(1, 5) + 0.05 * noise());
  const model = train(plain, rows.slice(0, 120));
  const run = (some) => estimateRows(sensorOf(plain, model), some);
  const estimates = run(rows);

  it('never uses a result', () => {
    expect(run(rows.map((row) => row.with(3, 1000)))).toEqual(estimates);
  });

  it('answers from the first frame, with a wider interval until its lags are full', () => {
    expect(estimates[0].value).toBeCloseTo(2 * rows[0][0], 0);
    expect(widthOf(estimates[4])).toBeGreaterThan(3 * widthOf(estimates[5]));
  });

  it('is silent at first where the answer lies in frames that it has not seen', () => {
    const lagged = rowsOf(100, (ago, _, noise) => ago(0, 4) + 0.05 * noise());
    const reasons = estimateRows(sensorOf(plain, train(plain, lagged)), lagged).map(
      ({ reason }) => reason,
    );
    expect(reasons.slice(0, 5)).toEqual([...Array(4).fill('warming up'), undefined]);
  });

  it.each([Number.NaN, Infinity, 1e300])(
    'gives no value for an input of %d, and recovers',
    (bad) => {
      const after = run(withCell(rows, 150, 1, bad));
      expect(after[150]).toEqual({ value: null, low: null, high: null, reason: 'no value for b' });
      expect(after[151]).toEqual(estimates[151]);
      expect(widthOf(after[155])).toBeGreaterThan(3 * widthOf(estimates[155]));
    },
  );

  it('counts lags in time, not in frames seen', () => {
    const sensor = sensorOf(plain, model);
    estimateRows(sensor, rows.slice(0, 150));
    const resumed = estimateRows(sensor, rows, 152);
    expect(resumed[0]).toEqual(estimates[152]);
    expect(widthOf(resumed[3])).toBeGreaterThan(3 * widthOf(estimates[155]));
  });

  it('flags an input far outside training, for as long as a lag reads it', () => {
    const after = run(withCell(rows, 150, 1, 12));
    expect([150, 151, 155].map((at) => after[at].extrapolating)).toEqual([['b'], undefined, ['b']]);
    expect(widthOf(after[155])).toBeGreaterThan(3 * widthOf(estimates[155]));
  });
});

describe('without feedback', () => {
  /** An unseen swell, which is half as high in the stretch that validation sees. */
  const swelling = (height) =>
    rowsOf(900, (ago, at, noise) => {
      const isCalm = at >= 420 && at < 600;
      return 2 * ago(0) + height * (isCalm ? 0.5 : 1) * Math.sin(at / 5) + 0.05 * noise();
    });

  it.each([0.5, 0])('the interval holds through a swell of %d', (height) => {
    const rows = swelling(height);
    const sensor = sensorOf(plain, train(plain, rows.slice(0, 600)));
    const { coveredPercent } = scoreOf(rows, estimateRows(sensor, rows, 600));
    expect(coveredPercent).toBeGreaterThan(80);
    expect(coveredPercent).toBeLessThan(97);
  });
});
