// A plant in which each value says which tag it is and when it was served.
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import type { Random } from '../../src/numerics/random.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import { serveOpcua } from '../../src/simulator/opcua-server.js';
import { Relay } from './relay.js';
import { RtuLine } from './rtu-line.js';

/** A tag is its source's name and a number that is unique in the plant, such as `tcp7`. */
const TAG_NUMBERS = {
  tcp: { first: 0, count: 60 },
  // Two reads of one length, so that the reply to either would pass for the other's.
  rtu: { first: 100, count: 62 },
  polled: { first: 200, count: 10 },
  subscribed: { first: 300, count: 10 },
};
type SourceName = keyof typeof TAG_NUMBERS;
const NUMBERS = 1000;
const EVERY = { every: '100ms', timeout: '500ms' };
/** The 500 ms time-out and a 200 ms frame, with room for a busy machine. */
const HELD_FOR_MS = 2500;
const SLOWEST_SCAN_MS = 15_000;
const STARTED_MS = Date.now();

const numberOf = (tag: string): number => Number(tag.replace(/\D+/, ''));
/** The last of every ten tags has a failed sensor. */
const isFailed = (number: number): boolean => number % 10 === 9;
const serve = (number: number): number | null =>
  isFailed(number) ? null : (Date.now() - STARTED_MS) * NUMBERS + number;

/** Whether the plant served this value for this tag at about `timeMs`. A poll is never held. */
export function isTrue(tag: string, value: unknown, timeMs: number, isFrame: boolean): boolean {
  const number = numberOf(tag);
  if (typeof value !== 'number' || isFailed(number) || value % NUMBERS !== number) return false;
  const ageMs = timeMs - (STARTED_MS + Math.floor(value / NUMBERS));
  const holds = Number(isFrame) + Number(tag.startsWith('subscribed'));
  return ageMs <= holds * HELD_FOR_MS && ageMs >= -SLOWEST_SCAN_MS;
}

function tagsOf<Tag>(source: SourceName, tag: (index: number) => Tag): Record<string, Tag> {
  const { first, count } = TAG_NUMBERS[source];
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [`${source}${first + index}`, tag(index)]),
  );
}

export interface SoakPlant {
  readonly links: readonly (Relay | RtuLine)[];
  /** The `sources` and `assets` of a configuration. Each source feeds the asset of its name. */
  settings(withOpcua: boolean): object;
  close(): Promise<void>;
}

export const SOURCE_NAMES = Object.keys(TAG_NUMBERS) as SourceName[];

export async function startPlant(pkiFolder: string, random: Random): Promise<SoakPlant> {
  const register = (index: number): object => ({ address: 400001 + 4 * index, type: 'float64' });
  const node = (source: SourceName) => (index: number) => ({
    address: `nsu=urn:soak;s=${source}.${index}`,
  });
  const tags = {
    tcp: tagsOf('tcp', register),
    rtu: tagsOf('rtu', register),
    polled: tagsOf('polled', node('polled')),
    subscribed: tagsOf('subscribed', node('subscribed')),
  };
  const read = (tag: string): number | null => serve(numberOf(tag));
  const registers = modbusSourceSchema.parse({ url: 'modbus-tcp://127.0.0.1', tags: tags.tcp });
  const plc = await serveModbus(registers, read, 0);
  const nodes = { url: 'opc.tcp://127.0.0.1', tags: { ...tags.polled, ...tags.subscribed } };
  const dcs = await serveOpcua(opcuaSourceSchema.parse(nodes), read, 0, pkiFolder);
  const [tcp, opcua, rtu] = await Promise.all([
    Relay.to(plc.port, random),
    Relay.to(dcs.port, random),
    RtuLine.serve((at) => serve(TAG_NUMBERS.rtu.first + at / 4) ?? Number.NaN, random),
  ]);
  const opcuaLink = { url: `opc.tcp://127.0.0.1:${opcua.port}`, security: 'none' };
  const links = {
    tcp: { url: `modbus-tcp://127.0.0.1:${tcp.port}` },
    rtu: { url: `modbus-rtu-tcp://127.0.0.1:${rtu.port}` },
    polled: opcuaLink,
    subscribed: { ...opcuaLink, mode: 'subscribe' },
  };
  return {
    links: [tcp, rtu, opcua],
    settings(withOpcua) {
      const names = withOpcua ? SOURCE_NAMES : SOURCE_NAMES.slice(0, 2);
      const each = (make: (name: SourceName) => object): object =>
        Object.fromEntries(names.map((name) => [name, make(name)]));
      return {
        sources: each((name) => ({ ...links[name], ...EVERY, tags: tags[name] })),
        assets: each((name) => ({
          sample: '200ms',
          tags: tagsOf(name, () => ({ aggregate: 'last' })),
          // It stops and starts each second, which makes events.
          running: `${Object.keys(tags[name])[0]} % ${2000 * NUMBERS} < ${1000 * NUMBERS}`,
        })),
      };
    },
    async close() {
      for (const link of [tcp, rtu, opcua]) link.close();
      await Promise.all([plc.close(), dcs.close()]);
    },
  };
}
