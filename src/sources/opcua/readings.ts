import { DataType, type DataValue, type Variant, VariantArrayType } from 'node-opcua-client';
import type { OpcuaTag } from '../../config/opcua-schema.js';
import { shortestFloat32 } from '../float32.js';
import { narrowed, scaled } from '../scaling.js';
import type { ReadingValue } from '../source.js';
import { isGood, statusName } from './fault.js';

const MAX_TEXT_LENGTH = 4096;

/** The values and qualities of a scan, as they come in. Each tag must be taken or failed. */
export class Readings {
  readonly values: (ReadingValue | null)[];
  readonly quality = new Map<number, string>();
  readonly #tags: readonly OpcuaTag[];

  constructor(tags: readonly OpcuaTag[]) {
    this.#tags = tags;
    // An array that holds only numbers keeps them unboxed, which spares the garbage collector.
    this.values = new Array(tags.length).fill(Number.NaN);
  }

  fail(slot: number, reason: string): void {
    this.values[slot] = null;
    this.quality.set(slot, reason);
  }

  /** An uncertain value is no value: people will act on what is made of it. */
  take(slots: readonly number[], { statusCode, value: variant }: DataValue): void {
    for (const slot of slots) {
      const reason = isGood(statusCode) ? this.#takeVariant(slot, variant) : statusName(statusCode);
      if (reason !== undefined) this.fail(slot, reason);
    }
  }

  /** Returns the reason, where there is no value. */
  #takeVariant(slot: number, { dataType, arrayType, value: held }: Variant): string | undefined {
    const { index, scale, offset } = this.#tags[slot];
    if (held === null || held === undefined) return 'no value';
    if (arrayType === VariantArrayType.Scalar) {
      if (index !== undefined) return 'not an array';
    } else if (arrayType === VariantArrayType.Matrix) {
      return 'unsupported type';
    } else if (index === undefined) {
      return 'an array: set index';
    } else if (index >= held.length) {
      return 'index out of range';
    }
    let value = plainValue(dataType, index === undefined ? held : held[index]);
    if (value === undefined) return 'unsupported type';
    if (scale !== undefined || offset !== undefined) {
      if (typeof value === 'string' || typeof value === 'boolean') return 'not a number';
      value = scaled(value, scale ?? 1, offset ?? 0);
    }
    if (typeof value === 'number' && !Number.isFinite(value)) return 'not finite';
    if (typeof value === 'string' && value.length > MAX_TEXT_LENGTH) return 'text too long';
    this.values[slot] = value;
    return undefined;
  }
}

export function isReadableType(dataType: number): boolean {
  return (
    (dataType >= DataType.Boolean && dataType <= DataType.DateTime) ||
    dataType === DataType.LocalizedText
  );
}

function plainValue(dataType: DataType, held: Variant['value']): ReadingValue | undefined {
  switch (dataType) {
    case DataType.Float:
      return Number.isFinite(held) ? shortestFloat32(held) : held;
    case DataType.Int64:
    case DataType.UInt64: {
      const bits = (BigInt(held[0] >>> 0) << 32n) | BigInt(held[1] >>> 0);
      return narrowed(dataType === DataType.Int64 ? BigInt.asIntN(64, bits) : bits);
    }
    case DataType.DateTime:
      return held.toISOString();
    case DataType.LocalizedText:
      return held.text ?? '';
    default:
      return isReadableType(dataType) ? (held ?? undefined) : undefined;
  }
}
