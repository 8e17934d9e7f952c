import { describe, expect, it } from 'vitest';
import { chinese } from '../../src/web/browser/words/chinese.js';
import { boilerAsset, boilerCsv, START_MS } from '../daemon/small-boiler.js';
import { until } from '../gateway/delivery/rig.js';
import { LIVE_MS, MINUTE } from '../gateway/live-boiler.js';
import { LAB_TAGS, servedBoiler } from './served-boiler.js';

const ASSET = '/api/asset?asset=boiler';
const iso = (timeMs) => new Date(timeMs).toISOString();
const known = (values) => values.filter((value) => value !== null);
const trendOf = async (get, span, tag) => {
  const trend = await get(`/api/trend?asset=boiler&span=${span}`);
  return { ...trend, ...trend.tags.find((each) => each.tag === tag) };
};

describe('the page is told', () => {
  it('when the sample of a standing lab result was taken', async () => {
    const tags = { ...LAB_TAGS, twice: { formula: '2 * ash' } };
    const { command, get, shownAfter } = await servedBoiler({ keys: { tags } });
    const sampledMs = LIVE_MS - 600 * MINUTE;
    await command({ action: 'lab', tag: 'ash', value: 7, sampled: iso(sampledMs) });
    await shownAfter(3, 'state');
    expect((await get(ASSET)).view.values.filter((each) => each.sampledMs)).toEqual([
      { tag: 'ash', value: 7, isLab: true, sampledMs },
      { tag: 'twice', value: 14, isLab: true, sampledMs },
    ]);
  });

  it('what MQTT is told, also across a reload, and nothing past its validity', async () => {
    const { clock, gateway, get, reload, shownAfter } = await servedBoiler({ trained: true });
    expect((await get(ASSET)).view).toMatchObject({ standing: 'waiting', values: [] });
    const { time, validUntil, ...guidance } = await shownAfter(15, 'guidance');
    expect(guidance).toMatchObject({ status: 'reference', cause: 'history' });
    await reload({ logLevel: 'warn' });
    const { view } = await get(ASSET);
    expect([view.guidance, view.standing, iso(view.frameMs)]).toEqual([guidance, 'normal', time]);

    await gateway.inside().plant.pause();
    await clock.jumpTo(Date.parse(validUntil));
    expect((await get(ASSET)).view.guidance).toEqual(guidance);
    await clock.advanceBy(1);
    const { view: stale } = await get(ASSET);
    expect(stale).toMatchObject({ standing: 'stale', values: [], monitors: [] });
    expect([stale.guidance, stale.state]).toEqual([undefined, undefined]);
  });

  it('of a dead source, in the heading, the standing and each tag', async () => {
    const { get, plc, shownAfter } = await servedBoiler();
    await shownAfter(1, 'state');
    expect((await get('/api/system?search=O2')).view.tags).toEqual([
      { source: 'plc', tag: 'o2', value: expect.closeTo(3, 0) },
    ]);
    await plc.close();
    await shownAfter(2, 'state');
    const { heading, view } = await get('/api/system');
    expect(heading.sourcesDown).toEqual(['plc']);
    expect(view.tags).toMatchObject(Array(3).fill({ value: null, quality: expect.any(String) }));
    expect((await get(ASSET)).view.standing).toBe('no data');
  });

  it('the worst asset first, and the calm ones in their order', async () => {
    const { get, raiseAlert, reload } = await servedBoiler({ trained: true });
    const plain = (running) => ({ sample: '1m', tags: { load: {} }, running });
    await reload({ assets: { z: plain('load < 0'), a: plain('load > 0'), boiler: boilerAsset() } });
    await raiseAlert();
    const { heading, view } = await get('/api/overview');
    expect(view.assets.map(({ name, standing }) => `${name} ${standing}`)).toEqual([
      'boiler alert',
      'z stopped',
      'a running',
    ]);
    expect(heading.alerts).toEqual({ active: 1, unacknowledged: 1 });
    const { axes, edges } = await get('/api/clusters?asset=boiler&monitor=process');
    expect(axes.map(({ tag }) => tag)).toContain(
      view.assets[0].alerts.active[0].contributors[0].tag,
    );
    expect(Math.max(...edges.flat())).toBeLessThan(axes[0].centres.length);
  });
});

