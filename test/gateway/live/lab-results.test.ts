import { describe, expect, it } from 'vitest';
import { boilerCsv, START_MS } from '../../daemon/small-boiler.js';
import { until } from '../delivery/rig.js';
import { LIVE_MS, liveBoiler, MINUTE, topicOf } from '../live-boiler.js';

const iso = (minutes) => new Date(LIVE_MS + minutes * MINUTE).toISOString();
const carbonOf = (o2) => 8 - o2;

/** Unburnt carbon, sampled every tenth frame. */
function historyWithCarbon() {
  const [header, ...rows] = boilerCsv(0, 800).trim().split('\n');
  const carbon = (row, at) =>
    at % 10 === 5 ? carbonOf(Number(row.split(',')[3])) + 0.02 * Math.sin(at) : '';
  return [`${header},carbon`, ...rows.map((row, at) => `${row},${carbon(row, at)}`)].join('\n');
}

async function boilerWithLab(keys = {}) {
  const tags = { carbon: { lab: true, range: [0, 20], unit: '%' } };
  const softSensors = { unburnt: { target: 'carbon', inputs: ['o2', 'load'] } };
  const live = await liveBoiler({
    keys: { tags, softSensors, benchmark: undefined, monitors: {}, ...keys },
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

/** The asset runs exactly while the standing result is under 6, which shows that result in `state`. */
const shownInState = { running: 'carbon < 6', steady: false };

describe('the standing lab result', () => {
  it('is the one before, once the newest is withdrawn', async () => {
    const { enter, shownAfter } = await boilerWithLab(shownInState);
    await enter({ value: 5, sampled: iso(-60) });
    await enter({ value: 9, sampled: iso(-30) });
    expect((await shownAfter(1, 'state')).running).toBe(false);
    await enter({ value: null, sampled: iso(-30), correct: true });
    expect((await shownAfter(1, 'state')).running).toBe(true);
  });

  it('follows files that are imported beside the daemon, and while it is stopped', async () => {
    const { restart, shownAfter, workspace } = await boilerWithLab(shownInState);
    const report = (minutes, value) =>
      workspace.run(
        'import',
        workspace.write('lab.csv', `time,carbon\n${iso(minutes)},${value}\n`),
      );
    expect((await shownAfter(1, 'state')).running).toBe(null);
    await report(-60, 5);
    expect((await shownAfter(1, 'state')).running).toBe(true);
    await report(-60, 9);
    await restart();
    expect((await shownAfter(1, 'state')).running).toBe(false);
    expect((await shownAfter(1, 'soft-sensors/unburnt')).lastResult).toMatchObject({ value: 9 });
  });

  it('is not lost to one stray word', async () => {
    const { enter } = await boilerWithLab({
      tags: { carbon: { lab: true }, grade: { lab: true } },
      softSensors: {},
      classifiers: { slagging: { target: 'grade', inputs: ['carbon'] } },
    });
    expect((await enter({ value: 'pending', sampled: iso(-9) })).text).toMatch(/takes a number/);
    expect((await enter({ value: 5, sampled: iso(-9) })).value).toBe(5);
    const grade = { tag: 'grade', sampled: iso(-9) };
    expect((await enter({ ...grade, value: '5,1' })).text).toMatch(/takes a number/);
    expect((await enter({ ...grade, value: '2A' })).value).toBe('2A');
    expect((await enter({ ...grade, value: '2a' })).text).toMatch(/already known/);
  });

  it('is on disk when its answer comes', async () => {
    const { enter, exported } = await boilerWithLab();
    await enter({ value: 5, sampled: iso(-9) });
    expect(await exported()).toEqual([[iso(-9), 5]]);
  });
});

describe('a lab result from a source', () => {
  async function showing(coal) {
    const keys = { tags: { coal: { lab: true } }, running: 'coal > 0', steady: false };
    const live = await liveBoiler({ keys: { ...keys, benchmark: undefined, monitors: {} } });
    const { plant, workspace } = live;
    Object.assign(plant, { isFrozen: true, row: { ...plant.row, coal } });
    const report = (minutes, value) =>
      workspace.run('import', workspace.write('lab.csv', `time,coal\n${iso(minutes)},${value}\n`));
    const exported = async () => (await workspace.run('export', 'boiler')).trim().split(/\r?\n/);
    return { ...live, report, exported };
  }

  it('stands, and counts once, where a file has already given it', async () => {
    const { exported, report, restart, shownAfter } = await showing(70);
    await report(-60, 70);
    await restart();
    expect((await shownAfter(2, 'state')).running).toBe(true);
    expect(await exported()).toEqual(['time,coal', `${iso(-60)},70`]);
  });

  it('is not counted again when the clock is set back', async () => {
    const { clock, exported, plant, shownAfter } = await showing(70);
    await shownAfter(5, 'state');
    await clock.jumpTo(LIVE_MS - 600 * MINUTE);
    await shownAfter(2, 'state');
    plant.row = { ...plant.row, coal: 71 };
    await shownAfter(2, 'state');
    await clock.jumpTo(LIVE_MS - 700 * MINUTE);
    await shownAfter(2, 'state');
    expect(await exported()).toEqual(['time,coal', `${iso(-597)},71`, `${iso(1)},70`]);
  });

  it('is not counted again at a restart after a file gave a later one', async () => {
    const { exported, report, restart, shownAfter } = await showing(70);
    await shownAfter(5, 'state');
    await report(4, 71);
    await restart();
    await shownAfter(2, 'state');
    expect(await exported()).toEqual(['time,coal', `${iso(1)},70`, `${iso(4)},71`]);
  });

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
