import { describe, expect, it } from 'vitest';
import { adjustedObjective } from '../../../src/analytics/benchmark/adjusted-objective.js';
import { compareModels } from '../../../src/analytics/benchmark/compare.js';
import { describeBenchmark } from '../../../src/analytics/benchmark/describe.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';
import { guiding, settingsWith, smallHistory, trained, trueRate } from './small-plant.js';

const settings = settingsWith();
const model = trained(settings, smallHistory(30));
const advising = (more = {}, found = model, context = {}, saved = undefined) =>
  guiding(settingsWith(more), found, { mayAdvise: true, ...context }, saved);
const verdicts = ({ evidence }) => evidence.levers.map(({ verdict }) => verdict);
/** Replaces o2's true effect with another. */
const withEffect = (effect) => (row, i, noise) => {
  row.rate += effect(row, i, noise) - 2 * (row.o2 - 3.2) ** 2;
};

describe('advice', () => {
  it('finds the best setting between the crews, and what the move is worth', () => {
    const { status, levers, saving, objective, text, onTarget } = advising().step({ o2: 4.5 });
    expect({ status, onTarget }).toEqual({ status: 'advice', onTarget: false });
    expect(Object.keys(levers)).toEqual(['o2']);
    expect(levers.o2).toMatchObject({ target: expect.closeTo(3.2, 0.5), share: 1, unit: '%' });
    expect(levers.o2.low).toBeLessThan(levers.o2.target);
    expect(levers.o2.high).toBeGreaterThan(levers.o2.target);
    expect(saving.low).toBeLessThan(2 * 1.3 ** 2);
    expect(saving.high).toBeGreaterThan(2 * 1.3 ** 2);
    expect(saving.high - saving.low).toBeLessThan(1);
    expect(objective.actual - objective.benchmark).toBeCloseTo(saving.expected, 1);
    expect(text).toMatch(/^Lower o2 from 4.5 % to 3.\d+ %: saves about 3.\d g\/kWh$/);
  });

  it('is plain JSON, the same for the same seed', () => {
    expect(JSON.parse(JSON.stringify(trained(settings, smallHistory(30))))).toStrictEqual(model);
  });

  it('gives a positive saving when maximising', () => {
    const most = { minimize: undefined, maximize: 'rate' };
    const found = trained(
      settingsWith(most),
      smallHistory(30, (row) => Object.assign(row, { rate: 700 - row.rate })),
    );
    const { saving, objective, text } = advising(most, found).step({ rate: 385 });
    expect(saving.expected).toBeCloseTo(3.4, 0);
    expect(objective.benchmark).toBeGreaterThan(385);
    expect(text).toMatch(/gains about/);
  });

  it('says when the plant is on target', () => {
    expect(advising().step({ o2: 3.22 })).toMatchObject({
      onTarget: true,
      text: 'On target: hold the present settings',
    });
  });

  it('does not call the plant on target when a large move is only in doubt', () => {
    const unsure = { ...model, advice: { ...model.advice, excessVariance: 1e4 } };
    expect(advising({}, unsure).step({ o2: 4.5 }).text).toBe(
      'No move is sure to gain: hold the present settings',
    );
  });

  it('widens its interval for a response with a kink, which its curves only come near', () => {
    const rows = smallHistory(30, (row, i, noise) => {
      row.o2 = 4 + Math.sin(i / 7) * Math.cos(i / 31);
      row.rate = trueRate({ ...row, o2: 3.2 }) + 4 * Math.abs(row.o2 - 4) + 0.5 * noise();
    });
    const { step } = advising({}, trained(settings, rows));
    for (const o2 of [3.2, 3.5, 4.4, 4.8]) {
      const { saving, levers } = step({ o2 });
      const gain = 4 * (Math.abs(o2 - 4) - Math.abs(levers.o2.target - 4));
      expect([saving.low < gain, gain < saving.high]).toEqual([true, true]);
    }
  });

  it('moves its target smoothly with the load', () => {
    const rows = smallHistory(
      30,
      withEffect(({ o2, load }) => 2 * (o2 - 4 - (load - 230) / 50) ** 2),
    );
    const { step } = advising({}, trained(settings, rows));
    for (let load = 204; load < 258; load++) {
      expect(Math.abs(step({ load }).levers.o2.target - 4 - (load - 230) / 50)).toBeLessThan(0.08);
    }
  });

  it('has a target for each discrete state', () => {
    const more = { conditions: { load: 20, mills: 'discrete' } };
    const rows = smallHistory(30, (row, i) => {
      row.mills = 3 + (Math.floor(i / 200) % 2);
      withEffect(({ o2, mills }) => 2 * (o2 - mills - 0.5) ** 2 + 5 * mills)(row);
    });
    const { step } = advising(more, trained(settingsWith(more), rows));
    expect(step({ mills: 3, o2: 4 })).toMatchObject({
      condition: { mills: [3, 3] },
      levers: { o2: { target: expect.closeTo(3.5, 0.5) } },
    });
    expect(step({ mills: 4, o2: 4 }).levers.o2.target).toBeCloseTo(4.5, 0.5);
    expect(step({ mills: 5 }).reason).toBe('no history for this condition');
  });

  it('stays among settings that were held together', () => {
    const rows = smallHistory(30, (row, _, noise) => {
      row.idle = 10 * row.o2 + 0.8 * noise();
      withEffect(({ o2, idle }) => 10 * o2 - 0.8 * idle)(row);
    });
    const { levers } = advising({}, trained(settings, rows)).step({ o2: 4.5, idle: 45 });
    expect(levers.o2.target).toBeGreaterThan(2.7);
    expect(Math.abs(levers.idle.target - 10 * levers.o2.target)).toBeLessThan(3 * 0.8);
  });

  it('leaves a lever on its stop at the loads where it has never left it', () => {
    const rows = smallHistory(60, (row, _, noise) => {
      if (row.load > 250) row.o2 = 5 + 0.02 * noise();
      row.rate = trueRate(row) + 0.5 * noise();
    });
    const { step } = advising({}, trained(settings, rows));
    expect(step({ load: 220, o2: 5 }).levers.o2.target).toBeCloseTo(3.2, 0.5);
    for (const load of [254, 256, 259])
      expect(step({ load, o2: 5 })).toMatchObject({
        onTarget: true,
        levers: { o2: { target: expect.closeTo(5, 0.5) } },
      });
  });

  it('asks for no more than the largest step, and names the set-point and the money', () => {
    const { levers, saving, text } = advising({
      levers: [{ tag: 'o2', step: 0.3, setpoint: 'O2 bias' }, 'idle'],
      price: { perHour: 0.1, times: 'load', currency: 'EUR' },
    }).step({ o2: 4.5 });
    expect(levers.o2).toMatchObject({
      target: 4.2,
      goal: expect.closeTo(3.2, 0.5),
      setpoint: 'O2 bias',
    });
    expect(saving.expected).toBeCloseTo(2 * (1.3 ** 2 - 1), 0.5);
    expect(saving.perHour).toMatchObject({
      expected: expect.closeTo(23 * saving.expected, 0),
      currency: 'EUR',
    });
    expect(text).toMatch(/to 4.2 % using O2 bias: saves about 1.\d g\/kWh \(3\d EUR an hour\)$/);
  });

  it('waits for a move to settle', () => {
    const more = { levers: [{ tag: 'o2', settle: '20m' }, 'idle'] };
    const { step } = advising(more, trained(settingsWith(more), smallHistory(30)));
    const said = [4.5, 4.52, 4, 4, 4.01].map((o2) => step({ o2 }));
    expect(said.map(({ status }) => status)).toEqual([
      'advice',
      'advice',
      'none',
      'none',
      'advice',
    ]);
    expect(said[2]).toMatchObject({
      reason: 'unsteady',
      text: 'Waiting for the move of o2 to settle',
    });
  });

  it.each([
    [
      { o2: NaN, rate: 310 },
      { status: 'none', reason: 'bad data' },
    ],
    [{ idle: NaN }, { status: 'advice' }],
    [
      { ambient: NaN, rate: 310 },
      { status: 'reference', missing: 'Advice needs a value for ambient' },
    ],
    [
      { ambient: 60 },
      { status: 'reference', missing: expect.stringMatching(/history with ambient/) },
    ],
    [{ o2: 15 }, { status: 'reference', missing: expect.stringMatching(/history with o2/) }],
  ])('is careful with %o', (row, expected) => {
    expect(advising().step(row)).toMatchObject(expected);
  });

  it('is only a reference until it is approved', () => {
    expect(guiding(settings, model).step()).toMatchObject({
      status: 'reference',
      missing: expect.stringMatching(/approve/),
    });
  });
});

