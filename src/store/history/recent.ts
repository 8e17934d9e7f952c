import type { Frame } from '../../asset/frame.js';
import type { Database } from '../database.js';
import { type Block, blockOf } from './block.js';
import { fitsFloat32 } from './column-codec.js';
import type { StoredShape } from './shapes.js';

export interface RecentRow {
  readonly timeMs: number;
  readonly numbers: Uint8Array;
  readonly texts: string | null;
}

/** What SQLite adds to each row. */
export const ROW_OVERHEAD_BYTES = 24;

export function recentRowOf({ timeMs, values, texts }: Frame): RecentRow {
  const numbers = fitsFloat32(values) ? new Float32Array(values) : values.slice();
  return {
    timeMs,
    numbers: new Uint8Array(numbers.buffer),
    texts: texts?.size ? JSON.stringify([...texts]) : null,
  };
}

/** The rows with these ids, in order of arrival. */
export function readRecent(
  database: Database,
  shape: StoredShape,
  ids: readonly number[],
): Frame[] {
  return database
    .prepare<[string], RecentRow>(
      `SELECT time_ms AS timeMs, numbers, texts FROM recent
       WHERE id IN (SELECT value FROM json_each(?)) ORDER BY id`,
    )
    .all(JSON.stringify(ids))
    .map(({ timeMs, numbers, texts }) => {
      const { buffer } = new Uint8Array(numbers);
      const isFloat32 = numbers.length === 4 * shape.series.length;
      return {
        timeMs,
        values: isFloat32 ? new Float64Array(new Float32Array(buffer)) : new Float64Array(buffer),
        texts: texts ? new Map(JSON.parse(texts)) : undefined,
      };
    });
}

/** One block for each stretch of rising time: a clock that steps back starts another. */
export function blocksOfArrivals(frames: readonly Frame[], shape: StoredShape): Block[] {
  const slots = shape.series.map((_, column) => column);
  const starts = frames.flatMap((frame, at) =>
    at === 0 || frame.timeMs <= frames[at - 1].timeMs ? [at] : [],
  );
  return starts.map((start, at) => blockOf(frames.slice(start, starts[at + 1]), slots));
}

/** Stands in for the index that the `recent` table cannot afford, by following its new rows. */
export class RecentIndex {
  readonly #database: Database;
  readonly #onlyShapes: string;
  readonly #ids = new Map<number, number[]>();
  #lastId = 0;
  #meanRowBytes = ROW_OVERHEAD_BYTES;

  constructor(database: Database, onlyShapes?: readonly number[]) {
    this.#database = database;
    this.#onlyShapes = onlyShapes ? `AND shape IN (${onlyShapes.join(',')})` : '';
  }

  /** By shape, the ids of its rows, rising. Some may have been compacted since `forget`. */
  get ids(): ReadonlyMap<number, readonly number[]> {
    return this.#ids;
  }

  get lastId(): number {
    return this.#lastId;
  }

  get meanRowBytes(): number {
    return this.#meanRowBytes;
  }

  /** Takes in the rows committed since the last call. */
  refresh(): void {
    const rows = this.#database
      .prepare<[number], [number, number, number]>(
        `SELECT id, shape, length(numbers) + coalesce(length(texts), 0) FROM recent
         WHERE id > ? ${this.#onlyShapes} ORDER BY id`,
      )
      .raw()
      .iterate(this.#lastId);
    for (const [id, shape, bytes] of rows) {
      const ids = this.#ids.get(shape);
      if (ids) ids.push(id);
      else this.#ids.set(shape, [id]);
      const weight = this.#lastId === 0 ? 1 : 0.01;
      this.#meanRowBytes += weight * (bytes + ROW_OVERHEAD_BYTES - this.#meanRowBytes);
      this.#lastId = id;
    }
  }

  /** Drops the ids that are now in blocks, and returns the rest. */
  forget({ id, compactedThrough }: StoredShape): readonly number[] {
    const left = this.#ids.get(id)?.filter((rowId) => rowId > compactedThrough) ?? [];
    if (left.length > 0) this.#ids.set(id, left);
    else this.#ids.delete(id);
    return left;
  }
}
