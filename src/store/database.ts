import { existsSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { UserError } from '../user-error.js';

export type Database = Sqlite.Database;

/** `migrations[i]` is the SQL that takes a file from format version i to i + 1. */
export type Migrations = readonly string[];

const LOCK_WAIT_MS = 30_000;

/** Opens or creates a durable file, and brings it to the newest format version. */
export function openDatabase(path: string, migrations: Migrations, pageBytes = 4096): Database {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path, { timeout: LOCK_WAIT_MS });
  try {
    const version = formatVersion(database, migrations);
    if (version === 0)
      database.exec(`PRAGMA page_size = ${pageBytes}; PRAGMA auto_vacuum = INCREMENTAL`);
    database.pragma('journal_mode = WAL');
    // better-sqlite3 opens a WAL file at NORMAL, which can lose commits in a power cut.
    database.pragma('synchronous = FULL');
    if (version < migrations.length) database.transaction(migrate).immediate(database, migrations);
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** For commands that must change nothing: where no file exists, an empty database in memory. */
export function openDatabaseIfPresent(path: string, migrations: Migrations): Database {
  return openDatabase(existsSync(path) ? path : ':memory:', migrations);
}

/** From here on a write that meets another process's lock fails at once: see `isLocked`. */
export function neverWaitForLocks(database: Database): void {
  database.pragma('busy_timeout = 0');
}

export function isLocked(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && error.code.startsWith('SQLITE_BUSY');
}

function migrate(database: Database, migrations: Migrations): void {
  // Read again under the lock, since another process may have just migrated.
  for (const sql of migrations.slice(formatVersion(database, migrations))) database.exec(sql);
  database.pragma(`user_version = ${migrations.length}`);
}

function formatVersion(database: Database, migrations: Migrations): number {
  const version = database.pragma('user_version', { simple: true }) as number;
  if (version > migrations.length) {
    throw new UserError(
      `${database.name} has format version ${version}, and this Trimtab reads up to ` +
        `${migrations.length}. Upgrade Trimtab; the file was not changed.`,
    );
  }
  return version;
}
