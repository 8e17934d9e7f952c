import { columnOf, type Table } from '../table.js';
import type { FrozenModel } from './detector.js';
import {
  isFrozen,
  isLively,
  type Movement,
  newMovement,
  observe,
  type RunLimits,
  runLimitsAt,
} from './movement.js';

export interface FrozenStretch {
  readonly tag: string;
  readonly value: number;
  readonly fromRow: number;
  /** Inclusive. */
  readonly toRow: number;
}

export interface FrozenHistory {
  readonly table: Table;
  /** 1 for each row in which the asset was running. */
  readonly usable: Uint8Array;
  readonly sampleMs: number;
}

interface Scan {
  readonly movement: Movement;
  readonly stretches: Omit<FrozenStretch, 'tag'>[];
  /** The first row, in the order of the scan, by which the tag had moved like a measurement. */
  readonly livelyRow: number | undefined;
}

/** Finds each frozen stretch from its first row, and gives the state at the end of history. */
export function findFrozen(
  tags: readonly string[],
  { table, usable, sampleMs }: FrozenHistory,
): { model: FrozenModel; stretches: FrozenStretch[] } {
  const limits = runLimitsAt(sampleMs);
  const found = tags.map((tag) => {
    const column = columnOf(table, tag);
    const { movement, stretches, livelyRow } = scan(column, usable, limits, 1);
    // What was flat before the tag had shown how it moves can only be seen from the other side.
    const early =
      livelyRow === undefined
        ? []
        : scan(column, usable, limits, -1).stretches.filter(({ toRow }) => toRow < livelyRow);
    const all = [...early.reverse(), ...stretches].map((stretch) => ({ tag, ...stretch }));
    return { tag, movement, stretches: all };
  });
  return {
    model: { sampleMs, tags: found.map(({ tag, movement }) => ({ tag, movement })) },
    stretches: found.flatMap(({ stretches }) => stretches),
  };
}

function scan(column: Float64Array, usable: Uint8Array, limits: RunLimits, step: 1 | -1): Scan {
  const movement = newMovement();
  const stretches: { value: number; fromRow: number; toRow: number }[] = [];
  let livelyRow: number | undefined;
  let runStartRow = 0;
  for (let row = step > 0 ? 0 : column.length - 1; row >= 0 && row < column.length; row += step) {
    if (!usable[row] || !Number.isFinite(column[row])) continue;
    observe(movement, column[row], limits);
    if (movement.run === 1) runStartRow = row;
    if (livelyRow === undefined && isLively(movement, limits)) livelyRow = row;
    if (!isFrozen(movement)) continue;
    if (movement.run === movement.frozenAt) {
      stretches.push({ value: movement.value, fromRow: runStartRow, toRow: runStartRow });
    }
    stretches[stretches.length - 1][step > 0 ? 'toRow' : 'fromRow'] = row;
  }
  return { movement, stretches, livelyRow };
}
