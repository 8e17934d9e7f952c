import { isUtf8 } from 'node:buffer';
import { shortestFloat32 } from '../float32.js';
import { narrowed, scaled } from '../scaling.js';
import type { ReadingValue } from '../source.js';
import { MAX_READ_REGISTERS, TABLES } from './address.js';
import { type ModbusTag, type NumberType, wirePosition } from './tag.js';

const ordered = Buffer.alloc(2 * MAX_READ_REGISTERS);
const orderedView = new DataView(ordered.buffer, ordered.byteOffset, ordered.length);

/**
 * The value of a tag that lies `distance` addresses into the data of a reply. It may be NaN or
 * infinite: with null among its results, V8 would put each number on the heap.
 */
export function decodeTag(tag: ModbusTag, data: DataView, distance: number): ReadingValue {
  const { type } = tag;
  if (type === 'bool') return decodeBool(tag, data, distance);
  if (type === 'string') return decodeText(tag, data, distance);
  const raw =
    tag.order === 'ABCD'
      ? readNumber(type, data, 2 * distance)
      : readNumber(type, putInOrder(tag, data, distance), 0);
  return tag.scale === 1 && tag.offset === 0 ? raw : scaled(raw, tag.scale, tag.offset);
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
