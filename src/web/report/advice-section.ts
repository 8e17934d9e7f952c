import { NINETY_PERCENT } from '../../analytics/benchmark/advice/doubt.js';
import type { Finding, LeverVerdict } from '../../analytics/benchmark/advice/model.js';
import { mean } from '../../numerics/summary-statistics.js';
import type { Layer } from '../charts/chart.js';
import { broken, equalGroups, someRows, usualRange } from '../charts/thinning.js';
import { alongCondition } from './conditions-section.js';
import {
  type Content,
  figure,
  html,
  keyFigures,
  notice,
  panels,
  paragraph,
  section,
  table,
} from './html.js';
import { type ExplainedFrame, explainFrames } from './lever-effects.js';
import type { BenchmarkStudy } from './study.js';
import { counted, countText, numberText, percentText, type View } from './view.js';

const EFFECT_GROUPS = 20;
const BRIEF_LEVERS = 1;

const VERDICTS: Partial<Record<LeverVerdict, string>> = {
  'not shown': 'no effect is shown',
  'too small': 'has an effect, but is not worth a move',
};

const CAVEAT = html`<p class="caveat"><b>History shows association, not cause.</b> Something that
  was not measured may have moved a lever and the result together. A trial confirms advice: follow it
  in some blocks of time, chosen at random, and compare those with the rest.</p>`;

/** The share of a predicted effect that was seen, with its 90 % interval. */
export function findingText({ slope, slopeError }: Finding): string {
  const [low, high] = [-1, 1].map((side) => slope + side * NINETY_PERCENT * slopeError);
  return `${Math.round(100 * slope)} % (${Math.round(100 * low)} to ${Math.round(100 * high)})`;
}

const advisedTags = ({ shown }: BenchmarkStudy): string[] =>
  [...shown.levers].sort(([, a], [, b]) => b.worth - a.worth).map(([tag]) => tag);

export const isTestedWithAdvice = ({ test }: BenchmarkStudy): boolean =>
  typeof test !== 'string' && test.shown.saving.subarray(test.fromRow).some((each) => each >= 0);

function missingText({ settings, model }: BenchmarkStudy): string {
  if (settings.levers.length === 0) {
    return 'No levers are listed. Put what operators can set under levers, and train again';
  }
  return (
    model.evidence.missing ?? 'The model has advice, but no frame of this history would get it'
  );
}

export function adviceHeadline(view: View): string[] {
  const { asset, benchmark } = view.study;
  if (!benchmark) return asset.benchmark ? ['No benchmark model'] : [];
  const { settings, shown } = benchmark;
  if (shown.meanSaving.frames === 0) {
    return [`No advice on ${settings.objective}, only a reference. ${missingText(benchmark)}`];
  }
  const verb = settings.goal === 'minimize' ? 'lower' : 'raise';
  const { expected, low } = shown.meanSaving;
  const amount = view.amountText(settings.objective, expected);
  const doubts = [
    ...(low > 0 ? [] : ['its interval includes no gain']),
    ...(isTestedWithAdvice(benchmark) ? [] : ['the test period does not test it']),
  ];
  return [
    `Advice on ${advisedTags(benchmark).join(', ')} would ${verb} ${settings.objective} ` +
      `by about ${amount} on average${doubts.length > 0 ? `, but ${doubts.join(', and ')}` : ''}`,
  ];
}

export function adviceSection(view: View): Content {
  const { benchmark } = view.study;
  if (!benchmark) return undefined;
  const { settings, model } = benchmark;
  const hasAdvice = benchmark.shown.meanSaving.frames > 0;
  const tags = hasAdvice ? advisedTags(benchmark) : settings.levers.map(({ tag }) => tag);
  const drawn = tags.slice(0, view.isBrief ? BRIEF_LEVERS : undefined);
  return section(
    'Advice',
    hasAdvice
      ? savingSummary(view, benchmark)
      : notice(html`<b>There is no advice.</b> ${missingText(benchmark)}.`),
    model.warnings.map((warning) => notice(`Warning: ${warning}.`)),
    leverTable(view, benchmark),
    drawn.length > 0 && [
      html`<h4>${hasAdvice ? 'Targets' : 'The reference, which tells nobody to move anything'}</h4>`,
      panels(drawn.map((tag) => targetFigure(view, benchmark, tag))),
    ],
    hasAdvice && effectFigures(view, benchmark, drawn),
    CAVEAT,
  );
}

