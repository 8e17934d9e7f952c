// Curves are evaluated on ten-minute spells, and fitted on the hourly means of what they give.
// Hours average away sensor noise, which would flatten an effect; spells keep a move in mid-hour
// from looking like a setting in between.
import type { Observations } from '../../../numerics/drift-filter.js';
import {
  robustDeviation,
  spreadIndices,
  standardDeviation,
} from '../../../numerics/summary-statistics.js';
import { columnOf, type Table } from '../../table.js';

export const SPELL_MS = 600_000;
export const HOUR_MS = 3_600_000;
export const DAY_MS = 86_400_000;
/** The newest hours that are used. Older operation adds little, and describes another plant. */
const MAX_HOURS = 10_000;
const NOISE_SAMPLE = 5000;

/** Where each run of indices starts, and then where the last one ends. */
function runStarts(length: number, differs: (at: number) => boolean): number[] {
  const starts: number[] = [];
  for (let at = 0; at < length; at++) if (at === 0 || differs(at)) starts.push(at);
  return [...starts, length];
}

/** The newest of `rows` that are worth learning from. */
export function newestRows({ timesMs }: Table, rows: Uint32Array): Uint32Array {
  const hourOf = (at: number): number => Math.floor(timesMs[rows[at]] / HOUR_MS);
  const starts = runStarts(rows.length, (at) => hourOf(at) !== hourOf(at - 1));
  return rows.subarray(starts[Math.max(0, starts.length - 1 - MAX_HOURS)]);
}

export class Spells {
  readonly count: number;
  readonly timesMs: Float64Array;
  /** Times are in hours, and a full hour has weight 1. */
  readonly hours: Observations;
  /** For each hour, its day since the epoch. */
  readonly dayOfHour: Float64Array;
  readonly days: number;
  readonly #table: Table;
  readonly #rows: Uint32Array;
  readonly #starts: readonly number[];
  readonly #hourStarts: readonly number[];

  /** A spell ends early where one of `discreteTags` changes. */
  constructor(table: Table, rows: Uint32Array, sampleMs: number, discreteTags: readonly string[]) {
    const discrete = discreteTags.map((tag) => columnOf(table, tag));
    const spellOf = (at: number): number => Math.floor(table.timesMs[rows[at]] / SPELL_MS);
    this.#table = table;
    this.#rows = rows;
    this.#starts = runStarts(
      rows.length,
      (at) =>
        spellOf(at) !== spellOf(at - 1) ||
        discrete.some((column) => column[rows[at]] !== column[rows[at - 1]]),
    );
    this.count = this.#starts.length - 1;
    this.timesMs = this.meansOf(table.timesMs);
    const hourOf = (spell: number): number => Math.floor(this.timesMs[spell] / HOUR_MS);
    this.#hourStarts = runStarts(this.count, (spell) => hourOf(spell) !== hourOf(spell - 1));
    const times = this.hourly(this.timesMs).map((timeMs) => timeMs / HOUR_MS);
    const frames = (hour: number): number =>
      this.#starts[this.#hourStarts[hour + 1]] - this.#starts[this.#hourStarts[hour]];
    this.hours = {
      times,
      weights: times.map((_, hour) => Math.min(1, (frames(hour) * sampleMs) / HOUR_MS)),
    };
    this.dayOfHour = times.map((time) => Math.floor(time / 24));
    this.days = new Set(this.dayOfHour).size;
  }

  /** The tag's mean in each spell. */
  values(tag: string): Float64Array {
    return this.meansOf(columnOf(this.#table, tag));
  }

  /**
   * The white noise left in an hour's mean of the tag. Noise makes each change from frame to frame
   * undo part of the last, which real movement does not.
   */
  hourlyNoise(tag: string): number {
    const [rows, column] = [this.#rows, columnOf(this.#table, tag)];
    const firsts = spreadIndices(rows.length - 2, NOISE_SAMPLE);
    const changes = (from: number, to: number): number[] =>
      firsts.map((at) => column[rows[at + to]] - column[rows[at + from]]);
    const variance = robustDeviation(changes(0, 1)) ** 2 - robustDeviation(changes(0, 2)) ** 2 / 2;
    const whole = standardDeviation(firsts.map((at) => column[rows[at]])) ** 2;
    // A tag that is mostly new in each frame is no noisy sensor, but moves faster than the frames.
    if (!(variance > 0 && variance < whole / 2)) return 0;
    return Math.sqrt((variance * this.hours.times.length) / rows.length);
  }

  /** Each spell's mean of a column that has a value for each row of the table. */
  meansOf(column: Float64Array | Uint8Array): Float64Array {
    const [rows, starts] = [this.#rows, this.#starts];
    const means = new Float64Array(starts.length - 1);
    for (let spell = 0; spell < means.length; spell++) {
      // Summing differences gives a constant back exactly.
      const first = column[rows[starts[spell]]];
      let sum = 0;
      for (let at = starts[spell]; at < starts[spell + 1]; at++) sum += column[rows[at]] - first;
      means[spell] = first + sum / (starts[spell + 1] - starts[spell]);
    }
    return means;
  }

  hourly(ofSpells: Float64Array): Float64Array {
    const [starts, hourStarts] = [this.#starts, this.#hourStarts];
    const means = new Float64Array(hourStarts.length - 1);
    for (let hour = 0; hour < means.length; hour++) {
      let sum = 0;
      for (let spell = hourStarts[hour]; spell < hourStarts[hour + 1]; spell++) {
        sum += (starts[spell + 1] - starts[spell]) * ofSpells[spell];
      }
      means[hour] = sum / (starts[hourStarts[hour + 1]] - starts[hourStarts[hour]]);
    }
    return means;
  }

  /** What a first-order lag would make of the values, run forward or backward in time. */
  lagged(ofSpells: Float64Array, lagMs: number, direction: 1 | -1 = 1): Float64Array {
    const lagged = ofSpells.slice();
    for (let done = 1; done < this.count; done++) {
      const spell = direction === 1 ? done : this.count - 1 - done;
      const before = spell - direction;
      const kept = Math.exp(-Math.abs(this.timesMs[spell] - this.timesMs[before]) / lagMs);
      lagged[spell] += kept * (lagged[before] - lagged[spell]);
    }
    return lagged;
  }

  smoothed(ofSpells: Float64Array, spanMs: number): Float64Array {
    return this.lagged(this.lagged(ofSpells, spanMs), spanMs, -1);
  }
}
