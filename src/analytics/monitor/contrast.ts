import { mean, standardDeviation } from '../../numerics/summary-statistics.js';
import type { Table } from '../table.js';

export type PeriodKind = 'good' | 'usual' | 'bad';

/** The rows from `from` up to, but not including, `to`. */
export interface Period {
  readonly kind: PeriodKind;
  readonly from: number;
  readonly to: number;
}

export interface InputContrast {
  readonly tag: string;
  /** The mean of its periods' means; null where there was no such period. */
  readonly means: Record<PeriodKind, number | null>;
  /** The standard deviation between periods of one kind. */
  readonly spread: number;
  /** The kinds in which it differs from the rest by more than chance would give. */
  readonly differsIn: ('good' | 'bad')[];
  /** The largest such difference, in standard errors. */
  readonly strength: number;
}

export interface Contrast {
  readonly periods: Record<PeriodKind, number>;
  /** Strongest first. */
  readonly inputs: InputContrast[];
}

/** In standard errors. Many inputs are tried, so the usual 2 would find something every time. */
const CLEAR_STRENGTH = 3.5;

/**
 * How inputs differ between good, usual and bad periods. The unit of evidence is a period, such as
 * an episode or the time that one lab result speaks for, and never a frame.
 */
export function contrastPeriods(
  table: Table,
  periods: readonly Period[],
  usable: Uint8Array,
  inputs: readonly string[],
): Contrast {
  const ofKind = <Value>(make: (these: Period[]) => Value): Record<PeriodKind, Value> => {
    const of = (kind: PeriodKind): Value => make(periods.filter((period) => period.kind === kind));
    return { good: of('good'), usual: of('usual'), bad: of('bad') };
  };
  const contrasts = inputs.flatMap((tag) => {
    const column = table.columns.get(tag);
    if (!column) return [];
    const levels = ofKind((these) =>
      these.map((period) => meanOver(column, period, usable)).filter(Number.isFinite),
    );
    return contrastOf(tag, levels) ?? [];
  });
  contrasts.sort((a, b) => b.strength - a.strength);
  return { periods: ofKind((these) => these.length), inputs: contrasts };
}

function contrastOf(tag: string, levels: Record<PeriodKind, number[]>): InputContrast | undefined {
  const groups = Object.values(levels).filter((group) => group.length > 0);
  const freedom = groups.reduce((total, group) => total + group.length - 1, 0);
  const squares = groups.reduce(
    (total, group) => total + group.length * standardDeviation(group) ** 2,
    0,
  );
  const spread = Math.sqrt(squares / freedom);
  if (groups.length < 2 || !(spread > 0 && spread < Infinity)) return undefined;
  const strengthOf = (kind: 'good' | 'bad'): number => {
    const these = levels[kind];
    const others =
      levels.usual.length > 0 ? levels.usual : levels[kind === 'good' ? 'bad' : 'good'];
    const error = spread * Math.sqrt(1 / these.length + 1 / others.length);
    // With few periods the spread is itself uncertain: this is close to Student's correction.
    return Math.abs(mean(these) - mean(others)) / error / (1 + 5 / freedom) || 0;
  };
  const meanOrNull = (group: number[]): number | null => (group.length > 0 ? mean(group) : null);
  return {
    tag,
    means: {
      good: meanOrNull(levels.good),
      usual: meanOrNull(levels.usual),
      bad: meanOrNull(levels.bad),
    },
    spread,
    differsIn: (['good', 'bad'] as const).filter((kind) => strengthOf(kind) > CLEAR_STRENGTH),
    strength: Math.max(strengthOf('good'), strengthOf('bad')),
  };
}

function meanOver(column: Float64Array, { from, to }: Period, usable: Uint8Array): number {
  let [total, count] = [0, 0];
  for (let row = from; row < to; row++) {
    if (!usable[row] || !Number.isFinite(column[row])) continue;
    total += column[row];
    count++;
  }
  return total / count;
}
