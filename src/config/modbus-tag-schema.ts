import { z } from 'zod';
import {
  ADDRESS_COUNT,
  type Location,
  MAX_READ_REGISTERS,
  parseLocation,
  TABLES,
} from '../sources/modbus/address.js';
import { BYTE_ORDERS, NUMBER_REGISTERS, type TagType } from '../sources/modbus/tag.js';

const MAX_STRING_BYTES = 2 * MAX_READ_REGISTERS;
const UNIT_HELP = 'must be an engineering unit, such as MW. The number of a device is `unitId`';
const TYPES = [...Object.keys(NUMBER_REGISTERS), 'bool', 'string'] as TagType[];

/** Names that device manuals use, where they can mean only one thing. */
const TYPE_ALIASES: [string, TagType][] = [
  ['boolean', 'bool'],
  ['bit', 'bool'],
  ['word', 'uint16'],
  ['dword', 'uint32'],
  ['dint', 'int32'],
  ['udint', 'uint32'],
  ['float', 'float32'],
  ['real', 'float32'],
  ['double', 'float64'],
  ['lreal', 'float64'],
];

/** A tag list's cells are all text, in any letter case. */
function oneOf<Name extends string>(
  names: readonly Name[],
  aliases: [string, Name][] = [],
): z.ZodType<Name, string> {
  const help = `must be one of ${names.join(', ')}`;
  const known = new Map([...names.map((name) => [name.toLowerCase(), name] as const), ...aliases]);
  return z
    .string(help)
    .meta({ examples: names })
    .transform((written, context): Name => {
      const name = known.get(written.trim().toLowerCase());
      if (name === undefined) context.addIssue(help);
      return name ?? z.NEVER;
    });
}

function numberOrItsText(
  help: string,
  accepts: (value: number) => boolean,
): z.ZodType<number, number | string> {
  return z
    .union([z.number(), z.string()], help)
    .meta({ title: 'number' })
    .transform((written, context): number => {
      const value = String(written).trim() === '' ? Number.NaN : Number(written);
      if (!Number.isFinite(value) || !accepts(value)) context.addIssue(help);
      return value;
    });
}

const wholeNumber = (low: number, high: number): z.ZodType<number, number | string> =>
  numberOrItsText(
    `must be a whole number from ${low} to ${high}`,
    (value) => Number.isInteger(value) && value >= low && value <= high,
  );

export const unitId = wholeNumber(0, 255);
export const byteOrder = oneOf(BYTE_ORDERS);

const location = z
  .union([z.number(), z.string()], 'must be given, such as 400001 or holding:0')
  .transform((written, context): Location => {
    const parsed = parseLocation(String(written).trim());
    if (typeof parsed !== 'string') return parsed;
    context.addIssue(parsed);
    return z.NEVER;
  });

const writtenTag = z.strictObject({
  address: location.describe(
    'A reference counted from 1 (`400001` or `40001` holding, `300001` input, `100001` discrete, ' +
      '`000001` coil), or a table and the address on the wire (`holding:0`, `input:0x10`).',
  ),
  type: oneOf(TYPES, TYPE_ALIASES)
    .optional()
    .describe('Needed for a register, unless `bit` is given.'),
  order: byteOrder.optional().describe("A is the highest byte. Left out: the source's."),
  unitId: unitId.optional().describe("The device on the link. Left out: the source's."),
  bit: wholeNumber(0, 15).optional().describe('One bit of a register; 0 is the lowest.'),
  length: wholeNumber(1, MAX_STRING_BYTES)
    .optional()
    .describe('The bytes of a string, two to a register.'),
  scale: numberOrItsText('must be a number other than 0, such as 0.1', (value) => value !== 0)
    .optional()
    .describe('The value is raw × scale + offset. Left out: 1.'),
  offset: numberOrItsText('must be a number, such as -273.15', () => true)
    .optional()
    .describe('Added after scaling. Left out: 0.'),
  unit: z
    .string(UNIT_HELP)
    .refine((unit) => !/^\d+$/.test(unit), UNIT_HELP)
    .optional()
    .describe('A note of the engineering unit.'),
  description: z.string().optional().describe('What the tag measures, for people.'),
});
type WrittenTag = z.output<typeof writtenTag>;

export const modbusTagSchema = writtenTag.transform((tag, context) => {
  const { table, address } = tag.address;
  const type = tag.type ?? (TABLES[table].holdsBits || tag.bit !== undefined ? 'bool' : undefined);
  const size = sizeOf(type ?? 'bool', tag.length);
  const conflict = conflictIn(tag, type, size);
  if (conflict) context.addIssue({ code: 'custom', path: [conflict[0]], message: conflict[1] });
  if (conflict || !type) return z.NEVER;
  const { order, unitId, bit, length, scale = 1, offset = 0 } = tag;
  return { table, address, type, size, order, unitId, bit, length, scale, offset };
});

function sizeOf(type: TagType, lengthBytes = 0): number {
  if (type === 'string') return Math.ceil(lengthBytes / 2);
  return type === 'bool' ? 1 : NUMBER_REGISTERS[type];
}

function conflictIn(
  tag: WrittenTag,
  type: TagType | undefined,
  size: number,
): [key: keyof WrittenTag, message: string] | undefined {
  const { table, address } = tag.address;
  if (!type) return ['type', `must be given for a register: one of ${TYPES.join(', ')}`];
  if (TABLES[table].holdsBits) {
    if (type !== 'bool') {
      return ['type', `must be bool in the ${table} table. Registers start at 300001 and 400001`];
    }
    if (tag.bit !== undefined) return ['bit', `applies to registers, not to the ${table} table`];
  }
  if (tag.bit !== undefined && type !== 'bool') return ['bit', `needs type bool, not ${type}`];
  if (type === 'string' && tag.length === undefined) {
    return ['length', 'must be given for a string: its bytes, two to a register'];
  }
  if (type !== 'string' && tag.length !== undefined) return ['length', 'applies only to a string'];
  if (type === 'string' || type === 'bool') {
    if ((tag.scale ?? 1) !== 1) return ['scale', `applies to numbers, not to a ${type}`];
    if ((tag.offset ?? 0) !== 0) return ['offset', `applies to numbers, not to a ${type}`];
  }
  if (address + size > ADDRESS_COUNT) return ['address', `leaves no room for ${size} registers`];
  return undefined;
}
