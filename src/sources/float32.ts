/** The largest power of ten that a double holds exactly. */
const EXACT_POWER_LIMIT = 22;

const float = new Float32Array(1);
const floatBits = new Uint32Array(float.buffer);

/**
 * By a float32's exponent field: how many steps of the finest decimal grid that is coarser than
 * the floats there fit in 1. It is NaN where that, or ten times that, is not an exact double.
 */
const STEPS_PER_UNIT = Float64Array.from({ length: 256 }, (_, exponent) => {
  const decimals = -Math.floor(Math.log10(2 ** (exponent - 150))) - 1;
  return decimals >= 0 && decimals < EXACT_POWER_LIMIT ? Number(`1e${decimals}`) : Number.NaN;
});

/**
 * The shortest decimal that gives the same float32: 0.1 for 0.10000000149011612.
 *
 * At most one point of the coarse grid rounds to the float, and if one does, none is shorter.
 * Otherwise the nearest point of the next finer grid does. Dividing two exact doubles gives the
 * double nearest to that decimal, so it prints with no more digits.
 */
export function shortestFloat32(value: number): number {
  float[0] = value;
  const single = float[0];
  const steps = STEPS_PER_UNIT[(floatBits[0] >>> 23) & 0xff];
  const coarse = Math.floor(single * steps + 0.5) / steps;
  if (Math.fround(coarse) === single) return coarse;
  const fine = Math.floor(single * (steps * 10) + 0.5) / (steps * 10);
  return Math.fround(fine) === single ? fine : shortestOfExtreme(single);
}

/** Zero, and magnitudes from 2^23 up or below about 1e-15. */
function shortestOfExtreme(single: number): number {
  if (!Number.isFinite(single)) return single;
  const magnitude = Math.abs(single);
  if (Number.isInteger(single) && magnitude <= 2 ** 24) return single;
  if (magnitude > 2 ** 24 && magnitude < 1e21) {
    let step = 10;
    while (step * 2 ** 24 < magnitude) step *= 10;
    for (step *= 10; step >= 1; step /= 10) {
      const rounded = Math.round(single / step) * step;
      if (Math.fround(rounded) === single) return rounded;
    }
  }
  // A normal float32 keeps any six digits, so fewer show up as trailing zeros.
  for (let digits = magnitude < 2 ** -126 ? 1 : 6; ; digits++) {
    const rounded = Number(single.toPrecision(digits));
    if (Math.fround(rounded) === single) return rounded;
  }
}