describe('limits', () => {
  const curve = {
    text: 'o2 >= load / 60',
    tags: ['o2', 'load'],
    margin: (value) => value('o2') - value('load') / 60,
  };
  const nox = { text: 'nox <= 50', tags: ['nox'], margin: (value) => 50 - value('nox') };
  const noxAt = (o2) => 50 - 8 * (o2 - 3.6);
  const withNox = smallHistory(30, (row, i, noise) => {
    row.nox = noxAt(row.o2) + 1.5 * Math.sin(i / 300) + 0.2 * noise();
  });
  const noxModel = trained(settings, withNox, [nox]);

  it('keeps target and band on the right side of a curve, and close to it', () => {
    const { step } = advising({}, trained(settings, smallHistory(30), [curve]), {
      limits: [curve],
    });
    for (let load = 202; load < 258; load += 0.7) {
      const { target, low } = step({ load, o2: 5 }).levers.o2;
      expect(low).toBeGreaterThanOrEqual(load / 60);
      expect(target).toBeLessThan(load / 60 + 0.12);
    }
  });

  it.each([-1.5, 0, 1.5])('foresees a tag that the lever moves, when it runs %d high', (drift) => {
    const { levers } = advising({}, noxModel, { limits: [nox] }).step({
      o2: 5,
      nox: noxAt(5) + drift,
    });
    expect(noxAt(levers.o2.low) + drift).toBeLessThan(50);
    expect(noxAt(levers.o2.target) + drift).toBeGreaterThan(48.5);
  });

  it("withdraws while a limit's tag is bad, and claims nothing past a limit", () => {
    const { step } = advising({}, noxModel, { limits: [nox] });
    expect(step({ nox: NaN })).toMatchObject({ reason: 'bad data', text: 'No value for nox' });
    expect(step({ o2: 3.1, nox: noxAt(3.1) })).toMatchObject({
      status: 'reference',
      missing: expect.stringMatching(/nox <= 50 is broken/),
    });
  });
});

