// The stored form of a scan. Readings are nearly always short decimals: a float32 at its own
// precision, a scaled register, a count. Such a number is kept as its digits and its number of
// decimal places in four bytes, so that writing it as JSON needs no floating-point formatting,
// which would cost more than all the rest of a scan. Every value comes back exactly.
//
//   first byte below 0xd0   4 bits of places (0 to 12), a sign bit, 27 bits of digits
//   0xd0 to 0xdf            28 bits of digits, then a byte: the sign and a power of ten
//   0xe0 and up             one of `Code`, then its content

export type Value = number | bigint | boolean | string;

/** By tag index: a value, null with a reason in `quality`, or undefined for a tag left out. */
export interface Readings {
  readonly values: readonly (Value | null | undefined)[];
  readonly quality: ReadonlyMap<number, string>;
}

export const MAX_PLACES = 12;
export const DIGITS_MASK = 2 ** 27 - 1;
export const SIGN_BIT = 2 ** 27;
/** The least first byte of anything but a four-byte decimal. */
export const WIDE = 0xd0;
const WIDE_DIGITS_MASK = 2 ** 28 - 1;
/** A double holds powers of ten exactly up to here, so scaling by one rounds only once. */
const MAX_POWER = 22;
export const POWERS_OF_TEN = Float64Array.from({ length: MAX_POWER + 1 }, (_, n) =>
  Number(`1e${n}`),
);

const Code = {
  false: 0xe0,
  true: 0xe1,
  double: 0xe2,
  text: 0xe3,
  bigint: 0xe4,
  bad: 0xe5,
  badAsBefore: 0xe6,
  skipOne: 0xe7,
  skipMany: 0xe8,
  single: 0xe9,
} as const;
const MAX_NUMBER_BYTES = 9;

// By the leading zeros of a number's whole part, the most places that can fit, or one too many.
const PLACES_BY_LEADING_ZEROS = Uint8Array.from({ length: 33 }, (_, zeros) =>
  zeros === 32 ? MAX_PLACES : Math.max(0, Math.floor((zeros - 4) * Math.log10(2))),
);

let scratch = Buffer.allocUnsafeSlow(4096);
let scratchView = new DataView(scratch.buffer);

function reserve(bytes: number): void {
  if (bytes <= scratch.length) return;
  const larger = Buffer.allocUnsafeSlow(Math.ceil(bytes * 1.25));
  scratch.copy(larger);
  scratch = larger;
  scratchView = new DataView(larger.buffer);
}

export function packScan({ values, quality }: Readings): Buffer {
  reserve(values.length * MAX_NUMBER_BYTES);
  let at = 0;
  let lastReason: string | undefined;
  for (let index = 0; index < values.length; index++) {
    const value = values[index];
    if (typeof value === 'number' && Number.isFinite(value)) {
      at = packNumber(value, at);
    } else if (typeof value === 'boolean') {
      scratch[at++] = value ? Code.true : Code.false;
    } else if (value === undefined) {
      let count = 1;
      while (index + 1 < values.length && values[index + 1] === undefined && count < 255) {
        index++;
        count++;
      }
      scratch[at++] = count === 1 ? Code.skipOne : Code.skipMany;
      if (count > 1) scratch[at++] = count;
    } else if (typeof value === 'string' || typeof value === 'bigint') {
      const code = typeof value === 'string' ? Code.text : Code.bigint;
      at = packText(code, String(value), at, values.length - index);
    } else {
      const reason = quality.get(index) ?? (value === null ? 'bad' : 'not finite');
      if (reason === lastReason) scratch[at++] = Code.badAsBefore;
      else at = packText(Code.bad, reason, at, values.length - index);
      lastReason = reason;
    }
  }
  return Buffer.from(scratch.subarray(0, at));
}

function packNumber(value: number, at: number): number {
  const size = Math.abs(value);
  if (size <= DIGITS_MASK) {
    let places = PLACES_BY_LEADING_ZEROS[Math.clz32(size)];
    while (size * POWERS_OF_TEN[places] > DIGITS_MASK) places--;
    const digits = (size * POWERS_OF_TEN[places] + 0.5) | 0;
    if (digits / POWERS_OF_TEN[places] === size) {
      scratchView.setInt32(at, (places << 28) | (value < 0 ? SIGN_BIT : 0) | digits);
      return at + 4;
    }
  }
  return packLongNumber(value, at);
}

