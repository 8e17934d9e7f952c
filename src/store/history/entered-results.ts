import { type Frame, type FrameLayout, frameTimeMs } from '../../asset/frame.js';
import type { Database } from '../database.js';
import type { Run } from './extent.js';
import type { HistoryLimits } from './schema.js';

const MAX_QUEUED = 10_000;
/** Entered results may fill this share of `maxBytes`. Past it the oldest entries go. */
const SPACE_SHARE = 0.05;
const ROW_BYTES = 100;
/** The daemon asks for a summary every minute, and must not read more than this for it. */
const MOST_SUMMARISED_SINGLY = 1000;

/** A lab result that a person or a laboratory's system sent. Null withdraws one. */
export interface EnteredResult {
  readonly asset: string;
  readonly from: string;
  readonly sampledAtMs: number;
  readonly value: number | string | null;
}

/** An entered result in its place in a frame. */
export interface EnteredCell {
  readonly timeMs: number;
  readonly slot: number;
  readonly value: number | string | null;
}

/** Entered results on their way to the file. They are only appended, and the later one stands. */
export class EntryQueue {
  readonly #database: Database;
  readonly #mostRows: number;
  #entries: EnteredResult[] = [];

  constructor(database: Database, { maxBytes }: HistoryLimits) {
    this.#database = database;
    this.#mostRows = Math.ceil((SPACE_SHARE * maxBytes) / ROW_BYTES);
  }

  get entries(): readonly EnteredResult[] {
    return this.#entries;
  }

  /** False when the queue is full. */
  push(entry: EnteredResult): boolean {
    return this.#entries.length < MAX_QUEUED && this.#entries.push(entry) > 0;
  }

  /** If the commit throws, the entries stay queued. */
  commit(): void {
    if (this.#entries.length === 0) return;
    const database = this.#database;
    const insert = database.prepare(
      'INSERT INTO entered VALUES (NULL, :asset, :from, :sampledAtMs, :value)',
    );
    database
      .transaction(() => {
        for (const entry of this.#entries) insert.run(entry);
        database
          .prepare('DELETE FROM entered WHERE id <= last_insert_rowid() - ?')
          .run(this.#mostRows);
      })
      .immediate();
    this.#entries = [];
  }
}

/** In time order, and within one frame in the order of entry. */
export function readEntered(
  database: Database,
  layout: FrameLayout,
  fromMs = -Number.MAX_VALUE,
  toMs = Number.MAX_VALUE,
): EnteredCell[] {
  const entries = database
    .prepare<[string, number, number], EnteredResult>(
      `SELECT asset, tag AS "from", sampled_ms AS sampledAtMs, value FROM entered
       WHERE asset = ? AND sampled_ms > ? AND sampled_ms <= ? ORDER BY id`,
    )
    .all(layout.name, fromMs - layout.sampleMs, toMs);
  return cellsOf(entries, layout).filter(({ timeMs }) => timeMs >= fromMs && timeMs <= toMs);
}

/** Where the layout has entered results: a run for each, or for each tag where there are many. */
export function readEnteredRuns(
  database: Database,
  layout: FrameLayout,
): (Run & { readonly from: string })[] {
  const { name, inputs, sampleMs } = layout;
  const tags = database
    .prepare<[string], Run & { from: string }>(
      `SELECT tag AS "from", min(sampled_ms) AS firstMs, max(sampled_ms) AS lastMs, count(*) AS frames
       FROM entered WHERE asset = ? GROUP BY tag`,
    )
    .all(name);
  if (tags.reduce((sum, { frames }) => sum + frames, 0) > MOST_SUMMARISED_SINGLY) {
    return tags
      .filter(({ from }) => inputs.some((input) => input.from === from))
      .map((run) => ({
        ...run,
        firstMs: frameTimeMs(run.firstMs, sampleMs),
        lastMs: frameTimeMs(run.lastMs, sampleMs),
      }));
  }
  return readEntered(database, layout).flatMap(({ timeMs, slot, value }) =>
    value === null ? [] : { from: inputs[slot].from, firstMs: timeMs, lastMs: timeMs, frames: 1 },
  );
}

/** The last value that was entered for that tag. Withdrawals do not count. */
export function readLastEntered(
  database: Database,
  asset: string,
  from: string,
): number | string | undefined {
  return database
    .prepare<[string, string], number | string>(
      `SELECT value FROM entered WHERE asset = ? AND tag = ? AND value IS NOT NULL
       ORDER BY sampled_ms DESC LIMIT 1`,
    )
    .pluck()
    .get(asset, from);
}

export function cellsOf(entries: readonly EnteredResult[], layout: FrameLayout): EnteredCell[] {
  return entries
    .filter(({ asset }) => asset === layout.name)
    .flatMap(({ from, sampledAtMs, value }) =>
      layout.inputs.flatMap((input, slot) =>
        input.from === from
          ? { timeMs: frameTimeMs(sampledAtMs, layout.sampleMs), slot, value }
          : [],
      ),
    )
    .sort((a, b) => a.timeMs - b.timeMs);
}

/** Lays the cells over the frames, whatever those hold. A result where there is no frame makes one. */
export function* withEntered(
  frames: Iterable<Frame>,
  cells: readonly EnteredCell[],
  width: number,
): Generator<Frame> {
  let next = 0;
  const overlaid = ({ timeMs, values, texts: stored }: Frame): Frame => {
    const texts = new Map(stored);
    for (; cells[next]?.timeMs === timeMs; next++) {
      const { slot, value } = cells[next];
      values[slot] = typeof value === 'number' ? value : Number.NaN;
      if (typeof value === 'string') texts.set(slot, value);
      else texts.delete(slot);
    }
    return { timeMs, values, texts: texts.size > 0 ? texts : undefined };
  };
  function* aloneBefore(untilMs: number): Generator<Frame> {
    while (next < cells.length && cells[next].timeMs < untilMs) {
      const values = new Float64Array(width).fill(Number.NaN);
      const frame = overlaid({ timeMs: cells[next].timeMs, values });
      if (frame.texts || !values.every(Number.isNaN)) yield frame;
    }
  }
  for (const frame of frames) {
    if (cells[next]?.timeMs < frame.timeMs) yield* aloneBefore(frame.timeMs);
    yield cells[next]?.timeMs === frame.timeMs ? overlaid(frame) : frame;
  }
  yield* aloneBefore(Number.POSITIVE_INFINITY);
}
