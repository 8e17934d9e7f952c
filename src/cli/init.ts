import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { z } from 'zod';
import { proposeRoles } from '../analytics/features/propose.js';
import { durationText } from '../asset/time-text.js';
import { assetSchema } from '../config/asset-schema.js';
import { configSchema } from '../config/config-schema.js';
import { counted, summaryText } from '../gateway/files/file-summary.js';
import { UserError } from '../user-error.js';
import { candidateLines, warningsOf } from './init/findings.js';
import { findColumn, readObjective, withObjective } from './init/objective.js';
import { type Start, startingConfig } from './init/starting-config.js';
import { listColumns, readHistory, sampleFor } from './init/survey.js';
import { canBeConfigured, yamlText } from './init/yaml-text.js';
import { showProgress } from './progress.js';

const MAX_CONDITIONS = 4;
const CANDIDATES_PRINTED = 10;

export interface InitOptions {
  readonly config: string;
  readonly minimize?: string;
  readonly maximize?: string;
  readonly condition?: readonly string[];
  readonly timezone?: string;
  readonly dateOrder?: string;
  readonly start?: string;
  readonly sample?: string;
  readonly force?: boolean;
}

export async function initCommand(files: string[], options: InitOptions): Promise<void> {
  const { config: path, force } = options;
  if (!force && existsSync(path)) {
    throw new UserError(`${path} exists. Name another file with -c, or replace it with --force.`);
  }
  const progress = showProgress('Reading');
  const { start, readLines } = await study(files, options, progress.update)
    .catch(withOptionNames)
    .finally(progress.done);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, startingConfig(start), { flag: force ? 'w' : 'wx' });
  const lines = [...readLines, '', ...findingLines(start), '', ...nextSteps(files, options)];
  process.stdout.write(`${lines.join('\n')}\n`);
}

async function study(
  files: readonly string[],
  options: InitOptions,
  onProgress: (fraction: number) => void,
): Promise<{ start: Start; readLines: string[] }> {
  const { goal, written, givenSampleMs, ...times } = checkOptions(options);
  const asked = options.condition ?? [];
  const found = await listColumns(files, [written, ...asked], options.start !== undefined);
  if (found.untimedPlace && (options.start === undefined || givenSampleMs === undefined)) {
    throw new UserError(
      `${found.untimedPlace}: no column holds dates and times. Give the time of the first row ` +
        'and the time between rows, as in --start 2024-01-31T08:00:00Z --sample 1h.',
    );
  }
  const columns = new Map([...found.columns].filter(([name]) => canBeConfigured(name)));
  const objective = readObjective(written, columns, `--${goal}`);
  const conditions = [...new Set(asked.map((name) => findColumn(name, columns, '--condition')))];
  if (conditions.includes(objective.tag) || conditions.length > MAX_CONDITIONS) {
    throw new UserError(
      `--condition takes up to ${MAX_CONDITIONS} columns, and not the objective.`,
    );
  }
  const operands = [...objective.operands.values()];
  const names = [...columns.keys()];
  const read = (sampleMs: number) =>
    readHistory(files, names, sampleMs, { ...times, start: options.start, onProgress });
  const paced = [...(objective.formula ? operands : [objective.tag]), ...conditions];
  const sampleMs = givenSampleMs ?? sampleFor((await read(1)).table, paced);
  const history = await read(sampleMs);
  const proposal = proposeRoles({
    table: withObjective(history.table, objective, sampleMs),
    sampleMs,
    objective: objective.tag,
    operands,
    divisors: objective.divisors,
    conditions,
  });
  const unnameable = [...found.columns.keys()].filter((name) => !columns.has(name));
  const warnings = warningsOf(proposal, objective, { text: found.textColumns, unnameable });
  const frames = `${counted(history.table.timesMs.length, 'frame')} of ${durationText(sampleMs)}`;
  return {
    start: { ...times, sampleMs, goal, objective, proposal, warnings },
    readLines: [
      ...history.files.map(summaryText),
      `Studied ${history.isCutShort ? 'the first ' : ''}${frames}`,
    ],
  };
}

function checkOptions({ minimize, maximize, timezone, dateOrder, sample }: InitOptions) {
  const written = minimize ?? maximize;
  if (written === undefined || (minimize !== undefined && maximize !== undefined)) {
    throw new UserError('Name one objective, with either --minimize TAG or --maximize TAG.');
  }
  const checked = <Value>(option: string, result: z.ZodSafeParseResult<Value>): Value => {
    if (result.success) return result.data;
    throw new UserError(`${option}: ${result.error.issues[0].message}.`);
  };
  const { shape } = configSchema;
  return {
    goal: minimize === undefined ? ('maximize' as const) : ('minimize' as const),
    written,
    timezone: checked('--timezone', shape.timezone.safeParse(timezone)),
    dateOrder: checked('--date-order', shape.dateOrder.safeParse(dateOrder?.toUpperCase())),
    givenSampleMs:
      sample === undefined
        ? undefined
        : checked('--sample', assetSchema.safeParse({ sample })).sample,
  };
}

/** The file readers name keys of the configuration, and there is none yet. */
function withOptionNames(error: unknown): never {
  if (!(error instanceof UserError)) throw error;
  throw new UserError(
    error.message
      .replaceAll('`timezone`', '--timezone')
      .replace(/`dateOrder:?( \w+)?`/g, '--date-order$1')
      .replaceAll(' in the configuration', ''),
  );
}

function findingLines({ proposal, warnings }: Start): string[] {
  const { conditions, guess, context, running } = proposal;
  const widths = conditions.map(
    ({ tag, width }) => yamlText(tag) + (width === null ? '' : ` in steps of ${width}`),
  );
  return [
    `Condition: ${widths.join(', ')}${guess ? ' (a guess; --condition names another)' : ''}`,
    context.length > 0
      ? `Context: ${context.map(yamlText).join(', ')}`
      : 'Context: none recognised. List any weather, fuel or feed on the `context` line',
    ...(running ? [`Running: while ${yamlText(running.tag)} is above ${running.above}`] : []),
    `Candidates for levers: ${proposal.candidates.length}`,
    ...candidateLines(proposal, CANDIDATES_PRINTED),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

function nextSteps(files: readonly string[], { config, start }: InitOptions): string[] {
  const shellWord = (word: string): string =>
    /^[\p{L}\p{N}_./:+-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
  const trimtab = ['trimtab', ...(config === 'trimtab.yaml' ? [] : ['-c', config])];
  const commands = [
    ['import', ...files, ...(start === undefined ? [] : ['--start', start])],
    ['train'],
    ['report'],
  ];
  return [
    `Wrote ${config}. On its \`levers\` line, list what operators can set. Then:`,
    ...commands.map((words) => `  ${[...trimtab, ...words].map(shellWord).join(' ')}`),
  ];
}
