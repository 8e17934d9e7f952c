import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pino from 'pino';
import { expect, it, onTestFinished } from 'vitest';
import { bufferSchema } from '../../src/config/mqtt-schema.js';
import { seededRandom } from '../../src/numerics/random.js';
import { Outbox } from '../../src/store/outbox.js';

const TOPICS = ['a', 'b', 'events'];
const bounds = bufferSchema.parse({ maxSize: '100KB', maxAge: '100ms' });
const log = pino({ enabled: false });

it.each([1, 2, 3])('accounts for every message through power cuts, seed %d', (seed) => {
  const random = seededRandom(seed);
  const root = mkdtempSync(join(tmpdir(), 'trimtab-outbox-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  let step = 0;
  let folder = join(root, 'first');
  const settings = { bounds, keepsTelemetry: true, elapsedMs: () => step, log };
  const open = () => new Outbox({ path: join(folder, 'outbox.db'), ...settings });
  let outbox = open();
  let lent = [];
  const delivered = new Map();
  const dropped = new Set();
  function settle(message) {
    const key = `${message.stream.topic} ${message.seq}`;
    expect(String(message.body)).toBe(delivered.get(key) ?? String(message.body));
    delivered.set(key, String(message.body));
    outbox.settle(message);
  }
  function commit(lends) {
    lent.push(...outbox.commit(lends));
    for (const { topic, from, to } of outbox.status().droppedRanges) {
      for (let seq = from; seq <= to; seq++) dropped.add(`${topic} ${seq}`);
    }
  }

  for (; step < 1000; step++) {
    const choice = random();
    if (choice < 0.5) {
      const topic = TOPICS[Math.floor(3 * random())];
      const kind = topic === 'events' ? 'events' : 'telemetry';
      const body = Buffer.from(`${step}`.padEnd(random() * (kind === 'events' ? 100 : 6000)));
      outbox.add(topic, { kind, timeMs: step, body, tagNames: [] });
    } else if (choice < 0.65) {
      commit(random() < 0.5);
    } else if (choice < 0.75) {
      const header = outbox.next(random() < 0.5 ? 'events' : 'telemetry', 0);
      if (header && !outbox.isLent(header)) lent.push(outbox.borrow(header));
    } else if (choice < 0.99) {
      const [message] = lent.splice(random() * lent.length, 1);
      if (message) random() < 0.7 ? settle(message) : outbox.giveBack(message);
    } else {
      const survivor = join(root, String(step));
      cpSync(folder, survivor, { recursive: true });
      outbox.close();
      [folder, lent] = [survivor, []];
      outbox = open();
    }
  }

  commit(true);
  for (const message of lent) settle(message);
  for (const kind of ['events', 'telemetry']) {
    for (let header = outbox.next(kind, 0); header; header = outbox.next(kind, header.id)) {
      settle(outbox.borrow(header));
    }
  }
  const status = outbox.status();
  outbox.close();
  expect(status).toMatchObject({ buffered: 0, dropped: dropped.size });
  expect(status.delivered + status.dropped).toBe(status.produced);
  expect(new Set([...delivered.keys(), ...dropped]).size).toBe(status.produced);
  expect(dropped.size).toBeGreaterThan(0);
  expect([...dropped].filter((key) => key.startsWith('events'))).toEqual([]);
});
