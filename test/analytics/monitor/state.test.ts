import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SENSORS, simulateNormalRunning } from '../../../scripts/support/monitor-plant.js';
import { monitorSchema } from '../../../src/config/monitor-schema.js';
import { Potline } from '../../../src/simulator/potline.js';
import { DAY, frames, MINUTE, plant, plus, Run, shareOf, TAGS, train } from './rig.js';

const settings = { tags: TAGS, bands: [{ tag: 'vibration', low: 38, high: 60, better: 'low' }] };
const context = { objective: { tag: 'coal', better: 'low', levers: ['o2'], computedFrom: [] } };
const history = frames(
  DAY,
  (
    (next) => () =>
      next()
  )(plant(1)),
);
const state = train(settings, history);

function numbersIn(value) {
  if (typeof value === 'number') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(numbersIn) : [];
}

describe('saving and restoring', () => {
  const SPELLS = [
    {},
    { coal: 5 },
    {},
    { vibration: -12 },
    { o2: -1.5, coal: -4 },
    { load: Number.NaN },
    { vibration: 30 },
  ];

  it.each([
    ['trained', state, 700],
    ['warming up', undefined, 5500],
  ])('at every frame changes no result of a monitor that is %s', (_, from, count) => {
    const next = plant(2);
    const [steady, restarted] = [0, 1].map(() => new Run(settings, from, context));
    const seen = new Set();
    for (let at = 0; at < count; at++) {
      const spell = Math.floor((at - count + 700) / 100);
      const frame = plus(
        next(from ? undefined : 200 + 80 * Math.sin(Math.floor(at / 500))),
        SPELLS[spell] ?? {},
      );
      const verdict = steady.step(frame);
      restarted.restart();
      expect(restarted.step(frame)).toEqual(verdict);
      if (at === count - 540)
        expect([steady, restarted].map((run) => run.monitor.acceptEpisode())).toEqual([true, true]);
      seen.add(verdict.status);
    }
    expect(restarted.monitor.save()).toEqual(steady.monitor.save());
    expect([...seen]).toEqual(expect.arrayContaining(['normal', 'novel', 'anomalous']));
  });

  it('does not change the state that it was given or has saved', () => {
    const before = JSON.stringify(state);
    const [run, next] = [new Run(settings, state, context), plant(2)];
    run.over(50, () => plus(next(), { coal: 5 }));
    const saved = run.monitor.save();
    const savedText = JSON.stringify(saved);
    run.over(500, () => next());
    expect([JSON.stringify(state), JSON.stringify(saved)]).toEqual([before, savedText]);
  });

  it('holds only finite numbers, whatever the values', () => {
    const value = fc.oneof(fc.double(), fc.double({ min: 0, max: 300 }));
    const frame = fc.record(Object.fromEntries(TAGS.map((tag) => [tag, value])));
    const property = fc.property(
      fc.array(frame, { minLength: 20 }),
      fc.boolean(),
      (rows, isTrained) => {
        const run = new Run(settings, isTrained ? state : undefined, context);
        const verdicts = run.over(isTrained ? 40 : 1500, (at) => rows[at % rows.length]);
        run.monitor.acceptEpisode();
        verdicts.push(run.step(rows[0]));
        expect(
          numbersIn([verdicts, run.monitor.save()]).filter((n) => !Number.isFinite(n)),
        ).toEqual([]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  it('stays small however long it learns', () => {
    const [run, next] = [new Run(settings, state), plant(2)];
    run.over(20 * DAY, () => next());
    expect(JSON.stringify(run.monitor.save()).length).toBeLessThan(10_000);
  });
});

describe('training and warming up', () => {
  it('gives the same model for the same seed', () => {
    expect(train(settings, history)).toEqual(state);
    expect(train(settings, history, { seed: 2 })).not.toEqual(state);
  });

  it('warms up for three days where the plant keeps changing, and is then quiet', () => {
    const [run, next] = [new Run({ tags: TAGS }, undefined), plant(2)];
    const daily = (at) => next(200 + 80 * Math.sin(Math.floor(at / 500)));
    const verdicts = run.over(10 * DAY, daily);
    expect(shareOf(verdicts.slice(0, 3 * DAY), 'learning')).toBe(1);
    expect(shareOf(verdicts.slice(4 * DAY), 'normal')).toBeGreaterThan(0.998);
    expect(run.over(30, () => plus(daily(10 * DAY), { coal: 5 })).at(-1).contributors[0].tag).toBe(
      'coal',
    );
  });

  it('warms up sooner where it only repeats itself, even with a tag that never has a value', () => {
    const [run, next] = [new Run({ tags: TAGS }, undefined), plant(2, [200])];
    expect(run.over(1101, () => ({ ...next(), o2: Number.NaN })).at(-1).status).toBe('normal');
    expect(run.over(30, () => plus(next(), { coal: 1 })).at(-1).contributors[0].tag).toBe('coal');
  });

  it.each([1, 2, 3])('does not take minutes of a slow wander for all there is, seed %d', (seed) => {
    const [line, tags] = [new Potline(1, seed, 0), ['voltage', 'bath_temp', 'feed', 'fluoride']];
    const run = new Run({ tags }, undefined, { stepMs: 1000, sampleMs: 1000 });
    const verdicts = run.over(10_000, (second) => {
      line.advanceTo(1000 * second);
      return Object.fromEntries(line.cells[0].readings);
    });
    expect(shareOf(verdicts, 'learning')).toBe(1);
  });

  it('warms up on 400 hourly frames, and then follows a season', () => {
    const rows = simulateNormalRunning(60, 2).filter((_, minute) => minute % 60 === 0);
    const tags = SENSORS.map(({ tag }) => tag);
    const run = new Run({ tags }, undefined, { stepMs: 60 * MINUTE, sampleMs: 60 * MINUTE });
    const verdicts = run.over(rows.length, (hour) =>
      Object.fromEntries(tags.map((tag, at) => [tag, rows[hour][at]])),
    );
    expect(shareOf(verdicts.slice(0, 399), 'learning')).toBe(1);
    expect(shareOf(verdicts.slice(450), 'normal')).toBeGreaterThan(0.995);
  });

  it('warms up again if minutes of running prove too few, but not because a sensor failed', () => {
    const [run, next] = [
      new Run({ tags: TAGS }, undefined, { stepMs: 1000, sampleMs: 1000 }),
      plant(2, [200]),
    ];
    expect(run.over(1101, () => next()).at(-1).status).toBe('normal');
    expect(
      shareOf(
        run.over(5000, () => plus(next(), { coal: 9 })),
        'anomalous',
      ),
    ).toBe(1);
    run.restart();
    const moved = run.over(5000, () => next(280));
    expect([moved[500].status, shareOf(moved.slice(1200), 'learning')]).toEqual(['anomalous', 1]);
  });
});

describe('the settings', () => {
  it.each([
    [{ tags: [] }, 'must name at least one tag'],
    [{ tags: ['a', 'a'] }, 'repeats a'],
    [{ tags: ['a'], bands: { a: { better: 'low' } } }, 'needs low, high or both'],
    [{ tags: ['a'], bands: { a: { low: 2, high: 1 } } }, 'low must be below high'],
  ])('refuse %j', (written, message) => {
    expect(monitorSchema.safeParse(written).error.issues[0].message).toBe(message);
  });
});
