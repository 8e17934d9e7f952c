import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { mqttSchema } from '../../../src/config/mqtt-schema.js';
import { checkBroker } from '../../../src/gateway/delivery/delivery.js';
import {
  BACKFILL,
  faultyBroker,
  range,
  START_MS,
  STATUS,
  startRig,
  subscribe,
  TELEMETRY,
  until,
} from './rig.js';

const EVENTS = 'trimtab/g/assets/u/events';

describe('messages', () => {
  it('publishes a scan exactly, at QoS 1, with reasons only for bad tags', async () => {
    const broker = await faultyBroker();
    const tagNames = ['温度', '__proto__', 'count', 'on', 'te"xt', 'dead'];
    const rig = await startRig({ url: broker.url, tagNames });
    await rig.connected();
    rig.scan(
      [-12.345678, 0.1 + 0.2, 2n ** 64n - 1n, true, 'a\n"b', null],
      new Map([[5, 'timeout']]),
    );
    await rig.drained();
    const [packet] = broker.on(TELEMETRY);
    expect(packet).toMatchObject({ qos: 1, retain: false });
    expect(String(packet.payload)).toBe(
      `{"epoch":"${rig.buffer().epoch}","seq":1,"time":"2027-01-02T00:00:00.000Z","values":{` +
        '"温度":-12.345678,"__proto__":0.30000000000000004,"count":"18446744073709551615",' +
        '"on":true,"te\\"xt":"a\\n\\"b","dead":null},"quality":{"dead":"timeout"}}',
    );
  });

  it('numbers each topic by itself, and goes on after a restart', async () => {
    const broker = await faultyBroker();
    const first = await startRig({ url: broker.url });
    await first.connected();
    first.scan(1);
    first.event('one');
    first.scan(2);
    await first.delivery.close();
    const second = await startRig({ url: broker.url, dataFolder: first.dataFolder });
    await second.connected();
    second.scan(3);
    second.event('two');
    await second.drained();
    expect(broker.seqs(TELEMETRY, BACKFILL)).toEqual([1, 2, 3]);
    const { epoch } = first.buffer();
    expect(broker.json(EVENTS)).toMatchObject([
      { epoch, seq: 1, kind: 'test', text: 'one' },
      { epoch, seq: 2, text: 'two' },
    ]);
    expect(second.buffer()).toMatchObject({ produced: 5, delivered: 5, dropped: 0, bytes: 0 });
  });

  it('sends a backlog with the tag names that it was read under', async () => {
    const broker = await faultyBroker({ isDown: true });
    const first = await startRig({ url: broker.url });
    for (const names of [['a', 'b'], ['b'], ['c', 'a']]) {
      const scan = { values: names.map((name) => name.charCodeAt(0)), quality: new Map() };
      first.delivery.telemetry('plc', names, START_MS, scan);
    }
    await first.delivery.close();
    broker.rules.isDown = false;
    await (await startRig({ url: broker.url, dataFolder: first.dataFolder })).drained();
    expect(broker.json(BACKFILL).map(({ values }) => values)).toEqual([
      { a: 97, b: 98 },
      { b: 98 },
      { c: 99, a: 97 },
    ]);
  });

  it('sends events but no telemetry when that is off', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({ url: broker.url, telemetry: false });
    await rig.connected();
    rig.scan(1);
    rig.event('still here');
    await rig.drained();
    expect(rig.buffer().produced).toBe(1);
    expect(broker.seqs(EVENTS)).toEqual([1]);
  });

  it('sends only what left its deadband, and everything at a heartbeat or reconnection', async () => {
    const broker = await faultyBroker();
    const telemetry = { deadband: 1, deadbands: { b: '10%' }, heartbeat: '10s' };
    const rig = await startRig({ url: broker.url, telemetry, tagNames: ['a', 'b'] });
    await rig.connected();
    for (const values of [
      [0, 100],
      [0.6, 109],
      [1.2, 109],
      [1.2, 111],
    ]) {
      rig.scan(values);
    }
    for (const reason of ['timeout', 'timeout', 'illegal']) {
      rig.scan([null, 111], new Map([[0, reason]]));
    }
    rig.scan([1.2, 111]);
    rig.clock.advance(10_000);
    rig.scan([1.3, 112]);
    await rig.drained();
    broker.cut();
    await until(() => broker.connects.length === 2);
    await rig.connected();
    rig.scan([1.4, 113]);
    await rig.drained();
    expect(broker.json(TELEMETRY).map(({ values }) => values)).toEqual([
      { a: 0, b: 100 },
      { a: 1.2 },
      { b: 111 },
      { a: null },
      { a: null },
      { a: 1.2 },
      { a: 1.3, b: 112 },
      { a: 1.4, b: 113 },
    ]);
    expect(broker.seqs(TELEMETRY)).toEqual(range(1, 8));
  });
});

