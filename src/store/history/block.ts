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

/** Gathers frames in rising time into columns. It keeps no frame, and reuses its memory. */
export class BlockBuilder {
  length = 0;
  readonly #slots: readonly number[];
  readonly #capacity: number;
  /** The times, and then each column. */
  readonly #cells: Float64Array;
  #texts = new Map<number, (string | undefined)[]>();

  /** `slots[column]` says where a frame holds that column. */
  constructor(slots: readonly number[], capacity: number) {
    this.#slots = slots;
    this.#capacity = capacity;
    this.#cells = new Float64Array(capacity * (1 + slots.length));
  }

  get lastMs(): number {
    return this.#cells[this.length - 1];
  }

  get isFull(): boolean {
    return this.length === this.#capacity;
  }

  push({ timeMs, values, texts }: Frame): void {
    const row = this.length++;
    const [slots, cells, capacity] = [this.#slots, this.#cells, this.#capacity];
    cells[row] = timeMs;
    for (let column = 0; column < slots.length; column++) {
      cells[(column + 1) * capacity + row] = values[slots[column]];
      const text = texts?.get(slots[column]);
      if (text === undefined) continue;
      const words = this.#texts.get(column) ?? new Array(capacity).fill(undefined);
      words[row] = text;
      this.#texts.set(column, words);
    }
  }

  /** The block is valid until the next `push`. */
  take(): Block {
    const { length } = this;
    const part = (index: number): Float64Array =>
      this.#cells.subarray(index * this.#capacity, index * this.#capacity + length);
    const texts = this.#texts;
    for (const words of texts.values()) words.length = length;
    this.#texts = new Map();
    this.length = 0;
    return { timesMs: part(0), columns: this.#slots.map((_, column) => part(column + 1)), texts };
  }
}

export function blockOf(frames: readonly Frame[], slots: readonly number[]): Block {
  const builder = new BlockBuilder(slots, frames.length);
  for (const frame of frames) builder.push(frame);
  return builder.take();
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
