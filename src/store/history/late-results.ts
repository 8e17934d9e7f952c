import type { InputTag } from '../../asset/frame.js';
import { type Block, hasValue } from './block.js';
import type { Segment } from './merge.js';

/**
 * A source shows a lab result `delay` after its sample was taken, and it is stored as it came.
 * This splits such results from a live segment, and moves them back to the time of sampling.
 */
export function datedBySampling(segment: Segment, inputs: readonly InputTag[]): Segment[] {
  const delaysMs = inputs.map(({ delayMs = 0 }) => delayMs);
  return [...new Set(delaysMs)].flatMap((delayMs) => {
    const columns = segment.columns.map((column, slot) =>
      delaysMs[slot] === delayMs ? column : -1,
    );
    if (columns.every((column) => column < 0)) return [];
    return delayMs === 0 ? { ...segment, columns } : resultsAlone({ ...segment, columns }, delayMs);
  });
}

/** The rows in which the segment has a value, `earlierMs` before they were stored. */
export function resultsAlone({ firstMs, columns, load }: Segment, earlierMs: number): Segment {
  return {
    firstMs: firstMs - earlierMs,
    columns,
    load: () => movedBack(load(), columns, earlierMs),
  };
}

function movedBack(block: Block, columns: readonly number[], byMs: number): Block {
  const isKept = (_: unknown, row: number): boolean =>
    columns.some((column) => hasValue(block, column, row));
  return {
    timesMs: block.timesMs.filter(isKept).map((timeMs) => timeMs - byMs),
    columns: block.columns.map((values, column) =>
      columns.includes(column) ? values?.filter(isKept) : undefined,
    ),
    texts: new Map([...block.texts].map(([column, cells]) => [column, cells.filter(isKept)])),
  };
}
