import { ADDRESS_COUNT, type Location, referenceText, TABLES } from '../sources/modbus/address.js';
import {
  BYTE_ORDERS,
  type ByteOrder,
  NUMBER_REGISTERS,
  type NumberType,
} from '../sources/modbus/tag.js';
import type { ReadingValue } from '../sources/source.js';

/** One way to read one address. */
export interface Candidate extends Location {
  readonly type: NumberType | 'bool';
  readonly order: ByteOrder;
}

export interface ProbeReading extends Candidate {
  readonly value: ReadingValue | null;
  readonly reason: string | undefined;
}

/** Manuals differ by one in how they count, so the mistake is next door. */
const NEIGHBOURS = [-1, 0, 1];
const BIT_NEIGHBOURS = [-2, -1, 0, 1, 2];
const SCALES = [1, 0.1, 0.01, 0.001];
const EXPECT_TOLERANCE = 0.02;
const MAX_SUGGESTIONS = 5;
const TYPES_LIKELIEST_FIRST: NumberType[] = [
  'float32',
  'int16',
  'uint16',
  'int32',
  'uint32',
  'float64',
  'int64',
  'uint64',
];

export function candidatesAround({ table, address: centre }: Location): Candidate[] {
  const { holdsBits } = TABLES[table];
  const addresses = (holdsBits ? BIT_NEIGHBOURS : NEIGHBOURS)
    .map((distance) => centre + distance)
    .filter((address) => address >= 0 && address < ADDRESS_COUNT);
  if (holdsBits)
    return addresses.map((address) => ({ table, address, type: 'bool', order: 'ABCD' }));
  return addresses.flatMap((address) =>
    TYPES_LIKELIEST_FIRST.filter(
      (type) => address + NUMBER_REGISTERS[type] <= ADDRESS_COUNT,
    ).flatMap((type) => BYTE_ORDERS.map((order) => ({ table, address, type, order }))),
  );
}

export function probeReport(
  asked: Location,
  readings: readonly ProbeReading[],
  expected: number | undefined,
  unitId: string | undefined,
): string {
  const title = ({ table, address }: Location): string =>
    `${referenceText(table, address)} (${table}:${address})`;
  if (TABLES[asked.table].holdsBits) {
    return `${aligned(readings.map((bit) => [title(bit), String(bit.value ?? bit.reason)]))}\n`;
  }
  const isMarked = (reading: ProbeReading): boolean =>
    expected === undefined ? isPlausible(reading) : scaleTo(expected, reading) !== undefined;
  const rows = [...new Set(readings.map(({ address }) => address))].flatMap((address) => {
    const here = readings.filter((reading) => reading.address === address);
    return [[title(here[0]), ...BYTE_ORDERS], ...typeRows(here, isMarked), []];
  });
  const legend =
    expected === undefined
      ? '* is plausible for a measurement. To narrow it down, give the displayed value as --expect.'
      : suggestions(asked, readings.filter(isMarked), expected, unitId);
  return `${aligned(rows)}\n${legend}\n`;
}

function typeRows(
  readings: readonly ProbeReading[],
  isMarked: (reading: ProbeReading) => boolean,
): string[][] {
  const rows = [...new Set(readings.map(({ type }) => type))].map((type) => [
    `  ${type}`,
    ...readings
      .filter((reading) => reading.type === type)
      .map((reading) => `${valueText(reading)}${isMarked(reading) ? ' *' : ''}`),
  ]);
  const register = readings.find(({ type }) => type === 'uint16')?.value;
  if (typeof register !== 'number') return rows;
  const text = String.fromCharCode(register >> 8, register & 0xff).replace(/[^ -~]/g, '.');
  const hex = register.toString(16).padStart(4, '0');
  return [...rows, ['  hex, text', `0x${hex} "${text}"`], ['  bits 15 to 0', bitsText(register)]];
}

function bitsText(register: number): string {
  return register
    .toString(2)
    .padStart(16, '0')
    .replace(/.{4}(?!$)/g, '$& ');
}

function valueText({ value, reason, type }: ProbeReading): string {
  if (value === null) return `(${reason})`;
  if (typeof value !== 'number' || !type.startsWith('float') || value === 0) return String(value);
  const magnitude = Math.abs(value);
  return magnitude < 1e-4 || magnitude >= 1e10 ? value.toExponential(2) : String(value);
}

/** Bytes in the wrong order or place mostly make numbers that are huge, or next to nothing. */
function isPlausible({ value, type, order }: ProbeReading): boolean {
  const magnitude = Math.abs(Number(value));
  if (type.startsWith('float')) return magnitude >= 1e-3 && magnitude < 1e7;
  // Any one register is a small number, so only the usual order and a modest size tell anything.
  if (type.endsWith('16')) return order === 'ABCD' && magnitude > 0 && magnitude <= 10_000;
  return magnitude > 0 && magnitude < (type.endsWith('32') ? 1e7 : 1e12);
}

/** The scale at which a reading is the expected value, if there is one. */
function scaleTo(expected: number, { value, type, order }: ProbeReading): number | undefined {
  // One register has no word order, so two of its four columns are repeats.
  if (value === null || (type.endsWith('16') && (order === 'CDAB' || order === 'DCBA'))) {
    return undefined;
  }
  return (type.startsWith('float') ? [1] : SCALES).find(
    (scale) => Math.abs(Number(value) * scale - expected) <= EXPECT_TOLERANCE * Math.abs(expected),
  );
}

function suggestions(
  asked: Location,
  matches: readonly ProbeReading[],
  expected: number,
  unitId: string | undefined,
): string {
  if (matches.length === 0) {
    return `Nothing here is within 2 % of ${expected}. Try the other register table, or another --unit-id.`;
  }
  const miss = (match: ProbeReading): number =>
    Math.abs(Number(match.value) * (scaleTo(expected, match) ?? 1) - expected);
  const distance = ({ address }: ProbeReading): number => Math.abs(address - asked.address);
  const lines = matches
    .toSorted((a, b) => miss(a) - miss(b) || distance(a) - distance(b))
    .slice(0, MAX_SUGGESTIONS)
    .map((match) => {
      const scale = scaleTo(expected, match);
      const keys = [
        `address: ${referenceText(match.table, match.address)}`,
        `type: ${match.type}`,
        `order: ${match.order}`,
        ...(scale === 1 ? [] : [`scale: ${scale}`]),
        ...(unitId === undefined ? [] : [`unitId: ${unitId}`]),
      ];
      return `  { ${keys.join(', ')} }`;
    });
  return [`* is within 2 % of ${expected}. As a tag, the closest first:`, ...lines].join('\n');
}

function aligned(rows: readonly string[][]): string {
  const width = (column: number): number =>
    Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(width(column) + 2))
        .join('')
        .trimEnd(),
    )
    .join('\n');
}
