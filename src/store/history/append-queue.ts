import type { Frame, FrameLayout } from '../../asset/frame.js';
import type { Database } from '../database.js';
import { type RecentRow, recentRowOf } from './recent.js';
import { shapeId, shapeOf } from './shapes.js';

const MAX_QUEUED_BYTES = 32e6;
/** What the heap holds for a queued frame, beside its values. */
const ENTRY_OVERHEAD_BYTES = 250;
/** Keeps the commit after a long fault short. The next ones take the rest. */
const MAX_COMMIT_ROWS = 20_000;

interface Entry extends RecentRow {
  readonly layout: FrameLayout;
}

/** Live frames on their way to the file. When it is full, the oldest are dropped and counted. */
export class AppendQueue {
  readonly #database: Database;
  readonly #shapeIds = new WeakMap<FrameLayout, number>();
  readonly #entries: Entry[] = [];
  #bytes = 0;
  #dropped = 0;

  constructor(database: Database) {
    this.#database = database;
  }

  get pending(): number {
    return this.#entries.length;
  }

  get dropped(): number {
    return this.#dropped;
  }

  push(layout: FrameLayout, frame: Frame): void {
    const entry = { layout, ...recentRowOf(frame) };
    this.#entries.push(entry);
    this.#bytes += entryBytes(entry);
    while (this.#bytes > MAX_QUEUED_BYTES) {
      // A share at once, since each removal moves all the others.
      const count = Math.ceil(this.#entries.length / 50);
      this.#remove(count);
      this.#dropped += count;
    }
  }

  /** If the commit throws, the frames stay queued. */
  commit(): void {
    const entries = this.#entries.slice(0, MAX_COMMIT_ROWS);
    if (entries.length === 0) return;
    const database = this.#database;
    const newIds = new Map<FrameLayout, number>();
    const insert = database.prepare('INSERT INTO recent VALUES (NULL, ?, ?, ?, ?)');
    database
      .transaction(() => {
        for (const { layout, timeMs, numbers, texts } of entries) {
          let id = this.#shapeIds.get(layout) ?? newIds.get(layout);
          if (id === undefined) {
            id = shapeId(database, shapeOf(layout));
            newIds.set(layout, id);
          }
          insert.run(id, timeMs, numbers, texts);
        }
      })
      .immediate();
    for (const [layout, id] of newIds) this.#shapeIds.set(layout, id);
    this.#remove(entries.length);
  }

  #remove(count: number): void {
    for (const entry of this.#entries.splice(0, count)) this.#bytes -= entryBytes(entry);
  }
}

function entryBytes({ numbers, texts }: RecentRow): number {
  return ENTRY_OVERHEAD_BYTES + numbers.length + (texts?.length ?? 0);
}
