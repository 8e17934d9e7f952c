import { cellIndex, conditionOf, conditionText } from '../../analytics/benchmark/conditions.js';
import type { ConditionBenchmark } from '../../analytics/benchmark/model.js';
import { stableK } from '../../numerics/cluster-stability.js';
import { type Random, seededRandom } from '../../numerics/random.js';
import { quantile, sortedValues, standardDeviation } from '../../numerics/summary-statistics.js';
import type { Layer } from '../charts/chart.js';
import { someRows, usualRange } from '../charts/thinning.js';
import { type Content, figure, panels, paragraph, section } from './html.js';
import type { BenchmarkStudy } from './study.js';
import { numberText, type View } from './view.js';

const CONDITIONS_SHOWN = 3;
/** A lever with no more values than this moves in steps. */
const MOST_STEPS = 20;

export function clustersSection(view: View): Content {
  const { benchmark } = view.study;
  if (!benchmark) return undefined;
  const title = 'Clusters and their stability';
  const searched = benchmark.model.conditions
    .filter(({ stability }) => stability.length > 0)
    .sort((a, b) => b.frames - a.frames);
  if (searched.length === 0) {
    return section(
      title,
      paragraph('No condition is split into clusters. That takes a lever that has been moved.'),
    );
  }
  const shown = searched.slice(0, view.isBrief ? 1 : CONDITIONS_SHOWN);
  return section(
    title,
    paragraph(
      'In each condition the settings are clustered by K-Means, again and again on resampled ',
      'frames. The number of clusters, k, is the largest that comes out much the same each time, ',
      'by the Fowlkes-Mallows index. Clusters too small to be a way of running are then dropped. ',
      `Shown: ${shown.length} of ${searched.length} conditions, the fullest first.`,
    ),
    panels(shown.map((condition) => stabilityFigure(benchmark, condition))),
    benchmark.settings.levers.length > 0 && [
      panels(shown.map((condition) => clusterFigure(view, benchmark, condition))),
      paragraph(
        'Frames are coloured by the nearest cluster centre. Clusters are numbered from the best, ',
        `and the legend gives the ${benchmark.settings.objective} of each. A lever that moves in `,
        'steps is scattered a little, so that its frames do not hide each other.',
      ),
    ],
  );
}

const nameOf = ({ settings }: BenchmarkStudy, { cell }: ConditionBenchmark): string =>
  conditionText(conditionOf(settings.conditions, cell));

function stabilityFigure(benchmark: BenchmarkStudy, condition: ConditionBenchmark): Content {
  const { stability } = condition;
  const x = stability.map(({ k }) => k);
  const y = stability.map(({ agreement }) => agreement);
  const k = stableK(stability);
  return figure(`Stability by k: ${nameOf(benchmark, condition)}`, {
    x: { label: 'k', isWhole: true, range: [x[0] - 0.5, x[x.length - 1] + 0.5] },
    y: { label: 'Fowlkes-Mallows index', range: [Math.min(0.5, ...y) - 0.03, 1.03] },
    layers: [
      { kind: 'line', tone: 'plain', x, y },
      { kind: 'dots', tone: 'plain', sizePx: 5, x, y },
      {
        kind: 'dots',
        label: `chosen: ${k}`,
        tone: 'main',
        sizePx: 12,
        x: [k],
        y: [y[x.indexOf(k)]],
      },
    ],
  });
}

function scattered(values: number[], random: Random): number[] {
  const levels = [...new Set(sortedValues(values))];
  if (levels.length < 2 || levels.length > MOST_STEPS) return values;
  const step = quantile(
    levels.slice(1).map((level, at) => level - levels[at]),
    0.5,
  );
  return values.map((value) => value + 0.3 * step * (random() - random()));
}

function clusterFigure(view: View, benchmark: BenchmarkStudy, found: ConditionBenchmark): Content {
  const { settings } = benchmark;
  const inside = settings.conditions.reduce((rows, { tag, width }, at) => {
    const column = view.column(tag);
    return rows.filter((row) => cellIndex(column[row], width) === found.cell[at]);
  }, benchmark.rows);
  const rows = someRows(inside, view.points / 2);
  const axes = settings.levers
    .map(({ tag }, at) => {
      const values = view.valuesAt(tag, rows);
      const centres = found.clusters.map(({ centre }) => centre[at] ?? Number.NaN);
      const scale = standardDeviation(values.filter(Number.isFinite));
      return { tag, values, centres, scale, parting: standardDeviation(centres) / scale };
    })
    .filter(({ parting }) => Number.isFinite(parting))
    .sort((a, b) => b.parting - a.parting);
  if (axes.length === 0) return undefined;
  const nearest = rows.map((_, at) => {
    const distances = found.clusters.map((__, cluster) =>
      Math.hypot(
        ...axes.map(({ values, centres, scale }) => (values[at] - centres[cluster]) / scale || 0),
      ),
    );
    return distances.indexOf(Math.min(...distances));
  });
  const objective = {
    tag: settings.objective,
    values: view.valuesAt(settings.objective, rows),
    centres: found.clusters.map((cluster) => cluster.objective),
  };
  const [x, y] = [...axes, objective];
  const [xs, ys] = [x, y].map(({ values }, axis) => scattered(values, seededRandom(axis + 1)));
  const layers = found.clusters.map((cluster, at): Layer => {
    const own = (values: number[]): number[] => values.filter((_, row) => nearest[row] === at);
    const label = `${at + 1}: ${numberText(cluster.objective, 4)}`;
    return { kind: 'dots', label, tone: at, x: own(xs), y: own(ys) };
  });
  return figure(`Clusters: ${nameOf(benchmark, found)}`, {
    x: { label: view.heading(x.tag), range: usualRange(xs, x.centres) },
    y: { label: view.heading(y.tag), range: usualRange(ys, y.centres) },
    layers,
    graph: { x: x.centres, y: y.centres, edges: [] },
  });
}
