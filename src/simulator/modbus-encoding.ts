import { TABLES } from '../sources/modbus/address.js';
import { type ModbusTag, wirePosition } from '../sources/modbus/tag.js';
import type { ReadPlantTag } from './served-tags.js';

type PlantValue = ReturnType<ReadPlantTag>;

/** A tag's bytes as the wire carries them, or undefined if its type cannot hold the value. */
export function encodeTag(tag: ModbusTag, value: PlantValue): Uint8Array | undefined {
  if (TABLES[tag.table].holdsBits) return value === null ? undefined : Uint8Array.of(value ? 1 : 0);
  const bytes = bigEndianBytes(tag, value);
  if (!bytes || tag.order === 'ABCD') return bytes;
  const onWire = new Uint8Array(bytes.length);
  for (const [index, byte] of bytes.entries()) onWire[wirePosition(tag, index)] = byte;
  return onWire;
}

function bigEndianBytes(tag: ModbusTag, value: PlantValue): Buffer | undefined {
  const bytes = Buffer.alloc(2 * tag.size);
  const raw = (Number(value ?? Number.NaN) - tag.offset) / tag.scale;
  if (tag.type === 'float32') bytes.writeFloatBE(raw);
  else if (tag.type === 'float64') bytes.writeDoubleBE(raw);
  else if (value === null) return undefined;
  else if (tag.type === 'string') bytes.write(String(value), 0, tag.length ?? 0);
  else if (tag.type === 'bool') bytes.writeUInt16BE(value ? 1 << (tag.bit ?? 0) : 0);
  else return integerBytes(raw, bytes.length, tag.type.startsWith('int'));
  return bytes;
}

function integerBytes(raw: number, byteCount: number, isSigned: boolean): Buffer | undefined {
  if (!Number.isFinite(raw)) return undefined;
  const integer = BigInt(Math.round(raw));
  if ((isSigned ? BigInt.asIntN : BigInt.asUintN)(8 * byteCount, integer) !== integer) {
    return undefined;
  }
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64BE(BigInt.asUintN(64, integer));
  return bytes.subarray(-byteCount);
}
