import { describe, expect, it } from 'vitest';
import { clusterMap } from '../../../src/analytics/monitor/cluster-map.js';
import { describeMonitor } from '../../../src/analytics/monitor/train.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';
import { DAY, frames, plant, plus, Run, shareOf, TAGS, train } from './rig.js';

const settings = { tags: TAGS, bands: [] };
const history = frames(
  3 * DAY,
  (
    (next) => () =>
      next()
  )(plant(1)),
);
const state = train(settings, history);
const start = (seed = 2) => ({ run: new Run(settings, state), next: plant(seed) });
const retrained = (change) => train(settings, history.map(change));

describe('a trained monitor', () => {
  it('is quiet through a week of the load changes that it has seen', () => {
    const { run, next } = start();
    expect(
      shareOf(
        run.over(7 * DAY, () => next()),
        'normal',
      ),
    ).toBeGreaterThan(0.9995);
  });

  it.each([
    ['load', 10],
    ['load', -100],
    ['coal', 3],
    ['o2', -1],
    ['flue', 5],
    ['voltage', 0.15],
    ['vibration', 1e12],
  ])('names %s when it is off by %d, with its true value, all day', (tag, by) => {
    const { run, next } = start();
    run.over(300, () => next());
    const truths = frames(DAY, () => next());
    const verdicts = run.over(DAY, (at) => plus(truths[at], { [tag]: by }));
    expect(shareOf(verdicts.slice(10), 'anomalous')).toBeGreaterThan(0.99);
    const named = verdicts.filter(({ contributors }) => contributors[0]?.tag === tag);
    expect(named.length / DAY).toBeGreaterThan(0.95);
    const [{ actual, expected }] = verdicts.at(-1).contributors;
    expect(Math.abs(actual - truths.at(-1)[tag] - by)).toBeLessThan(Math.abs(by) / 20);
    expect(Math.abs(expected - truths.at(-1)[tag])).toBeLessThan(Math.abs(by) * 0.7);
    expect(shareOf(run.over(200, () => next()).slice(10), 'normal')).toBe(1);
  });

  it('names both of two faulty tags, and no other', () => {
    const { run, next } = start();
    const { contributors } = run.over(100, () => plus(next(), { coal: 6, voltage: 0.2 })).at(-1);
    expect(contributors.map(({ tag }) => tag).sort()).toEqual(['coal', 'voltage']);
    expect(contributors[0].share).toBeGreaterThanOrEqual(contributors[1].share);
  });

  it.each(['a', 'b'])('names %s when it jumps away from the only tag that checks it', (tag) => {
    const random = seededRandom(4);
    const wave = (at) => 10 * Math.sin(at / 200);
    const pair = (at) => ({
      a: wave(at) + 0.1 * gaussian(random),
      b: wave(at) + 0.1 * gaussian(random),
    });
    const run = new Run({ tags: ['a', 'b'] }, train({ tags: ['a', 'b'] }, frames(5000, pair)));
    const verdicts = run.over(1500, (at) => plus(pair(at), { [tag]: at < 100 ? 0 : 2 })).slice(110);
    const named = verdicts.filter(({ contributors }) => contributors[0]?.tag === tag);
    expect(named.length / verdicts.length).toBeGreaterThan(0.95);
  });

  it('sees an oscillation that has no mean', () => {
    const { run, next } = start();
    const verdicts = run.over(200, (at) => plus(next(), { vibration: at % 2 ? 6 : -6 })).slice(20);
    expect(verdicts.every(({ contributors }) => contributors[0]?.tag === 'vibration')).toBe(true);
  });

  it('follows a drift of one standard deviation a day, and still sees a fault after it', () => {
    const { run, next } = start();
    const drifted = (days) => plus(next(), { vibration: days, coal: 0.3 * days });
    expect(
      shareOf(
        run.over(20 * DAY, (at) => drifted(at / DAY)),
        'normal',
      ),
    ).toBeGreaterThan(0.998);
    const [first] = run.over(30, () => plus(drifted(20), { vibration: -6 })).at(-1).contributors;
    expect(first.tag).toBe('vibration');
    expect(Math.abs(first.expected - 65)).toBeLessThan(1);
  });

  it('does not follow a fault that creeps in over a day', () => {
    const { run, next } = start();
    const verdicts = run.over(2 * DAY, (at) =>
      plus(next(), { vibration: 8 * Math.min(1, at / DAY) }),
    );
    expect(shareOf(verdicts.slice(DAY), 'anomalous')).toBe(1);
  });

  it('remembers the other loads through a month at one', () => {
    const { run, next } = start();
    run.over(30 * DAY, () => next(120));
    expect(
      shareOf(
        run.over(DAY, () => next()),
        'normal',
      ),
    ).toBeGreaterThan(0.998);
  });

  it('finds the gaps between modes unfamiliar, where no straight line would', () => {
    const random = seededRandom(3);
    const modes = [
      [0, 0],
      [30, 0],
      [0, 30],
      [30, 30],
      [60, 15],
    ];
    const near = ([x, y]) => ({ x: x + gaussian(random), y: y + gaussian(random) });
    const inTurn = (at) => near(modes[Math.floor(at / 100) % modes.length]);
    const run = new Run({ tags: ['x', 'y'] }, train({ tags: ['x', 'y'] }, frames(3000, inTurn)));
    expect(shareOf(run.over(2000, inTurn), 'normal')).toBeGreaterThan(0.998);
    for (const gap of [
      [15, 15],
      [15, 0],
      [45, 22],
    ]) {
      expect(shareOf(run.over(100, () => near(gap)).slice(10), 'anomalous')).toBe(1);
    }
  });

  it('lets a short history be outdone along its own line, but not by far, nor by one tag', () => {
    const random = seededRandom(4);
    const tags = frames(20, (at) => `t${at}`);
    const at = (cause) =>
      Object.fromEntries(
        tags.map((tag, i) => [tag, ((i % 5) - 2) * cause + 0.3 * gaussian(random)]),
      );
    let cause = 0;
    const next = () => {
      cause += 0.2 * gaussian(random) - 0.02 * cause;
      return at(cause);
    };
    const run = new Run({ tags }, train({ tags }, frames(1500, next)));
    expect(shareOf(run.over(7000, next), 'normal')).toBeGreaterThan(0.999);
    expect(run.over(20, () => plus(at(3), { t0: -2 })).at(-1).contributors[0].tag).toBe('t0');
    const far = run.over(30, () => at(9)).at(-1);
    expect(far.contributors).toHaveLength(5);
    // The tags that moved together must not vouch for each other.
    for (const { actual, expected } of far.contributors) {
      expect(Math.abs(actual - expected)).toBeGreaterThan(3);
    }
  });

  it('knows a mode that history shows only once', () => {
    const once = retrained((row, at) => (at > 2000 && at < 2300 ? plus(row, { voltage: 1 }) : row));
    const [run, next] = [new Run(settings, once), plant(2)];
    expect(
      shareOf(
        run.over(200, () => plus(next(), { voltage: 1 })),
        'normal',
      ),
    ).toBeGreaterThan(0.95);
    expect(run.over(50, () => plus(next(), { vibration: 5 })).at(-1).status).toBe('anomalous');
  });

  it('is not blunted by glitches in its history', () => {
    const glitchy = retrained((row, at) =>
      at % 900 === 7 ? { ...row, coal: -9999, o2: 1e300 } : row,
    );
    const spiky = retrained((row, at) => (at % 400 === 7 ? plus(row, { coal: 25 }) : row));
    for (const trained of [glitchy, spiky]) {
      const [run, next] = [new Run(settings, trained), plant(2)];
      expect(
        shareOf(
          run.over(300, () => plus(next(), { coal: 3 })),
          'anomalous',
        ),
      ).toBeGreaterThan(0.9);
    }
  });

  it('starts afresh after a gap, or when time goes back', () => {
    for (const jumpMs of [1e8, -1e8]) {
      const { run, next } = start();
      run.over(50, () => plus(next(), { vibration: 50 }));
      run.timeMs += jumpMs;
      expect(run.step(next()).status).toBe('normal');
    }
  });
});

