import type { Frame } from '../../asset/frame.js';
import type { Database } from '../database.js';
import { type Block, blockFrames, encodeBlock } from './block.js';
import { mergeSegments } from './merge.js';
import { blocksOfArrivals, type RecentIndex, readRecent } from './recent.js';
import {
  type BlockHeader,
  deleteBlock,
  type HistoryLimits,
  LIVE,
  readBlock,
  SELECT_BLOCKS,
  selectNumber,
  writeBlock,
} from './schema.js';
import { type StoredShape, storedShapes } from './shapes.js';

const MAX_RECENT_BYTES = 32e6;
const FULL_ROWS = 1024;
/** A block with fewer frames is extended, so that slow assets do not leave many tiny ones. */
const SHORT_BLOCK_FRAMES = 256;
const MIN_STEP_ROWS = 1024;
/** No block is filled for longer than this share of `maxAge`, so it can expire as a whole. */
const AGE_SHARE = 0.05;

/** Moves recent rows into blocks, a few assets at a time. */
export class Compaction {
  readonly #database: Database;
  readonly #recent: RecentIndex;
  readonly #limits: HistoryLimits;
  #lastSeenId = 0;
  /** Rows up to `throughId` are due by age. */
  #aged = { throughId: 0, markedAtMs: 0 };

  constructor(database: Database, recent: RecentIndex, limits: HistoryLimits) {
    this.#database = database;
    this.#recent = recent;
    this.#limits = limits;
  }

  /** Says whether it found work. A step takes on more rows than arrived since the last one. */
  step(runningMs: number): boolean {
    const recent = this.#recent;
    recent.refresh();
    const arrived = this.#lastSeenId === 0 ? 0 : recent.lastId - this.#lastSeenId;
    this.#lastSeenId = recent.lastId;
    const budgetRows = Math.max(MIN_STEP_ROWS, 3 * arrived);
    const due = this.#dueShapes(runningMs, budgetRows);
    const shapeOf = (id: number): StoredShape => storedShapes(this.#database, 'id', id)[0];
    const compactDue = (): void => {
      for (const shape of due.map(shapeOf)) {
        const ids = recent.forget(shape).slice(0, blockFrames(shape.series.length));
        if (ids.length > 0) this.#compact(shape, ids, runningMs);
      }
    };
    if (due.length > 0) this.#database.transaction(compactDue).immediate();
    for (const shape of due.map(shapeOf)) recent.forget(shape);
    return this.#deleteCompacted(4 * budgetRows) || due.length > 0;
  }

  /** Only from the front of the table, where whole pages come free. */
  #deleteCompacted(mostRows: number): boolean {
    let keptFromId = this.#recent.lastId + 1;
    for (const [firstId] of this.#recent.ids.values()) keptFromId = Math.min(keptFromId, firstId);
    const firstId = selectNumber(this.#database, 'SELECT min(id) FROM recent');
    if (firstId === 0 || firstId >= keptFromId) return false;
    this.#database
      .prepare('DELETE FROM recent WHERE id < ?')
      .run(Math.min(keptFromId, firstId + mostRows));
    return true;
  }

  #dueShapes(runningMs: number, budgetRows: number): number[] {
    const { ids, lastId, meanRowBytes } = this.#recent;
    if (runningMs - this.#aged.markedAtMs >= AGE_SHARE * this.#limits.maxAgeMs) {
      this.#aged = { throughId: lastId, markedAtMs: runningMs };
    }
    const spanRows = Math.min(MAX_RECENT_BYTES, this.#limits.maxBytes / 8) / meanRowBytes;
    const dueThroughId = Math.max(this.#aged.throughId, lastId - spanRows);
    let rows = 0;
    return [...ids]
      .filter(([, rowIds]) => rowIds.length >= FULL_ROWS || rowIds[0] <= dueThroughId)
      .sort(([, a], [, b]) => a[0] - b[0])
      .filter(([, rowIds]) => {
        const fits = rows < budgetRows;
        rows += rowIds.length;
        return fits;
      })
      .map(([shape]) => shape);
  }

  #compact(shape: StoredShape, ids: readonly number[], runningMs: number): void {
    const database = this.#database;
    let frames = readRecent(database, shape, ids);
    let writtenMs = runningMs;
    const tail = database
      .prepare<[number], BlockHeader>(
        `${SELECT_BLOCKS} INDEXED BY blocks_by_shape WHERE shape = ? AND origin = ${LIVE}
         ORDER BY id DESC LIMIT 1`,
      )
      .get(shape.id);
    if (
      tail &&
      tail.frames < Math.min(SHORT_BLOCK_FRAMES, blockFrames(shape.series.length) / 2) &&
      tail.lastMs < frames[0].timeMs &&
      !tail.thinned &&
      runningMs - tail.writtenMs < AGE_SHARE * this.#limits.maxAgeMs
    ) {
      frames = [...framesOf(readBlock(database, tail)), ...frames];
      writtenMs = tail.writtenMs;
      deleteBlock(database, tail.id);
    }
    for (const block of blocksOfArrivals(frames, shape)) {
      writeBlock(database, encodeBlock(block), { shape: shape.id, origin: LIVE, writtenMs });
    }
    database
      .prepare('UPDATE shapes SET compacted_through = ? WHERE id = ?')
      .run(ids.at(-1), shape.id);
  }
}

/** A block is kept this long after it was begun, so that its last frame too reaches `maxAge`. */
export function blockLifeMs({ maxAgeMs }: HistoryLimits): number {
  return (1 + AGE_SHARE) * maxAgeMs;
}

export function framesOf(block: Block): Frame[] {
  const columns = block.columns.map((_, column) => column);
  const segment = { firstMs: block.timesMs[0], columns, load: () => block };
  return [...mergeSegments([segment], columns.length)];
}
