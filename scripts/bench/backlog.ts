// What the outbox and the MQTT output cost, and how fast a backlog drains to mosquitto.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import pino from 'pino';
import { bufferSchema, mqttSchema, telemetrySchema } from '../../src/config/mqtt-schema.js';
import { systemClock } from '../../src/gateway/clock.js';
import { type Delivery, startDelivery } from '../../src/gateway/delivery/delivery.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { shortestFloat32 } from '../../src/sources/float32.js';
import type { Figure } from '../figure.js';
import { type Mosquitto, startMosquitto } from '../support/mosquitto.js';
import { bytesWrittenBy } from '../support/process-use.js';

const DAY_SECONDS = 86_400;
const TOPIC = 'trimtab/bench/sources/plc/telemetry';
const DISTINCT_SCANS = 16;

type Scanner = (delivery: Delivery, timeMs: number) => void;

export default async function measure(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-backlog-'));
  const broker = await startMosquitto();
  try {
    return [
      ...(await steadyCost(broker, join(folder, 'online'), true)),
      ...(await steadyCost(broker, join(folder, 'offline'), false)),
      ...(await drainADay(broker, join(folder, 'day'))),
    ];
  } finally {
    await broker.close();
    rmSync(folder, { recursive: true });
  }
}

/** 10,000 tags every 100 ms. Making the readings is not counted. */
async function steadyCost(broker: Mosquitto, folder: string, isOnline: boolean): Promise<Figure[]> {
  const [tags, scans] = [10_000, 200];
  if (!isOnline) await broker.stop();
  const delivery = await start(broker, folder);
  const scan = noisyScanner(tags);
  const run = async (count: number): Promise<void> => {
    for (let done = 0; done < count; done++) {
      scan(delivery, Date.now());
      await sleep(100);
    }
  };
  await run(50);
  const [cpuBefore, writtenBefore] = [process.cpuUsage(), bytesWrittenBy(process.pid)];
  await run(scans);
  const { user, system } = process.cpuUsage(cpuBefore);
  const written = (bytesWrittenBy(process.pid) - writtenBefore) / (tags * scans);
  await delivery.close();
  const { delivered } = delivery.status().buffer;
  if (isOnline && delivered < scans) throw new Error(`Only ${delivered} scans were delivered`);
  if (!isOnline) await broker.start();
  const load = `10,000 tags at 100 ms, broker ${isOnline ? 'up' : 'down'}`;
  return [
    { name: `${load}: CPU`, value: (user + system) / (tags * scans), unit: 's a million values' },
    { name: `${load}: written to disk`, value: written, unit: 'bytes a value', atMost: 12 },
  ];
}

async function drainADay(broker: Mosquitto, folder: string): Promise<Figure[]> {
  const tags = 1000;
  const scan = noisyScanner(tags);
  await broker.stop();
  const offline = await start(broker, folder);
  for (let second = 0; second < DAY_SECONDS; second++) {
    scan(offline, Date.now() - 1000 * (DAY_SECONDS - second));
    if (second % 400 === 0) await nextTurn();
  }
  await offline.close();
  const atRest = statSync(join(folder, 'outbox.db')).size / (tags * DAY_SECONDS);

  await broker.start();
  const backfill = await countBackfill(broker);
  const liveAgesMs: number[] = [];
  const subscriber = await connectAsync(broker.url);
  subscriber.on('message', (_topic, payload) => {
    liveAgesMs.push(Date.now() - Date.parse(JSON.parse(String(payload)).time));
  });
  await subscriber.subscribeAsync(TOPIC, { qos: 1 });
  const startMs = performance.now();
  const delivery = await start(broker, folder);
  let liveScans = 0;
  const scanning = setInterval(() => {
    scan(delivery, Date.now());
    liveScans++;
  }, 1000);
  while (backfill.count() < DAY_SECONDS && performance.now() - startMs < 600_000) await sleep(100);
  const seconds = (performance.now() - startMs) / 1000;
  clearInterval(scanning);
  await delivery.close();
  await sleep(500);
  await subscriber.endAsync();
  backfill.stop();
  const missing = DAY_SECONDS - backfill.count() + liveScans - liveAgesMs.length;
  const load = "A day's backlog of 1,000 tags at 1 s";
  return [
    { name: `${load}: at rest`, value: atRest, unit: 'bytes a value', atMost: 5 },
    { name: `${load}: drained in`, value: seconds, unit: 's', atMost: 120 },
    { name: `${load}: oldest live scan`, value: Math.max(...liveAgesMs), unit: 'ms', atMost: 2000 },
    { name: `${load}: scans missing or out of order`, value: missing, atMost: 0 },
  ];
}

/** Counts the backlog's unbroken run of `seq`, as an independent subscriber receives it. */
async function countBackfill(broker: Mosquitto): Promise<{ count(): number; stop(): void }> {
  const topics = ['-t', `${TOPIC}/backfill`, '-t', '$SYS/broker/version'];
  const address = ['-h', '127.0.0.1', '-p', String(broker.port)];
  const child = spawn('mosquitto_sub', [...address, '-q', '1', ...topics]);
  let count = 0;
  let tail = Buffer.alloc(0);
  await new Promise((resolve, reject) => child.on('error', reject).stdout.once('data', resolve));
  child.stdout.on('data', (chunk: Buffer) => {
    const bytes = Buffer.concat([tail, chunk]);
    let at = 0;
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, at)) {
      if (bytes.subarray(at, at + 60).includes(`"seq":${count + 1},`)) count++;
      at = end + 1;
    }
    tail = bytes.subarray(at);
  });
  return { count: () => count, stop: () => child.kill() };
}

function start(broker: Mosquitto, dataFolder: string): Promise<Delivery> {
  return startDelivery({
    gateway: 'bench',
    dataFolder,
    configFolder: dataFolder,
    mqtt: mqttSchema.parse({ url: broker.url }),
    buffer: bufferSchema.parse(undefined),
    telemetry: telemetrySchema.parse(undefined),
    clock: systemClock,
    log: pino({ enabled: false }),
    describeGateway: () => ({}),
  });
}

/** Float32 readings from 0.1 to 10,000, with 1 % noise. */
function noisyScanner(tags: number): Scanner {
  const random = seededRandom(1);
  const levels = Array.from({ length: tags }, () => 10 ** (5 * random() - 1));
  const tagNames = levels.map((_, index) => `TAG${String(index).padStart(5, '0')}`);
  const scans = Array.from({ length: DISTINCT_SCANS }, () => ({
    values: levels.map((level) =>
      shortestFloat32(Math.fround(level * (1 + gaussian(random) / 100))),
    ),
    quality: new Map<number, string>(),
  }));
  let done = 0;
  return (delivery, timeMs) =>
    delivery.telemetry('plc', tagNames, timeMs, scans[done++ % DISTINCT_SCANS]);
}
