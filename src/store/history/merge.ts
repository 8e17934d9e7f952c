import type { Frame } from '../../asset/frame.js';
import type { Block } from './block.js';

/** A block that is loaded only when its turn comes. */
export interface Segment {
  readonly firstMs: number;
  /** For each slot of the frames to make, the block's column, or -1. */
  readonly columns: readonly number[];
  load(): Block;
}

interface Cursor {
  readonly rank: number;
  readonly timesMs: Float64Array;
  readonly numbers: readonly (Float64Array | undefined)[];
  readonly texts: readonly [slot: number, cells: readonly (string | undefined)[]][];
  row: number;
}

/** Frames share an allocation, which is several times quicker than one each. */
const SLAB_VALUES = 2048;

/** Merges by slot and time. A later segment wins, but only where it has a value. */
export function* mergeSegments(
  segments: readonly Segment[],
  width: number,
  fromMs = Number.NEGATIVE_INFINITY,
  toMs = Number.POSITIVE_INFINITY,
  gapMs = 0,
): Generator<Frame> {
  const waiting = segments
    .map((segment, rank) => ({ segment, rank }))
    .sort((a, b) => b.segment.firstMs - a.segment.firstMs);
  let open: Cursor[] = [];
  let slab = new ArrayBuffer(0);
  let slabAt = 0;
  let nextMs = fromMs;
  for (;;) {
    let timeMs = Number.POSITIVE_INFINITY;
    for (const cursor of open) timeMs = Math.min(timeMs, cursor.timesMs[cursor.row]);
    const next = waiting[waiting.length - 1];
    if (next && next.segment.firstMs <= timeMs) {
      waiting.pop();
      open = unfinished([...open, cursorOn(next.segment, next.rank, nextMs)]);
      open.sort((a, b) => a.rank - b.rank);
      continue;
    }
    if (open.length === 0 || timeMs > toMs) return;
    if (slabAt === slab.byteLength) {
      slab = new Float64Array(width * Math.ceil(SLAB_VALUES / (width || 1))).fill(
        Number.NaN,
      ).buffer;
      slabAt = 0;
    }
    const values = new Float64Array(slab, slabAt, width);
    slabAt += values.byteLength;
    let texts: Map<number, string> | undefined;
    let hasFinished = false;
    for (const cursor of open) {
      if (cursor.timesMs[cursor.row] !== timeMs) continue;
      texts = overlay(cursor, values, texts);
      if (++cursor.row === cursor.timesMs.length) hasFinished = true;
    }
    if (gapMs > 0) {
      nextMs = timeMs + gapMs;
      for (const cursor of open) while (cursor.timesMs[cursor.row] < nextMs) cursor.row++;
    }
    if (hasFinished || gapMs > 0) open = unfinished(open);
    yield { timeMs, values, texts: texts?.size ? texts : undefined };
  }
}

const unfinished = (cursors: Cursor[]): Cursor[] =>
  cursors.filter((cursor) => cursor.row < cursor.timesMs.length);

function cursorOn(segment: Segment, rank: number, fromMs: number): Cursor {
  const { timesMs, columns, texts } = segment.load();
  const row = timesMs.findIndex((timeMs) => timeMs >= fromMs);
  return {
    rank,
    timesMs,
    numbers: segment.columns.map((column) => columns[column]),
    texts: segment.columns.flatMap((column, slot): Cursor['texts'] => {
      const cells = texts.get(column);
      return cells ? [[slot, cells]] : [];
    }),
    row: row < 0 ? timesMs.length : row,
  };
}

function overlay(
  { numbers, texts, row }: Cursor,
  values: Float64Array,
  earlierTexts: Map<number, string> | undefined,
): Map<number, string> | undefined {
  let merged = earlierTexts;
  for (let slot = 0; slot < numbers.length; slot++) {
    const column = numbers[slot];
    if (column === undefined || Number.isNaN(column[row])) continue;
    values[slot] = column[row];
    merged?.delete(slot);
  }
  for (const [slot, cells] of texts) {
    const text = cells[row];
    if (text === undefined) continue;
    values[slot] = Number.NaN;
    merged ??= new Map();
    merged.set(slot, text);
  }
  return merged;
}
