const MAX_EXACT = BigInt(Number.MAX_SAFE_INTEGER);
/** A double holds any decimal of this many digits. */
const DOUBLE_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** As a number, where that is exact. */
export function narrowed(integer: bigint): number | bigint {
  return integer >= -MAX_EXACT && integer <= MAX_EXACT ? Number(integer) : integer;
}

/** Gives what decimal arithmetic would: 1234 × 0.1 is 123.4, and 300.15 − 273.15 is 27. */
export function scaled(raw: number | bigint, scale: number, offset: number): number | bigint {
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
