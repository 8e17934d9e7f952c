import { type ModbusSourceConfig, modbusSourceSchema } from '../config/modbus-schema.js';
import { type Location, parseLocation } from '../sources/modbus/address.js';
import { createModbusSource } from '../sources/modbus/modbus-source.js';
import type { Scan } from '../sources/source.js';
import { UserError } from '../user-error.js';
import { type Candidate, candidatesAround, probeReport } from './probe-report.js';

/** As the command line gives them. All but `expect` mean what a source's keys do. */
export interface ProbeOptions {
  readonly unitId?: string;
  readonly timeout?: string;
  readonly baudRate?: string;
  readonly parity?: string;
  readonly dataBits?: string;
  readonly stopBits?: string;
  /** The value that the device's own display shows. */
  readonly expect?: string;
}

/** Each scan learns more of which addresses the device refuses. */
const SCANS = 2;

/** Reads around an address, and prints what it holds as each type and in each byte order. */
export async function probe(
  url: string,
  address: string,
  options: ProbeOptions = {},
): Promise<void> {
  const location = parseLocation(address.trim());
  if (typeof location === 'string') throw new UserError(`ADDRESS: ${location}`);
  const expected = options.expect === undefined ? undefined : Number(options.expect);
  if (expected !== undefined && !Number.isFinite(expected)) {
    throw new UserError('--expect: must be a number, such as 538.2');
  }
  const candidates = candidatesAround(location);
  const { values, quality, fault } = await scanFully(configFor(url, candidates, options));
  if (fault) throw new UserError(fault);
  const readings = candidates.map((candidate, index) => ({
    ...candidate,
    value: values[index],
    reason: quality.get(index),
  }));
  if (values.every((value) => value === null)) throw nothingRead(address, location, quality);
  process.stdout.write(probeReport(location, readings, expected, options.unitId));
}

function configFor(
  url: string,
  candidates: Candidate[],
  options: ProbeOptions,
): ModbusSourceConfig {
  const numberOf = (text?: string): number | undefined =>
    text === undefined ? text : Number(text);
  const parsed = modbusSourceSchema.safeParse({
    url,
    unitId: options.unitId,
    timeout: options.timeout,
    baudRate: numberOf(options.baudRate),
    parity: options.parity?.toLowerCase(),
    dataBits: numberOf(options.dataBits),
    stopBits: numberOf(options.stopBits),
    tags: Object.fromEntries(
      candidates.map(({ table, address, type, order }, index) => [
        `candidate ${index}`,
        { address: `${table}:${address}`, type, order },
      ]),
    ),
  });
  if (parsed.success) return parsed.data;
  const { path, message } = parsed.error.issues[0];
  const option = `--${String(path[0]).replace(/[A-Z]/, (letter) => `-${letter.toLowerCase()}`)}`;
  throw new UserError(`${path[0] === 'url' ? 'URL' : option}: ${message}`);
}

async function scanFully(config: ModbusSourceConfig): Promise<Scan> {
  const source = createModbusSource(config);
  try {
    for (let count = 1; ; count++) {
      const scan = await source.scan();
      if (count === SCANS || scan.quality.size === 0 || scan.fault) return scan;
    }
  } finally {
    await source.close();
  }
}

function nothingRead(
  written: string,
  { table, address }: Location,
  quality: Scan['quality'],
): Error {
  const other = { holding: 'input', input: 'holding', coil: 'discrete', discrete: 'coil' }[table];
  return new UserError(
    `The device answers, but not for ${written} or its neighbours: ` +
      `${[...new Set(quality.values())].join(', ')}. ` +
      `Try the ${other} table (${other}:${address}), or another --unit-id.`,
  );
}
