import { describe, expect, it } from 'vitest';
import { describeMonitor } from '../../../src/analytics/monitor/train.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';
import { DAY, frames, MINUTE, plant, plus, Run, shareOf, TAGS, train } from './rig.js';

const FE_BAND = { tag: 'fe', low: 0.15, high: 0.26, better: 'low' };
const statuses = (verdicts) => verdicts.map(({ status }) => status);

describe('a monitor over daily lab results', () => {
  const settings = { tags: ['fe', 'si'], bands: [FE_BAND] };
  const daily = { stepMs: DAY * MINUTE, labTags: new Set(['fe', 'si']) };
  const random = seededRandom(1);
  const result = () => ({
    fe: 0.2 + 0.012 * gaussian(random),
    si: 0.065 + 0.004 * gaussian(random),
  });
  const state = train(settings, frames(170, result), daily);

  it('is quiet on usual results, and judges each odd one alone', () => {
    const run = new Run(settings, state, daily);
    expect(shareOf(run.over(300, result), 'normal')).toBeGreaterThan(0.99);
    expect(run.step({ fe: 0.2, si: 0.09 })).toMatchObject({
      status: 'anomalous',
      contributors: [{ tag: 'si' }],
    });
    expect(run.step({ fe: 0.27, si: 0.065 })).toMatchObject({
      status: 'anomalous',
      outOfBand: ['fe'],
    });
    expect(run.step(result()).status).toBe('normal');
  });

  it('calls the second good result novel, unless something else is wrong', () => {
    const run = new Run(settings, state, daily);
    const verdicts = [0.1, 0.11, 0.148, 0.2].map((fe) => run.step({ fe, si: 0.065 }));
    expect(statuses(verdicts)).toEqual(['normal', 'novel', 'novel', 'normal']);
    expect(verdicts[1].contributors[0]).toMatchObject({ tag: 'fe', actual: 0.11 });
    const spoiled = [0.1, 0.11].map((fe) => run.step({ fe, si: 0.1 }));
    expect(spoiled[1]).toMatchObject({ status: 'anomalous', contributors: [{ tag: 'si' }] });
  });

  it('applies bands while learning, and has learned within 80 results', () => {
    const run = new Run(settings, undefined, daily);
    const verdicts = [0.2, 0.3, 0.1, 0.11].map((fe) => run.step({ fe, si: 0.065 }));
    expect(statuses(verdicts)).toEqual(['learning', 'anomalous', 'learning', 'novel']);
    expect(verdicts[1]).toEqual({
      status: 'anomalous',
      score: null,
      contributors: [{ tag: 'fe', share: 1, actual: 0.3, expected: 0.26 }],
      outOfBand: ['fe'],
    });
    expect(run.over(76, result).at(-1).status).toBe('normal');
  });

  it('counts both ends as bad where neither is better', () => {
    const run = new Run({ ...settings, bands: [{ tag: 'fe', low: 0.15 }] }, undefined, daily);
    expect(statuses([0.1, 0.15, 9].map((fe) => run.step({ fe })))).toEqual([
      'anomalous',
      'learning',
      'learning',
    ]);
  });

  it('tells which inputs differ between good and bad periods, and not those that do not', () => {
    const rows = frames(170, (day) => {
      const bath = 960 + 2 * gaussian(random) + (day % 30 < 3 ? 14 : day % 30 > 26 ? -14 : 0);
      return { ...plus(result(), { fe: 0.006 * (bath - 960) }), bath, feed: gaussian(random) };
    });
    const lines = describeMonitor(settings, train(settings, rows, daily)).join('\n');
    expect(lines).toMatch(
      /bath: 94\d\.?\d* when good, 9[56]\d\.?\d* when usual, 97\d\.?\d* when bad/,
    );
    expect(lines).not.toMatch(/feed:/);
  });
});

