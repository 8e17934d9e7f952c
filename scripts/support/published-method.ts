// The benchmark as published, to compare advice with: in each condition, cluster levers and objective
// as they are, take the k of highest stability, and give the centre with the best objective.
import { framesByCondition } from '../../src/analytics/benchmark/best-cluster.js';
import { cleanHistory } from '../../src/analytics/benchmark/cleaning.js';
import { cellIndex } from '../../src/analytics/benchmark/conditions.js';
import { columnOf } from '../../src/analytics/table.js';
import { stabilityByK } from '../../src/numerics/cluster-stability.js';
import { kMeans, unweighted } from '../../src/numerics/k-means.js';
import { seededRandom } from '../../src/numerics/random.js';
import {
  mean,
  pick,
  spreadIndices,
  standardDeviation,
} from '../../src/numerics/summary-statistics.js';
import { historyOf, type Trial } from './advice-score.js';
import { settingsOf } from './plant-history.js';

const SEARCH = { maxK: 10, bootstraps: 10, starts: 1 };
const POINTS = 400;

export function publishedTargets(trial: Trial): (tag: string, row: number) => number | undefined {
  const { plant, run } = trial;
  const settings = settingsOf(plant);
  const random = seededRandom(1);
  const tags = [settings.objective, ...plant.levers.map(({ tag }) => tag)];
  const bests = new Map<string, number[]>();
  for (const { cell, rows } of framesByCondition(
    settings,
    cleanHistory(settings, historyOf(trial)),
  )) {
    if (rows.length < 100) continue;
    const sampled = spreadIndices(rows.length, POINTS).map((at) => rows[at]);
    const columns = tags.map((tag) => pick(columnOf(run.table, tag), sampled));
    const [means, scales] = [columns.map(mean), columns.map(standardDeviation)];
    const values = Float64Array.from(
      sampled.flatMap((_, i) => columns.map((column, d) => (column[i] - means[d]) / scales[d])),
    );
    const { k } = stabilityByK(values, tags.length, SEARCH, random).reduce((a, b) =>
      b.agreement > a.agreement ? b : a,
    );
    const { centres } = kMeans(unweighted(values, tags.length), k, random);
    const unscaled = Array.from({ length: k }, (_, at) =>
      tags.map((_, d) => means[d] + scales[d] * centres[at * tags.length + d]),
    );
    bests.set(cell.join(), unscaled.sort((a, b) => plant.sign * (a[0] - b[0]))[0]);
  }
  return (tag, row) => {
    const cell = settings.conditions.map(({ tag, width }) =>
      cellIndex(columnOf(run.table, tag)[row], width),
    );
    return bests.get(cell.join())?.[tags.indexOf(tag)];
  };
}
