// What the delivery tests share: a clock, a broker with faults, and a Delivery between them.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import mqtt from 'mqtt';
import mqttPacket from 'mqtt-packet';
import pino from 'pino';
import { onTestFinished, vi } from 'vitest';
import {
  bufferSchema,
  mqttSchema,
  sparkplugSchema,
  telemetrySchema,
} from '../../../src/config/mqtt-schema.js';
import { startDelivery } from '../../../src/gateway/delivery/delivery.js';

export const START_MS = Date.UTC(2027, 0, 2);
export const TELEMETRY = 'trimtab/g/sources/plc/telemetry';
export const BACKFILL = `${TELEMETRY}/backfill`;
export const STATUS = 'trimtab/g/status';

export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 5 });
export const range = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => from + n);
export const tagNamesFor = (count) => range(1, count).map((n) => `tag${n}`);

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-delivery-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Timers follow `advance`, and the time of day also follows `step`, as on a real machine. */
export function manualClock(startMs = START_MS) {
  let elapsedMs = 0;
  let offsetMs = startMs;
  const timers = new Set<{ atMs: number; task: () => unknown }>();
  return {
    nowMs: () => offsetMs + elapsedMs,
    after(delayMs, task) {
      const timer = { atMs: elapsedMs + delayMs, task };
      timers.add(timer);
      return () => void timers.delete(timer);
    },
    step(byMs) {
      offsetMs += byMs;
    },
    advance(byMs) {
      const endMs = elapsedMs + byMs;
      for (;;) {
        const [next] = [...timers].sort((a, b) => a.atMs - b.atMs);
        if (!next || next.atMs > endMs) break;
        timers.delete(next);
        elapsedMs = next.atMs;
        next.task();
      }
      elapsedMs = endMs;
    },
  };
}

export async function startRig(settings = {}) {
  const { url, dataFolder = temporaryFolder(), clock = manualClock() } = settings;
  const logs = [];
  const delivery = await startDelivery({
    gateway: 'g',
    dataFolder,
    configFolder: settings.configFolder ?? dataFolder,
    mqtt: mqttSchema.parse({ ...(url ? { url } : { listen: 0 }), ...settings.mqtt }),
    buffer: bufferSchema.parse({ commitEvery: 0, ...settings.buffer }),
    telemetry: telemetrySchema.parse(settings.telemetry),
    sparkplug: sparkplugSchema.parse(settings.sparkplug),
    clock,
    log: pino({}, { write: (line) => logs.push(JSON.parse(line)) }),
    describeGateway: settings.describeGateway ?? (() => ({ sources: { plc: { healthy: true } } })),
  });
  onTestFinished(() => delivery.close());
  const tagNames = settings.tagNames ?? ['a'];
  return {
    delivery,
    dataFolder,
    clock,
    logs,
    buffer: () => delivery.status().buffer,
    connected: (wanted = true) => until(() => delivery.status().broker.connected === wanted),
    drained: () => until(() => delivery.status().buffer.buffered === 0),
    /** One scan in which every tag reads `value`, or the given values. */
    scan(value, quality = new Map(), fault?: string) {
      const values = Array.isArray(value) ? value : tagNames.map(() => value);
      delivery.telemetry('plc', tagNames, clock.nowMs(), { values, quality, fault });
    },
    event(text, topic = 'assets/u/events') {
      delivery.event(topic, { time: new Date(clock.nowMs()).toISOString(), kind: 'test', text });
    },
  };
}

function inbox() {
  const packets = [];
  const on = (topic) => packets.filter((packet) => packet.topic === topic);
  const json = (...topics) =>
    packets
      .filter(({ topic, payload }) => topics.includes(topic) && payload.length > 0)
      .map(({ payload }) => JSON.parse(payload));
  return { packets, on, json, seqs: (...topics) => json(...topics).map(({ seq }) => seq) };
}

export async function subscribe(url, topic = '#', options = {}) {
  const client = mqtt.connect(url, { reconnectPeriod: 0, ...options });
  onTestFinished(() => client.endAsync(true));
  const received = inbox();
  client.on('message', (_topic, _payload, packet) => received.packets.push(packet));
  await once(client, 'connect');
  await client.subscribeAsync(topic, { qos: 1 });
  return { client, ...received };
}

/** A broker that records what it is sent, and misbehaves as `rules`, which may change, say. */
export async function faultyBroker(rules = {}) {
  const received = inbox();
  const connects = [];
  const clients = new Set();
  const counts = { sockets: 0, publishes: 0, mostUnanswered: 0 };
  const server = createServer({ noDelay: true }, (socket) => {
    counts.sockets++;
    socket.on('error', () => {});
    if (rules.isDown) return void socket.destroy();
    const client = { socket, version: 4, topics: [], unanswered: 0, send };
    function send(packet) {
      socket.write(mqttPacket.generate(packet, { protocolVersion: client.version }));
    }
    clients.add(client);
    socket.on('close', () => clients.delete(client));
    const parser = mqttPacket.parser().on('packet', (packet) => {
      if (!socket.destroyed) handle(client, packet);
    });
    socket.on('data', (bytes) => parser.parse(bytes));
  });

  function handle(client, packet) {
    const { send, socket } = client;
    const { cmd, messageId } = packet;
    if (cmd === 'connect') {
      connects.push(packet);
      if (packet.protocolVersion === 5 && rules.onVersion5 === 'hang up') return socket.destroy();
      const lacks5 = packet.protocolVersion === 5 && rules.onVersion5 === 'refuse';
      client.version = lacks5 ? 4 : packet.protocolVersion;
      const code = lacks5 ? 1 : (rules.connectCode ?? 0);
      send({ cmd: 'connack', returnCode: code, reasonCode: code, properties: rules.properties });
    } else if (cmd === 'pingreq') {
      if (!rules.ignoresPings) send({ cmd: 'pingresp' });
    } else if (cmd === 'subscribe') {
      client.topics.push(packet.subscriptions[0].topic);
      send({ cmd: 'suback', messageId, granted: [1] });
    } else if (cmd === 'publish') {
      publish(client, packet);
    } else if (cmd === 'disconnect') {
      received.packets.push(packet);
      socket.end();
    }
  }

  function publish(client, packet) {
    counts.publishes++;
    if (packet.length > rules.hangsUpOverBytes) return client.socket.destroy();
    const reasonCode = rules.answer?.(packet) ?? 0;
    if (reasonCode === 0) received.packets.push(packet);
    if (packet.qos === 0) return;
    counts.mostUnanswered = Math.max(counts.mostUnanswered, ++client.unanswered);
    if (reasonCode === 'never') return;
    const acknowledge = () => {
      client.unanswered--;
      client.send({ cmd: 'puback', messageId: packet.messageId, reasonCode });
    };
    (rules.pace ?? setImmediate)(acknowledge, packet);
  }

  const cut = () => {
    for (const { socket } of clients) socket.destroy();
  };
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    cut();
  });
  const subscribers = (filter) => [...clients].filter(({ topics }) => topics.includes(filter));
  return {
    url: `mqtt://127.0.0.1:${server.address().port}`,
    ...received,
    rules,
    connects,
    counts,
    cut,
    /** Sends to those who subscribed with exactly `filter`, once there is one. */
    async send(filter, packet) {
      await until(() => subscribers(filter).length > 0);
      for (const { send } of subscribers(filter))
        send({ cmd: 'publish', topic: filter, ...packet });
    },
  };
}
