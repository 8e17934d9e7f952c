import { crc32 } from 'node:zlib';
import Sqlite, { type Statement } from 'better-sqlite3';
import { type Database, neverWaitForLocks, openDatabase } from './database.js';
import type { Ledger, LedgerState, Stream } from './outbox-ledger.js';

export type Kind = 'telemetry' | 'events';
export const KINDS: readonly Kind[] = ['telemetry', 'events'];

/** What is known of a message without reading its body. */
export interface Header {
  /** Rises with each message of any kind. */
  readonly id: number;
  readonly kind: Kind;
  readonly stream: Stream;
  readonly seq: number;
  readonly timeMs: number;
  /** How long the outbox had been open, over all runs, when the message was added. */
  readonly runningMs: number;
  readonly bytes: number;
}

export interface Message extends Header {
  readonly body: Buffer;
  /** The tags that a telemetry body refers to by position. They are stored once, not each time. */
  readonly tagNames: readonly string[];
}

export interface SavedState extends LedgerState {
  readonly retainedTopics: readonly string[];
  readonly lastId: number;
  readonly runningMs: number;
}

export interface Changes {
  readonly added: Iterable<Message>;
  readonly removed: Iterable<Header>;
  readonly ledger: Ledger;
  readonly retainedTopics: ReadonlySet<string> | undefined;
  readonly runningMs: number;
}

/** What a row takes beside its body. */
export const ROW_BYTES = 32;
const MAX_CACHED_TAG_LISTS = 4096;
const SPARE_BYTES_KEPT = 4_000_000;
/** A commit writes whole pages, and a row that does not fit starts a new one: small ones waste less. */
const PAGE_BYTES = 1024;
const PAGES_FREED_PER_COMMIT = 2048;
const PAGES_PER_CHECKPOINT = 4000;

// Each kind is one table in arrival order with no index, so that a commit writes the fewest pages.
const messageTable = (kind: Kind): string => `
  CREATE TABLE ${kind} (
    id INTEGER PRIMARY KEY, stream INTEGER NOT NULL, seq INTEGER NOT NULL, time_ms REAL NOT NULL,
    running_ms INTEGER NOT NULL, checksum INTEGER NOT NULL, body BLOB NOT NULL
  );`;

const MIGRATIONS = [
  `${messageTable('telemetry')}
  ${messageTable('events')}
  CREATE TABLE streams (
    id INTEGER PRIMARY KEY, epoch TEXT NOT NULL, topic TEXT NOT NULL, produced INTEGER NOT NULL,
    delivered INTEGER NOT NULL, buffered INTEGER NOT NULL, dropped INTEGER NOT NULL,
    reserved INTEGER NOT NULL, running_ms INTEGER NOT NULL
  );
  CREATE TABLE tag_lists (first_id INTEGER PRIMARY KEY, topic TEXT NOT NULL, names TEXT NOT NULL);
  CREATE INDEX tag_lists_by_topic ON tag_lists (topic, first_id);
  CREATE TABLE summary (key TEXT PRIMARY KEY, json TEXT NOT NULL) WITHOUT ROWID;`,
];

type HeaderRow = [id: number, stream: number, seq: number, time: number, run: number, size: number];

/** The outbox's SQL. Any method may throw SQLite's errors. */
export class OutboxFile {
  readonly saved: SavedState;
  /** The file's pages, and those of them that hold something, as of the last commit. */
  size = { fileBytes: 0, usedBytes: 0 };
  private readonly database: Database;
  private readonly statements = new Map<string, Statement>();
  private readonly writeAtomically: (changes: Changes) => void;
  private readonly tagListsByFirstId = new Map<number, readonly string[]>();
  private readonly latestTagLists = new Map<string, readonly string[]>();

  constructor(database: Database) {
    this.database = database;
    try {
      neverWaitForLocks(database);
      // Messages pass through once, so a large cache would only hold memory.
      database.pragma('cache_size = -1024');
      database.pragma(`wal_autocheckpoint = ${PAGES_PER_CHECKPOINT}`);
      database.pragma('journal_size_limit = 8000000');
      this.writeAtomically = database.transaction((changes: Changes) =>
        this.apply(changes),
      ).immediate;
      this.saved = this.load();
      this.measure();
    } catch (error) {
      database.close();
      throw error;
    }
  }

  static open(path: string): OutboxFile {
    return new OutboxFile(openDatabase(path, MIGRATIONS, PAGE_BYTES));
  }

  write(changes: Changes): void {
    try {
      this.writeAtomically(changes);
    } catch (error) {
      this.latestTagLists.clear();
      throw error;
    }
  }

  *headersAfter(kind: Kind, afterId: number, ledger: Ledger): Generator<Header> {
    const rows = this.sql(
      `SELECT id, stream, seq, time_ms, running_ms, length(body) FROM ${kind}
       WHERE id > ? ORDER BY id`,
    );
    for (const row of rows.raw().iterate(afterId)) {
      const [id, streamId, seq, timeMs, runningMs, bodyBytes] = row as HeaderRow;
      const stream = ledger.streamById(streamId) ?? damaged();
      yield { id, kind, stream, seq, timeMs, runningMs, bytes: bodyBytes + ROW_BYTES };
    }
  }

