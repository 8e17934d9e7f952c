import { describe, expect, it } from 'vitest';
import {
  BACKFILL,
  faultyBroker,
  range,
  STATUS,
  startRig,
  TELEMETRY,
  tagNamesFor,
  until,
} from './rig.js';

const EVENTS = 'trimtab/g/assets/u/events';

/** A gateway with scans committed while its broker was down. */
async function withBacklog(scans, rules = {}, settings = {}) {
  const broker = await faultyBroker({ ...rules, isDown: true });
  const first = await startRig({ url: broker.url, ...settings });
  for (const value of range(1, scans)) first.scan(value);
  await first.delivery.close();
  broker.rules.isDown = false;
  const rig = await startRig({ url: broker.url, ...settings, dataFolder: first.dataFolder });
  return { ...rig, broker };
}

function valuesBySeq(messages) {
  const bySeq = new Map();
  for (const { seq, values } of messages) bySeq.set(seq, { ...bySeq.get(seq), ...values });
  return bySeq;
}

describe('after an outage', () => {
  it('sends live data ahead of a backlog on a slow link, and the backlog in order', async () => {
    // The link carries one message in 100 ms, until the test speeds it up.
    let freeAtMs = 0;
    let perMessageMs = 100;
    const pace = (acknowledge) => {
      freeAtMs = Math.max(freeAtMs, performance.now()) + perMessageMs;
      setTimeout(acknowledge, freeAtMs - performance.now());
    };
    const { broker, ...rig } = await withBacklog(2000, { pace });
    await until(() => broker.on(BACKFILL).length >= 15);
    const deliveredBefore = rig.buffer().delivered;
    rig.scan(0);
    await until(() => broker.on(TELEMETRY).length === 1);
    const backfillAhead = broker.packets
      .slice(0, broker.packets.indexOf(broker.on(TELEMETRY)[0]))
      .filter(({ topic }) => topic === BACKFILL);
    // Twenty messages would be two seconds of this link.
    expect(backfillAhead.length - deliveredBefore).toBeLessThan(15);
    perMessageMs = 0;
    await rig.drained();
    expect(broker.seqs(TELEMETRY)).toEqual([2001]);
    expect(broker.seqs(BACKFILL)).toEqual(range(1, 2000));
    expect(broker.json(BACKFILL).every(({ seq, values }) => values.a === seq)).toBe(true);
  });

  it('sends again what was sent but not acknowledged', async () => {
    const broker = await faultyBroker({ answer: () => 'never' });
    const rig = await startRig({ url: broker.url });
    await rig.connected();
    for (const value of range(1, 5)) rig.scan(value);
    await until(() => broker.counts.publishes === 6);
    expect(rig.buffer()).toMatchObject({ buffered: 5, delivered: 0 });
    broker.rules.answer = undefined;
    broker.cut();
    await rig.drained();
    expect(broker.seqs(BACKFILL)).toEqual(range(1, 5));
  });

  it("keeps to the broker's Receive Maximum", async () => {
    const { broker, ...rig } = await withBacklog(200, { properties: { receiveMaximum: 3 } });
    for (const n of range(1, 20)) rig.delivery.retain(`topic${n}`, {}, Infinity);
    await rig.drained();
    expect(broker.counts.mostUnanswered).toBe(3);
  });
});

describe('a broker that fails', () => {
  it.each([
    ['is absent', { isDown: true }, /hung up|ECONNRESET|EPIPE/],
    ['refuses the connection', { connectCode: 135 }, /Not authorized/],
  ])('is tried again when it %s, and logged once', async (_, rules, fault) => {
    const broker = await faultyBroker(rules);
    const rig = await startRig({ url: broker.url, mqtt: { version: 5 } });
    rig.scan(1);
    await until(() => broker.counts.sockets >= 4);
    expect(rig.delivery.status().broker.fault).toMatch(fault);
    const faults = rig.logs.map((line) => line.fault);
    expect(faults).toEqual([...new Set(faults)]);
    Object.assign(broker.rules, { isDown: false, connectCode: 0 });
    await rig.drained();
    expect(broker.seqs(BACKFILL)).toEqual([1]);
  });

  it('is sent a bounded amount when it never acknowledges, and is then dialled again', async () => {
    const broker = await faultyBroker({ answer: () => 'never' });
    const rig = await startRig({ url: broker.url, mqtt: { keepalive: '1s' } });
    await rig.connected();
    for (const value of range(1, 1000)) rig.scan(value);
    await until(() => broker.connects.length >= 2);
    expect(broker.counts.mostUnanswered).toBeLessThanOrEqual(64);
    expect(rig.logs.map(({ fault }) => fault)).toContain('The broker acknowledges nothing.');
    broker.rules.answer = undefined;
    await rig.drained();
    expect(broker.seqs(TELEMETRY, BACKFILL)).toEqual(range(1, 1000));
  });

  it('cannot hold up a stop', async () => {
    const broker = await faultyBroker({ answer: () => 'never' });
    const rig = await startRig({ url: broker.url });
    await rig.connected();
    rig.scan(1);
    await rig.delivery.close();
    expect(rig.buffer()).toMatchObject({ buffered: 1, delivered: 0 });
  });
});

