import type { Database } from '../database.js';
import { type Block, blockOf, encodeBlock, hasValue } from './block.js';
import { blockLifeMs, framesOf } from './compaction.js';
import { HIDDEN } from './import-lock.js';
import {
  type BlockHeader,
  bytesInUse,
  deleteBlock,
  type HistoryLimits,
  IMPORT_SHARE,
  LIVE,
  readBlock,
  SELECT_BLOCKS,
  selectNumber,
  writeBlock,
} from './schema.js';

const STEP_BLOCKS = 16;
const KEPT_ONE_IN = 4;
/** Pages are not quite full. */
const PAGE_SLACK = 1.1;

/**
 * Deletes a few live blocks that are too old by the clock and also by the daemon's running time.
 * So neither a clock that steps ahead nor frames dated 1970 purge anything early.
 */
export function expireSome(
  database: Database,
  limits: HistoryLimits,
  nowMs: number,
  runningMs: number,
): boolean {
  const ids = database
    .prepare<[number, number], number>(
      `SELECT id FROM blocks WHERE origin = ${LIVE} AND written_ms < ? AND last_ms < ?
       LIMIT ${STEP_BLOCKS}`,
    )
    .pluck()
    .all(runningMs - blockLifeMs(limits), nowMs - limits.maxAgeMs);
  if (ids.length === 0) return false;
  database
    .transaction(() => {
      for (const id of ids) deleteBlock(database, id);
    })
    .immediate();
  return true;
}

/** Over `maxBytes`, thins the oldest live blocks until they fill half the space, then drops. */
export function shrinkSome(database: Database, { maxBytes }: HistoryLimits): boolean {
  if (bytesInUse(database) <= maxBytes) return false;
  const sumBytes = (where: string): number =>
    selectNumber(database, `SELECT sum(bytes) FROM blocks WHERE ${where}`);
  const oldest = (thinned: number): BlockHeader[] =>
    database
      .prepare<[number], BlockHeader>(
        `${SELECT_BLOCKS} WHERE origin = ${LIVE} AND thinned = ? ORDER BY written_ms, id
         LIMIT ${STEP_BLOCKS}`,
      )
      .all(thinned);
  const shrink = (): boolean => {
    // An import in progress may yet be refused, so nothing gives way to it.
    const stagedBytes = PAGE_SLACK * sumBytes(HIDDEN);
    // Even if the limit is lowered to below what was imported, live history keeps its share.
    const importedBytes = sumBytes(`origin > ${LIVE} AND NOT ${HIDDEN}`);
    const allowedBytes =
      stagedBytes + Math.max(maxBytes, importedBytes + (1 - IMPORT_SHARE) * maxBytes);
    const thins = sumBytes(`origin = ${LIVE} AND NOT thinned`) > sumBytes('thinned');
    let hasShrunk = false;
    for (const header of oldest(thins ? 0 : 1)) {
      if (bytesInUse(database) <= allowedBytes) break;
      if (thins) {
        const { id, shape, origin, writtenMs } = header;
        const block = encodeBlock(thin(readBlock(database, header)));
        writeBlock(database, block, { id, shape, origin, writtenMs, thinned: 1 });
      } else deleteBlock(database, header.id);
      hasShrunk = true;
    }
    return hasShrunk;
  };
  return database.transaction(shrink).immediate();
}

/** Keeps one frame in four, and every frame with a rare value, such as a lab result. */
function thin(block: Block): Block {
  const frames = framesOf(block);
  const columns = block.columns.map((_, column) => column);
  const rare = columns.filter(
    (column) =>
      frames.filter((_, row) => hasValue(block, column, row)).length <=
      Math.ceil(frames.length / KEPT_ONE_IN),
  );
  const kept = frames.filter(
    (_, row) => row % KEPT_ONE_IN === 0 || rare.some((column) => hasValue(block, column, row)),
  );
  return blockOf(kept, columns);
}

/** Gives a few free pages back to the file system, keeping some for what comes next. */
export function releaseSomePages(database: Database, keptPages: number): boolean {
  const sparePages = (database.pragma('freelist_count', { simple: true }) as number) - keptPages;
  if (sparePages <= 0) return false;
  database.exec(`PRAGMA incremental_vacuum(${Math.min(256, sparePages)})`);
  return true;
}
