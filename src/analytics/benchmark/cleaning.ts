import { pick, quantile, sortedValues, spreadIndices } from '../../numerics/summary-statistics.js';
import { columnOf, type Table } from '../table.js';
import type { BenchmarkModel, FrameCounts } from './model.js';
import type { BenchmarkSettings, Limit } from './settings.js';

export interface BenchmarkHistory {
  readonly table: Table;
  /** 1 where the asset was running and steady. */
  readonly usable: Uint8Array;
  readonly sampleMs: number;
  readonly limits: readonly Limit[];
}

export interface CleanHistory extends BenchmarkHistory {
  /** The rows of the table that are fit to learn from, in time order. */
  readonly rows: Uint32Array;
  /** For each row of the table, 1 where every limit is known to have held. */
  readonly withinLimits: Uint8Array;
  /** The context and lever tags that have values often enough to be of use. */
  readonly context: readonly string[];
  readonly levers: readonly string[];
  readonly stoppedBelow: BenchmarkModel['stoppedBelow'];
  readonly counts: FrameCounts;
  readonly warnings: readonly string[];
}

const LEAST_COVERAGE = 0.5;
/** A frame with a greater share of its tags missing is dropped rather than filled in. */
const MOST_MISSING = 1 / 3;
const SAMPLED_ROWS = 20_000;

/** Enough of `rows` to take a tag's measure. */
export function sampleOf(column: Float64Array, rows: Uint32Array): Float64Array {
  const sampled = spreadIndices(rows.length, SAMPLED_ROWS).map((at) => rows[at]);
  return pick(column, sampled);
}

/**
 * The value under which a tag shows a stopped plant. Only a tag whose running values keep well
 * clear of zero has one: for a temperature or a trace gas, zero is a value like any other.
 */
function stoppedFloor(sample: Float64Array): number | undefined {
  const values = sortedValues(sample);
  const nearZero = 0.05 * quantile(values, 0.98);
  const live = values.filter((value) => Math.abs(value) > nearZero);
  const level = quantile(live, 0.5);
  const low = live.filter((value) => value < 0.25 * level);
  return nearZero > 0 && level > 0 && low.length < 0.01 * live.length ? 0.1 * level : undefined;
}

function stoppedFloors(settings: BenchmarkSettings, table: Table, rows: Uint32Array) {
  // The first condition is the load. A later one, such as extraction steam, may well rest at zero.
  const load = settings.conditions.filter(({ width }) => width !== null).slice(0, 1);
  return [settings.objective, ...load.map(({ tag }) => tag)].flatMap((tag) => {
    const floor = stoppedFloor(sampleOf(columnOf(table, tag), rows));
    return floor === undefined ? [] : [[tag, floor] as const];
  });
}

function limitsHeld({ table, limits }: BenchmarkHistory, rows: Uint32Array): Uint8Array {
  const held = new Uint8Array(table.timesMs.length);
  let row = 0;
  const valueOfTag = (tag: string): number => columnOf(table, tag)[row];
  const holds = (limit: Limit): boolean => limit.margin(valueOfTag) >= 0;
  for (row of rows) held[row] = limits.every(holds) ? 1 : 0;
  return held;
}

export function keepRows(rows: Uint32Array, keeps: (row: number) => boolean): Uint32Array {
  const kept = new Uint32Array(rows.length);
  let count = 0;
  for (let at = 0; at < rows.length; at++) if (keeps(rows[at])) kept[count++] = rows[at];
  return kept.subarray(0, count);
}

export function cleanHistory(settings: BenchmarkSettings, history: BenchmarkHistory): CleanHistory {
  const { table, usable } = history;
  const { timesMs } = table;
  const columnsOf = (tags: readonly string[]) => tags.map((tag) => columnOf(table, tag));
  const missing = (columns: readonly Float64Array[], row: number): number =>
    columns.reduce((count, column) => count + (Number.isFinite(column[row]) ? 0 : 1), 0);

  const everyRow = new Uint32Array(timesMs.length).map((_, row) => row);
  const steady = keepRows(everyRow, (row) => usable[row] === 1);
  const included = keepRows(steady, (row) =>
    settings.exclude.every(({ fromMs, toMs }) => timesMs[row] < fromMs || timesMs[row] > toMs),
  );
  const essential = columnsOf([settings.objective, ...settings.conditions.map(({ tag }) => tag)]);
  const placed = keepRows(included, (row) => missing(essential, row) === 0);
  const stoppedBelow = stoppedFloors(settings, table, placed);
  const floors = stoppedBelow.map(([tag, floor]) => ({ column: columnOf(table, tag), floor }));
  const running = keepRows(placed, (row) =>
    floors.every(({ column, floor }) => column[row] >= floor),
  );

  const warnings: string[] = [];
  const isCovered =
    (outcome: string) =>
    (tag: string): boolean => {
      const sample = sampleOf(columnOf(table, tag), running);
      const share = sample.filter(Number.isFinite).length / sample.length;
      if (share >= LEAST_COVERAGE) return true;
      const percent = Math.round(100 * share);
      warnings.push(`${tag} has a value in only ${percent} % of steady frames, so ${outcome}`);
      return false;
    };
  const context = settings.context.filter(
    isCovered('references do without it, and advice learns from those frames alone'),
  );
  const levers = settings.levers.map(({ tag }) => tag).filter(isCovered('it is left out'));
  const fillable = columnsOf([...context, ...levers]);
  const mostMissing = MOST_MISSING * (essential.length + fillable.length);
  const rows = keepRows(running, (row) => missing(fillable, row) < mostMissing);
  const withinLimits = limitsHeld(history, rows);
  const used = withinLimits.reduce((count, held) => count + held, 0);
  const counts = {
    all: timesMs.length,
    steady: steady.length,
    excluded: steady.length - included.length,
    incomplete: included.length - placed.length + running.length - rows.length,
    stopped: placed.length - running.length,
    outsideLimits: rows.length - used,
    used,
  };
  return { ...history, rows, withinLimits, context, levers, stoppedBelow, counts, warnings };
}