describe('a lab result beside process tags', () => {
  const settings = { tags: [...TAGS, 'fe'], bands: [FE_BAND] };
  const next = plant(1);
  const random = seededRandom(5);
  const results = frames(20, () => 0.2 + 0.012 * gaussian(random));
  const state = train(
    settings,
    frames(20 * DAY, (at) => ({ ...next(), fe: results[Math.floor(at / DAY)] })),
  );
  const objective = { tag: 'fe', better: 'low', levers: ['voltage', 'o2'], computedFrom: [] };

  it.each([undefined, objective])(
    "does not let yesterday's Fe excuse today's voltage",
    (objective) => {
      const run = new Run(settings, state, { labTags: new Set(['fe']), objective });
      expect(
        shareOf(
          run.over(DAY, () => ({ ...next(), fe: 0.1 })),
          'normal',
        ),
      ).toBe(1);
      expect(
        shareOf(
          run.over(600, () => ({ ...next(), fe: 0.11 })),
          'novel',
        ),
      ).toBe(1);
      const excursion = run
        .over(300, () => ({ ...plus(next(), { voltage: 0.15 }), fe: 0.11 }))
        .slice(10);
      expect(shareOf(excursion, 'anomalous')).toBe(1);
      expect(excursion.at(-1).contributors[0].tag).toBe('voltage');
      run.over(540, () => ({ ...next(), fe: 0.11 }));
      expect(
        shareOf(
          run.over(300, () => ({ ...next(), fe: 0.11 })),
          'normal',
        ),
      ).toBe(1);
    },
  );

  it('credits a lever once two good results have come while it was moved', () => {
    const run = new Run(settings, state, { labTags: new Set(['fe']), objective });
    const days = [0.2, 0.1, 0.11].map((fe) =>
      run.over(DAY, () => ({ ...plus(next(), { voltage: 0.15 }), fe })),
    );
    expect(days.map((day) => day[700].status)).toEqual(['anomalous', 'anomalous', 'novel']);
  });

  it('keeps a standing fault flagged when a good result arrives', () => {
    const run = new Run(settings, state, { labTags: new Set(['fe']) });
    const faulty = (at) => ({ ...plus(next(), { voltage: 0.08 }), fe: at < 100 ? 0.2 : 0.05 });
    expect(shareOf(run.over(200, faulty).slice(20), 'anomalous')).toBe(1);
  });
});

describe("the benchmark's objective", () => {
  const withRate = (frame) => ({ ...frame, rate: (1000 * frame.coal) / frame.load });
  const objective = {
    tag: 'rate',
    better: 'low',
    levers: ['o2'],
    conditions: ['load'],
    computedFrom: ['coal', 'load'],
  };

  describe.each([[TAGS], [[...TAGS, 'rate']]])('with tags %j', (tags) => {
    const next = plant(1);
    const state = train(
      { tags },
      frames(3 * DAY, () => withRate(next())),
    );
    const verdictsWith = (changes) => {
      const run = new Run({ tags }, state, { objective });
      const held = plant(2, [200]);
      return run.over(300, () => withRate(plus(held(), changes)), { benchmark: 348 });
    };

    it('calls a new setting that beats the benchmark novel, once that has lasted', () => {
      const verdicts = verdictsWith({ o2: -1.2, flue: -4.8, coal: -3 });
      expect(shareOf(verdicts.slice(0, 7), 'novel')).toBe(0);
      expect(shareOf(verdicts.slice(40), 'novel')).toBe(1);
      const lever = verdicts.at(-1).contributors.find(({ tag }) => tag === 'o2');
      expect(lever.expected - lever.actual).toBeGreaterThan(0.7);
    });

    it('does not credit a lever with what a low-reading feeder had already given', () => {
      const [run, held] = [new Run({ tags }, state, { objective }), plant(2, [200])];
      const verdicts = [{}, { coal: -3 }, { coal: -3, o2: -1.2, flue: -4.8 }].flatMap((changes) =>
        run.over(300, () => withRate(plus(held(), changes)), { benchmark: 348 }),
      );
      expect(shareOf(verdicts.slice(320), 'anomalous')).toBe(1);
    });

    it.each([
      ['a feeder that reads low', { coal: -4 }],
      ['a feeder that reads half', { coal: -35 }],
      ['a new setting that is worse', { o2: 1.2, flue: 4.8, coal: 3 }],
      ['a better setting with a fault beside it', { o2: -1.2, flue: -4.8, coal: -3, vibration: 5 }],
    ])('calls %s anomalous', (_, changes) => {
      expect(shareOf(verdictsWith(changes).slice(15), 'anomalous')).toBe(1);
    });
  });
});