describe('evidence', () => {
  it.each([1, 2, 3, 4])('credits no lever that only follows weather and load (seed %i)', (seed) => {
    const change = (row, i, noise) => {
      row.o2 += 0.01 * row.ambient ** 2 - row.load / 30;
      row.rate =
        trueRate({ ...row, o2: 3.2 }) +
        0.02 * row.ambient ** 2 +
        2 * Math.sin(i / 170) +
        0.5 * noise();
    };
    const found = trained(settings, smallHistory(30, change, seed));
    expect(found.advice).toBeUndefined();
    expect(advising({}, found).step().missing).toMatch(/later days/);
  });

  it('credits no lever that only knows the weather better than its sensor does', () => {
    const rows = smallHistory(60, (row, _, noise) => {
      row.o2 = row.ambient / 2 + 0.03 * noise();
      row.rate = trueRate({ ...row, o2: 3.2 }) + 0.2 * noise();
      row.ambient += 1.5 * noise();
    });
    const found = trained(settings, rows);
    expect(found.evidence.overall.chance).toBeLessThan(1e-6);
    expect(found.advice).toBeUndefined();
  });

  it('credits no lever that creeps with something unmeasured, and does nothing when moved', () => {
    let unmeasured = 0;
    const rows = smallHistory(60, (row, _, noise) => {
      unmeasured = 0.97 * unmeasured + 0.15 * noise();
      row.rate = trueRate({ ...row, o2: 3.2 }) + 3 * unmeasured + 0.2 * noise();
      row.o2 += unmeasured;
    });
    const found = trained(settings, rows);
    expect(found.evidence.overall.chance).toBeLessThan(1e-6);
    expect(found.advice).toBeUndefined();
  });

  it.each([1, 2, 3])('credits no lever that only wobbles with the objective (seed %i)', (seed) => {
    let upset = 0;
    const wobbling = (row, i, noise) => {
      upset = 0.85 * upset + 0.1 * noise();
      row.rate += 6 * upset - 2 * (row.o2 - 3.2) ** 2;
      row.o2 = 4 + 0.4 * Math.sin(i / 90) + upset;
    };
    const { advice, evidence } = trained(settings, smallHistory(40, wobbling, seed));
    expect(advice).toBeUndefined();
    expect(evidence.missing).toMatch(/not from one day to the next/);
  });

  it('says how much history it still needs', () => {
    const { evidence } = trained(settings, smallHistory(3));
    expect(evidence.missing).toMatch(/in 72 hours on 6 days; so far there are 72 on 3$/);
  });

  it('gives no advice for an effect that ended before history did', () => {
    const rows = smallHistory(
      40,
      withEffect(({ o2 }, i) => (i < 32 * 144 ? 2 * o2 : 0)),
    );
    expect(trained(settings, rows).evidence.missing).toMatch(/not held on the newest days/);
  });

  it.each([
    ['restates the objective', ({ rate, load }) => (rate * load) / 1000],
    ['restates the conditions', ({ load }) => 3 * load + load ** 2 / 100],
    ['never moved', () => 7],
  ])('finds a lever that %s, and still advises the other', (verdict, value) => {
    const found = trained(
      settings,
      smallHistory(30, (row) => Object.assign(row, { idle: value(row) })),
    );
    expect(verdicts(found)).toEqual(['advised', verdict]);
    expect(found.warnings).toEqual(
      verdict === 'never moved' ? [] : [expect.stringContaining(`idle ${verdict}`)],
    );
  });

  it('is not misled by spikes or infinities', () => {
    const rows = smallHistory(30, (row, i) => {
      if (i % 97 === 0) row.rate += row.o2 < 3.5 ? 15 : 9999;
      if (i % 55 === 0) row.ambient = i % 2 ? Infinity : -Infinity;
    });
    expect(advising({}, trained(settings, rows)).step().levers.o2.target).toBeCloseTo(3.2, 0.3);
  });

  it('is described, and compared with an earlier model', () => {
    expect(describeBenchmark(settings, model, () => 'g')).toContainEqual(
      expect.stringMatching(/^Advice is worth about 2.\d g on average; 22 later days/),
    );
    const moved = trained(
      settings,
      smallHistory(
        30,
        withEffect(({ o2 }) => 2 * (o2 - 4.4) ** 2),
      ),
    );
    expect(compareModels(model, moved)).toContainEqual(
      expect.stringMatching(/^load 220 to 240 +3\.\d+ → 4\.\d+$/),
    );
    expect(compareModels(trained(settings, smallHistory(3)), model)).toContain(
      'o2 is newly advised',
    );
  });

  it('adjusts the objective for conditions and context, and not for levers', () => {
    const tags = ['load', 'ambient', 'rate'];
    const adjust = adjustedObjective(model, (tag) => tags.indexOf(tag));
    const at = (load, ambient, o2) =>
      adjust(Float64Array.of(load, ambient, trueRate({ load, ambient, o2 })));
    expect(at(210, 10, 4)).toBeCloseTo(at(250, 20, 4), 0);
    expect(at(210, 10, 5) - at(210, 10, 3.2)).toBeCloseTo(6.48, 5);
    expect(at(NaN, 10, 4)).toBeNaN();
  });
});