function packLongNumber(value: number, at: number): number {
  // Many OPC UA servers give a float32 as a double.
  if (Math.fround(value) === value) {
    scratch[at] = Code.single;
    scratchView.setFloat32(at + 1, value);
    return at + 5;
  }
  const size = Math.abs(value);
  const power = Math.max(-MAX_POWER, Math.ceil(Math.log10(size / WIDE_DIGITS_MASK)));
  const digits = power > MAX_POWER ? 0 : Math.round(scaled(size, -power));
  if (digits > 0 && digits <= WIDE_DIGITS_MASK && scaled(digits, power) === size) {
    scratchView.setInt32(at, (WIDE << 24) | digits);
    scratch[at + 4] = (value < 0 ? 0x80 : 0) | (power + MAX_POWER);
    return at + 5;
  }
  scratch[at] = Code.double;
  scratchView.setFloat64(at + 1, value);
  return at + MAX_NUMBER_BYTES;
}

function scaled(value: number, power: number): number {
  return power < 0 ? value / POWERS_OF_TEN[-power] : value * POWERS_OF_TEN[power];
}

function packText(code: number, text: string, at: number, tagsLeft: number): number {
  const length = Buffer.byteLength(text);
  reserve(at + 5 + length + tagsLeft * MAX_NUMBER_BYTES);
  scratch[at] = code;
  scratchView.setUint32(at + 1, length);
  return at + 5 + scratch.write(text, at + 5);
}

/** Reads a packed scan's entries in turn. */
export class ScanReader {
  /** The next entry's first byte. */
  at = 0;
  /** The next entry's tag. */
  index = 0;
  /** Why the last null that was read has no value. */
  reason = '';
  readonly view: DataView;
  private readonly body: Buffer;

  constructor(body: Buffer) {
    this.body = body;
    this.view = new DataView(body.buffer, body.byteOffset, body.length);
  }

  /** Undefined stands for one or more tags that were left out. */
  read(): Value | null | undefined {
    const code = this.body[this.at];
    this.index++;
    if (code < Code.false) return this.readDecimal(code);
    this.at++;
    switch (code) {
      case Code.false:
      case Code.true:
        return code === Code.true;
      case Code.single:
        this.at += 4;
        return this.view.getFloat32(this.at - 4);
      case Code.double:
        this.at += 8;
        return this.view.getFloat64(this.at - 8);
      case Code.text:
        return this.readText();
      case Code.bigint:
        return BigInt(this.readText());
      case Code.bad:
        this.reason = this.readText();
        return null;
      case Code.badAsBefore:
        return null;
      case Code.skipMany:
        this.index += this.body[this.at++] - 1;
        return undefined;
      default:
        return undefined;
    }
  }

  /** Passes over a four-byte decimal. */
  skipShort(): void {
    this.at += 4;
    this.index++;
  }

  private readDecimal(code: number): number {
    const word = this.view.getInt32(this.at);
    this.at += 4;
    if (code < WIDE) {
      const size = (word & DIGITS_MASK) / POWERS_OF_TEN[word >>> 28];
      return word & SIGN_BIT ? -size : size;
    }
    const last = this.body[this.at++];
    const size = scaled(word & WIDE_DIGITS_MASK, (last & 0x7f) - MAX_POWER);
    return last & 0x80 ? -size : size;
  }

  private readText(): string {
    const start = this.at + 4;
    this.at = start + this.view.getUint32(this.at);
    return this.body.toString('utf8', start, this.at);
  }
}

export function unpackScan(body: Buffer): Readings {
  const values: (Value | null | undefined)[] = [];
  const quality = new Map<number, string>();
  const reader = new ScanReader(body);
  while (reader.at < body.length) {
    const value = reader.read();
    if (value === null) quality.set(values.length, reader.reason);
    while (values.length < reader.index) values.push(value);
  }
  return { values, quality };
}
