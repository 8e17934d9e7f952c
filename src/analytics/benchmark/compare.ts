// What an engineer should see before approving a model in place of another.
import { curveAt } from '../../numerics/curve.js';
import { spreadIndices } from '../../numerics/summary-statistics.js';
import { Position } from './advice/space.js';
import { conditionOf, conditionText } from './conditions.js';
import { alignedLines } from './describe.js';
import type { BenchmarkModel } from './model.js';
import { significant, TagDisplay } from './shown-numbers.js';

const CONDITIONS_SHOWN = 12;

/**
 * Each advised lever's target in the middle of a condition, with context at the values given or
 * else at its mean. Where there are limits, it is for a day on which their tags run as usual.
 */
export function targetsAt(
  model: BenchmarkModel,
  cell: readonly number[],
  context: ReadonlyMap<string, number> = new Map(),
): Map<string, number> {
  const { surface, advice, conditionTags } = model;
  if (!surface || !advice) return new Map();
  const { space } = surface;
  const values = new Map([
    ...space.smooth.map(({ tag, centre }) => [tag, centre] as const),
    ...context,
    ...conditionTags.map(
      ({ tag, width }, at) => [tag, width === null ? cell[at] : (cell[at] + 0.5) * width] as const,
    ),
  ]);
  const position = new Position(space);
  position.readInputs((tag) => values.get(tag) ?? Number.NaN);
  const targets = advice.targets.map(({ lever, bold, safe }) => {
    const { tag } = space.levers[lever];
    const [boldest, safest] = [bold, safe].map((curve) => curveAt(curve, position.variables));
    const offset = boldest + advice.usualCaution * (safest - boldest);
    return [tag, position.heldValueAt(lever, offset)] as const;
  });
  return new Map(targets.filter(([, target]) => Number.isFinite(target)));
}

function savingText({ advice, evidence }: BenchmarkModel): string {
  const days = `${evidence.days} days of history`;
  return advice
    ? `advice worth about ${significant(advice.typicalSaving, 2)}, from ${days}`
    : `no advice, from ${days}`;
}

function targetTable(older: BenchmarkModel | undefined, newer: BenchmarkModel): string[] {
  // Both are asked about the same weather, so that only what they have learned differs.
  const context = new Map(newer.surface?.space.smooth.map(({ tag, centre }) => [tag, centre]));
  const displays = newer.evidence.levers
    .filter(({ verdict }) => verdict === 'advised')
    .map(({ tag }) => new TagDisplay(tag, newer, () => undefined));
  if (displays.length === 0) return [];
  const isComparable = JSON.stringify(older?.conditionTags) === JSON.stringify(newer.conditionTags);
  const rows = spreadIndices(newer.conditions.length, CONDITIONS_SHOWN).map((at) => {
    const { cell } = newer.conditions[at];
    const before = older && isComparable ? targetsAt(older, cell, context) : undefined;
    const after = targetsAt(newer, cell, context);
    const changes = displays.map((display) => {
      const [from, to] = [before, after].map(
        (targets) => display.roundOrNull(targets?.get(display.tag) ?? Number.NaN) ?? '-',
      );
      return from === '-' || from === to ? `${to}` : `${from} → ${to}`;
    });
    return [conditionText(conditionOf(newer.conditionTags, cell)), ...changes];
  });
  return alignedLines([['targets at', ...displays.map(({ tag }) => tag)], ...rows]);
}

/** Lines that say how `newer` would change advice. `older` is undefined for a first model. */
export function compareModels(older: BenchmarkModel | undefined, newer: BenchmarkModel): string[] {
  const verdicts = newer.evidence.levers.flatMap(({ tag, verdict }) => {
    const was = older?.evidence.levers.find((lever) => lever.tag === tag)?.verdict;
    if (!older || (was === 'advised') === (verdict === 'advised')) return [];
    return [
      verdict === 'advised' ? `${tag} is newly advised` : `${tag} is no longer advised: ${verdict}`,
    ];
  });
  return [
    ...(older ? [`Before: ${savingText(older)}`] : []),
    `Now: ${savingText(newer)}`,
    ...(newer.evidence.missing === undefined ? [] : [newer.evidence.missing]),
    ...verdicts,
    ...targetTable(older, newer),
    ...newer.warnings.map((warning) => `Warning: ${warning}`),
  ];
}
