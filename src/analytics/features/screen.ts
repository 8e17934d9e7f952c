import { findFrozen } from '../frozen/find.js';
import { columnOf, type Table } from '../table.js';

/** A column that differs from its commonest value in fewer rows than this shows no effect. */
const LEAST_VARYING_SHARE = 0.01;

/** How a column behaves while the plant runs. Shares are of the running rows. */
export interface Screened {
  readonly tag: string;
  /** With no value where it is frozen. */
  readonly values: Float64Array;
  readonly missingShare: number;
  readonly frozenShare: number;
  /** How often it equals the row before, as a setting does and the weather does not. */
  readonly heldShare: number;
  /** Set where it has one value, or as good as one. */
  readonly constantAt?: number;
}

/** Selection by variance. Frozen stretches are blanked in the table itself. */
export function screenColumn(
  tag: string,
  table: Table,
  running: Uint8Array,
  sampleMs: number,
): Screened {
  const values = columnOf(table, tag);
  const counts = { running: 0, known: 0, held: 0, frozen: 0 };
  // Boyer and Moore's vote finds the value that most rows have, if there is one.
  const vote = { value: Number.NaN, lead: 0 };
  let last = Number.NaN;
  for (let row = 0; row < values.length; row++) {
    counts.running += running[row];
    if (!running[row] || Number.isNaN(values[row])) continue;
    counts.known++;
    if (values[row] === last) counts.held++;
    last = values[row];
    if (vote.lead === 0) vote.value = last;
    vote.lead += last === vote.value ? 1 : -1;
  }
  let varying = 0;
  for (let row = 0; row < values.length; row++) {
    if (running[row] && Math.abs(values[row] - vote.value) > 0) varying++;
  }
  const { stretches } = findFrozen([tag], { table, usable: running, sampleMs });
  for (const { fromRow, toRow } of stretches) {
    for (let row = fromRow; row <= toRow; row++) {
      if (running[row] && !Number.isNaN(values[row])) counts.frozen++;
      values[row] = Number.NaN;
    }
  }
  return {
    tag,
    values,
    missingShare: 1 - counts.known / counts.running,
    frozenShare: counts.frozen / counts.running,
    heldShare: counts.held / counts.known,
    ...(varying < LEAST_VARYING_SHARE * counts.known && { constantAt: vote.value }),
  };
}
