import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Database, isLocked } from '../database.js';
import { DISCARDED, LAST_IMPORT } from './schema.js';

/** Blocks that no reader sees: staged by an import, or replaced by one. */
export const HIDDEN = `(origin = ${DISCARDED} OR origin > ${LAST_IMPORT})`;

/**
 * One import runs at a time. The system frees this lock when its holder dies, so whoever gets it
 * knows that hidden blocks are left over. Close the result to release it.
 */
export function lockImports(dataFolder: string, waitMs: number): Database | undefined {
  const lock = new Sqlite(join(dataFolder, 'import.lock'), { timeout: waitMs });
  try {
    lock.pragma('journal_mode = MEMORY');
    return lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (isLocked(error)) return undefined;
    throw error;
  }
}

/** Deletes a few hidden blocks, and says if there were any. Hold the lock. */
export function deleteSomeHidden(database: Database): boolean {
  const sql = `DELETE FROM blocks WHERE id IN (SELECT id FROM blocks WHERE ${HIDDEN} LIMIT 32)`;
  return database.prepare(sql).run().changes > 0;
}
