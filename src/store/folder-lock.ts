import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { UserError } from '../user-error.js';
import { isLocked } from './database.js';

/**
 * Claims a data folder for one daemon, and returns what releases it. The lock is the system's, so
 * it also ends with a killed process.
 */
export function lockDataFolder(dataFolder: string): () => void {
  mkdirSync(dataFolder, { recursive: true });
  const lock = new Sqlite(join(dataFolder, 'daemon.lock'), { timeout: 0 });
  try {
    lock.pragma('journal_mode = MEMORY');
    lock.exec('BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (!isLocked(error)) throw error;
    throw new UserError(
      `${dataFolder}: another Trimtab daemon is using this data folder. ` +
        'Stop it, or give this one its own `data`.',
    );
  }
  return () => lock.close();
}
