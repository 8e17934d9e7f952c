import { z } from 'zod';
import { MAX_READ_REGISTERS } from '../sources/modbus/address.js';
import type { Endpoint } from '../sources/modbus/endpoint.js';
import type { ModbusTag } from '../sources/modbus/tag.js';
import { byteOrder, modbusTagSchema, unitId } from './modbus-tag-schema.js';
import { durationMs, durationOrZeroMs, tagName } from './scalars.js';

export { modbusTagSchema };

export const MODBUS_SCHEMES = [
  'modbus-tcp:',
  'modbus-rtu:',
  'modbus-rtu-tcp:',
  'modbus-ascii:',
] as const;

const MAX_TAGS = 100_000;
const MAX_WAIT_MS = 60_000;
const MAX_SERIAL_UNIT_ID = 247;
const DEFAULT_PORT = 502;
const SERIAL_KEYS = ['baudRate', 'parity', 'dataBits', 'stopBits'] as const;
const URL_HELP =
  'must be modbus-tcp://HOST:PORT, modbus-rtu-tcp://HOST:PORT, modbus-rtu:///dev/ttyUSB0 or ' +
  'modbus-ascii:///dev/ttyUSB0';

export interface ModbusSourceConfig {
  readonly protocol: 'modbus';
  readonly url: string;
  readonly endpoint: Endpoint;
  readonly everyMs: number;
  readonly timeoutMs: number;
  readonly pauseMs: number;
  readonly maxBlockRegisters: number;
  readonly maxGapRegisters: number;
  readonly tags: readonly ModbusTag[];
}

const between = (low: number, high: number): z.ZodInt => {
  const help = `must be a whole number from ${low} to ${high}`;
  return z.int(help).min(low, help).max(high, help);
};
const withinAMinute = z.number().max(MAX_WAIT_MS, 'must be at most 1m');

const tagRecord = z.preprocess(
  (tags, context) => {
    const count = typeof tags === 'object' && tags !== null ? Object.keys(tags).length : undefined;
    if (count === 0) context.addIssue('must list at least one tag');
    if (count !== undefined && count > MAX_TAGS) {
      context.addIssue(`has ${count} tags, and a source takes ${MAX_TAGS}. Split it in two`);
    }
    return tags;
  },
  z.record(tagName, modbusTagSchema, {
    error: (issue) =>
      issue.code === 'invalid_key'
        ? `the name ${issue.issues[0].message}`
        : 'must give each tag by name, such as `flow: { address: 400001, type: float32 }`',
  }),
);

const writtenSource = z.strictObject({
  url: z
    .string(URL_HELP)
    .describe(
      '`modbus-tcp://HOST:PORT`, `modbus-rtu-tcp://HOST:PORT`, `modbus-rtu:///dev/ttyUSB0`, or ' +
        '`modbus-ascii://` with a device path or a host. Sources with one URL share one link.',
    ),
  every: durationMs.prefault('1s').describe('How often every tag is read.'),
  timeout: durationMs
    .pipe(withinAMinute)
    .prefault('1s')
    .describe(
      'How long to wait for a connection, and for each reply. On a serial line, the time that the frames take is added.',
    ),
  unitId: unitId.prefault(1).describe('The unit id of tags that give none.'),
  order: byteOrder.prefault('ABCD').describe('The byte order of tags that give none.'),
  maxBlock: between(1, MAX_READ_REGISTERS)
    .default(MAX_READ_REGISTERS)
    .describe('The most registers in one read. Sixteen coils or inputs count as one.'),
  maxGap: between(0, MAX_READ_REGISTERS)
    .default(16)
    .describe(
      'The most unused registers that a read may span between two tags. Use 0 if reading a register has a side effect.',
    ),
  pause: durationOrZeroMs
    .pipe(withinAMinute)
    .prefault(0)
    .describe(
      'Silence between a reply and the next request, and after connecting, for devices that need a rest.',
    ),
  baudRate: between(50, 4_000_000).optional().describe('Serial lines only. Left out: 9600.'),
  parity: z
    .enum(['none', 'even', 'odd'], 'must be none, even or odd')
    .optional()
    .describe('Serial lines only. Left out: even.'),
  dataBits: z
    .literal([7, 8], 'must be 7 or 8')
    .optional()
    .describe('Serial lines only. Left out: 8 for RTU, 7 for ASCII.'),
  stopBits: z
    .literal([1, 2], 'must be 1 or 2')
    .optional()
    .describe('Serial lines only. Left out: 1.'),
  tags: tagRecord.describe('The tags by name, or the path of a tag list.'),
});
type WrittenSource = z.output<typeof writtenSource>;
type Refuse = (path: string[], message: string) => void;

