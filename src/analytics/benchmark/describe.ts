import type { Finding } from './advice/model.js';
import { conditionOf, rangeText } from './conditions.js';
import type { BenchmarkModel, FrameCounts } from './model.js';
import type { BenchmarkSettings } from './settings.js';
import { counted, significant, TagDisplay, type UnitOf } from './shown-numbers.js';

/** Why steady frames were left out, or nothing if none was. */
export function leftOutText(counts: FrameCounts): string {
  const causes = [
    [counts.excluded, 'in excluded periods'],
    [counts.incomplete, 'with missing values'],
    [counts.stopped, 'of a stopped plant'],
    [counts.outsideLimits, 'not known to be within the limits'],
  ] as const;
  const found = causes.filter(([count]) => count > 0).map((cause) => cause.join(' '));
  return found.length === 0 ? '' : `left out ${found.join(', ')}`;
}

export function alignedLines(rows: readonly (readonly string[])[]): string[] {
  const widths = rows[0].map((_, at) => Math.max(...rows.map((row) => row[at].length)));
  return rows.map((row) => row.map((text, at) => text.padStart(widths[at])).join('  '));
}

function conditionTable(settings: BenchmarkSettings, model: BenchmarkModel, unitOf: UnitOf) {
  const display = (tag: string) => new TagDisplay(tag, model, unitOf);
  const objective = display(settings.objective);
  const shown = [...settings.levers.map(({ tag }) => tag), ...settings.watch].map(display);
  const headings = [
    ...settings.conditions.map(({ tag }) => display(tag).heading),
    ...['frames', 'clusters', `usual ${objective.heading}`, 'best'],
    ...shown.map(({ heading }) => heading),
  ];
  const rows = model.conditions.map(({ cell, frames, typical, clusters, levers, watch }) => {
    const condition = conditionOf(settings.conditions, cell);
    return [
      ...settings.conditions.map(({ tag }) => rangeText(condition[tag])),
      ...[
        frames,
        clusters.length,
        objective.round(typical),
        objective.round(clusters[0].objective),
      ],
      ...[...levers, ...watch].map((held, at) => (held ? shown[at].round(held.centre) : '-')),
    ].map(String);
  });
  return alignedLines([headings, ...rows]);
}

function findingText({ slope, slopeError }: Finding): string {
  return `${Math.round(100 * slope)} % ± ${Math.round(100 * slopeError)}`;
}

function adviceLines(settings: BenchmarkSettings, model: BenchmarkModel, unitOf: UnitOf): string[] {
  const { evidence, advice, surface } = model;
  const rows = evidence.levers.map(({ tag, verdict, finding }) => {
    const target = advice?.targets.find(({ lever }) => surface?.space.levers[lever].tag === tag);
    const share = target ? `${Math.round(100 * target.share)} %` : '-';
    return [tag, verdict, share, finding && finding.chance < 1 ? findingText(finding) : '-'];
  });
  const table =
    rows.length > 0
      ? alignedLines([['lever', 'verdict', 'share', 'effect seen on later days'], ...rows])
      : [];
  if (!advice || !evidence.overall) return [`No advice. ${evidence.missing}`, ...table];
  const saving = new TagDisplay(settings.objective, model, unitOf).withUnit(
    significant(advice.typicalSaving, 2),
  );
  const tested = `${counted(evidence.laterDays.length, 'later day')} showed ${findingText(evidence.overall)} of the effect predicted`;
  return [`Advice is worth about ${saving} on average; ${tested}`, ...table];
}

/** What training found, as lines to print. */
export function describeBenchmark(
  settings: BenchmarkSettings,
  model: BenchmarkModel,
  unitOf: UnitOf,
): string[] {
  const { all, steady } = model.frames;
  const leftOut = leftOutText(model.frames);
  const found = counted(model.conditions.length, 'condition');
  return [
    `${found} from ${steady} steady frames of ${all}${leftOut && `; ${leftOut}`}`,
    ...conditionTable(settings, model, unitOf),
    ...adviceLines(settings, model, unitOf),
    ...model.warnings.map((warning) => `Warning: ${warning}`),
  ];
}
