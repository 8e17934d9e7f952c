import { conditionOf, rangeText } from '../../analytics/benchmark/conditions.js';
import { leftOutText } from '../../analytics/benchmark/describe.js';
import type { ConditionBenchmark } from '../../analytics/benchmark/model.js';
import { TagDisplay } from '../../analytics/benchmark/shown-numbers.js';
import { sum } from '../../numerics/summary-statistics.js';
import { broken } from '../charts/thinning.js';
import { type Content, figure, html, notice, panels, paragraph, section, table } from './html.js';
import type { BenchmarkStudy } from './study.js';
import { counted, countText, type View } from './view.js';

const BRIEF_ROWS = 10;

/** The middle of a condition, along the first condition tag. */
export function middleOf({ settings }: BenchmarkStudy, { cell }: ConditionBenchmark): number {
  const [{ width }] = settings.conditions;
  return width === null ? cell[0] : (cell[0] + 0.5) * width;
}

/** For each step of the first condition tag, a mean over its conditions, weighted by frames. */
export function alongCondition(
  benchmark: BenchmarkStudy,
  valueIn: (condition: ConditionBenchmark) => number | undefined,
): { x: number[]; y: number[]; frames: number[] } {
  const steps = new Map<number, { frames: number; total: number }>();
  for (const condition of benchmark.model.conditions) {
    const value = valueIn(condition);
    if (value === undefined) continue;
    const { frames = 0, total = 0 } = steps.get(middleOf(benchmark, condition)) ?? {};
    steps.set(middleOf(benchmark, condition), {
      frames: frames + condition.frames,
      total: total + condition.frames * value,
    });
  }
  return {
    x: [...steps.keys()],
    y: [...steps.values()].map(({ frames, total }) => total / frames),
    frames: [...steps.values()].map(({ frames }) => frames),
  };
}

export function conditionsSection(view: View): Content {
  const { asset, benchmark } = view.study;
  if (!asset.benchmark) return undefined;
  if (!benchmark) {
    return section(
      'Benchmark',
      notice(html`There is no benchmark model. <code>trimtab train</code> makes one, or says what
        history still lacks.`),
    );
  }
  const { settings, model } = benchmark;
  const [{ tag, width }] = settings.conditions;
  const steps = settings.conditions.map(
    (each) => each.tag + (each.width === null ? '' : ` in steps of ${each.width}`),
  );
  const typical = alongCondition(benchmark, (condition) => condition.typical);
  const best = alongCondition(benchmark, ({ clusters }) => clusters[0].objective);
  const margin = width ?? 1;
  const range = [typical.x[0] - margin, (typical.x.at(-1) ?? 0) + margin] as const;
  const x = { label: view.heading(tag), range };
  const lineOf = (along: typeof best) => broken({ x: along.x, y: along.y }, width ?? Infinity);
  const leftOut = leftOutText(model.frames);
  return section(
    'Conditions and their benchmarks',
    html`<p class="source">${view.provenanceText(benchmark.provenance)}</p>`,
    paragraph(
      `Like is compared with like: steady frames are split by ${steps.join(' and ')}. `,
      `There is enough history in ${counted(model.conditions.length, 'condition')}, with `,
      counted(sum(typical.frames), 'frame'),
      leftOut ? ` (${leftOut}).` : '.',
      ` The benchmark of each is its cluster of settings with the best ${settings.objective}.`,
    ),
    panels(
      figure('Frames in each condition', {
        x,
        y: { label: 'frames', range: [0, 1.08 * Math.max(...typical.frames)] },
        layers: [{ kind: 'bars', tone: 'main', x: typical.x, y: typical.frames }],
      }),
      figure(`${settings.objective} in each condition`, {
        x,
        y: { label: view.heading(settings.objective) },
        layers: [
          { kind: 'line', label: 'usual', tone: 'other', ...lineOf(typical) },
          { kind: 'line', label: 'best cluster', tone: 'main', ...lineOf(best) },
        ],
      }),
    ),
    html`<h4>The benchmark table</h4>`,
    paragraph(
      'The gap from usual to best is not a saving: some cluster is always best, if only by luck. ',
      settings.levers.length + settings.watch.length > 0 &&
        'The last columns show how the best cluster was run.',
    ),
    benchmarkTable(view, benchmark),
  );
}

function benchmarkTable(view: View, { settings, model }: BenchmarkStudy): Content {
  const display = (tag: string): TagDisplay => new TagDisplay(tag, model, view.unitOf);
  const objective = display(settings.objective);
  const held = [...settings.levers.map(({ tag }) => tag), ...settings.watch].map(display);
  const decimals = new Map(model.decimals);
  const text = ({ tag }: TagDisplay, value: number): string => value.toFixed(decimals.get(tag));
  const fullest = new Set(
    model.conditions
      .toSorted((a, b) => b.frames - a.frames)
      .slice(0, view.isBrief ? BRIEF_ROWS : undefined),
  );
  const rows = model.conditions
    .filter((condition) => fullest.has(condition))
    .map(({ cell, frames, typical, clusters, levers, watch }) => [
      ...settings.conditions.map(({ tag }) =>
        rangeText(conditionOf(settings.conditions, cell)[tag]),
      ),
      countText(frames),
      clusters.length,
      text(objective, typical),
      text(objective, clusters[0].objective),
      ...[...levers, ...watch].map((each, at) => (each ? text(held[at], each.centre) : '–')),
    ]);
  const headings = [
    ...settings.conditions.map(({ tag }) => view.heading(tag)),
    ...['Frames', 'Clusters', `Usual ${objective.heading}`, 'Best'],
    ...held.map(({ heading }) => heading),
  ];
  return [
    table(headings, rows, Math.min(3, settings.conditions.length)),
    rows.length < model.conditions.length && paragraph(`These are the ${rows.length} fullest.`),
  ];
}
