import { DAY_MS } from './time-cell.js';

export interface TimedValues {
  readonly timeMs: number;
  readonly values: Float64Array;
}

interface HeldRow extends TimedValues {
  readonly repeatsAfterMs: number;
}

/** The share of steps that may go against a file's direction for it to count as ordered. */
const MAX_DISORDER = 0.1;

/** Places rows in the hour that comes twice at the end of summer time, by their order in the file. */
export class RepeatedHour {
  readonly #heldByDay = new Map<number, HeldRow[]>();
  #previousMs = Number.NaN;
  #rises = 0;
  #falls = 0;

  /** Every row of the series passes through here, so that its direction is known. */
  follow(timeMs: number): void {
    if (timeMs > this.#previousMs) this.#rises++;
    else if (timeMs < this.#previousMs) this.#falls++;
    this.#previousMs = timeMs;
  }

  /** `timeMs` is the earlier of the row's two possible instants. */
  hold(timeMs: number, repeatsAfterMs: number, values: Float64Array): void {
    const day = Math.floor(timeMs / DAY_MS);
    const key = [day - 1, day + 1].find((near) => this.#heldByDay.has(near)) ?? day;
    const held = this.#heldByDay.get(key) ?? [];
    held.push({ timeMs, repeatsAfterMs, values: values.slice() });
    this.#heldByDay.set(key, held);
  }

  /** `unplaced` counts the rows whose order does not show which of the two hours they are in. */
  settle(): { placed: TimedValues[]; unplaced: number } {
    const [fewer, more] = [this.#rises, this.#falls].sort((a, b) => a - b);
    const isOrdered = fewer <= MAX_DISORDER * more + this.#heldByDay.size && more > fewer;
    const placed: TimedValues[] = [];
    let unplaced = 0;
    for (const held of this.#heldByDay.values()) {
      const rows = this.#falls > this.#rises ? held.toReversed() : held;
      const turn = isOrdered ? turnOf(rows) : undefined;
      if (turn === undefined) {
        unplaced += rows.length;
        continue;
      }
      for (const [at, { timeMs, repeatsAfterMs, values }] of rows.entries()) {
        placed.push({ timeMs: at < turn ? timeMs : timeMs + repeatsAfterMs, values });
      }
    }
    return { placed, unplaced };
  }
}

/** Where the clock went back, if it did so exactly once. */
function turnOf(rows: readonly HeldRow[]): number | undefined {
  if (rows.length === 2 && rows[0].timeMs === rows[1].timeMs) return 1;
  const turns = rows.flatMap((row, at) => (at > 0 && row.timeMs < rows[at - 1].timeMs ? [at] : []));
  return turns.length === 1 ? turns[0] : undefined;
}
