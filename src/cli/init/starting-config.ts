import type { Proposal } from '../../analytics/features/propose.js';
import { durationText } from '../../asset/time-text.js';
import { counted } from '../../gateway/files/file-summary.js';
import { candidateLines, percent } from './findings.js';
import type { Objective } from './objective.js';
import { comment, yamlList, yamlText } from './yaml-text.js';

/** Rows this far apart are means, in which a transient cannot be seen. */
const AVERAGED_FROM_MS = 30 * 60_000;
const EDITOR_SCHEMA_URL = new URL('../../../schemas/config.json', import.meta.url);
const CANDIDATES_LISTED = 100;
const IN_ASSET = ' '.repeat(4);
const IN_BENCHMARK = ' '.repeat(6);

const GUESS_REASONS = {
  divisor: 'the objective is a rate for each unit of it',
  'load name': "it has a load's name, and many other columns follow it",
  'followed most': 'the other columns follow it most',
};

export interface Start {
  readonly timezone?: string;
  readonly dateOrder?: string;
  readonly sampleMs: number;
  readonly goal: 'minimize' | 'maximize';
  readonly objective: Objective;
  readonly proposal: Proposal;
  readonly warnings: readonly string[];
}

/** The text of a configuration that works as it is, and that says what is left to decide. */
export function startingConfig(start: Start): string {
  const { timezone, dateOrder, sampleMs, proposal, warnings } = start;
  return [
    `# yaml-language-server: $schema=${EDITOR_SCHEMA_URL}`,
    ...comment(
      'A starting configuration, proposed by `trimtab init` from history. One thing is left to ' +
        'you: the `levers` line. Every key is described in docs/keys.md.',
    ),
    'gateway: plant',
    'data: ./data  # history and models; relative to this file',
    ...(timezone ? [`timezone: ${timezone}  # for file times that carry no offset`] : []),
    ...(dateOrder ? [`dateOrder: ${dateOrder}`] : []),
    '',
    'assets:',
    '  unit-1:',
    `${IN_ASSET}sample: ${durationText(sampleMs)}  # the length of a frame`,
    ...tagLines(start),
    ...runningLines(proposal),
    ...(sampleMs >= AVERAGED_FROM_MS
      ? [`${IN_ASSET}steady: false  # frames this long show no transients, so all count as steady`]
      : []),
    `${IN_ASSET}benchmark:`,
    ...benchmarkLines(start),
    `${IN_ASSET}monitors:`,
    '      process:  # learns how these move together, and says when that is unfamiliar',
    `        tags: ${yamlList(proposal.monitorTags)}`,
    ...warnings.flatMap((warning) => ['', ...comment(warning)]),
    '',
  ].join('\n');
}

function tagLines({ objective: { tag, formula, operands } }: Start): string[] {
  if (!formula) return [];
  const renamed = [...operands].filter(([name, column]) => name !== column);
  return [
    `${IN_ASSET}tags:  # a name that is not listed here is the column of that name`,
    ...renamed.map(([name, column]) => `      ${yamlText(name)}: { from: ${yamlText(column)} }`),
    `      ${yamlText(tag)}: { formula: ${yamlText(formula.text)} }`,
  ];
}

function runningLines({ running }: Proposal): string[] {
  if (!running) return [];
  const { tag, above, stops } = running;
  const note = `stopped in ${counted(stops, 'frame')}, where nothing is learned or advised`;
  if (tag.includes('`')) return comment(`Add \`running\`: ${note}.`, IN_ASSET);
  const name = /^\p{L}[\p{L}\p{N}_]*$/u.test(tag) && !/^(not|true|false)$/.test(tag);
  const test = name ? `${tag} > ${above}` : yamlText(`\`${tag}\` > ${above}`);
  return [`${IN_ASSET}running: ${test}  # ${note}`];
}

function benchmarkLines({ goal, objective, proposal }: Start): string[] {
  const { conditions, guess, context, candidates } = proposal;
  const note = (paragraph: string): string[] => comment(paragraph, IN_BENCHMARK);
  const widths = conditions.map(({ tag, width }) => `${yamlText(tag)}: ${width ?? 'discrete'}`);
  const name = yamlText(objective.tag);
  const unlisted = candidates.length - CANDIDATES_LISTED;
  return [
    `${IN_BENCHMARK}${goal}: ${name}`,
    '',
    ...note(
      'What the plant is asked for, with the width of one condition.' +
        (guess
          ? ` ${yamlText(guess.tag)} is a guess: ${GUESS_REASONS[guess.because]}. If it is not ` +
            'the load, run init again with --condition TAG --force.'
          : ''),
    ),
    `${IN_BENCHMARK}conditions: { ${widths.join(', ')} }`,
    '',
    ...note(
      `What moves ${name}, but nobody can set. ` +
        (context.length > 0 ? 'These have the names of weather.' : 'No weather was recognised.') +
        ' Add any candidate below that is weather, fuel or feed, or a lever may get its credit.',
    ),
    `${IN_BENCHMARK}context: ${yamlList(context)}`,
    '',
    ...note(
      `Conditions and context explain ${percent(proposal.explainedShare)} of the variance of ` +
        `${name}. Each candidate has the share of the rest that it adds in stepwise regression, ` +
        'as a line or a curve, ' +
        'its correlation with that rest, and the share of its own variance that is free of the ' +
        'conditions. An effect ranks as high as a cause: only you know which can be moved.',
    ),
    ...candidateLines(proposal, CANDIDATES_LISTED).map((line) => `${IN_BENCHMARK}# ${line}`),
    ...(unlisted > 0 ? note(`and ${unlisted} weaker ones`) : []),
    `${IN_BENCHMARK}levers: []  # EDIT: those that operators can set, spelt as above, with commas`,
    '',
  ];
}
