import { costSign } from '../../analytics/benchmark/settings.js';
import { clamp, mean, pick } from '../../numerics/summary-statistics.js';
import {
  equalGroups,
  overTime,
  rowsWhere,
  secondsOf,
  someRows,
  usualRange,
} from '../charts/thinning.js';
import { chanceText, findingText, isTestedWithAdvice } from './advice-section.js';
import { type Content, figure, html, notice, panels, paragraph, section } from './html.js';
import { explainFrames } from './lever-effects.js';
import type { BenchmarkStudy, TestPeriod } from './study.js';
import { counted, type View } from './view.js';

const SAVING_GROUPS = 10;
const TREND_POINTS = 120;
const HALF_DAY_MS = 43_200_000;

export function testSection(view: View): Content {
  const { benchmark } = view.study;
  if (!benchmark) return undefined;
  const { test } = benchmark;
  return section(
    'Benchmark against actual in the test period',
    typeof test === 'string' ? notice(test) : testPeriod(view, benchmark, test),
    benchmark.shown.meanSaving.frames > 0 &&
      !isTestedWithAdvice(benchmark) &&
      notice('No advice was given in the test period, so only the evidence below supports it.'),
    laterDays(view, benchmark),
  );
}

function testPeriod(view: View, benchmark: BenchmarkStudy, test: TestPeriod): Content {
  const { timesMs } = view;
  const { settings } = benchmark;
  const { objective } = settings;
  const { fromRow, shown } = test;
  const guided = rowsWhere(
    timesMs.length,
    (row) => row >= fromRow && !Number.isNaN(shown.benchmark[row]),
  );
  const advised = guided.filter((row) => !Number.isNaN(shown.saving[row]));
  const introduction =
    `The test period is ${view.spanText(timesMs[fromRow], timesMs[timesMs.length - 1])}. ` +
    (test.model === benchmark.model
      ? 'The stored model was trained before it. '
      : 'The stored model has seen it, so another was trained on the earlier frames alone. ');
  if (guided.length === 0) {
    return paragraph(introduction, 'It had no benchmark for any frame of the period.');
  }
  const rows = advised.length > 0 ? advised : guided;
  const [actual, best] = [view.column(objective), shown.benchmark].map((all) => pick(all, rows));
  const gap = costSign(settings) * (mean(actual) - mean(best));
  const [actualLine, bestLine] = [actual, best].map((values) => {
    const points = Math.min(TREND_POINTS, view.points);
    const { x, mean: y } = overTime(pick(timesMs, rows), values, points, view.study.asset.sampleMs);
    return { kind: 'line' as const, x, y };
  });
  const gapText = view.amountText(objective, Math.abs(gap));
  return [
    paragraph(
      introduction,
      advised.length > 0
        ? `That model gave advice in ${counted(rows.length, 'frame')} of the period, and put the ` +
            `saving on offer at ${gapText} on average.`
        : `That model gave only a reference, in ${counted(rows.length, 'frame')}. The plant ran ` +
            `${gapText} ${gap > 0 ? 'worse' : 'better'} than it on average. Weather, fuel and wear ` +
            'are in that gap, so it is not a saving.',
    ),
    figure(`${objective} in the test period`, {
      x: view.timeAxis,
      y: { label: view.heading(objective) },
      layers: [
        { ...actualLine, label: 'actual', tone: 'other' },
        { ...bestLine, label: 'benchmark', tone: 'main' },
      ],
    }),
    !view.isBrief && advised.length > 0 && savingSeen(view, benchmark, test, advised),
  ];
}

function savingSeen(
  view: View,
  { settings }: BenchmarkStudy,
  { model, shown }: TestPeriod,
  rows: readonly number[],
): Content {
  if (!model.surface) return undefined;
  const groups = equalGroups(
    explainFrames(view, model.surface, rows).map(({ row, residual }) => ({
      x: shown.saving[row],
      seen: shown.saving[row] + costSign(settings) * residual,
    })),
    SAVING_GROUPS,
  );
  const x = groups.map((group) => mean(group.map((frame) => frame.x)));
  const y = groups.map((group) => mean(group.map(({ seen }) => seen)));
  const name = view.heading(settings.objective);
  return panels(
    figure('Did the plant do worse when it was farther from the targets?', {
      x: { label: `saving said to be on offer, ${name}` },
      y: { label: `loss seen, ${name}` },
      layers: [
        { kind: 'line', label: 'if the model is right', tone: 'main', x, y: x },
        { kind: 'dots', label: 'seen', tone: 'plain', sizePx: 7, x, y },
      ],
    }),
    html`<div><h4>How to read it</h4>${paragraph(
      'The frames of the test period are sorted into tenths by the saving that the model said was ',
      `on offer. Each dot shows how much worse ${settings.objective} then was than it should have `,
      'been at the targets, given the conditions and context. If the levers did nothing, the dots ',
      'would lie level. Only their slope is evidence: slow drift sets their height, and is taken out.',
    )}</div>`,
  );
}

function laterDays(view: View, { model }: BenchmarkStudy): Content {
  const { overall, laterDays: days } = model.evidence;
  if (!overall || days.length === 0) return undefined;
  const shown = someRows([...days.keys()], view.points).map((at) => days[at]);
  const weighty = days.filter(({ weight }) => weight >= 1 / days.length);
  const range = usualRange(
    weighty.map(({ slope }) => 100 * slope),
    [-50, 150],
  ) ?? [-50, 150];
  const dots = (isWeighty: boolean) => {
    const own = shown.filter(({ weight }) => weight >= 1 / days.length === isWeighty);
    const x = own.map(({ dayMs }) => secondsOf(dayMs + HALF_DAY_MS));
    return { kind: 'dots' as const, x, y: own.map(({ slope }) => clamp(100 * slope, ...range)) };
  };
  return [
    html`<h4>The evidence, day by day</h4>`,
    paragraph(
      `In training, each of ${counted(days.length, 'later day')} was predicted from the days `,
      `before it. Of the levers' predicted effect, ${findingText(overall)} was seen. Were there no `,
      `effect, the chance of so good a result would be ${chanceText(overall.chance)}.`,
    ),
    figure('The effect seen each day, as a share of that predicted. Far days lie at the edge', {
      x: view.timeAxis,
      y: { label: '%', range },
      layers: [
        { ...dots(false), label: 'days that weigh little', tone: 'faint', sizePx: 5 },
        { ...dots(true), label: 'days that weigh most', tone: 'main', sizePx: 7 },
      ],
      levels: [
        { y: 100, label: 'as predicted' },
        { y: 0, label: 'no effect' },
      ],
    }),
  ];
}
