import type { Band } from './settings.js';
import { type Contributor, sharesOf } from './verdict.js';

/** Where a value stands: past the better end of its band, past another end, or neither. */
export function bandSide(band: Band, value: number): 'good' | 'bad' | undefined {
  const { low = -Infinity, high = Infinity, better } = band;
  if (!Number.isFinite(value) || (value >= low && value <= high)) return undefined;
  return (value < low ? 'low' : 'high') === better ? 'good' : 'bad';
}

/** For values outside their bands. Each weighs by how far out it is, in widths of its band. */
export function bandContributors(outside: readonly { band: Band; value: number }[]): Contributor[] {
  const weighed = outside.map(({ band: { tag, low = -Infinity, high = Infinity }, value }) => {
    const end = value < low ? low : high;
    const width = Number.isFinite(high - low) ? high - low : Math.abs(end) || 1;
    const weight = Math.min(1e6, Math.abs(value - end) / width);
    return { tag, weight, actual: Number(value.toPrecision(6)), expected: end };
  });
  const shares = sharesOf(weighed.sort((a, b) => b.weight - a.weight));
  return weighed.map(({ tag, actual, expected }, at) => ({
    tag,
    share: shares[at],
    actual,
    expected,
  }));
}
