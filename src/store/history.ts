import { existsSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { Frame, FrameLayout } from '../asset/frame.js';
import type { LabResult } from '../asset/lab-results.js';
import { UserError } from '../user-error.js';
import {
  type Database,
  isLocked,
  neverWaitForLocks,
  openDatabase,
  openDatabaseIfPresent,
} from './database.js';
import { AppendQueue } from './history/append-queue.js';
import { Compaction } from './history/compaction.js';
import {
  cellsOf,
  type EnteredResult,
  EntryQueue,
  readLastEntered,
  withEntered,
} from './history/entered-results.js';
import type { NewestWindow } from './history/extent.js';
import { deleteSomeHidden, HIDDEN, lockImports } from './history/import-lock.js';
import {
  type HistorySummary,
  inputAlone,
  onlyValue,
  readFrames,
  readLastShown,
  readLastValue,
  readResults,
  readSummary,
  type TimeRange,
} from './history/reading.js';
import { RecentIndex } from './history/recent.js';
import { expireSome, releaseSomePages, shrinkSome } from './history/retention.js';
import {
  bytesInUse,
  checkTables,
  explainFault,
  type HistoryLimits,
  historyPath,
  LAST_IMPORT,
  MIGRATIONS,
  selectNumber,
} from './history/schema.js';
import { holdRoomToStart, releaseRoomToStart } from './history/start-reserve.js';
import { openOrSetAside } from './set-aside.js';

export type { HistoryLimits, HistorySummary, TimeRange };

export interface HistoryStatus {
  readonly bytes: number;
  /** Frames that wait for a commit. */
  readonly pending: number;
  /** Frames lost since opening, because the queue was full. */
  readonly dropped: number;
  /** Why the last write failed, until one succeeds. */
  readonly fault?: string;
  /** Where a corrupt file was moved on opening. */
  readonly setAsidePath?: string;
}

/** A longer pause between two calls of `maintain` is taken for a step of the clock. */
const MAX_RUNNING_STEP_MS = 3_600_000;
const SAVE_RUNNING_EVERY_MS = 600_000;
const CLOSING_WAIT_MS = 2000;
const MAX_SPARE_BYTES = 64e6;
const PAGE_BYTES = 4096;

/** Reads the raw frames of assets. */
export class HistoryReader {
  protected readonly dataFolder: string;
  protected readonly database: Database;
  protected readonly recent: RecentIndex;

  constructor(dataFolder: string, database: Database) {
    this.dataFolder = dataFolder;
    this.database = database;
    this.recent = new RecentIndex(database);
  }

  /** In time order, from one snapshot. Finish or leave the loop, which lets the snapshot go. */
  *frames(layout: FrameLayout, range: TimeRange = {}, following?: RecentIndex): Generator<Frame> {
    const path = historyPath(this.dataFolder);
    if (!existsSync(path)) return;
    // A connection of its own, so that appending can go on between two frames.
    const snapshot = openDatabase(path, MIGRATIONS);
    try {
      snapshot.exec('BEGIN');
      yield* readFrames(snapshot, layout, range, following);
    } catch (error) {
      throw explainFault(path, error);
    } finally {
      snapshot.close();
    }
  }

  /** `window` bounds the frames that are counted, and their first time. */
  summary(layout: FrameLayout, window?: NewestWindow): HistorySummary {
    return this.inSnapshot(() => readSummary(this.database, this.recent, layout, window));
  }

  /** The value of that input in one frame. */
  valueAt(layout: FrameLayout, slot: number, timeMs: number): number | string | undefined {
    const range = { fromMs: timeMs, toMs: timeMs };
    const [frame] = this.inSnapshot(() => [
      ...readFrames(this.database, inputAlone(layout, slot), range, this.recent),
    ]);
    return frame && onlyValue(frame);
  }

  lastEntered({ name, inputs }: FrameLayout, slot: number): number | string | undefined {
    return this.inSnapshot(() => readLastEntered(this.database, name, inputs[slot].from));
  }

  /** The latest value of that input from a source or a file. */
  lastValue(layout: FrameLayout, slot: number): number | string | undefined {
    return this.inSnapshot(() => readLastValue(this.database, this.recent, layout, slot));
  }

  status(): HistoryStatus {
    return { bytes: this.database.memory ? 0 : bytesInUse(this.database), pending: 0, dropped: 0 };
  }

  close(): void {
    this.database.close();
  }

  protected inSnapshot<Result>(read: () => Result): Result {
    try {
      return this.database.transaction(read)();
    } catch (error) {
      throw explainFault(this.database.name, error);
    }
  }
}

/** The daemon's side of history.db. No write here waits for a lock or throws for a full disk. */
export class History extends HistoryReader {
  readonly #limits: HistoryLimits;
  readonly #queue: AppendQueue;
  readonly #entries: EntryQueue;
  readonly #compaction: Compaction;
  readonly #setAsidePath: string | undefined;
  #fault: string | undefined;
  #runningMs: number;
  #savedRunningMs: number;
  #lastNowMs: number | undefined;

  /** Creates the file if need be. A corrupt one is set aside: see `status`. */
  static open(dataFolder: string, limits: HistoryLimits): History {
    const path = historyPath(dataFolder);
    let setAsidePath: string | undefined;
    const open = (): History => {
      const database = openDatabase(path, MIGRATIONS);
      try {
        checkTables(database);
        return new History(dataFolder, database, limits, setAsidePath);
      } catch (error) {
        database.close();
        throw error;
      }
    };
    try {
      releaseRoomToStart(dataFolder);
      return openOrSetAside(path, open, (asidePath) => {
        setAsidePath = asidePath;
      });
    } catch (error) {
      throw explainFault(path, error);
    }
  }

  /** For commands that change nothing. Where there is no file, none is made. */
  static read(dataFolder: string): HistoryReader {
    const path = historyPath(dataFolder);
    try {
      return new HistoryReader(dataFolder, openDatabaseIfPresent(path, MIGRATIONS));
    } catch (error) {
      throw explainFault(path, error);
    }
  }

  private constructor(
    dataFolder: string,
    database: Database,
    limits: HistoryLimits,
    setAsidePath: string | undefined,
  ) {
    super(dataFolder, database);
    this.#limits = limits;
    this.#setAsidePath = setAsidePath;
    this.#queue = new AppendQueue(database);
    this.#entries = new EntryQueue(database, limits);
    this.#compaction = new Compaction(database, this.recent, limits);
    this.#runningMs = selectNumber(database, 'SELECT running_ms FROM state');
    this.#savedRunningMs = this.#runningMs;
    database.pragma('journal_size_limit = 8000000');
    database.pragma('cache_size = -2000');
    this.recent.refresh();
    neverWaitForLocks(database);
  }

  /** The daemon alone writes recent rows, so its index spares a scan of every asset's. */
  override frames(layout: FrameLayout, range?: TimeRange): Generator<Frame> {
    return super.frames(layout, range, this.recent);
  }

  /** Queues a copy of a raw frame. Readers see it after `flush`. */
  append(layout: FrameLayout, frame: Frame): void {
    this.#queue.push(layout, frame);
  }

  /** Queues a lab result. False when too many are waiting for a commit. */
  enter(result: EnteredResult): boolean {
    return this.#entries.push(result);
  }

  /** It knows the entered results that are still queued. */
  override valueAt(layout: FrameLayout, slot: number, timeMs: number): number | string | undefined {
    const queued = cellsOf(this.#entries.entries, layout).findLast(
      (cell) => cell.slot === slot && cell.timeMs === timeMs,
    );
    return queued ? (queued.value ?? undefined) : super.valueAt(layout, slot, timeMs);
  }

  /** One commit for all assets. What cannot be written now stays queued. */
  flush(): void {
    if (this.#queue.pending + this.#entries.entries.length === 0) return;
    this.#tryWriting(() => {
      this.#entries.commit();
      this.#queue.commit();
      this.#fault = undefined;
      return true;
    });
  }

  /** A short step of upkeep, for every second or so. True means that more may be waiting. */
  maintain(nowMs: number): boolean {
    const stepMs = nowMs - (this.#lastNowMs ?? nowMs);
    if (stepMs > 0 && stepMs <= MAX_RUNNING_STEP_MS) this.#runningMs += stepMs;
    this.#lastNowMs = nowMs;
    const { database } = this;
    const limits = this.#limits;
    const sparePages = Math.ceil(Math.min(MAX_SPARE_BYTES, limits.maxBytes / 20) / PAGE_BYTES);
    const steps = [
      () => expireSome(database, limits, nowMs, this.#runningMs),
      () => this.#compaction.step(this.#runningMs),
      () => shrinkSome(database, limits),
      () => this.#clearAfterImport(),
      () => releaseSomePages(database, sparePages),
      () => this.#runningMs - this.#savedRunningMs >= SAVE_RUNNING_EVERY_MS && this.#saveRunning(),
    ];
    return steps.map((step) => this.#tryWriting(step)).includes(true);
  }

  /** Rises with each import. */
  get importCount(): number {
    return selectNumber(this.database, `SELECT ${LAST_IMPORT}`);
  }

  /** The results of a lab tag that were sampled in that range, oldest first. */
  results(
    layout: FrameLayout,
    slot: number,
    range: Required<Pick<TimeRange, 'fromMs' | 'toMs'>>,
  ): LabResult[] {
    const queued = cellsOf(this.#entries.entries, inputAlone(layout, slot));
    const frames = this.inSnapshot(() => [
      ...withEntered(readResults(this.database, this.recent, layout, slot, range), queued, 1),
    ]);
    const tag = layout.inputs[slot].name;
    return frames.map((frame) => ({
      tag,
      value: onlyValue(frame) ?? null,
      sampledAtMs: frame.timeMs,
    }));
  }

  /**
   * The values of a lab tag that are no new result if its source shows them first. A damaged block
   * shows in `status`, and does not keep an asset from starting.
   */
  lastShown(layout: FrameLayout, slot: number): (number | string)[] {
    this.flush();
    try {
      return this.inSnapshot(() => readLastShown(this.database, this.recent, layout, slot));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.#fault = error.message;
      return [];
    }
  }

  override status(): HistoryStatus {
    const { pending, dropped } = this.#queue;
    return {
      ...super.status(),
      pending,
      dropped,
      fault: this.#fault,
      setAsidePath: this.#setAsidePath,
    };
  }

  /** Writes what is queued, waiting briefly for a lock. */
  override close(): void {
    if (!this.database.open) return;
    this.database.pragma(`busy_timeout = ${CLOSING_WAIT_MS}`);
    for (let before = Number.POSITIVE_INFINITY; this.#queue.pending < before; this.flush()) {
      before = this.#queue.pending;
    }
    if (this.#runningMs > this.#savedRunningMs) this.#tryWriting(() => this.#saveRunning());
    super.close();
    holdRoomToStart(this.dataFolder);
  }

  #saveRunning(): boolean {
    this.database.prepare('UPDATE state SET running_ms = ?').run(this.#runningMs);
    this.#savedRunningMs = this.#runningMs;
    return false;
  }

  #clearAfterImport(): boolean {
    if (!selectNumber(this.database, `SELECT 1 FROM blocks WHERE ${HIDDEN} LIMIT 1`)) return false;
    const lock = lockImports(this.dataFolder, 0);
    try {
      return lock !== undefined && deleteSomeHidden(this.database);
    } finally {
      lock?.close();
    }
  }

  #tryWriting(write: () => boolean): boolean {
    try {
      return write();
    } catch (error) {
      if (!(error instanceof Sqlite.SqliteError)) throw error;
      if (!isLocked(error)) this.#fault = explainFault(this.database.name, error).message;
      return false;
    }
  }
}