describe('missing, constant and frozen tags', () => {
  it('judges by the tags that are left, and raises nothing when one goes or returns', () => {
    const { run, next } = start();
    const flicker = (at) => ({ ...next(), [TAGS[Math.floor(at / 170) % 6]]: Number.NaN });
    expect(shareOf(run.over(2 * DAY, flicker), 'normal')).toBeGreaterThan(0.999);
    const verdict = run.over(30, () => ({ ...plus(next(), { flue: 8 }), load: Number.NaN })).at(-1);
    expect(verdict.contributors[0].tag).toBe('flue');
  });

  it('says unknown when most tags have no value', () => {
    expect(start().run.step({ load: 200, coal: 70 })).toEqual({
      status: 'unknown',
      score: null,
      contributors: [],
    });
  });

  it('names its own frozen tags only', () => {
    const { run, next } = start();
    const verdict = run.step({ ...next(), o2: Number.NaN }, { frozen: ['o2', 'elsewhere'] });
    expect(verdict).toMatchObject({ status: 'normal', frozen: ['o2'] });
  });

  it('leaves out a tag that history mostly lacks, and says so', () => {
    const trained = retrained((row, at) => (at > 100 ? { ...row, o2: Number.NaN } : row));
    expect(describeMonitor(settings, trained)).toContain(
      'Not watched, for too few values in history: o2',
    );
    const next = plant(2);
    expect(
      shareOf(
        new Run(settings, trained).over(DAY, () => next()),
        'normal',
      ),
    ).toBeGreaterThan(0.999);
  });

  it.each([0, 0.1, 540])('lets a tag that was always %d flicker, but not change', (level) => {
    const [run, next] = [
      new Run(
        settings,
        retrained((row) => ({ ...row, voltage: level })),
      ),
      plant(2),
    ];
    const flickering = run.over(DAY, (at) => ({
      ...next(),
      voltage: level * (1 + (at % 2) / 1000),
    }));
    expect(shareOf(flickering, 'normal')).toBeGreaterThan(0.999);
    const { contributors } = run.over(9, () => ({ ...next(), voltage: 1.1 * level + 1 })).at(-1);
    expect(contributors[0]).toMatchObject({ tag: 'voltage', expected: expect.closeTo(level, -1) });
  });

  it('works when nothing ever moved, and when one tag copies another', () => {
    const pair = { tags: ['a', 'b'] };
    const random = seededRandom(1);
    for (const value of [() => 5, () => 5 + gaussian(random)]) {
      const copied = () => ((a) => ({ a, b: 2 * a }))(value());
      const run = new Run(pair, train(pair, frames(500, copied)));
      expect(shareOf(run.over(500, copied), 'normal')).toBe(1);
      expect(run.over(9, () => plus(copied(), { b: 2 })).at(-1).status).toBe('anomalous');
    }
  });

  it('waits for enough frames while running', () => {
    const usable = history.map((_, at) => (at < 150 ? 1 : 0));
    expect(train(settings, history, { usable })).toEqual({
      waitingFor: '200 frames with values while running; has 150',
    });
  });
});