describe('the MQTT version', () => {
  it.each(['refuse', 'hang up'])('is 3.1.1 with a broker that will %s 5', async (onVersion5) => {
    const { broker, ...rig } = await withBacklog(3, { onVersion5 });
    await rig.drained();
    expect(rig.delivery.status().broker.version).toBe('3.1.1');
    expect(broker.seqs(BACKFILL)).toEqual([1, 2, 3]);
  });

  it('stays 5 when a broker that was starting hung up on it once', async () => {
    let hangUps = 1;
    const broker = await faultyBroker({
      get onVersion5() {
        return hangUps-- > 0 ? 'hang up' : undefined;
      },
    });
    const rig = await startRig({ url: broker.url });
    await rig.connected();
    expect(broker.connects.map(({ protocolVersion }) => protocolVersion)).toEqual([5, 4, 5]);
  });
});

describe('a refused message', () => {
  it('stays buffered, is retried singly, holds up no other topic, and goes in order', async () => {
    let refusals = 0;
    const answer = ({ topic }) => (topic.startsWith(TELEMETRY) && ++refusals ? 135 : 0);
    const broker = await faultyBroker({ isDown: true, answer });
    const rig = await startRig({ url: broker.url });
    for (const value of range(1, 1200)) rig.scan(value);
    rig.delivery.telemetry('other', ['b'], 0, { values: [1], quality: new Map() });
    await until(() => broker.counts.sockets > 0);
    broker.rules.isDown = false;
    await until(() => rig.buffer().delivered === 1 && refusals >= 2);
    rig.scan(1201);
    await until(() => rig.delivery.status().broker.refused.length === 2);
    expect(refusals).toBeLessThan(12);
    expect(rig.buffer()).toMatchObject({ buffered: 1201, dropped: 0 });
    expect(rig.logs.filter(({ reason }) => reason === 'Not authorized')).toHaveLength(1);
    broker.rules.answer = undefined;
    await rig.drained();
    expect(broker.seqs(BACKFILL)).toEqual(range(1, 1201));
  });
});

describe('an oversize message', () => {
  const tagNames = tagNamesFor(1000);
  const wholeScans = range(1, 3).map((n) => [n, Object.fromEntries(tagNames.map((t) => [t, n]))]);

  it.each([
    ['states its limit', { properties: { maximumPacketSize: 3000 }, hangsUpOverBytes: 3000 }],
    ['refuses it as mosquitto does', { answer: ({ length }) => (length > 3000 ? 149 : 0) }],
    ['speaks 3.1.1 and hangs up', { onVersion5: 'refuse', hangsUpOverBytes: 3000 }],
  ])('goes in parts to a broker that %s', async (_, rules) => {
    const { broker, ...rig } = await withBacklog(3, rules, { tagNames });
    await rig.drained();
    expect(valuesBySeq(broker.json(BACKFILL))).toEqual(new Map(wholeScans));
    const last = broker.json(BACKFILL).filter(({ seq }) => seq === 3);
    expect(last.map(({ part }) => part)).toEqual(range(1, last[0].parts));
    expect(broker.connects.length).toBeLessThan(14);
  });

  it('that cannot be split is kept and reported, and later ones pass it', async () => {
    const broker = await faultyBroker({ properties: { maximumPacketSize: 2000 } });
    const describeGateway = () => ({ sources: tagNames });
    const rig = await startRig({ url: broker.url, describeGateway });
    await rig.connected();
    rig.event('x'.repeat(5000));
    rig.event('small');
    await until(() => rig.buffer().delivered === 1);
    expect(broker.seqs(EVENTS)).toEqual([2]);
    expect(broker.json(STATUS)).toMatchObject([{ online: true, truncated: true }]);
    expect(rig.delivery.status().broker.refused).toContainEqual({
      topic: `${EVENTS}/backfill`,
      reason: expect.stringContaining("over the broker's size limit"),
    });
    broker.rules.properties = undefined;
    broker.cut();
    await rig.drained();
    expect(broker.seqs(`${EVENTS}/backfill`)).toEqual([1]);
  });
});