function savingSummary(view: View, { settings, model, shown, released }: BenchmarkStudy): Content {
  const { objective, price } = settings;
  const { frames, expected, low, high, perHour } = shown.meanSaving;
  const { overall } = model.evidence;
  const level = mean(view.column(objective).filter((_, row) => shown.saving[row] >= 0));
  const share = level > expected ? `, or ${numberText((100 * expected) / level, 2)} % of it` : '';
  return [
    keyFigures(
      [view.amountText(objective, expected), `on offer in ${objective}${share}`],
      perHour !== undefined && [
        `${countText(Number(perHour.toPrecision(2)))} ${price?.currency ?? ''}`,
        'for each hour with advice',
      ],
      [percentText(frames / view.timesMs.length), 'of the time there is advice'],
      overall && [percentText(overall.slope), 'of the predicted effect was seen on later days'],
    ),
    paragraph(
      `Replayed over this history, the model gives advice in ${counted(frames, 'frame')}. There, `,
      `moving to its targets is worth ${view.amountText(objective, expected)} on average. A frame's `,
      `90 % interval runs on average from ${numberText(low, 2)} to ${numberText(high, 2)}. `,
      !released &&
        html`Operators do not get this advice before <code>trimtab models approve</code>.`,
    ),
  ];
}

function leverTable(view: View, { settings, model, shown }: BenchmarkStudy): Content {
  const worthOf = (tag: string): number => shown.levers.get(tag)?.worth ?? -1;
  const rows = model.evidence.levers
    .toSorted((a, b) => worthOf(b.tag) - worthOf(a.tag))
    .map(({ tag, verdict, finding }) => {
      const isTested = finding !== undefined && finding.chance < 1;
      return [
        tag,
        VERDICTS[verdict] ?? verdict,
        shown.levers.has(tag) ? view.amountText(settings.objective, worthOf(tag)) : '–',
        isTested ? findingText(finding) : '–',
        isTested ? chanceText(finding.chance) : '–',
      ];
    });
  const headings = [
    'Lever',
    'Verdict',
    'Worth',
    'Effect seen later (90 % interval)',
    'Chance of luck',
  ];
  return rows.length > 0 && table(headings, rows, 2);
}

export const chanceText = (chance: number): string =>
  chance < 0.001 ? 'under 0.1 %' : percentText(chance);

function targetFigure(view: View, benchmark: BenchmarkStudy, tag: string): Content {
  const { settings, shown } = benchmark;
  const condition = settings.conditions[0].tag;
  const step = settings.conditions[0].width ?? Infinity;
  const advised = shown.levers.get(tag)?.targets;
  const lever = settings.levers.findIndex((each) => each.tag === tag);
  const held = (part: 'centre' | 'low' | 'high') =>
    alongCondition(benchmark, ({ levers }) => levers[lever]?.[part]);
  const x = advised?.map(({ at }) => at) ?? held('centre').x;
  const y = advised?.map(({ target }) => target) ?? held('centre').y;
  const [low, high] = (['low', 'high'] as const).map(
    (end) => advised?.map((step) => step[end]) ?? held(end).y,
  );
  const rows = someRows(benchmark.rows, view.points / 2);
  const actual = { x: view.valuesAt(condition, rows), y: view.valuesAt(tag, rows) };
  return figure(`${tag} over ${condition}`, {
    x: { label: view.heading(condition), range: usualRange(actual.x, x) },
    y: { label: view.heading(tag), range: usualRange(actual.y, [...low, ...high]) },
    layers: [
      { kind: 'dots', label: 'as it was run', tone: 'faint', ...actual },
      { kind: 'band', tone: 'main', ...broken({ x, y: high, low }, step) },
      {
        kind: 'line',
        label: advised ? 'target and band' : 'best cluster',
        tone: 'main',
        ...broken({ x, y }, step),
      },
    ],
  });
}

function effectFigures(view: View, benchmark: BenchmarkStudy, tags: readonly string[]): Content {
  const { surface } = benchmark.model;
  if (!surface) return undefined;
  const { objective } = benchmark.settings;
  const frames = explainFrames(view, surface, benchmark.rows);
  const figures = tags.map((tag) =>
    figure(`${objective} against ${tag}`, {
      x: { label: `${view.heading(tag)}, from its usual value` },
      y: { label: `change in ${view.heading(objective)}` },
      layers: effectLayers(
        frames,
        surface.space.levers.findIndex((lever) => lever.tag === tag),
      ),
    }),
  );
  return [
    html`<h4>Why</h4>`,
    paragraph(
      `Each dot is the mean of a twentieth of the frames, after what conditions, context and the `,
      `other levers explain of ${objective} is taken out. The line is the model's. `,
      'Slow drift, which the model discounts, is left in the dots and can pull them away from it.',
    ),
    panels(figures),
  ];
}

function effectLayers(frames: readonly ExplainedFrame[], lever: number): Layer[] {
  const groups = equalGroups(
    frames.map(({ residual, levers }) => ({ x: levers[lever].offset, residual, ...levers[lever] })),
    EFFECT_GROUPS,
  );
  const x = groups.map((group) => mean(group.map(({ offset }) => offset)));
  const fitted = groups.map((group) => mean(group.map(({ effect }) => effect)));
  const seen = groups.map((group, at) => fitted[at] + mean(group.map(({ residual }) => residual)));
  return [
    { kind: 'line', label: 'model', tone: 'main', x, y: fitted },
    { kind: 'dots', label: 'seen', tone: 'plain', sizePx: 6, x, y: seen },
  ];
}
