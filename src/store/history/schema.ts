import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import Sqlite from 'better-sqlite3';
import { UserError } from '../../user-error.js';
import type { Database, Migrations } from '../database.js';
import { checkPages, damage, isCorrupt } from '../set-aside.js';
import { type Block, decodeBlock, type EncodedBlock } from './block.js';

export interface HistoryLimits {
  readonly maxBytes: number;
  readonly maxAgeMs: number;
}

/** How much of `maxBytes` imports may fill. The rest is left to live history. */
export const IMPORT_SHARE = 0.8;

export const historyPath = (dataFolder: string): string => join(dataFolder, 'history.db');

/** Values of `blocks.origin`. Imports count up from 1, and a higher origin wins a merge. */
export const LIVE = 0;
export const DISCARDED = -1;

export const MIGRATIONS: Migrations = [
  `CREATE TABLE state (
     last_import INTEGER NOT NULL, -- blocks of a higher origin are staged, and not yet visible
     running_ms INTEGER NOT NULL   -- how long the daemon has run, which no clock step changes
   );
   INSERT INTO state VALUES (0, 0);

   CREATE TABLE shapes (
     id INTEGER PRIMARY KEY,
     asset TEXT NOT NULL,
     sample_ms INTEGER NOT NULL,
     series TEXT NOT NULL,                        -- JSON: "aggregate:from" for each column
     compacted_through INTEGER NOT NULL DEFAULT 0 -- its recent rows up to this id are in blocks
   );
   CREATE INDEX shapes_by_asset ON shapes (asset);

   -- Live frames in order of arrival. An index would cost a page write for each asset and commit.
   CREATE TABLE recent (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     shape INTEGER NOT NULL,
     time_ms INTEGER NOT NULL,
     numbers BLOB NOT NULL, -- little-endian float32, or float64 if twice as long
     texts TEXT             -- JSON: [column, text][]
   );

   CREATE TABLE blocks (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     shape INTEGER NOT NULL,
     origin INTEGER NOT NULL,
     first_ms INTEGER NOT NULL,
     last_ms INTEGER NOT NULL,
     frames INTEGER NOT NULL,
     bytes INTEGER NOT NULL,
     filled TEXT NOT NULL,
     written_ms INTEGER NOT NULL DEFAULT 0, -- live: state.running_ms when it was begun
     thinned INTEGER NOT NULL DEFAULT 0,
     coverage BLOB                          -- imported: a hash of which times and cells it fills
   );
   CREATE INDEX blocks_by_shape ON blocks (shape, first_ms);
   CREATE INDEX blocks_by_origin ON blocks (origin, written_ms);

   CREATE TABLE block_data (
     id INTEGER PRIMARY KEY REFERENCES blocks ON DELETE CASCADE,
     checksum INTEGER NOT NULL, -- CRC-32 of words and then data, whose damage SQLite cannot see
     words TEXT NOT NULL,
     data BLOB NOT NULL
   );

   -- Lab results that were entered. They stand over whatever else their frame holds.
   CREATE TABLE entered (
     id INTEGER PRIMARY KEY,
     asset TEXT NOT NULL,
     tag TEXT NOT NULL, -- its "from"
     sampled_ms INTEGER NOT NULL,
     value              -- a number or text; null withdraws the result
   );
   CREATE INDEX entered_by_asset ON entered (asset, sampled_ms);
   CREATE INDEX entered_by_tag ON entered (asset, tag, sampled_ms);`,
];

export type BlockHeader = Omit<EncodedBlock, 'data' | 'words'> & {
  readonly id: number;
  readonly shape: number;
  readonly origin: number;
  readonly bytes: number;
  readonly writtenMs: number;
  readonly thinned: number;
};

export const SELECT_BLOCKS = `SELECT id, shape, origin, first_ms AS firstMs, last_ms AS lastMs,
  frames, bytes, filled, written_ms AS writtenMs, thinned FROM blocks`;
export const LAST_IMPORT = '(SELECT last_import FROM state)';

/** A block's row and its entries in two indexes. */
const BLOCK_OVERHEAD_BYTES = 200;

export function storedBytes({ data, words, filled }: EncodedBlock): number {
  return data.length + Buffer.byteLength(words) + filled.length + BLOCK_OVERHEAD_BYTES;
}

export interface BlockPlace {
  readonly id?: number;
  readonly shape: number;
  readonly origin: number;
  readonly writtenMs?: number;
  readonly thinned?: number;
  readonly coverage?: Buffer;
}

/** Adds a block, or replaces the one with `place.id`. Call it inside a transaction. */
export function writeBlock(database: Database, block: EncodedBlock, place: BlockPlace): void {
  const defaults = { id: null, writtenMs: 0, thinned: 0, coverage: null };
  if (place.id !== undefined) deleteBlock(database, place.id);
  const { lastInsertRowid } = database
    .prepare(
      `INSERT INTO blocks VALUES (:id, :shape, :origin, :firstMs, :lastMs, :frames, :bytes, :filled,
         :writtenMs, :thinned, :coverage)`,
    )
    .run({ ...defaults, ...place, ...block, bytes: storedBytes(block) });
  database
    .prepare('INSERT INTO block_data VALUES (?, ?, ?, ?)')
    .run(lastInsertRowid, checksumOf(block), block.words, block.data);
}

export function deleteBlock(database: Database, id: number): void {
  database.prepare('DELETE FROM blocks WHERE id = ?').run(id);
}

export function readEncoded(database: Database, header: BlockHeader): EncodedBlock {
  const stored = database
    .prepare<[number], BlockData & { checksum: number }>('SELECT * FROM block_data WHERE id = ?')
    .get(header.id);
  if (!stored || checksumOf(stored) !== stored.checksum) throw damage();
  return { ...header, words: stored.words, data: stored.data };
}

/** Throws if a table that the daemon needs is damaged. Blocks' data is checked as it is read. */
export function checkTables(database: Database): void {
  for (const table of ['state', 'shapes', 'recent', 'blocks', 'entered', 'sqlite_sequence']) {
    checkPages(database, table);
  }
}

type BlockData = Pick<EncodedBlock, 'data' | 'words'>;

const checksumOf = ({ words, data }: BlockData): number => crc32(data, crc32(words));

export function readBlock(
  database: Database,
  header: BlockHeader,
  wanted?: ReadonlySet<number>,
): Block {
  return decodeBlock(readEncoded(database, header), wanted);
}

export function selectNumber(database: Database, sql: string, ...parameters: unknown[]): number {
  const statement = database.prepare(sql).pluck();
  return (statement.get(...parameters) as number | null | undefined) ?? 0;
}

export function bytesInUse(database: Database): number {
  const pragma = (name: string): number => database.pragma(name, { simple: true }) as number;
  return (pragma('page_count') - pragma('freelist_count')) * pragma('page_size');
}

/** Turns a fault of the file or the disk into a message with its remedy. */
export function explainFault(path: string, error: unknown): Error {
  if (isCorrupt(error)) {
    return new UserError(`${path} is corrupt. Restore it, or move it away and import again.`);
  }
  const isDiskFault =
    error instanceof Sqlite.SqliteError
      ? /^SQLITE_(FULL|IOERR|READONLY|CANTOPEN|BUSY)/.test(error.code)
      : error instanceof Error && 'syscall' in error;
  if (!isDiskFault) return error as Error;
  return new UserError(
    `${path}: ${(error as Error).message}. Check the free space and permissions of its folder.`,
  );
}