  /** Undefined if the body has changed on the disk, which SQLite itself would not notice. */
  read(header: Header): Message | undefined {
    const select = this.sql(`SELECT checksum, body FROM ${header.kind} WHERE id = ?`);
    const [checksum, body] = (select.raw().get(header.id) ?? damaged()) as [number, unknown];
    if (!Buffer.isBuffer(body) || crc32(body) !== checksum) return undefined;
    const tagNames = header.kind === 'events' ? [] : this.tagList(header.stream.topic, header.id);
    return { ...header, body, tagNames: tagNames ?? damaged() };
  }

  /** Lets the write-ahead log start again from its beginning, which needs no new disk space. */
  rewindLog(): void {
    this.database.pragma('wal_checkpoint(RESTART)');
  }

  close(): void {
    this.database.close();
  }

  private apply({ added, removed, ledger, retainedTopics, runningMs }: Changes): void {
    for (const { kind, id } of removed) this.sql(`DELETE FROM ${kind} WHERE id = ?`).run(id);
    for (const message of added) {
      const { id, kind, stream, seq, timeMs, body } = message;
      const insert = this.sql(`INSERT INTO ${kind} VALUES (?, ?, ?, ?, ?, ?, ?)`);
      insert.run(id, stream.id, seq, timeMs, message.runningMs, crc32(body), body);
      if (kind === 'telemetry') this.noteTagList(message);
    }
    for (const stream of ledger.changedStreams) {
      this.sql(
        `REPLACE INTO streams VALUES
         (:id, :epoch, :topic, :produced, :delivered, :buffered, :dropped, :reserved, :runningMs)`,
      ).run({ ...stream, runningMs });
    }
    const summarise = this.sql('REPLACE INTO summary VALUES (?, ?)');
    if (ledger.hasChangedSummary) {
      summarise.run('epoch', JSON.stringify(ledger.epoch));
      summarise.run('drops', JSON.stringify(ledger.drops));
    }
    if (retainedTopics) summarise.run('retained', JSON.stringify([...retainedTopics]));
    this.measure();
    // Space goes back only once a backlog has drained, since moving pages in use would wear flash.
    const { fileBytes, usedBytes } = this.size;
    if (fileBytes > SPARE_BYTES_KEPT + 8 * usedBytes) {
      this.database.exec(`PRAGMA incremental_vacuum(${PAGES_FREED_PER_COMMIT})`);
      this.measure();
    }
  }

  private noteTagList({ id, stream: { topic }, tagNames }: Message): void {
    if (this.latestTagLists.get(topic) === tagNames) return;
    this.latestTagLists.set(topic, tagNames);
    const names = JSON.stringify(tagNames);
    const latest = this.sql('SELECT names FROM tag_lists WHERE topic = ? ORDER BY first_id DESC');
    if (latest.pluck().get(topic) === names) return;
    this.sql('INSERT INTO tag_lists VALUES (?, ?, ?)').run(id, topic, names);
    this.sql(
      `DELETE FROM tag_lists WHERE topic = :topic AND first_id < (
         SELECT max(first_id) FROM tag_lists
         WHERE topic = :topic AND first_id <= (SELECT min(id) FROM telemetry))`,
    ).run({ topic });
  }

  private tagList(topic: string, messageId: number): readonly string[] | undefined {
    const firstId = this.sql(
      'SELECT max(first_id) FROM tag_lists WHERE topic = ? AND first_id <= ?',
    )
      .pluck()
      .get(topic, messageId) as number | null;
    if (firstId === null) return undefined;
    if (!this.tagListsByFirstId.has(firstId)) {
      if (this.tagListsByFirstId.size >= MAX_CACHED_TAG_LISTS) this.tagListsByFirstId.clear();
      const names = this.sql('SELECT names FROM tag_lists WHERE first_id = ?').pluck().get(firstId);
      this.tagListsByFirstId.set(firstId, parseStored(names));
    }
    return this.tagListsByFirstId.get(firstId);
  }

  private load(): SavedState {
    const summary = <Value>(key: string): Value | undefined => {
      const json = this.sql('SELECT json FROM summary WHERE key = ?').pluck().get(key);
      return json === undefined ? undefined : parseStored<Value>(json);
    };
    const largest = (column: string, table: string): number =>
      this.sql(`SELECT ifnull(max(${column}), 0) FROM ${table}`).pluck().get() as number;
    return {
      epoch: summary('epoch'),
      drops: summary('drops'),
      retainedTopics: summary('retained') ?? [],
      streams: this.sql(
        'SELECT id, epoch, topic, produced, delivered, buffered, dropped, reserved FROM streams',
      ).all() as Stream[],
      lastId: Math.max(
        largest('first_id', 'tag_lists'),
        ...KINDS.map((kind) => largest('id', kind)),
      ),
      runningMs: largest('running_ms', 'streams'),
    };
  }

  private measure(): void {
    const [pages, freePages] = ['page_count', 'freelist_count'].map(
      (name) => this.sql(`PRAGMA ${name}`).pluck().get() as number,
    );
    this.size = { fileBytes: pages * PAGE_BYTES, usedBytes: (pages - freePages) * PAGE_BYTES };
  }

  private sql(text: string): Statement {
    let statement = this.statements.get(text);
    if (!statement) {
      statement = this.database.prepare(text);
      this.statements.set(text, statement);
    }
    return statement;
  }
}

function parseStored<Value>(json: unknown): Value {
  try {
    return JSON.parse(String(json));
  } catch {
    return damaged();
  }
}

function damaged(): never {
  throw new Sqlite.SqliteError('the outbox contradicts itself', 'SQLITE_CORRUPT');
}
