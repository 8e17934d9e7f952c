import { describe, expect, it, vi } from 'vitest';
import { faultyBroker, range, START_MS, startRig, tagNamesFor, until } from './rig.js';
import { bdSeqOf, command, decode, NCMD, readAsHost } from './sparkplug-host.js';

// Hundreds of reconnections would otherwise spend minutes backing off.
vi.mock('node:timers/promises', async (original) => {
  const timers = await original();
  return { ...timers, setTimeout: (ms, ...rest) => timers.setTimeout(Math.min(ms, 2), ...rest) };
});

const STATE = 'spBv1.0/STATE/scada';

async function startNode(rules = {}, settings = {}) {
  const broker = await faultyBroker(rules);
  const sparkplug = { group: 'site', buffer: { commitEvery: 0 }, ...settings.sparkplug };
  const rig = await startRig({ url: broker.url, ...settings, sparkplug });
  const status = () => rig.delivery.status().sparkplug;
  return {
    ...rig,
    broker,
    status,
    born: () => until(() => status().online),
    sent: () => until(() => status().buffer.buffered === 0),
    count: (type) => broker.packets.filter(({ topic }) => topic?.includes(`/${type}/`)).length,
    messages: () => readAsHost(broker.packets),
    outline: () => readAsHost(broker.packets).map(({ type }) => type),
    scan(...scan) {
      rig.scan(...scan);
      rig.clock.advance(1000);
    },
    state: (online, timestamp) =>
      broker.send(STATE, { payload: JSON.stringify({ online, timestamp }) }),
  };
}

