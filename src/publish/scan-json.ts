import { DIGITS_MASK, ScanReader, SIGN_BIT, type Value, WIDE } from './packed-scan.js';

/** `"name":` for each tag, padded to whole words so that it is copied four bytes at a time. */
interface Keys {
  readonly words: Int32Array;
  readonly firstWords: Int32Array;
  readonly lengths: Int32Array;
}

/** Covers a number, its comma, and what the word-wise writes spill past them. */
const MAX_NUMBER_BYTES = 32;
const [COMMA, MINUS, POINT, ZERO] = Buffer.from(',-.0');
const FOUR_ZEROS = 0x30303030;
const FOUR_DIGITS = Int32Array.from({ length: 10_000 }, (_, n) => {
  const [a, b, c, d] = [(n / 1000) | 0, ((n / 100) | 0) % 10, ((n / 10) | 0) % 10, n % 10];
  return FOUR_ZEROS | a | (b << 8) | (c << 16) | (d << 24);
});
const WHOLE_POWERS = Int32Array.from({ length: 13 }, (_, n) => 10 ** Math.min(n, 9));

const keysByTagNames = new WeakMap<readonly string[], Keys>();
let out = Buffer.allocUnsafeSlow(4096);
let outView = new DataView(out.buffer);

/**
 * A telemetry payload: the fields of `head`, then `values` and `quality` of the tags from index
 * `from` up to `to`. It is written straight to bytes, with no object or string for a number.
 */
export function scanJson(
  head: object,
  tagNames: readonly string[],
  body: Buffer,
  from = 0,
  to = tagNames.length,
): Buffer {
  const { words, firstWords, lengths } = keysOf(tagNames);
  const spareBytes = words.byteLength + tagNames.length * MAX_NUMBER_BYTES;
  let at = writeText(`${JSON.stringify(head).slice(0, -1)},"values":{`, 0, spareBytes);
  const reader = new ScanReader(body);
  const { view } = reader;
  const reasons: string[] = [];
  let longNumbers: Buffer | undefined;
  let longAt = 0;
  while (reader.index < from) reader.read();
  while (reader.index < to && reader.at < body.length) {
    const { index } = reader;
    const isShort = body[reader.at] < WIDE;
    const value = isShort ? 0 : reader.read();
    if (value === undefined) continue;
    const target = outView;
    const endWord = firstWords[index + 1];
    for (let word = firstWords[index], keyAt = at; word < endWord; word++, keyAt += 4) {
      target.setInt32(keyAt, words[word], true);
    }
    at += lengths[index];
    if (isShort) {
      at = writeDecimal(target, view.getInt32(reader.at), at);
      reader.skipShort();
    } else if (typeof value === 'number') {
      longNumbers ??= longNumbersText(body, index, to);
      for (let byte = longNumbers[longAt++]; byte !== COMMA; byte = longNumbers[longAt++]) {
        target.setUint8(at++, byte);
      }
    } else {
      if (value === null) reasons.push(`${quoted(tagNames[index])}:${quoted(reader.reason)}`);
      at = writeText(valueJson(value), at, spareBytes);
    }
    outView.setUint8(at++, COMMA);
  }
  if (out[at - 1] === COMMA) at--;
  at = writeText(`},"quality":{${reasons.join(',')}}}`, at, 0);
  return Buffer.from(out.subarray(0, at));
}

const quoted: (text: string) => string = JSON.stringify;

/**
 * The numbers that are not short decimals, each followed by a comma. `String` would do the same,
 * but V8 puts each of its results in the old heap, which then needs collecting every few scans.
 */
function longNumbersText(body: Buffer, from: number, to: number): Buffer {
  const numbers: number[] = [];
  for (const reader = new ScanReader(body); reader.index < to && reader.at < body.length; ) {
    if (body[reader.at] < WIDE) {
      reader.skipShort();
      continue;
    }
    const isWanted = reader.index >= from;
    const value = reader.read();
    if (isWanted && typeof value === 'number') numbers.push(value);
  }
  const text = Buffer.from(JSON.stringify(numbers), 'latin1');
  text[text.length - 1] = COMMA;
  return text.subarray(1);
}

function valueJson(value: Exclude<Value, number> | null): string {
  // Most JSON readers would round a larger integer, so it goes as text.
  if (typeof value === 'bigint') return `"${value}"`;
  return typeof value === 'string' ? quoted(value) : String(value);
}

function writeDecimal(target: DataView, word: number, at: number): number {
  if (word & SIGN_BIT) target.setUint8(at++, MINUS);
  const places = word >>> 28;
  const digits = word & DIGITS_MASK;
  const whole = (digits / WHOLE_POWERS[places]) | 0;
  at = writeWhole(target, whole, at);
  let fraction = (digits - whole * WHOLE_POWERS[places]) | 0;
  if (fraction === 0) return at;
  target.setUint8(at++, POINT);
  if (places > 8) {
    fraction *= WHOLE_POWERS[12 - places];
    const first = Math.floor(fraction / 1e8);
    target.setInt32(at, FOUR_DIGITS[first], true);
    writeEight(target, (fraction - first * 1e8) | 0, at + 4);
  } else {
    writeEight(target, Math.imul(fraction, WHOLE_POWERS[8 - places]), at);
  }
  let end = at + places;
  while (target.getUint8(end - 1) === ZERO) end--;
  return end;
}

function writeWhole(target: DataView, whole: number, at: number): number {
  if (whole >= 10_000) {
    const high = (whole / 10_000) | 0;
    at = writeWhole(target, high, at);
    target.setInt32(at, FOUR_DIGITS[whole - high * 10_000], true);
    return at + 4;
  }
  const length = whole < 100 ? (whole < 10 ? 1 : 2) : whole < 1000 ? 3 : 4;
  target.setInt32(at, FOUR_DIGITS[whole] >> (32 - 8 * length), true);
  return at + length;
}

function writeEight(target: DataView, digits: number, at: number): void {
  const high = (digits / 10_000) | 0;
  target.setInt32(at, FOUR_DIGITS[high], true);
  target.setInt32(at + 4, FOUR_DIGITS[digits - high * 10_000], true);
}

/** Leaves room for `spareBytes` more, so that keys and numbers need no check of their own. */
function writeText(text: string, at: number, spareBytes: number): number {
  const neededBytes = at + 3 * text.length + spareBytes;
  if (neededBytes > out.length) {
    const larger = Buffer.allocUnsafeSlow(Math.ceil(neededBytes * 1.5));
    out.copy(larger, 0, 0, at);
    out = larger;
    outView = new DataView(larger.buffer);
  }
  return at + out.write(text, at);
}

function keysOf(tagNames: readonly string[]): Keys {
  let keys = keysByTagNames.get(tagNames);
  if (keys) return keys;
  const texts = tagNames.map((name) => `${quoted(name)}:`);
  const lengths = Int32Array.from(texts, (text) => Buffer.byteLength(text));
  const firstWords = new Int32Array(texts.length + 1);
  for (const [index, length] of lengths.entries()) {
    firstWords[index + 1] = firstWords[index] + Math.ceil(length / 4);
  }
  const padded = Buffer.alloc(4 * firstWords[texts.length]);
  for (const [index, text] of texts.entries()) padded.write(text, 4 * firstWords[index]);
  const words = Int32Array.from({ length: padded.length / 4 }, (_, n) => padded.readInt32LE(4 * n));
  keys = { words, firstWords, lengths };
  keysByTagNames.set(tagNames, keys);
  return keys;
}
