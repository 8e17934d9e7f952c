import { beforeAll, describe, expect, it } from 'vitest';
import { Trial } from '../../src/analytics/ledger/trial.js';
import { AssetPipeline } from '../../src/asset/pipeline.js';
import { shiftCalendar } from '../../src/asset/shift-calendar.js';
import { trainFromFrames } from '../../src/gateway/training/train-from-history.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { rawFrame } from '../asset/raw-frame.js';
import { assetFrom } from '../config/written-config.js';

const [SAMPLE, HOUR, DAY] = [600_000, 3_600_000, 86_400_000];
const MARCH_MS = Date.UTC(2026, 2, 1);
const KEYS = {
  sample: '10m',
  steady: false,
  benchmark: {
    minimize: 'rate',
    conditions: { load: 20 },
    levers: ['o2'],
    price: { perHour: 0.5, times: 'load', currency: 'EUR' },
  },
};

/** Each shift holds o2 by its own habit, at a cost of (o2 − 3)², over fuel that drifts. */
function boiler(seed) {
  const random = seededRandom(seed);
  let [habit, fuel, target] = [4, 0, undefined];
  const costs = [];
  return {
    costs,
    follow(advised) {
      target = advised;
    },
    frameAt(asset, timeMs) {
      if (timeMs % (4 * HOUR) === 0) habit = 4 + 0.8 * gaussian(random);
      fuel += 0.02 * gaussian(random);
      const [load, o2] = [
        210 + 8 * Math.sin(timeMs / DAY) + gaussian(random),
        (target ?? habit) + 0.05 * gaussian(random),
      ];
      costs.push((o2 - 3) ** 2);
      return rawFrame(asset, timeMs, {
        load,
        o2,
        rate: 320 - 0.05 * load + fuel + costs.at(-1) + 0.4 * gaussian(random),
      });
    },
  };
}

const mean = (values) => values.reduce((a, b) => a + b) / values.length;
const timesFrom = (fromMs, days) =>
  Array.from({ length: (days * DAY) / SAMPLE }, (_, step) => fromMs + (step + 1) * SAMPLE);

function modelsFrom(asset, frames, version) {
  const { models } = trainFromFrames(
    asset,
    { mostFrames: frames.length, frames: () => frames },
    { onProgress() {} },
  );
  return new Map(models.map(({ part, body }) => [part, { version, body, released: true }]));
}

/** Sixty days of habits, and then days on which the crew does as it is told. */
async function advisedBoiler(keys = {}) {
  const asset = await assetFrom({ ...KEYS, ...keys });
  const plant = boiler(5);
  const frames = timesFrom(MARCH_MS - 60 * DAY, 60).map((timeMs) => plant.frameAt(asset, timeMs));
  const habitualCost = mean(plant.costs);
  let models = modelsFrom(asset, frames, 1);
  let pipeline = new AssetPipeline(asset, models);
  const [events, guidance] = [[], []];
  function run(days) {
    for (const timeMs of timesFrom(frames.at(-1).timeMs, days)) {
      frames.push(plant.frameAt(asset, timeMs));
      const said = pipeline.step(frames.at(-1));
      guidance.push(said.displays.find(({ subtopic }) => subtopic === 'guidance').shown);
      plant.follow(
        guidance.at(-1).status === 'advice' ? guidance.at(-1).levers.o2.target : undefined,
      );
      events.push(...said.events);
      if (timeMs % DAY === 0)
        pipeline = new AssetPipeline(asset, models, JSON.parse(JSON.stringify(pipeline.save())));
    }
    return habitualCost - mean(plant.costs.slice((-days * DAY) / SAMPLE));
  }
  function retrain() {
    models = modelsFrom(asset, frames, 2);
    pipeline.useModels(models);
  }
  return {
    run,
    retrain,
    guidance,
    habitualCost,
    ofKind: (wanted) => events.filter(({ kind }) => kind === wanted),
  };
}