describe('accepting an episode', () => {
  it('makes it normal at every load, keeps the old normal, and still sees a new fault', () => {
    const { run, next } = start();
    expect(run.monitor.acceptEpisode()).toBe(false);
    const changed = () => plus(next(), { coal: 6, voltage: 0.3 });
    expect(run.over(100, changed).at(-1).status).toBe('anomalous');
    expect(run.monitor.acceptEpisode()).toBe(true);
    expect(shareOf(run.over(2 * DAY, changed), 'normal')).toBeGreaterThan(0.995);
    expect(shareOf(run.over(DAY, () => next()).slice(20), 'normal')).toBeGreaterThan(0.995);
    const { contributors } = run.over(30, () => plus(changed(), { vibration: 6 })).at(-1);
    expect(contributors[0].tag).toBe('vibration');
  });

  it('accepts more noise in one tag without blunting the others', () => {
    const { run, next } = start();
    const random = seededRandom(9);
    const noisy = () => plus(next(), { vibration: 10 * gaussian(random) });
    run.over(100, noisy);
    expect(run.monitor.acceptEpisode()).toBe(true);
    expect(shareOf(run.over(DAY, noisy), 'normal')).toBeGreaterThan(0.995);
    expect(run.over(30, () => plus(noisy(), { voltage: 0.08 })).at(-1).status).toBe('anomalous');
  });
});

describe('the cluster map', () => {
  it('puts distant loads in different clusters, near their centres, even with a tag missing', () => {
    const map = clusterMap(state);
    const clusters = [120, 280].map((load) => {
      const next = plant(4, [load]);
      const values = Object.values(next());
      expect(map.clusterOf(values.with(0, Number.NaN))).toBe(map.clusterOf(values));
      expect(Math.abs(map.centres[map.clusterOf(values)][0] - load)).toBeLessThan(25);
      return map.clusterOf(values);
    });
    expect(clusters[0]).not.toBe(clusters[1]);
    expect(map.edges.length).toBeGreaterThan(0);
    expect(clusterMap({})).toBeUndefined();
  });
});
