import { existsSync, renameSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';

export function isCorrupt(error: unknown): boolean {
  return error instanceof Sqlite.SqliteError && /^SQLITE_(CORRUPT|NOTADB)/.test(error.code);
}

export const damage = (): Error => new Sqlite.SqliteError('the file is damaged', 'SQLITE_CORRUPT');

/** Throws if the pages of the table, or of the whole file, do not hang together. */
export function checkPages(database: Sqlite.Database, table?: string): void {
  const check = table ? `quick_check(${table})` : 'quick_check';
  if (database.pragma(check, { simple: true }) !== 'ok') throw damage();
}

/** Renames a closed database to a name not yet taken, which it returns. Nothing is overwritten. */
export function setAside(path: string): string {
  let copy = 1;
  while (existsSync(`${path}.corrupt-${copy}`)) copy++;
  const asidePath = `${path}.corrupt-${copy}`;
  // The log goes first: left behind by a crash here, it would be replayed into the new file.
  if (existsSync(`${path}-wal`)) renameSync(`${path}-wal`, `${asidePath}-wal`);
  rmSync(`${path}-shm`, { force: true });
  renameSync(path, asidePath);
  return asidePath;
}

/** Calls `open`, which must close the file if it throws, and again if that was corrupt. */
export function openOrSetAside<Opened>(
  path: string,
  open: () => Opened,
  report: (asidePath: string) => void,
): Opened {
  try {
    return open();
  } catch (error) {
    if (!isCorrupt(error)) throw error;
    report(setAside(path));
    return open();
  }
}
