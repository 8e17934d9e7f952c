import type { Location } from './address.js';

export const NUMBER_REGISTERS = {
  int16: 1,
  uint16: 1,
  int32: 2,
  uint32: 2,
  int64: 4,
  uint64: 4,
  float32: 2,
  float64: 4,
} as const;
export type NumberType = keyof typeof NUMBER_REGISTERS;
export type TagType = NumberType | 'bool' | 'string';

/** The order on the wire of a value's bytes, A being the most significant. */
export const BYTE_ORDERS = ['ABCD', 'CDAB', 'BADC', 'DCBA'] as const;
export type ByteOrder = (typeof BYTE_ORDERS)[number];

export interface ModbusTag extends Location {
  readonly name: string;
  readonly unitId: number;
  readonly type: TagType;
  readonly order: ByteOrder;
  /** How many addresses it takes. */
  readonly size: number;
  /** For a `bool` in a register: which bit, 0 being the lowest. Left out, any set bit is true. */
  readonly bit: number | undefined;
  /** For a `string`: its bytes. */
  readonly length: number | undefined;
  readonly scale: number;
  readonly offset: number;
}

/** Where on the wire a tag's byte lies, counting its bytes from the most significant. */
export function wirePosition(tag: ModbusTag, byteIndex: number): number {
  const { order } = tag;
  // Devices that put a number's low word first still write text from left to right.
  const swapsWords = (order === 'CDAB' || order === 'DCBA') && tag.type !== 'string';
  const swapsBytes = order === 'BADC' || order === 'DCBA';
  const word = swapsWords ? tag.size - 1 - (byteIndex >> 1) : byteIndex >> 1;
  return 2 * word + ((byteIndex & 1) ^ (swapsBytes ? 1 : 0));
}