describe('Sparkplug B', () => {
  it('is born with every tag, then sends changes by alias, and dies when it stops', async () => {
    const node = await startNode({}, { tagNames: ['zero', 'on', 'text', 'big', 'low', 'bad'] });
    await node.born();
    const fixed = [false, '', 2n ** 64n - 1n, -(2n ** 60n)];
    node.scan([0, ...fixed, null], new Map([[5, 'timeout']]));
    await node.sent();
    node.scan([0, ...fixed, 1.5]);
    await node.sent();
    await node.delivery.close();
    expect(node.outline()).toEqual(['NBIRTH', 'DBIRTH', 'DDATA', 'DDATA', 'NDEATH']);
    const [nodeBirth, birth, , change] = node.messages();
    expect(nodeBirth.values).toEqual({ bdSeq: '0', 'Node Control/Rebirth': false });
    expect(nodeBirth.metrics[1].alias).toBeUndefined();
    expect(birth.device).toBe('source.plc');
    const { metrics } = decode(birth.payload);
    // The decoder leaves a signed value in two's complement.
    metrics[4].value = metrics[4].value.toSigned();
    expect(metrics.map(({ name, type, value }) => `${name} ${type} ${value}`)).toEqual([
      'zero Double 0',
      'on Boolean false',
      'text String ',
      'big UInt64 18446744073709551615',
      'low Int64 -1152921504606846976',
      'bad Double null',
    ]);
    expect(metrics[5].properties).toEqual({ Quality: { type: 'Int32', value: 0 } });
    expect(change).toMatchObject({ values: { bad: 1.5 }, isHistorical: false });
    expect(change.metrics).toMatchObject([{ timeMs: START_MS + 1000 }]);
    expect(change.metrics[0].properties).toBeUndefined();
    expect(node.broker.packets).toContainEqual(
      expect.objectContaining({ cmd: 'disconnect', reasonCode: 4 }),
    );
  });

  it('carries analytics, is born again for a new field, and buries a removed asset', async () => {
    const node = await startNode({}, { telemetry: false });
    await node.born();
    node.scan(1);
    for (const payload of [
      { status: 'none', reason: 'stopped' },
      { status: 'advice', condition: { load: [200, 210] }, levers: { o2: { target: 3.7 } } },
    ]) {
      node.delivery.retain('assets/u/guidance', payload, Infinity);
      await node.sent();
    }
    node.delivery.keepRetained([]);
    await until(() => node.count('DDEATH') === 2);
    expect(node.outline().join(' ')).toBe('NBIRTH DBIRTH DDATA DDEATH DBIRTH DDATA DDEATH');
    expect(node.messages()[4].device).toBe('asset.u');
    expect(node.messages()[4].values).toEqual({
      'guidance/status': 'advice',
      'guidance/reason': null,
      'guidance/condition/load': '[200,210]',
      'guidance/levers/o2/target': 3.7,
    });
  });

  it('buries a source while its link is down, and when it is removed', async () => {
    const node = await startNode();
    await node.born();
    node.scan(1);
    for (const _ of range(1, 3)) node.scan(null, new Map([[0, 'timeout']]), 'no reply');
    node.scan(1);
    node.delivery.keepSources([]);
    await until(() => node.count('DDEATH') === 2);
    expect(node.outline().join(' ')).toBe('NBIRTH DBIRTH DDATA DDEATH DBIRTH DDATA DDEATH');
  });

  it('changes a datatype once when a counter outgrows a double', async () => {
    const node = await startNode();
    await node.born();
    for (const value of [5, 2n ** 60n + 1n, 7]) {
      node.scan(value);
      await node.sent();
    }
    const data = node.messages().filter(({ type }) => type === 'DDATA');
    expect(data.map(({ values }) => values.a)).toEqual([5, '1152921504606846977', '7']);
    expect(node.count('DBIRTH')).toBe(2);
  });

  it('keeps bdSeq, seq and aliases right over 300 reconnections', async () => {
    const node = await startNode();
    await node.born();
    for (const round of range(1, 301)) {
      node.scan(round);
      await until(() => node.count('NBIRTH') === round);
      await node.sent();
      if (round <= 300) node.broker.cut();
    }
    const wills = node.broker.connects.filter(({ clientId }) => clientId.endsWith('sparkplug'));
    const bdSeqs = range(0, 300).map((n) => n % 256);
    expect(wills.map(({ will }) => bdSeqOf(will.payload))).toEqual(bdSeqs);
    expect(wills.every(({ clean, will }) => clean && will.qos === 1 && !will.retain)).toBe(true);
    const of = (wanted) => node.messages().filter(({ type }) => type === wanted);
    expect(of('NBIRTH').map(({ values }) => Number(values.bdSeq))).toEqual(bdSeqs);
    expect(new Set(of('DDATA').map(({ values }) => values.a))).toEqual(new Set(range(1, 301)));
  });

  it('replays an outage in order as history, through a rebirth in the middle', async () => {
    const node = await startNode({ isDown: true });
    for (const value of range(1, 1500)) node.scan(value);
    await until(() => node.status().buffer.buffered === 1500);
    let published = 0;
    node.broker.rules.answer = () => {
      if (++published !== 400) return;
      void node.broker.send(NCMD, { payload: command('Node Control/Rebirth', true) });
    };
    node.broker.rules.isDown = false;
    await node.sent();
    const messages = node.messages();
    const births = messages.filter(({ type }) => type === 'NBIRTH');
    expect(births.map(({ values }) => values.bdSeq)).toEqual(
      [0, 0].map(() => births[0].values.bdSeq),
    );
    expect(messages.at(-1).type).toBe('DDATA');
    expect(messages[1].values).toEqual({ a: 1500 });
    const history = messages.filter(({ isHistorical }) => isHistorical);
    expect(history.map(({ metrics: [{ value, timeMs }] }) => [value, timeMs])).toEqual(
      range(1, 1500).map((value) => [value, START_MS + 1000 * (value - 1)]),
    );
  });

  it('replays what the broker was not proved to have read when the link dropped', async () => {
    const node = await startNode({ ignoresPings: true });
    await node.born();
    node.scan(1);
    await until(() => node.count('DDATA') === 1);
    node.broker.rules.ignoresPings = false;
    node.broker.cut();
    await node.sent();
    expect(node.messages().at(-1)).toMatchObject({ values: { a: 1 }, isHistorical: true });
  });

  it('replays after a restart, with tags that are no longer read', async () => {
    const first = await startNode({ isDown: true }, { tagNames: ['old'] });
    first.scan(true);
    await first.delivery.close();
    const node = await startNode({}, { dataFolder: first.dataFolder });
    await node.born();
    node.scan(2);
    await node.sent();
    const messages = node.messages();
    expect(messages.findLast(({ type }) => type === 'DBIRTH').values).toEqual({ a: 2, old: null });
    expect(messages.find(({ isHistorical }) => isHistorical).values).toEqual({ old: true });
  });

  it('waits for its primary host, ignores a stale will, and leaves when the host does', async () => {
    const node = await startNode({}, { sparkplug: { primaryHost: 'scada' } });
    node.scan(1);
    await node.state(false, 5);
    await node.broker.send(STATE, { payload: 'ONLINE' });
    await node.drained();
    expect(node.outline()).toEqual([]);
    await node.state(true, 10);
    await node.sent();
    await node.state(false, 9);
    node.scan(2);
    await node.sent();
    expect(node.count('NDEATH')).toBe(0);
    await node.state(false, 10);
    await until(() => node.broker.connects.length === 3);
    node.scan(3);
    await node.state(true, 20);
    await node.sent();
    expect(node.outline().join(' ')).toBe('NBIRTH DBIRTH DDATA DDATA NDEATH NBIRTH DBIRTH DDATA');
    expect(node.messages()[5].values.bdSeq).toBe('1');
  });

  it('ignores writes, garbage and retained commands', async () => {
    const node = await startNode();
    await node.born();
    const rebirth = command('Node Control/Rebirth', true);
    for (const packet of [
      { payload: command('a', true) },
      { payload: command('Node Control/Reboot', true) },
      { payload: command('Node Control/Rebirth', false) },
      { payload: rebirth.subarray(0, -3) },
      { payload: Buffer.alloc(100, 0xff) },
      { payload: rebirth, retain: true },
    ]) {
      await node.broker.send(NCMD, packet);
    }
    node.scan(1);
    await node.sent();
    expect(node.outline()).toEqual(['NBIRTH', 'DBIRTH', 'DDATA']);
  });

  it('reports a birth over the size limit, keeps its data, and leaves no gap in seq', async () => {
    const rules = { properties: { maximumPacketSize: 2000 } };
    const node = await startNode(rules, { tagNames: tagNamesFor(200) });
    await node.born();
    node.scan(1);
    node.delivery.retain('assets/u/state', { running: true }, Infinity);
    await until(() => node.status().buffer.delivered === 1);
    expect(node.outline()).toEqual(['NBIRTH', 'DBIRTH', 'DDATA']);
    expect(node.status().buffer.buffered).toBe(1);
    expect(node.status().broker.refused).toMatchObject([
      { topic: 'spBv1.0/site/DBIRTH/g/source.plc', reason: expect.stringContaining('size limit') },
    ]);
  });
});