describe('the ledger', () => {
  let [live, trueGains] = [undefined, []];
  beforeAll(async () => {
    live = await advisedBoiler();
    trueGains = [live.run(31)];
    live.retrain();
    trueGains.push(live.run(30));
    live.run(1);
  });

  it('states each month within its interval, also after retraining on advised days', () => {
    const months = live.ofKind('month');
    expect(months.map(({ period }) => period)).toEqual(['2026-03', '2026-04']);
    for (const [index, { gained, money, adviceHours }] of months.entries()) {
      expect(gained.low).toBeLessThan(trueGains[index]);
      expect(gained.high).toBeGreaterThan(trueGains[index]);
      expect(gained.high - gained.low).toBeLessThan(0.5 * trueGains[index]);
      expect(money.gained.expected / (gained.expected * adviceHours * 0.5 * 210)).toBeCloseTo(1, 1);
    }
  });

  it('closes each shift once, with how much of it was on target', () => {
    const shifts = live.ofKind('shift');
    expect(shifts.slice(0, 2).map(({ period }) => period)).toEqual([
      '2026-03-01 00:00',
      '2026-03-01 08:00',
    ]);
    expect(shifts).toHaveLength(3 * 62 - 1);
    expect(mean(shifts.map(({ followed }) => followed))).toBeGreaterThan(0.9);
  });

  it('goes by local shifts, across midnight and summer time', () => {
    const namesAt = shiftCalendar({ timezone: 'Europe/Berlin', startsMs: [6 * HOUR, 22 * HOUR] });
    const times = [
      '2026-03-28T21:00Z',
      '2026-03-29T03:59Z',
      '2026-03-29T04:00Z',
      '2026-03-31T22:00Z',
    ];
    expect(times.map((time) => Object.values(namesAt(Date.parse(time))))).toEqual([
      ['2026-03-28 22:00', '2026-03'],
      ['2026-03-28 22:00', '2026-03'],
      ['2026-03-29 06:00', '2026-03'],
      ['2026-03-31 22:00', '2026-04'],
    ]);
  });
});

describe('a trial', () => {
  it('hides the targets in half the blocks, and finds what advice is worth', async () => {
    const { run, guidance, habitualCost, ofKind } = await advisedBoiler({
      trial: { from: '2026-03-01T00:00Z' },
    });
    run(29);
    const hidden = guidance.filter(({ trial }) => trial?.on === false);
    expect(hidden.length / (14 * 144)).toBeCloseTo(1, 2);
    expect(
      hidden.filter(({ status, levers, saving }) => status === 'advice' || levers?.o2 || saving),
    ).toEqual([]);
    const [{ pairs, gained, text }, ...others] = ofKind('trial');
    expect([pairs, others]).toEqual([14, []]);
    expect(Math.abs(gained.expected - habitualCost)).toBeLessThan(gained.high - gained.low);
    expect(text).toMatch(/The advice helps$/);
  });

  it('covers the true effect nine times in ten, under drift', () => {
    const covered = Array.from({ length: 400 }, (_, seed) => {
      const fromMs = seed * DAY;
      const [trial, random] = [
        new Trial({ fromMs, blockMs: DAY, pairs: 8 }, HOUR),
        seededRandom(seed),
      ];
      let drift = 0;
      for (let timeMs = fromMs; timeMs <= fromMs + 16 * DAY; timeMs += HOUR) {
        drift += 0.02 + 0.3 * gaussian(random);
        trial.step(timeMs, drift + gaussian(random) - (trial.blockAt(timeMs)?.isOn ? 2 : 0), 1);
      }
      const { low, high } = trial.resultAt(Infinity).gained;
      return Number(low < 2 && high > 2);
    });
    expect(mean(covered)).toBeGreaterThan(0.86);
    expect(mean(covered)).toBeLessThan(0.94);
  });
});
