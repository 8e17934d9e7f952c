// Makes a few hundred points of any amount of history.
import {
  type Numbers,
  quantileOfSorted,
  sortedValues,
  spreadIndices,
} from '../../numerics/summary-statistics.js';
import type { Chart, Layer, Values } from './chart.js';

const OUTLIER_SHARE = 0.005;
/** Values are rounded to this share of their range, which is finer than a pixel. */
const RESOLUTION = 1e-4;

export const secondsOf = (timeMs: number): number => timeMs / 1000;

/** At most `most` of `rows`, evenly spread. */
export function someRows(rows: ArrayLike<number>, most: number): number[] {
  return spreadIndices(rows.length, most).map((at) => rows[at]);
}

export function rowsWhere(rowCount: number, keeps: (row: number) => boolean): number[] {
  const rows: number[] = [];
  for (let row = 0; row < rowCount; row++) if (keeps(row)) rows.push(row);
  return rows;
}

/** A range for an axis that holds all of `kept`, and all but the outliers of `values`. */
export function usualRange(values: Numbers, kept: Values = []): [number, number] | undefined {
  const sorted = sortedValues(values);
  const ends = [OUTLIER_SHARE, 1 - OUTLIER_SHARE].map((share) => quantileOfSorted(sorted, share));
  const all = [...ends, ...kept].filter(Number.isFinite);
  const [low, high] = [Math.min(...all), Math.max(...all)];
  return high > low ? [low - 0.08 * (high - low), high + 0.08 * (high - low)] : undefined;
}

export interface Buckets {
  /** The middle of each bucket, in Unix seconds. */
  readonly x: number[];
  readonly mean: number[];
  readonly most: number[];
}

/** Sums up `values` over equal spans of time. Spans with no value break the line. */
export function overTime(
  timesMs: Float64Array,
  values: ArrayLike<number>,
  mostBuckets: number,
  stepMs: number,
): Buckets {
  const spanMs = timesMs[timesMs.length - 1] - timesMs[0] + stepMs;
  const widthMs = stepMs * Math.ceil(spanMs / stepMs / mostBuckets);
  const buckets: Buckets = { x: [], mean: [], most: [] };
  const bucketOf = (row: number): number => Math.floor((timesMs[row] - timesMs[0]) / widthMs);
  const add = (bucket: number, mean: number, most: number): void => {
    buckets.x.push(secondsOf(timesMs[0] + bucket * widthMs + (widthMs - stepMs) / 2));
    buckets.mean.push(mean);
    buckets.most.push(most);
  };
  let last: number | undefined;
  for (let row = 0; row < timesMs.length; ) {
    const bucket = bucketOf(row);
    let [count, total, most] = [0, 0, Number.NEGATIVE_INFINITY];
    for (; row < timesMs.length && bucketOf(row) === bucket; row++) {
      if (Number.isNaN(values[row])) continue;
      count++;
      total += values[row];
      most = Math.max(most, values[row]);
    }
    if (count === 0) continue;
    // A single missing frame is no gap worth showing.
    const isGap = last !== undefined && bucket - last > (widthMs === stepMs ? 2 : 1);
    if (isGap) add(bucket - 1, Number.NaN, Number.NaN);
    add(bucket, total / count, most);
    last = bucket;
  }
  return buckets;
}

/** Breaks a line, or a band, wherever x leaps by more than `step`. */
export function broken<Line extends { x: Values; y: Values; low?: Values }>(
  line: Line,
  step: number,
): Line {
  const leapsAfter = (at: number): boolean => line.x[at + 1] - line.x[at] > 1.5 * step;
  const withBreaks = (values: Values, filler: (value: number) => number): Values =>
    values.flatMap((value, at) => (leapsAfter(at) ? [value, filler(value)] : value));
  return {
    ...line,
    x: withBreaks(line.x, (x) => x + step),
    y: withBreaks(line.y, () => Number.NaN),
    ...(line.low && { low: withBreaks(line.low, () => Number.NaN) }),
  };
}

/** Splits items, in the order of `x`, into groups of equal size. */
export function equalGroups<Item extends { x: number }>(items: Item[], count: number): Item[][] {
  const sorted = items.toSorted((a, b) => a.x - b.x);
  const edge = (group: number): number => Math.round((group * sorted.length) / count);
  return Array.from({ length: count }, (_, at) => sorted.slice(edge(at), edge(at + 1))).filter(
    ({ length }) => length > 0,
  );
}

/** JSON with no more digits than can be seen. */
export function chartJson(chart: Chart): string {
  const layers = chart.layers.map(
    (layer): Layer => ({
      ...layer,
      x: rounded(layer.x),
      y: chart.y.isLog ? layer.y : rounded(layer.y),
      ...(layer.kind === 'band' && { low: rounded(layer.low) }),
    }),
  );
  return JSON.stringify({ ...chart, layers: layers.filter(({ x }) => x.length > 0) });
}

function rounded(values: Values): Values {
  const sorted = sortedValues(values);
  const spread = quantileOfSorted(sorted, 0.9) - quantileOfSorted(sorted, 0.1);
  if (!(spread > 0)) return values;
  const decimals = Math.min(100, Math.max(0, Math.ceil(-Math.log10(RESOLUTION * spread))));
  return values.map((value) => Number(value.toFixed(decimals)));
}