export const modbusSourceSchema = writtenSource.transform((source, context): ModbusSourceConfig => {
  const refuse: Refuse = (path, message) => context.addIssue({ code: 'custom', path, message });
  const endpoint = endpointOf(source, refuse);
  if (!endpoint) return z.NEVER;
  return {
    protocol: 'modbus',
    url: source.url,
    endpoint,
    everyMs: source.every,
    timeoutMs: source.timeout,
    pauseMs: source.pause,
    maxBlockRegisters: source.maxBlock,
    maxGapRegisters: source.maxGap,
    tags: tagsOf(source, endpoint, refuse),
  };
});

function endpointOf(source: WrittenSource, refuse: Refuse): Endpoint | undefined {
  const url = URL.parse(source.url);
  const problem = url ? urlProblem(url) : URL_HELP;
  if (!url || problem) return void refuse(['url'], problem ?? URL_HELP);
  const serialFraming = url.protocol === 'modbus-ascii:' ? 'ascii' : 'rtu';
  if (url.hostname) {
    for (const key of SERIAL_KEYS.filter((serialKey) => source[serialKey] !== undefined)) {
      refuse([key], 'applies only to a serial line. Set it in the converter, and remove it here');
    }
    return {
      framing: url.protocol === 'modbus-tcp:' ? 'tcp' : serialFraming,
      host: url.hostname.replace(/^\[|\]$/g, '').toLowerCase(),
      port: Number(url.port || DEFAULT_PORT),
    };
  }
  if (serialFraming === 'rtu' && source.dataBits === 7) refuse(['dataBits'], 'must be 8 for RTU');
  return {
    framing: serialFraming,
    // As written: the parsed path is percent-encoded.
    path: source.url.trim().replace(/^[^:]*:(\/\/)?/, ''),
    baudRate: source.baudRate ?? 9600,
    parity: source.parity ?? 'even',
    dataBits: source.dataBits ?? (serialFraming === 'ascii' ? 7 : 8),
    stopBits: source.stopBits ?? 1,
  };
}

function urlProblem(url: URL): string | undefined {
  if (!MODBUS_SCHEMES.some((scheme) => scheme === url.protocol)) return URL_HELP;
  if (url.username || url.password) return 'must hold no user or password: Modbus has none';
  if (url.search || url.hash) return 'takes no ? or #. Write settings as keys beside `url`';
  const hasPath = url.pathname.length > 1;
  const hasHost = url.hostname !== '';
  if (hasHost === hasPath || url.port === '0') return URL_HELP;
  if (hasHost) return url.protocol === 'modbus-rtu:' ? URL_HELP : undefined;
  return url.protocol.endsWith('tcp:') ? URL_HELP : undefined;
}

function tagsOf(source: WrittenSource, endpoint: Endpoint, refuse: Refuse): ModbusTag[] {
  const checkUnitId = (id: number | undefined, path: string[]): void => {
    if (endpoint.framing === 'tcp' || id === undefined) return;
    if (id < 1 || id > MAX_SERIAL_UNIT_ID) {
      refuse(path, 'must be from 1 to 247 on RTU and ASCII, where 0 is a broadcast');
    }
  };
  checkUnitId(source.unitId, ['unitId']);
  return Object.entries(source.tags).map(([name, tag]): ModbusTag => {
    checkUnitId(tag.unitId, ['tags', name, 'unitId']);
    if (tag.size > source.maxBlock) {
      refuse(['tags', name], `takes ${tag.size} registers, but maxBlock is ${source.maxBlock}`);
    }
    return {
      name,
      unitId: tag.unitId ?? source.unitId,
      table: tag.table,
      address: tag.address,
      type: tag.type,
      order: tag.order ?? source.order,
      size: tag.size,
      bit: tag.bit,
      length: tag.length,
      scale: tag.scale,
      offset: tag.offset,
    };
  });
}
