import type { SlotOf } from '../table.js';
import type { ConditionSettings } from './settings.js';

/** Each condition tag's range. A discrete tag's two ends are the same. */
export type Condition = Readonly<Record<string, readonly [low: number, high: number]>>;

/** How far past its edge, in widths, a value must go to leave a condition. */
const EDGE_MARGIN = 0.2;

export function cellIndex(value: number, width: number | null): number {
  // 0.3 / 0.1 is a hair under 3. Adding 0 turns -0, which JSON cannot hold, into 0.
  return (width === null ? value : Math.floor(value / width + 1e-9)) + 0;
}

export function conditionOf(
  tags: readonly ConditionSettings[],
  cell: readonly number[],
): Condition {
  const edge = (index: number, width: number): number => Number((index * width).toPrecision(12));
  return Object.fromEntries(
    tags.map(({ tag, width }, at) => [
      tag,
      width === null ? [cell[at], cell[at]] : [edge(cell[at], width), edge(cell[at] + 1, width)],
    ]),
  );
}

export function rangeText([low, high]: readonly [number, number]): string {
  return low === high ? `${low}` : `${low} to ${high}`;
}

export function conditionText(condition: Condition): string {
  return Object.entries(condition)
    .map(([tag, range]) => `${tag} ${rangeText(range)}`)
    .join(', ');
}

/** Follows the present condition, without flapping while a value wavers at an edge. */
export class ConditionTracker {
  condition: Condition | null = null;
  /** The cell's indices joined by commas. */
  key = '';
  readonly #tags: readonly ConditionSettings[];
  readonly #slots: readonly number[];
  readonly #cell: number[];

  constructor(tags: readonly ConditionSettings[], slotOf: SlotOf) {
    this.#tags = tags;
    this.#slots = tags.map(({ tag }) => slotOf(tag));
    this.#cell = tags.map(() => Number.NaN);
  }

  step(values: Float64Array): void {
    const cell = this.#cell;
    for (let at = 0; at < cell.length; at++) {
      const value = values[this.#slots[at]];
      const { width } = this.#tags[at];
      if (!Number.isFinite(value)) {
        this.condition = null;
        return;
      }
      const stays =
        width === null
          ? value === cell[at]
          : Math.abs(value / width - cell[at] - 0.5) <= 0.5 + EDGE_MARGIN;
      if (stays) continue;
      cell[at] = cellIndex(value, width);
      this.condition = null;
    }
    if (this.condition) return;
    this.condition = conditionOf(this.#tags, cell);
    this.key = cell.join();
  }
}
