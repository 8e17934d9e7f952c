// What a gateway uses to move changing tags from a device to a subscriber of mosquitto.
import type { ChildProcess } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import type { Figure } from '../figure.js';
import { type Mosquitto, startMosquitto } from './mosquitto.js';
import { type Device, type Protocol, startNoisyDevice } from './noisy-device.js';
import { bytesWrittenBy, cpuSecondsOf, residentMegabytesOf } from './process-use.js';
import { Workspace } from './trimtab.js';

export interface Load {
  readonly protocol: Protocol;
  readonly tags: number;
  readonly everyMs: number;
  /** From the first message: long enough for the compiler and the heap to settle. */
  readonly warmUpSeconds: number;
  readonly measuredSeconds: number;
}

export interface Site {
  readonly workspace: Workspace;
  readonly device: Device;
  readonly broker: Mosquitto;
  readonly everyMs: number;
  readonly topic: string;
}

export type StartGateway = (site: Site) => ChildProcess;

export interface Use {
  /** Of the gateway's process alone, for a million values received. */
  readonly cpuSeconds: number;
  /** The most at any message after the warm-up. */
  readonly megabytes: number;
  readonly writtenBytesPerValue: number;
  readonly missedScans: number;
  readonly wrongValues: number;
  readonly firstMessageSeconds: number;
}

const TOPIC = 'trimtab/bench/sources/plc/telemetry';
const LONGEST_START_SECONDS = 90;

/** Writes the tag list, and gives a configuration that leaves all that it can at the defaults. */
export function siteConfig({ workspace, device, broker, everyMs }: Omit<Site, 'topic'>): object {
  workspace.write('tags.csv', device.tagList);
  const security = device.protocol === 'opcua' ? { security: 'none' } : {};
  return {
    gateway: 'bench',
    web: { listen: '127.0.0.1:0' },
    mqtt: { url: broker.url },
    sources: { plc: { url: device.url, every: `${everyMs}ms`, tags: 'tags.csv', ...security } },
  };
}

/** `extra` adds sections to the configuration. */
export function startTrimtab(site: Site, extra: object = {}): ChildProcess {
  site.workspace.configure({ ...siteConfig(site), ...extra });
  return site.workspace.start(['run']).child;
}

export async function measureUse(start: StartGateway, load: Load): Promise<Use> {
  const device = await startNoisyDevice(load.protocol, load.tags);
  const broker = await startMosquitto();
  const subscriber = await connectAsync(broker.url);
  const workspace = new Workspace();
  await subscriber.subscribeAsync(TOPIC, { qos: 1 });
  const child = start({ workspace, device, broker, everyMs: load.everyMs, topic: TOPIC });
  const startedMs = performance.now();
  const marks: Mark[] = [];
  subscriber.on('message', (_topic, payload) => {
    const mark = markOf(child.pid as number);
    const { time, values } = JSON.parse(String(payload));
    marks.push({
      ...mark,
      scanMs: new Date(time).getTime(),
      wrongValues: device.countWrong(values),
    });
  });
  try {
    while (marks.length === 0) {
      const isLate = performance.now() - startedMs > 1000 * LONGEST_START_SECONDS;
      if (isLate || child.exitCode !== null) throw new Error('The gateway published nothing');
      await sleep(100);
    }
    const firstMessageSeconds = (marks[0].atMs - startedMs) / 1000;
    await sleep(1000 * load.warmUpSeconds);
    marks.length = 0;
    await sleep(1000 * load.measuredSeconds);
    return { ...useBetween(marks, load), firstMessageSeconds };
  } finally {
    await subscriber.endAsync(true);
    child.kill('SIGKILL');
    workspace.remove();
    await Promise.all([broker.close(), device.close()]);
  }
}

/** Taken as a message arrives, so that whole scans lie between any two. */
interface Mark {
  readonly atMs: number;
  readonly scanMs: number;
  readonly cpuSeconds: number;
  readonly megabytes: number;
  readonly writtenBytes: number;
  readonly wrongValues: number;
}

function markOf(pid: number): Omit<Mark, 'scanMs' | 'wrongValues'> {
  return {
    atMs: performance.now(),
    cpuSeconds: cpuSecondsOf(pid),
    megabytes: residentMegabytesOf(pid),
    writtenBytes: bytesWrittenBy(pid),
  };
}

function useBetween(marks: readonly Mark[], load: Load): Omit<Use, 'firstMessageSeconds'> {
  if (marks.length < 2) throw new Error('The gateway stopped publishing');
  const [first, last, scans] = [marks[0], marks[marks.length - 1], marks.length - 1];
  const values = scans * load.tags;
  // Up to a second of scans may be on its way at either end.
  const spanMs = Math.max(last.scanMs - first.scanMs, 1000 * (load.measuredSeconds - 2));
  return {
    cpuSeconds: (1e6 * (last.cpuSeconds - first.cpuSeconds)) / values,
    megabytes: Math.max(...marks.map(({ megabytes }) => megabytes)),
    writtenBytesPerValue: (last.writtenBytes - first.writtenBytes) / values,
    missedScans: Math.max(0, Math.round(spanMs / load.everyMs) - scans),
    wrongValues: marks.reduce((sum, { wrongValues }) => sum + wrongValues, 0),
  };
}

export function loadName({ protocol, tags, everyMs }: Load): string {
  const what = protocol === 'modbus' ? 'Modbus floats' : 'OPC UA nodes';
  return `${tags.toLocaleString('en')} ${what} every ${everyMs} ms`;
}

export function useFigures(name: string, use: Use, mostMegabytes?: number): Figure[] {
  return [
    { name: `${name}: CPU`, value: use.cpuSeconds, unit: 's a million values' },
    { name: `${name}: memory`, value: use.megabytes, unit: 'MB', atMost: mostMegabytes },
    { name: `${name}: first message`, value: use.firstMessageSeconds, unit: 's' },
    {
      name: `${name}: written`,
      value: use.writtenBytesPerValue,
      unit: 'bytes a value',
      atMost: 12,
    },
    { name: `${name}: scans missed`, value: use.missedScans, atMost: 0 },
    { name: `${name}: wrong values`, value: use.wrongValues, atMost: 0 },
  ];
}

export function peerFigures(name: string, ours: Use, peer: Use, leastRatio: number): Figure[] {
  return [
    { name: `${name}: Node-RED's CPU`, value: peer.cpuSeconds, unit: 's a million values' },
    { name: `${name}: Node-RED's memory`, value: peer.megabytes, unit: 'MB' },
    { name: `${name}: Node-RED's scans missed`, value: peer.missedScans },
    { name: `${name}: Node-RED's wrong values`, value: peer.wrongValues, atMost: 0 },
    {
      name: `${name}: Node-RED's CPU over ours`,
      value: peer.cpuSeconds / ours.cpuSeconds,
      unit: 'times',
      atLeast: leastRatio,
    },
  ];
}
