import { columnOf, type Table } from '../table.js';
import { bandSide } from './bands.js';
import type { Period } from './contrast.js';
import { DAY_MS } from './pace.js';
import type { Band } from './settings.js';

/** A value that lasts this long on average is a lab result, or as good as one. */
const RESULT_MS = DAY_MS / 6;

/**
 * Cuts history into periods by a band. A lab result speaks for the day before it was sampled, or
 * back to the result before; a tag that is measured all the time is judged by its daily mean.
 */
export function bandPeriods(table: Table, usable: Uint8Array, band: Band): Period[] {
  const { timesMs } = table;
  const column = columnOf(table, band.tag);
  const changes: number[] = [];
  for (let row = 0; row < column.length; row++) {
    if (!usable[row] || !Number.isFinite(column[row])) continue;
    if (column[row] !== column[changes.at(-1) ?? -1]) changes.push(row);
  }
  if (changes.length < 2) return [];
  const spanMs = timesMs[changes[changes.length - 1]] - timesMs[changes[0]];
  if (spanMs / changes.length < RESULT_MS) return dailyPeriods(timesMs, column, changes, band);
  return changes.map((row, at) => {
    const earliest = at === 0 ? 0 : changes[at - 1] + 1;
    let from = row;
    while (from > earliest && timesMs[row] - timesMs[from - 1] < DAY_MS) from--;
    return { kind: bandSide(band, column[row]) ?? 'usual', from, to: row + 1 };
  });
}

function dailyPeriods(
  timesMs: Float64Array,
  column: Float64Array,
  rows: readonly number[],
  band: Band,
): Period[] {
  const dayOf = (at: number): number => Math.floor(timesMs[rows[at]] / DAY_MS);
  const periods: Period[] = [];
  for (let first = 0, at = 0, total = 0; at < rows.length; at++) {
    total += column[rows[at]];
    if (at + 1 < rows.length && dayOf(at + 1) === dayOf(at)) continue;
    const kind = bandSide(band, total / (at + 1 - first)) ?? 'usual';
    periods.push({ kind, from: rows[first], to: rows[at] + 1 });
    [first, total] = [at + 1, 0];
  }
  return periods;
}
