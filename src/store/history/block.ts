import type { Frame } from '../../asset/frame.js';
import { decodeColumns, encodeColumns } from './column-codec.js';

/** Frames of one shape in rising time, by column. A column that was not asked for is undefined. */
export interface Block {
  readonly timesMs: Float64Array;
  readonly columns: readonly (Float64Array | undefined)[];
  readonly texts: ReadonlyMap<number, readonly (string | undefined)[]>;
}

export interface EncodedBlock {
  readonly firstMs: number;
  readonly lastMs: number;
  readonly frames: number;
  /** For each column, `1` if it has any value, else `0`. */
  readonly filled: string;
  /** The steps between times, the columns, and for each text column indexes into its words. */
  readonly data: Buffer;
  /** JSON: `[column, words][]`. */
  readonly words: string;
}

const MAX_BLOCK_VALUES = 1 << 17;

/** How many frames of that many columns a block takes. */
export function blockFrames(width: number): number {
  return Math.max(16, Math.min(2048, Math.floor(MAX_BLOCK_VALUES / width)));
}

/** `frames` must be in rising time. `slots[column]` says where a frame holds that column. */
export function blockOf(frames: readonly Frame[], slots: readonly number[]): Block {
  const timesMs = new Float64Array(frames.length);
  const columns = slots.map(() => new Float64Array(frames.length));
  const texts = new Map<number, (string | undefined)[]>();
  frames.forEach((frame, row) => {
    timesMs[row] = frame.timeMs;
    for (let column = 0; column < slots.length; column++) {
      columns[column][row] = frame.values[slots[column]];
      const text = frame.texts?.get(slots[column]);
      if (text === undefined) continue;
      const cells = texts.get(column) ?? new Array(frames.length).fill(undefined);
      cells[row] = text;
      texts.set(column, cells);
    }
  });
  return { timesMs, columns, texts };
}

export function hasValue(block: Block, column: number, row: number): boolean {
  const value = block.columns[column]?.[row] ?? Number.NaN;
  return !Number.isNaN(value) || block.texts.get(column)?.[row] !== undefined;
}

export function filledMask({ columns, texts }: Block): string {
  const isFilled = (values: Float64Array | undefined, column: number): boolean =>
    texts.has(column) || values?.some((value) => !Number.isNaN(value)) === true;
  return columns.map((values, column) => Number(isFilled(values, column))).join('');
}

/** The block must have all its columns. */
export function encodeBlock(block: Block): EncodedBlock {
  const { timesMs } = block;
  // The first step repeats the second, so that an even grid is one constant.
  const stepsMs = timesMs.map((_, row) => (timesMs[row || 1] ?? 0) - timesMs[(row || 1) - 1]);
  const words: [number, string[]][] = [];
  const wordIndexes = [...block.texts].map(([column, cells]) => {
    const distinct = [...new Set(cells)].filter((cell) => cell !== undefined);
    const indexes = new Map<string | undefined, number>(distinct.map((word, at) => [word, at]));
    words.push([column, distinct]);
    return Float64Array.from(cells, (cell) => indexes.get(cell) ?? Number.NaN);
  });
  return {
    firstMs: timesMs[0],
    lastMs: timesMs[timesMs.length - 1],
    frames: timesMs.length,
    filled: filledMask(block),
    data: encodeColumns([stepsMs, ...(block.columns as Float64Array[]), ...wordIndexes]),
    words: JSON.stringify(words),
  };
}

export function decodeBlock(encoded: EncodedBlock, wanted?: ReadonlySet<number>): Block {
  const width = encoded.filled.length;
  const [stepsMs, ...rest] = decodeColumns(
    encoded.data,
    encoded.frames,
    (index) => index === 0 || index > width || !wanted || wanted.has(index - 1),
  );
  const timesMs = stepsMs as Float64Array;
  timesMs[0] = encoded.firstMs;
  for (let row = 1; row < timesMs.length; row++) timesMs[row] += timesMs[row - 1];
  const words: [number, string[]][] = JSON.parse(encoded.words);
  const texts = new Map(
    words.map(([column, distinct], index) => [
      column,
      Array.from(rest[width + index] ?? [], (at) => distinct[at]),
    ]),
  );
  return { timesMs, columns: rest.slice(0, width), texts };
}