describe('a trend', () => {
  it('has means of formulas, leaves gaps and stops empty, and draws the benchmark', async () => {
    const { get, plant, shownAfter } = await servedBoiler({ trained: true });
    const guidance = await shownAfter(20, 'guidance');
    plant.load = 10;
    await shownAfter(5, 'state');
    const rate = await trendOf(get, '1h', 'rate');
    expect(known(rate.actual)).toEqual(Array(20).fill(expect.closeTo(306, -0.6)));
    expect(known(rate.model.centre)).toEqual(Array(20).fill(guidance.objective.benchmark));
    expect(rate.stops).toEqual([[20, 25].map((minutes) => (LIVE_MS + minutes * MINUTE) / 1000)]);
    const o2 = await trendOf(get, '1h', 'o2');
    expect([o2.model.kind, known(o2.model.low)[0]]).toEqual(['reference', guidance.levers.o2.low]);

    // Six hours of imported frames, by hand.
    const month = await trendOf(get, '30d', 'o2');
    const rows = boilerCsv(0, 800)
      .split('\n')
      .slice(2, 362)
      .map((line) => Number(line.split(',')[3]));
    const point = month.seconds.findIndex((seconds) => 1000 * seconds > START_MS);
    expect(month.stepMs).toBe(360 * MINUTE);
    expect(month.actual[point]).toBeCloseTo(rows.reduce((sum, value) => sum + value) / 360, 4);
  });

  it("shows no target in a trial's block without advice", async () => {
    const trial = { from: iso(LIVE_MS), length: '6h', block: '1h' };
    const { get, shownAfter } = await servedBoiler({ trained: true, keys: { trial } });
    for (const minutes of [30, 60]) {
      const { trial: block } = await shownAfter(minutes, 'guidance');
      expect((await trendOf(get, '1h', 'o2')).model !== undefined).toBe(block.on);
    }
  });

  it('holds a soft sensor against lab results', async () => {
    const softSensors = { soot: { target: 'ash', inputs: ['o2'] } };
    const { get, shownAfter, workspace } = await servedBoiler({
      keys: { tags: LAB_TAGS, softSensors },
    });
    const [header, ...rows] = boilerCsv(0, 2000).trim().split('\n');
    const ashOf = (row, at) => (at % 10 === 5 ? 2 * row.split(',')[3] + 0.01 * (at % 7) : '');
    const csv = [`${header},ash`, ...rows.map((row, at) => `${row},${ashOf(row, at)}`)].join('\n');
    await workspace.run('import', workspace.write('past.csv', csv));
    await workspace.run('train');
    const shown = await shownAfter(5, 'soft-sensors/soot');
    expect((await get(ASSET)).view.estimates).toMatchObject([{ name: 'soot', value: shown.value }]);
    const { model, results, seconds } = await trendOf(get, '8h', 'ash');
    expect(results.values.length).toBe(48);
    const estimates = results.seconds.map((time) => model.centre[seconds.indexOf(time)]);
    expect(estimates).toEqual(results.values.map((value) => expect.closeTo(value, 0)));
  });

  it('of very many frames is drawn from an even sample, over all stored blocks', async () => {
    const { get, workspace } = await servedBoiler({ keys: { sample: '10s' } });
    const rows = Array.from(
      { length: 8640 },
      (_, at) => `${iso(START_MS + 10_000 * (at + 1))},200,60,${at / 2160}`,
    );
    await workspace.run(
      'import',
      workspace.write('day.csv', ['time,load,coal,o2', ...rows].join('\n')),
    );
    const { actual } = await trendOf(get, '30d', 'o2');
    expect(known(actual)).toEqual([0.5, 1.5, 2.5, 3.5].map((mean) => expect.closeTo(mean, 2)));
  });

  it('carries in a lab result from before its span', async () => {
    const tags = { ...LAB_TAGS, twice: { formula: '2 * ash + 0 * load' } };
    const { command, get, shownAfter } = await servedBoiler({
      keys: { tags, monitors: { m: { tags: ['twice'] } } },
    });
    await command({ action: 'lab', tag: 'ash', value: 7, sampled: iso(LIVE_MS - 600 * MINUTE) });
    await shownAfter(3, 'state');
    expect(known((await trendOf(get, '1h', 'twice')).actual)).toEqual([14, 14, 14]);
  });

  it('is refused for an unknown asset, or too long a span', async () => {
    const { ask } = await servedBoiler();
    expect((await ask('/api/trend?asset=none&span=1h')).status).toBe(404);
    expect((await ask('/api/trend?asset=boiler&span=32d')).status).toBe(400);
  });
});

describe('a command from the page', () => {
  it('is recorded like one over MQTT, and each refusal has its reason in Chinese too', async () => {
    const { command, events, raiseAlert } = await servedBoiler({
      trained: true,
      keys: { tags: LAB_TAGS },
    });
    const { id: alert } = await raiseAlert();
    const lab = { action: 'lab', tag: 'ash', value: '12.5', sampled: iso(LIVE_MS + MINUTE) };
    expect((await command({ action: 'acknowledge', alert, by: '王工' })).status).toBe(200);
    expect((await command(lab)).status).toBe(200);
    await until(() => events().some(({ kind }) => kind === 'lab'));
    expect(events().slice(-2)).toMatchObject([
      { kind: 'acknowledged', by: '王工' },
      { kind: 'lab', value: 12.5 },
    ]);
    for (const [payload, reason] of [
      [{ action: 'acknowledge', alert }, /already acknowledged/],
      [{ action: 'unshelve', alert }, /no shelved alert/],
      [{ ...lab, value: 13 }, /is already 12.5/],
      [{ ...lab, value: '12,5' }, /takes a number/],
      [{ ...lab, value: '' }, /value: /],
      [{ ...lab, value: 125 }, /outside ash's range/],
      [{ ...lab, value: null, correct: true, sampled: iso(LIVE_MS) }, /no result/],
      [{ ...lab, sampled: iso(LIVE_MS + 1e9) }, /future/],
      [{ ...lab, sampled: iso(0) }, /ago/],
    ]) {
      const { status, text } = await command(payload);
      expect([status, text]).toEqual([422, expect.stringMatching(reason)]);
      expect(chinese.command.refused(text.trim()).replaceAll('ash', '')).not.toMatch(/[a-z]{2}/);
    }
  });
});