describe('advice that stops holding', () => {
  const random = seededRandom(5);
  /** The status at the end of each day. */
  const run = ({ step }, days, change) =>
    smallHistory(days, change, Math.floor(1000 * random()))
      .map((row) => step(row).status)
      .filter((_, i) => i % 144 === 143);

  it('stands while the plant is unchanged, whether or not it is followed', () => {
    const follow = (row) => {
      row.rate = trueRate({ ...row, o2: 3.2 }) + 0.5 * gaussian(random);
      row.o2 = 3.2 + 0.03 * gaussian(random);
    };
    expect(new Set([...run(advising(), 60), ...run(advising(), 60, follow)])).toEqual(
      new Set(['advice']),
    );
  });

  it.each([
    ['the lever stops acting', () => 0],
    ['the best setting moves', ({ o2 }) => 2 * (o2 - 4.6) ** 2],
  ])('is withdrawn when %s, over a restart too, and returns when it holds again', (_, effect) => {
    const first = advising();
    expect(run(first, 7, withEffect(effect)).at(-1)).toBe('reference');
    const second = advising({}, model, {}, JSON.parse(JSON.stringify(first.guide.save())));
    expect(second.step().missing).toMatch(/^Advice is withdrawn/);
    expect(run(second, 8).at(-1)).toBe('advice');
  });
});
