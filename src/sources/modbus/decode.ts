import { isUtf8 } from 'node:buffer';
import { shortestFloat32 } from '../float32.js';
import type { ReadingValue } from '../source.js';
import { MAX_READ_REGISTERS, TABLES } from './address.js';
import { type ModbusTag, type NumberType, wirePosition } from './tag.js';

const MAX_EXACT = BigInt(Number.MAX_SAFE_INTEGER);
/** A double holds any decimal of this many digits. */
const DOUBLE_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

const ordered = Buffer.alloc(2 * MAX_READ_REGISTERS);
const orderedView = new DataView(ordered.buffer, ordered.byteOffset, ordered.length);

/**
 * The value of a tag that lies `distance` addresses into the data of a reply. It is null for NaN
 * and the infinities.
 */
export function decodeTag(tag: ModbusTag, data: DataView, distance: number): ReadingValue | null {
  const { type } = tag;
  if (type === 'bool') return decodeBool(tag, data, distance);
  if (type === 'string') return decodeText(tag, data, distance);
  const raw =
    tag.order === 'ABCD'
      ? readNumber(type, data, 2 * distance)
      : readNumber(type, putInOrder(tag, data, distance), 0);
  const value = tag.scale === 1 && tag.offset === 0 ? raw : scaled(raw, tag.scale, tag.offset);
  return typeof value === 'bigint' || Number.isFinite(value) ? value : null;
}

function putInOrder(tag: ModbusTag, data: DataView, distance: number): DataView {
  for (let index = 0; index < 2 * tag.size; index++) {
    ordered[index] = data.getUint8(2 * distance + wirePosition(tag, index));
  }
  return orderedView;
}

function decodeBool(tag: ModbusTag, data: DataView, distance: number): boolean {
  if (TABLES[tag.table].holdsBits) {
    return ((data.getUint8(distance >> 3) >> (distance & 7)) & 1) === 1;
  }
  const register = putInOrder(tag, data, distance).getUint16(0);
  return (tag.bit === undefined ? register : (register >> tag.bit) & 1) !== 0;
}

function decodeText(tag: ModbusTag, data: DataView, distance: number): string {
  putInOrder(tag, data, distance);
  const field = ordered.subarray(0, tag.length);
  const end = field.indexOf(0);
  const bytes = end < 0 ? field : field.subarray(0, end);
  // Latin-1 loses no byte, where UTF-8 would put the same mark for all that it cannot read.
  return bytes.toString(isUtf8(bytes) ? 'utf8' : 'latin1').trimEnd();
}

function readNumber(type: NumberType, view: DataView, at: number): number | bigint {
  switch (type) {
    case 'float32':
      return shortestFloat32(view.getFloat32(at));
    case 'int16':
      return view.getInt16(at);
    case 'uint16':
      return view.getUint16(at);
    case 'int32':
      return view.getInt32(at);
    case 'uint32':
      return view.getUint32(at);
    case 'float64':
      return view.getFloat64(at);
    case 'int64':
      return narrowed(view.getBigInt64(at));
    case 'uint64':
      return narrowed(view.getBigUint64(at));
  }
}

function narrowed(integer: bigint): number | bigint {
  return integer >= -MAX_EXACT && integer <= MAX_EXACT ? Number(integer) : integer;
}

/** Gives what decimal arithmetic would: 1234 × 0.1 is 123.4, and 300.15 − 273.15 is 27. */
function scaled(raw: number | bigint, scale: number, offset: number): number | bigint {
  const product = Number(raw) * scale;
  const value = product + offset;
  const magnitude = Math.max(Math.abs(product), Math.abs(offset), Math.abs(value));
  if (Number.isInteger(scale) && Number.isInteger(offset) && Number.isInteger(Number(raw))) {
    if (magnitude <= Number.MAX_SAFE_INTEGER || magnitude === Infinity) return value;
    // A float this large was never exact, and must not pass for an exact count.
    if (typeof raw === 'number' && !Number.isSafeInteger(raw)) return value;
    return narrowed(BigInt(raw) * BigInt(scale) + BigInt(offset));
  }
  const steps = POWERS_OF_TEN[DOUBLE_DIGITS - 1 - Math.floor(Math.log10(magnitude))];
  return steps === undefined ? value : Math.round(value * steps) / steps;
}
