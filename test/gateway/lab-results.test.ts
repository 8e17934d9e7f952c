import { describe, expect, it } from 'vitest';
import { boilerCsv, START_MS } from '../daemon/small-boiler.js';
import { until } from './delivery-rig.js';
import { LIVE_MS, liveBoiler, MINUTE, topicOf } from './live-boiler.js';

const iso = (minutes) => new Date(LIVE_MS + minutes * MINUTE).toISOString();
const carbonOf = (o2) => 8 - o2;

/** Unburnt carbon, sampled every tenth frame. */
function historyWithCarbon() {
  const [header, ...rows] = boilerCsv(0, 800).trim().split('\n');
  const carbon = (row, at) =>
    at % 10 === 5 ? carbonOf(Number(row.split(',')[3])) + 0.02 * Math.sin(at) : '';
  return [`${header},carbon`, ...rows.map((row, at) => `${row},${carbon(row, at)}`)].join('\n');
}

async function boilerWithLab() {
  const tags = { carbon: { lab: true, range: [0, 20], unit: '%' } };
  const softSensors = { unburnt: { target: 'carbon', inputs: ['o2', 'load'] } };
  const live = await liveBoiler({
    keys: { tags, softSensors, benchmark: undefined, monitors: {} },
  });
  const { broker, workspace } = live;
  const events = () => broker.json(topicOf('events'), topicOf('events/backfill'));
  async function enter(keys) {
    const answers = () => events().filter(({ kind }) => ['lab', 'refused'].includes(kind));
    const before = answers().length;
    await broker.send('trimtab/g/commands/#', {
      topic: 'trimtab/g/commands/assets/boiler',
      payload: JSON.stringify({ action: 'lab', tag: 'carbon', ...keys }),
    });
    return until(() => answers()[before]);
  }
  async function exported() {
    const [header, ...rows] = (await workspace.run('export', 'boiler')).trim().split(/\r?\n/);
    const cells = rows.map((row) => row.split(','));
    const at = header.split(',').indexOf('carbon');
    return cells.filter((row) => row[at] !== '').map((row) => [row[0], Number(row[at])]);
  }
  return { ...live, enter, events, exported };
}

describe('a lab result over MQTT', () => {
  it('is joined to the frame of its sample, and can be corrected and withdrawn', async () => {
    const { enter, exported, shownAfter } = await boilerWithLab();
    await shownAfter(10, 'state');
    const sampled = new Date(LIVE_MS + 2.5 * MINUTE).toISOString();
    expect(await enter({ value: 5.1, sampled, by: 'lab' })).toMatchObject({
      value: 5.1,
      by: 'lab',
    });
    expect((await enter({ value: 5.1, sampled })).text).toMatch(/already known/);
    expect((await enter({ value: 4.9, sampled })).text).toMatch(/refused.*already 5.1/);
    await enter({ value: '5.1', sampled: iso(-600) });
    await shownAfter(1, 'state');
    expect(await exported()).toEqual([
      [iso(-600), 5.1],
      [iso(3), 5.1],
    ]);
    expect(await enter({ value: 4.9, sampled, correct: true })).toMatchObject({ was: 5.1 });
    await enter({ value: null, sampled: iso(-600), correct: true });
    expect(await shownAfter(1, 'soft-sensors/unburnt')).toMatchObject({
      value: null,
      reason: 'no model',
      lastResult: { sampled: iso(3), value: 4.9 },
    });
    expect(await exported()).toEqual([[iso(3), 4.9]]);
  });

  it('is refused with the reason, and nothing is stored', async () => {
    const { enter, exported, shownAfter } = await boilerWithLab();
    await shownAfter(2, 'state');
    for (const [keys, reason] of [
      [{ tag: 'o2' }, /o2 is not a lab tag. boiler has carbon/],
      [{ value: 51 }, /outside carbon's range/],
      [{ value: '5,1' }, /takes a number/],
      [{ value: 'high' }, /takes a number/],
      [{ value: null, correct: true }, /there is no result/],
      [{ sampled: iso(60) }, /in the future/],
      [{ sampled: iso(-365 * 1440) }, /over 90d ago/],
      [{ sampled: '2026-01-02T08:00:00' }, /with its offset/],
    ]) {
      expect((await enter({ value: 5, sampled: iso(1), ...keys })).text).toMatch(reason);
    }
    await shownAfter(1, 'state');
    expect(await exported()).toEqual([]);
  });

  it('is held against the estimate for its time, which outlasts a restart', async () => {
    const { enter, restart, shownAfter, workspace } = await boilerWithLab();
    await workspace.run('import', workspace.write('past.csv', historyWithCarbon()));
    await workspace.run('train');
    const then = await shownAfter(30, 'soft-sensors/unburnt');
    expect(then).toMatchObject({ value: expect.closeTo(5, 0), unit: '%' });
    await shownAfter(20, 'state');
    await enter({ value: then.value + 1, sampled: then.time });
    await shownAfter(1, 'state');
    await restart();
    expect(await shownAfter(1, 'soft-sensors/unburnt')).toMatchObject({
      lastResult: { sampled: then.time, estimate: then.value },
      liveError: { results: 1, rmse: 1, covered: 0 },
    });
  });

  it('corrects one that came from a file', async () => {
    const { enter, exported, shownAfter, workspace } = await boilerWithLab();
    await workspace.run('import', workspace.write('past.csv', historyWithCarbon()));
    const sampled = new Date(START_MS + 5 * MINUTE).toISOString();
    expect((await enter({ value: 7, sampled })).text).toMatch(/refused.*already/);
    await enter({ value: 7, sampled, correct: true });
    await shownAfter(1, 'state');
    expect((await exported())[0]).toEqual([sampled, 7]);
  });
});

describe('a lab result from a source', () => {
  it('counts once, and is dated `feedback` before it appeared', async () => {
    const softSensors = { fuel: { target: 'coal', inputs: ['o2'], feedback: '10m' } };
    const keys = { tags: {}, softSensors, benchmark: undefined, monitors: {} };
    const { plant, shownAfter, workspace } = await liveBoiler({ keys });
    plant.isFrozen = true;
    await shownAfter(20, 'state');
    plant.row = { ...plant.row, coal: 70 };
    expect((await shownAfter(5, 'soft-sensors/fuel')).lastResult).toMatchObject({
      sampled: iso(11),
      value: 70,
    });
    const rows = (await workspace.run('export', 'boiler')).split(/\r?\n/);
    expect(rows.filter((row) => row.endsWith(',70'))).toEqual([expect.stringContaining(iso(11))]);
  });
});
