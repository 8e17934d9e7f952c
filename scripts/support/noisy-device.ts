// A device whose float32 tags all change at every read, and which can vouch for what it served.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import { seededRandom } from '../../src/numerics/random.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import type { ReadPlantTag } from '../../src/simulator/served-tags.js';

export type Protocol = 'modbus' | 'opcua';

export interface Device {
  readonly protocol: Protocol;
  readonly port: number;
  readonly url: string;
  readonly tagNames: readonly string[];
  /** As a user would keep it in a CSV file. */
  readonly tagList: string;
  close(): Promise<void>;
}

export interface NoisyDevice extends Device {
  /** How many tags lack a value that was served since the one that this was last shown. */
  countWrong(values: Record<string, unknown>): number;
}

const FLOATS_PER_UNIT = 25_000;
const READS_REMEMBERED = 64;

/** Levels lie between 0.1 and 10,000, with 1 % of noise. */
export async function startNoisyDevice(protocol: Protocol, tagCount: number): Promise<NoisyDevice> {
  const random = seededRandom(1);
  const levels = Float64Array.from({ length: tagCount }, () => 10 ** (5 * random() - 1));
  const tagNames = Array.from(levels, (_, tag) => `tag${String(tag).padStart(5, '0')}`);
  const indexes = new Map(tagNames.map((name, tag) => [name, tag]));
  const served = new Float32Array(READS_REMEMBERED * tagCount);
  const [reads, vouched] = [new Int32Array(tagCount), new Int32Array(tagCount)];
  const placeOf = (tag: number, read: number): number => (read % READS_REMEMBERED) * tagCount + tag;
  const device = await startDevice(protocol, tagNames, (name) => {
    const tag = indexes.get(name) as number;
    const place = placeOf(tag, reads[tag]++);
    served[place] = levels[tag] * (0.99 + 0.02 * random());
    return served[place];
  });
  const isWrong = (value: unknown, tag: number): boolean => {
    const oldest = Math.max(vouched[tag], reads[tag] - READS_REMEMBERED);
    for (let read = oldest; read < reads[tag] && typeof value === 'number'; read++) {
      if (served[placeOf(tag, read)] !== Math.fround(value)) continue;
      vouched[tag] = read + 1;
      return false;
    }
    return true;
  };
  return {
    ...device,
    countWrong: (values) => tagNames.filter((name, tag) => isWrong(values[name], tag)).length,
  };
}

/** Serves the tags on loopback: as float32 in holding registers from 0, or as `ns=1;s=NAME`. */
export async function startDevice(
  protocol: Protocol,
  tagNames: readonly string[],
  read: ReadPlantTag,
): Promise<Device> {
  const rows = tagNames.map((name, tag) =>
    protocol === 'opcua'
      ? { address: `ns=1;s=${name}` }
      : {
          address: 400_001 + 2 * (tag % FLOATS_PER_UNIT),
          type: 'float32',
          unitId: 1 + Math.floor(tag / FLOATS_PER_UNIT),
        },
  );
  const tags = Object.fromEntries(rows.map((row, tag) => [tagNames[tag], row]));
  const lines = rows.map((row, tag) => `${tagNames[tag]},${Object.values(row)}\n`);
  const host = `${protocol === 'opcua' ? 'opc.tcp' : 'modbus-tcp'}://127.0.0.1`;
  const pkiFolder = mkdtempSync(join(tmpdir(), 'trimtab-device-'));
  const server =
    protocol === 'opcua'
      ? await (await import('../../src/simulator/opcua-server.js')).serveOpcua(
          opcuaSourceSchema.parse({ url: `${host}:4840`, tags }),
          read,
          0,
          pkiFolder,
        )
      : await serveModbus(modbusSourceSchema.parse({ url: host, tags }), read, 0);
  return {
    protocol,
    port: server.port,
    url: `${host}:${server.port}`,
    tagNames,
    tagList: `name,${Object.keys(rows[0])}\n${lines.join('')}`,
    close: () => server.close().finally(() => rmSync(pkiFolder, { recursive: true })),
  };
}
