import { pick, quantile, sortedValues } from '../../numerics/summary-statistics.js';
import { leastFrames } from './pace.js';

/** Bounds the cost of training: 40,000 rows of 12 tags. */
const MOST_VALUES = 480_000;
const MOST_ROWS = 40_000;
/** Long history is sampled in runs, because calibration needs consecutive frames. */
const RUN_ROWS = 100;
/** The squares of larger values overflow. */
export const LARGEST_VALUE = 1e100;
const TAIL_SHARE = 0.002;
/** Spikes that come more often than this are how the plant runs. */
const SPIKE_SHARE = 0.01;
/** A glitch is this many times farther out than the tag otherwise goes. */
const GLITCH_FACTOR = 3;

export interface TrainingRows {
  /** The columns that were kept, by index. */
  readonly kept: number[];
  /** A column for each of `kept`, with no value missing. */
  readonly columns: Float64Array[];
  /** The complete frames that these were sampled from. */
  readonly frameCount: number;
}

/** Picks complete, believable rows, leaving out tags whose gaps would cost most of them. */
export function chooseTrainingRows(
  columns: readonly Float64Array[],
  usableRows: readonly number[],
  stepMs: number,
): TrainingRows | { waitingFor: string } {
  const needed = leastFrames(stepMs, columns.length);
  const rowsWith = (column: Float64Array, rows: readonly number[]): readonly number[] => {
    const hasValue = (row: number): boolean => Math.abs(column[row]) < LARGEST_VALUE;
    // Copies of a million rows for each tag would be the peak of training's memory.
    return rows.every(hasValue) ? rows : rows.filter(hasValue);
  };
  const bestFirst = columns
    .map((column, index) => ({ index, count: rowsWith(column, usableRows).length }))
    .sort((a, b) => b.count - a.count);
  const kept: number[] = [];
  let rows = usableRows;
  for (const { index } of bestFirst) {
    const left = rowsWith(columns[index], rows);
    if (kept.length > 0 && left.length < rows.length / 2) continue;
    if (rows.length >= 2 * needed && left.length < needed && kept.length > 0) continue;
    kept.push(index);
    rows = left;
  }
  if (rows.length < needed) {
    return { waitingFor: `${needed} frames with values while running; has ${rows.length}` };
  }
  kept.sort((a, b) => a - b);
  const sampled = sampleRuns(rows, Math.min(MOST_ROWS, MOST_VALUES / kept.length));
  const believed = kept.reduce((left, index) => withoutGlitches(columns[index], left), sampled);
  const chosen = believed.length >= sampled.length / 2 ? believed : sampled;
  const picked = kept.map((index) => pick(columns[index], chosen));
  return { kept, columns: picked, frameCount: rows.length };
}

function sampleRuns(rows: readonly number[], most: number): readonly number[] {
  if (rows.length <= most) return rows;
  const runs = Math.floor(most / RUN_ROWS);
  return Array.from({ length: runs }, (_, run) => {
    const start = Math.floor((run * (rows.length - RUN_ROWS)) / (runs - 1));
    return rows.slice(start, start + RUN_ROWS);
  }).flat();
}

/** Leaves out values far beyond all the others, and rare spikes of a frame or two. */
function withoutGlitches(column: Float64Array, rows: readonly number[]): readonly number[] {
  const values = pick(column, rows);
  const sorted = sortedValues(values);
  const tail = Math.max(3, Math.round(TAIL_SHARE * rows.length));
  const [low, high] = [sorted[tail], sorted[rows.length - 1 - tail]];
  const margin = GLITCH_FACTOR * (high - low || Math.abs(high) || 1);
  // How far each value stands above, or below, both of those two frames away.
  const spikes = values.map((value, at) => {
    const [before, after] = [values[at - 2] ?? value, values[at + 2] ?? value];
    return Math.max(0, value - Math.max(before, after), Math.min(before, after) - value);
  });
  const largestSpike = GLITCH_FACTOR * quantile(spikes, 1 - SPIKE_SHARE) || Infinity;
  return rows.filter(
    (_, at) =>
      values[at] >= low - margin && values[at] <= high + margin && spikes[at] <= largestSpike,
  );
}
