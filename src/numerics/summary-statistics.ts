export type Numbers = readonly number[] | Float64Array;

export function sum(values: Numbers): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i];
  return total;
}

export function mean(values: Numbers): number {
  return sum(values) / values.length;
}

export function standardDeviation(values: Numbers): number {
  const centre = mean(values);
  let squares = 0;
  for (let i = 0; i < values.length; i++) squares += (values[i] - centre) ** 2;
  return Math.sqrt(squares / values.length);
}

export function dot(a: Numbers, b: Numbers): number {
  let total = 0;
  for (let i = 0; i < a.length; i++) total += a[i] * b[i];
  return total;
}

export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}

/** A sorted copy, of the finite values alone. */
export function sortedValues(values: Numbers): Float64Array {
  const sorted = new Float64Array(values).sort();
  let end = sorted.length;
  while (end > 0 && !Number.isFinite(sorted[end - 1])) end--;
  return sorted.subarray(sorted.lastIndexOf(-Infinity) + 1, end);
}

/** Interpolates between neighbours. NaN for no values. */
export function quantileOfSorted(sorted: Float64Array, share: number): number {
  const place = share * (sorted.length - 1);
  const below = sorted[Math.floor(place)];
  return below + (place - Math.floor(place)) * (sorted[Math.ceil(place)] - below);
}

export function quantile(values: Numbers, share: number): number {
  return quantileOfSorted(sortedValues(values), share);
}

/** The range that is left when `share` of the values is cut from each end. */
export function middleRange(values: Numbers, share: number): [low: number, high: number] {
  const sorted = sortedValues(values);
  return [quantileOfSorted(sorted, share), quantileOfSorted(sorted, 1 - share)];
}

/** The standard deviation that the median absolute deviation implies, which outliers do not move. */
export function robustDeviation(values: Numbers): number {
  const median = quantile(values, 0.5);
  const gaps = new Float64Array(values).map((value) => Math.abs(value - median));
  return 1.4826 * quantile(gaps, 0.5);
}

/** The mean of what is left when `share` of the values is cut from each end. */
export function trimmedMean(values: Numbers, share: number): number {
  const sorted = sortedValues(values);
  const cut = Math.floor(share * sorted.length);
  return mean(sorted.subarray(cut, sorted.length - cut));
}

/** A copy with the most extreme `share` at each end pulled in to the rest. */
export function winsorised(values: Float64Array, share: number): Float64Array {
  const sorted = sortedValues(values);
  const cut = Math.ceil(share * (sorted.length - 1));
  return values.map((value) => clamp(value, sorted[cut], sorted[sorted.length - 1 - cut]));
}

/** `values[i]` for each i of `indices`. */
export function pick(values: Float64Array, indices: ArrayLike<number>): Float64Array {
  const picked = new Float64Array(indices.length);
  for (let i = 0; i < picked.length; i++) picked[i] = values[indices[i]];
  return picked;
}

/** At most `most` indices below `length`, evenly spread. */
export function spreadIndices(length: number, most: number): number[] {
  const count = Math.min(length, most);
  return Array.from({ length: count }, (_, i) => Math.floor(((i + 0.5) * length) / count));
}