describe('status', () => {
  it('is retained, sent on connecting, on demand and at a heartbeat, and ends offline', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({ url: broker.url });
    await until(() => broker.on(STATUS).length === 1);
    rig.delivery.announce();
    rig.clock.advance(60_000);
    await rig.delivery.close();
    expect(broker.json(STATUS).map(({ online }) => online)).toEqual([true, true, true, false]);
    expect(broker.on(STATUS).every(({ retain, qos }) => retain && qos === 1)).toBe(true);
    expect(broker.json(STATUS)[2]).toMatchObject({
      time: '2027-01-02T00:01:00.000Z',
      sources: { plc: { healthy: true } },
      buffer: { fill: 0, ageSeconds: 0, dropped: 0, droppedRanges: [] },
    });
    const { will } = broker.connects[0];
    expect(will).toMatchObject({ topic: STATUS, retain: true, qos: 1 });
    expect(JSON.parse(will.payload)).toEqual({ online: false });
  });
});

describe('retained topics', () => {
  it('are sent again after a broker restart with the life they have left, unless expired', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({ url: broker.url });
    await rig.connected();
    rig.delivery.retain('long', { n: 1 }, START_MS + 180_000);
    rig.delivery.retain('short', { n: 1 }, START_MS + 30_000);
    await until(() => broker.on('trimtab/g/short').length === 1);
    broker.rules.isDown = true;
    broker.cut();
    await rig.connected(false);
    rig.delivery.retain('long', { n: 2 }, START_MS + 180_000);
    rig.delivery.retain('long', { n: 3 }, START_MS + 180_000);
    rig.clock.advance(50_000);
    broker.rules.isDown = false;
    await rig.connected();
    await rig.delivery.close();
    const long = broker.on('trimtab/g/long');
    expect(long.map(({ properties }) => properties.messageExpiryInterval)).toEqual([180, 130]);
    expect(broker.json('trimtab/g/long')).toEqual([{ n: 1 }, { n: 3 }]);
    expect(broker.on('trimtab/g/short')).toHaveLength(1);
  });

  it('are cleared once when their asset is removed, even across restarts and an outage', async () => {
    const broker = await faultyBroker();
    const first = await startRig({ url: broker.url });
    await first.connected();
    for (const topic of ['kept', 'gone']) first.delivery.retain(topic, {}, START_MS + 1000);
    await first.delivery.close();
    for (const isDown of [true, false, false]) {
      broker.rules.isDown = isDown;
      const rig = await startRig({ url: broker.url, dataFolder: first.dataFolder });
      rig.delivery.keepRetained(['kept']);
      if (!isDown) await rig.connected();
      await rig.delivery.close();
    }
    const sent = (topic) => broker.on(topic).map(({ payload, retain }) => [`${payload}`, retain]);
    expect(sent('trimtab/g/kept')).toEqual([['{}', true]]);
    expect(sent('trimtab/g/gone')).toEqual([
      ['{}', true],
      ['', true],
    ]);
  });
});

