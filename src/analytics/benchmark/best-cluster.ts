// The best operation seen in each condition: the best of its stable clusters of settings.
import { DEFAULT_SEARCH, stabilityByK, stableK } from '../../numerics/cluster-stability.js';
import { kMeans, nearestCentre, unweighted } from '../../numerics/k-means.js';
import { addScaled, LeastSquares } from '../../numerics/least-squares.js';
import type { Random } from '../../numerics/random.js';
import {
  clamp,
  mean,
  middleRange,
  pick,
  spreadIndices,
  standardDeviation,
  trimmedMean,
  winsorised,
} from '../../numerics/summary-statistics.js';
import { columnOf, type OnProgress } from '../table.js';
import type { CleanHistory } from './cleaning.js';
import { cellIndex } from './conditions.js';
import type { ConditionBenchmark, Held } from './model.js';
import { type BenchmarkSettings, costSign } from './settings.js';

const MAX_CONDITIONS = 2000;
/** Neighbouring frames are nearly copies, so an even sample of them finds the same clusters. */
const SEARCH_POINTS = { inAll: 16_000, least: 40, most: 400 };
/** A smaller cluster is an excursion, and no way to run the plant. */
const LEAST_CLUSTER = { frames: 10, share: 0.05 };
const OUTLIER_SHARE = 0.02;

interface Cell {
  readonly cell: number[];
  readonly rows: number[];
}

/** Two hours, but at least 30 frames and at most 300. */
export function leastFramesInCondition(sampleMs: number): number {
  return clamp(Math.ceil(7_200_000 / sampleMs), 30, 300);
}

/** The frames that held every limit, by condition, the fullest first. */
export function framesByCondition({ conditions }: BenchmarkSettings, clean: CleanHistory): Cell[] {
  const columns = conditions.map(({ tag }) => columnOf(clean.table, tag));
  const cells = new Map<string, Cell>();
  let last: Cell | undefined;
  for (const row of clean.rows) {
    if (!clean.withinLimits[row]) continue;
    const cell = conditions.map(({ width }, at) => cellIndex(columns[at][row], width));
    if (!last?.cell.every((index, at) => index === cell[at])) {
      last = cells.get(cell.join()) ?? { cell, rows: [] };
      cells.set(cell.join(), last);
    }
    last.rows.push(row);
  }
  return [...cells.values()].sort((a, b) => b.rows.length - a.rows.length);
}

/** Centred, with outliers pulled in and each gap filled with the mean. */
function centred(values: Float64Array): Float64Array {
  const tamed = winsorised(values, OUTLIER_SHARE);
  const centre = mean(tamed.filter(Number.isFinite));
  return tamed.map((value) => (Number.isFinite(value) ? value - centre : 0));
}

function heldRange(values: Float64Array): Held | null {
  const [low, high] = middleRange(values, 0.1);
  return Number.isNaN(low)
    ? null
    : { centre: clamp(trimmedMean(values, 0.1), low, high), low, high };
}

/** The members of each stable cluster, as indices into the columns. */
function stableClusters(columns: Float64Array[], count: number, most: number, random: Random) {
  const members: number[][] = [];
  const dimensions = columns.length;
  const maxK = Math.min(DEFAULT_SEARCH.maxK, Math.floor(count / (1.5 * LEAST_CLUSTER.frames)));
  if (dimensions === 0 || maxK < 2)
    return { stability: [], members: [spreadIndices(count, count)] };
  const sample = Float64Array.from(
    spreadIndices(count, most).flatMap((i) => columns.map((column) => column[i])),
  );
  const stability = stabilityByK(sample, dimensions, { ...DEFAULT_SEARCH, maxK }, random);
  const { centres } = kMeans(unweighted(sample, dimensions), stableK(stability), random);
  const point = new Float64Array(dimensions);
  for (let i = 0; i < count; i++) {
    for (let d = 0; d < dimensions; d++) point[d] = columns[d][i];
    const label = nearestCentre(centres, point);
    members[label] ??= [];
    members[label].push(i);
  }
  const least = Math.max(LEAST_CLUSTER.frames, LEAST_CLUSTER.share * count);
  return { stability, members: members.filter(({ length }) => length >= least) };
}

function benchmarkOf(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  { cell, rows }: Cell,
  searchPoints: number,
  random: Random,
): ConditionBenchmark {
  const valuesOf = (tag: string) => pick(columnOf(clean.table, tag), rows);
  // Otherwise the best cluster is the one with cool weather, or at the top of the load band.
  const given = [...settings.conditions.map(({ tag }) => tag), ...clean.context]
    .map((tag) => centred(valuesOf(tag)))
    .filter((column) => column.some((value) => value !== column[0]));
  const fit = new LeastSquares(given);
  const objective = valuesOf(settings.objective);
  const adjusted = objective.slice();
  fit.coefficients(centred(objective)).forEach((slope, at) => {
    addScaled(adjusted, -slope, given[at]);
  });
  const features = (clean.levers.length > 0 ? clean.levers : settings.watch).flatMap((tag) => {
    const values = centred(valuesOf(tag));
    const free = fit.residuals(values);
    const scale = standardDeviation(free);
    const moves = values.some((value) => value !== values[0]);
    return moves && scale > 1e-6 * standardDeviation(values) ? [free.map((v) => v / scale)] : [];
  });
  const { stability, members } = stableClusters(features, rows.length, searchPoints, random);

  const levers = settings.levers.map(({ tag }) => valuesOf(tag));
  const [least, most] = middleRange(objective, OUTLIER_SHARE);
  const ranked = members
    .map((indices) => ({
      indices,
      objective: clamp(trimmedMean(pick(adjusted, indices), 0.25), least, most),
      levers: levers.map((values) => heldRange(pick(values, indices))),
    }))
    .sort((a, b) => costSign(settings) * (a.objective - b.objective));
  return {
    cell,
    frames: rows.length,
    typical: clamp(trimmedMean(pick(adjusted, members.flat()), 0.25), least, most),
    stability,
    clusters: ranked.map(({ indices, objective, levers }) => ({
      frames: indices.length,
      objective,
      centre: levers.map((held) => held?.centre ?? null),
    })),
    levers: ranked[0].levers,
    watch: settings.watch.map((tag) => heldRange(pick(valuesOf(tag), ranked[0].indices))),
  };
}

/** A benchmark for each of `cells`, in the order of their conditions. */
export function bestClusters(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  cells: readonly Cell[],
  random: Random,
  onProgress: OnProgress,
): ConditionBenchmark[] {
  const kept = cells.slice(0, MAX_CONDITIONS);
  const { inAll, least, most } = SEARCH_POINTS;
  const searchPoints = clamp(Math.floor(inAll / kept.length), least, most);
  return kept
    .sort((a, b) => a.cell.map((index, at) => index - b.cell[at]).find((gap) => gap !== 0) ?? 0)
    .map((cell, done) => {
      onProgress(done / kept.length);
      return benchmarkOf(settings, clean, cell, searchPoints, random);
    });
}
