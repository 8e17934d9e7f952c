import { describe, expect, it } from 'vitest';
import { describeBenchmark } from '../../../src/analytics/benchmark/describe.js';
import { guiding, settingsWith, smallHistory, trained } from './small-plant.js';

const settings = settingsWith({ levers: ['o2'] });
const model = trained(settings, smallHistory(10));
const bestO2 = ({ conditions }) => conditions.map(({ levers }) => Math.round(levers[0].centre));

describe('training a reference', () => {
  it('finds the best crew in each condition', () => {
    expect(model.conditions.map(({ cell }) => cell)).toEqual([[10], [11], [12]]);
    expect(bestO2(model)).toEqual([3, 3, 3]);
  });

  it('finds the other end when maximising', () => {
    const most = settingsWith({ minimize: undefined, maximize: 'rate', levers: ['o2'] });
    expect(bestO2(trained(most, smallHistory(10)))).toEqual([5, 5, 5]);
  });

  it('gives plain JSON, the same for the same seed', () => {
    expect(JSON.parse(JSON.stringify(trained(settings, smallHistory(10))))).toStrictEqual(model);
  });

  it('says what it waits for', () => {
    const { waitingFor } = trained(settings, smallHistory(1).slice(0, 18));
    expect(waitingFor).toBe('30 steady frames in one condition (the fullest has 18)');
  });

  it.each([0.05, 0.7])('never takes a plant stopped %d of the time for the best', (share) => {
    const rows = smallHistory(20, (row, i, noise) => {
      if (i % 144 < share * 144) Object.assign(row, { load: 0.2 * noise(), rate: 0, o2: 20.9 });
    });
    const found = trained(settings, rows);
    expect(bestO2(found)).toEqual([3, 3, 3]);
    expect(guiding(settings, found).step({ load: 0, rate: 0 }).reason).toBe('stopped');
  });

  it('is not led by a handful of outliers', () => {
    const rows = smallHistory(10, (row, i) => {
      if (i % 150 === 0) Object.assign(row, { rate: 100, o2: 9 });
    });
    const found = trained(settings, rows);
    expect(bestO2(found)).toEqual([3, 3, 3]);
    for (const { clusters } of found.conditions) expect(clusters[0].objective).toBeGreaterThan(305);
  });

  it('does without a context tag that is mostly missing, and fills rare gaps', () => {
    const rows = smallHistory(10, (row, i) => {
      if (i > 200) row.ambient = NaN;
      if (i % 50 === 0) row.idle = NaN;
      if (i % 100 === 1) row.rate = NaN;
    });
    const found = trained(settingsWith(), rows);
    expect(found.frames).toMatchObject({ incomplete: 15, used: 1425 });
    expect(found.warnings).toContainEqual(expect.stringMatching(/^ambient has a value in only 14/));
  });

  it('takes no operation that broke a limit', () => {
    const limit = { text: 'o2 >= 3.6', tags: ['o2'], margin: (value) => value('o2') - 3.6 };
    expect(bestO2(trained(settings, smallHistory(10), [limit]))).toEqual([4, 4, 4]);
  });

  it('leaves out excluded periods', () => {
    const exclude = [{ from: '2026-01-02T00:00Z', to: '2026-01-02T23:59+00:00' }];
    expect(trained(settingsWith({ exclude }), smallHistory(4)).frames.excluded).toBe(144);
  });

  it('describes each condition on a line', () => {
    const lines = describeBenchmark(settings, model, () => undefined);
    expect(lines[0]).toBe('3 conditions from 1440 steady frames of 1440');
    expect(lines[2]).toMatch(/^200 to 220 +\d+ +\d +3\d\d\.?\d* +3\d\d\.?\d* +[23]\.?\d*$/);
  });
});

describe('guiding by a reference', () => {
  it('shows the best operation, with no saving and no order', () => {
    const guidance = guiding(settings, model).step({ o2: 4.512345 });
    expect(guidance).toMatchObject({
      status: 'reference',
      condition: { load: [220, 240] },
      objective: { tag: 'rate', unit: 'g/kWh', benchmark: expect.closeTo(312, -0.5) },
      levers: { o2: { actual: 4.51, target: expect.closeTo(3, 0), unit: '%' } },
    });
    expect(guidance.saving).toBeUndefined();
    expect(guidance.text).not.toMatch(/raise|lower|move|save/i);
  });

  it.each([
    ['stopped', {}, { running: false, steady: true }],
    ['bad data', {}, { running: null, steady: true }],
    ['bad data', { load: NaN }, { running: true, steady: null }],
    ['bad data', { rate: NaN }, undefined],
    ['unsteady', {}, { running: true, steady: false }],
    ['unsteady', {}, { running: true, steady: null }],
    ['no history for this condition', { load: 300 }, undefined],
  ])('says none: %s', (reason, row, plant) => {
    expect(guiding(settings, model).step(row, plant)).toMatchObject({ status: 'none', reason });
  });

  it('knows the condition with no model, and does not flap at its edge', () => {
    const { guide, step } = guiding(settings, undefined);
    const lows = [219, 221, 219, 222, 226, 219, 214].map((load) => {
      expect(step({ load }).reason).toBe('no model');
      return guide.condition.load[0];
    });
    expect(lows).toEqual([200, 200, 200, 200, 220, 220, 200]);
  });
});