describe('commands', () => {
  it('reach the handler after a reconnection too, unless retained or oversize', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({ url: broker.url });
    const commands = [];
    rig.delivery.onCommand((topic, payload) => {
      commands.push(`${topic} ${payload}`);
      throw new Error('a faulty handler');
    });
    const send = (packet) =>
      broker.send('trimtab/g/commands/#', { topic: 'trimtab/g/commands/ack', ...packet });
    await send({ payload: 'old', retain: true });
    await send({ payload: Buffer.alloc(65_537) });
    await send({ payload: 'one' });
    await until(() => commands.length === 1);
    broker.cut();
    await until(() => broker.connects.length === 2);
    await send({ payload: 'two' });
    await until(() => commands.length === 2);
    expect(commands).toEqual(['commands/ack one', 'commands/ack two']);
  });
});

describe('the embedded broker', () => {
  it('shows everything live, counts nothing as delivered, and keeps events for a real one', async () => {
    const first = await startRig();
    const subscriber = await subscribe(first.delivery.url);
    await first.connected();
    first.scan(1);
    first.scan(2);
    first.event('kept');
    await until(() => subscriber.seqs(TELEMETRY, EVENTS).length === 3);
    await first.delivery.close();
    expect(first.buffer()).toMatchObject({ produced: 3, delivered: 0, buffered: 1, dropped: 2 });

    const broker = await faultyBroker();
    const second = await startRig({ url: broker.url, dataFolder: first.dataFolder });
    await second.connected();
    second.scan(3);
    await second.drained();
    expect(broker.json(`${EVENTS}/backfill`)).toMatchObject([{ seq: 1, text: 'kept' }]);
    expect(broker.seqs(TELEMETRY, BACKFILL)).toEqual([3]);
    expect(second.buffer().droppedRanges).toMatchObject([{ from: 1, to: 2, reason: 'unkept' }]);
  });

  it('writes nothing to the disk for each scan', async () => {
    const rig = await startRig();
    const subscriber = await subscribe(rig.delivery.url);
    await rig.connected();
    const sizes = () =>
      readdirSync(rig.dataFolder).map((name) => statSync(join(rig.dataFolder, name)).size);
    const seen = new Set();
    for (const seq of range(1, 20)) {
      rig.scan(seq);
      await until(() => subscriber.seqs(TELEMETRY).length === seq);
      seen.add(String(sizes()));
    }
    expect(seen.size).toBe(1);
  });

  it('says what to do when its port is in use', async () => {
    const { port } = new URL((await faultyBroker()).url);
    await expect(startRig({ mqtt: { listen: `127.0.0.1:${port}` } })).rejects.toMatchObject({
      name: 'UserError',
      message: expect.stringMatching(
        `127.0.0.1:${port}: the port is in use.*mqtt.url.*mqtt.listen`,
      ),
    });
  });
});

describe('checkBroker', () => {
  const check = (mqtt) =>
    checkBroker({ gateway: 'g', configFolder: '.', mqtt: mqttSchema.parse(mqtt) });

  it("leaves a running daemon's session and status alone", async () => {
    const broker = await faultyBroker();
    await startRig({ url: broker.url });
    await until(() => broker.counts.publishes === 1);
    expect(await check({ url: broker.url })).toBeUndefined();
    const [daemon, checker] = broker.connects;
    expect(checker.clientId).not.toBe(daemon.clientId);
    expect(checker.will).toBeUndefined();
    expect(broker.counts.publishes).toBe(1);
  });

  it('logs in with the credentials in a URL, and shows them nowhere', async () => {
    const broker = await faultyBroker({ connectCode: 134 });
    const url = broker.url.replace('//', '//operator:hunter%402@');
    const fault = await check({ url });
    expect(fault).toMatch(/Bad User Name or Password. Check mqtt.username/);
    expect(broker.connects[0]).toMatchObject({
      username: 'operator',
      password: Buffer.from('hunter@2'),
    });
    const rig = await startRig({ url });
    await until(() => rig.logs.length > 0);
    const shown = JSON.stringify([fault, rig.logs, rig.delivery.url, rig.delivery.status()]);
    expect(shown).not.toMatch(/hunter|operator/);
  });

  it('names a certificate file that is missing', async () => {
    const url = (await faultyBroker()).url.replace('mqtt', 'mqtts');
    expect(await check({ url, tls: { ca: 'no-ca.pem' } })).toMatch(/mqtt.tls.ca: .*no-ca.pem/);
  });
});
