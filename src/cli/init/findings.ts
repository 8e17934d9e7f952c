// The evidence behind a starting configuration, in words.
import type { Proposal } from '../../analytics/features/propose.js';
import type { Objective } from './objective.js';
import { yamlText } from './yaml-text.js';

const NOTABLE_FROZEN_SHARE = 0.02;

export const percent = (share: number): string => `${Math.round(100 * share)} %`;

const listed = (names: readonly string[]): string => names.map(yamlText).join(', ');

/** A table of the best `most` candidates. Names come last, since their width varies. */
export function candidateLines({ candidates, cycling }: Proposal, most: number): string[] {
  const row = (cells: readonly string[], name: string): string =>
    `${cells.map((cell, at) => cell.padStart([6, 11, 6][at])).join('  ')}  ${name}`;
  const rows = candidates
    .slice(0, most)
    .map(({ tag, gain, correlation, freeShare, twinOf }) =>
      row(
        [gain === undefined ? '-' : percent(gain), correlation.toFixed(2), percent(freeShare)],
        yamlText(tag) +
          (twinOf === undefined ? '' : `  (moves with ${yamlText(twinOf)})`) +
          (cycling.includes(tag) ? '  (has a daily cycle, as weather does)' : ''),
      ),
    );
  return rows.length > 0 ? [row(['adds', 'correlation', 'free'], 'column'), ...rows] : [];
}

/** Why some columns are not candidates, and which are not to be trusted. */
export function warningsOf(
  proposal: Proposal,
  objective: Objective,
  unread: { readonly text: readonly string[]; readonly unnameable: readonly string[] },
): string[] {
  const { restatements, screened, conditions, sparse } = proposal;
  const restating = (of: string): string =>
    listed(restatements.flatMap((each) => (each.of === of ? each.tag : [])));
  const name = yamlText(objective.tag);
  const operands = [...objective.operands.values()].filter(
    (tag) => !conditions.some((condition) => condition.tag === tag),
  );
  const constant = screened.flatMap(({ tag, constantAt }) =>
    constantAt === undefined ? [] : `${yamlText(tag)} (${Number(constantAt.toPrecision(7))})`,
  );
  const frozen = screened.flatMap(({ tag, frozenShare, constantAt }) =>
    frozenShare >= NOTABLE_FROZEN_SHARE && constantAt === undefined
      ? `${yamlText(tag)} (${percent(frozenShare)} of frames)`
      : [],
  );
  const warnings = [
    [`Not levers, since they merely restate ${name}`, listed(operands)],
    [
      `Likely to merely restate ${name}, since each explains nearly all that the conditions ` +
        'leave of it (list one as a lever only if it is truly set)',
      restating('objective'),
    ],
    ['Not levers, since they merely restate the condition', restating('condition')],
    ['Constant, or as good as constant', constant.join(', ')],
    [
      'Frozen, and not believed while they are (a set-point needs `setpoint: true` under `tags`)',
      frozen.join(', '),
    ],
    [
      'Not ranked, since most frames have no believable value (a slower column needs `hold`)',
      listed(sparse),
    ],
    ['Not ranked, since they hold text', listed(unread.text)],
    ['Left out, since a configuration cannot hold their names', listed(unread.unnameable)],
  ];
  return warnings.flatMap(([what, which]) => (which ? `${what}: ${which}.` : []));
}
