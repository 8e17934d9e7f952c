import { pick, spreadIndices } from '../../numerics/summary-statistics.js';
import { UserError } from '../../user-error.js';
import { columnOf, type Table } from '../table.js';
import {
  type ConditionGuess,
  conditionWidth,
  guessCondition,
  stopLevel,
} from './condition-guess.js';
import { type Columns, type Ranking, rankCandidates } from './rank.js';
import { type Screened, screenColumn } from './screen.js';
import { cyclingDaily, hasWeatherName } from './weather.js';

/** Neighbouring frames repeat each other, so more rows than these change no ranking. */
const MAX_ROWS = 5000;
const MAX_GUESSING_ROWS = 1000;
const LEAST_ROWS = 30;
/** A column needs a believable value in this share of frames to be ranked, or to be monitored. */
const RANKED_COVERAGE = 0.5;
const MONITORED_COVERAGE = 0.95;
/** Weather that is known only now and then still keeps advice from taking the credit for it. */
const CONTEXT_COVERAGE = 0.1;
/** A column that repeats its last value more often than this moves in steps. */
const HELD_SHARE = 0.5;
const MAX_CONTEXT = 4;
const MAX_MONITOR_TAGS = 12;

export interface FeatureProblem {
  /** Frozen stretches are blanked in it. */
  readonly table: Table;
  readonly sampleMs: number;
  readonly objective: string;
  /** The columns that a formula computes the objective from, and those that it divides by. */
  readonly operands: readonly string[];
  readonly divisors: readonly string[];
  /** None, for one to be guessed. */
  readonly conditions: readonly string[];
}

export interface Proposal extends Ranking {
  readonly conditions: readonly { readonly tag: string; readonly width: number | null }[];
  /** Set where the condition was not given. */
  readonly guess?: ConditionGuess;
  readonly running?: { readonly tag: string; readonly above: number; readonly stops: number };
  /** Columns with the name of weather, and others with its daily cycle. */
  readonly context: readonly string[];
  readonly cycling: readonly string[];
  readonly monitorTags: readonly string[];
  readonly screened: readonly Screened[];
  /** Columns with too few believable values to be ranked. */
  readonly sparse: readonly string[];
}

/** Gives each column of a history the role that its numbers suggest, but for that of a lever. */
export function proposeRoles(problem: FeatureProblem): Proposal {
  const { table, sampleMs, objective, operands } = problem;
  const guess = problem.conditions.length > 0 ? undefined : conditionFor(problem);
  const conditionTags = guess ? [guess.tag] : problem.conditions;
  const { running, isRunning } = findStops(table, conditionTags);
  const screened = [...table.columns.keys()]
    .filter((tag) => operands.length === 0 || tag !== objective)
    .map((tag) => screenColumn(tag, table, isRunning, sampleMs));
  const needed = [objective, ...conditionTags];
  const complete = completeRows(table, [...needed, ...operands], isRunning);
  for (const tag of needed) refuseConstant(tag, pick(columnOf(table, tag), complete));

  const rows = spreadIndices(complete.length, MAX_ROWS).map((at) => complete[at]);
  const sampled = (tag: string): Float64Array => pick(columnOf(table, tag), rows);
  const sampledAll = (some: readonly Screened[]): Columns =>
    new Map(some.map(({ tag }) => [tag, sampled(tag)]));
  const varying = screened.filter(
    ({ tag, constantAt }) =>
      constantAt === undefined && !needed.includes(tag) && !operands.includes(tag),
  );
  const conditions = conditionTags.map(sampled);
  const context = varying
    .flatMap((each) =>
      hasWeatherName(each.tag) && coverage(each) >= CONTEXT_COVERAGE ? each.tag : [],
    )
    .slice(0, MAX_CONTEXT);
  const others = varying.filter(({ tag }) => !context.includes(tag));
  const candidates = sampledAll(others.filter((each) => coverage(each) >= RANKED_COVERAGE));
  const ranking = rankCandidates({
    objective: sampled(objective),
    conditions,
    context: context.map(sampled),
    candidates,
  });
  const lively = new Set(
    screened.flatMap((each) =>
      coverage(each) >= MONITORED_COVERAGE && each.heldShare <= HELD_SHARE ? each.tag : [],
    ),
  );
  const distinct = ranking.candidates.flatMap(({ tag, twinOf }) => (twinOf ? [] : tag));
  return {
    ...ranking,
    conditions: conditionTags.map((tag) => ({
      tag,
      width: conditionWidth(pick(columnOf(table, tag), complete), conditionTags.length),
    })),
    guess,
    running,
    context,
    cycling: cyclingDaily(candidates, pick(table.timesMs, rows), conditions),
    monitorTags: [
      ...conditionTags,
      objective,
      ...[...context, ...distinct].filter((tag) => lively.has(tag)),
    ].slice(0, MAX_MONITOR_TAGS),
    screened,
    sparse: others.flatMap((each) => (coverage(each) < RANKED_COVERAGE ? each.tag : [])),
  };
}

const coverage = ({ missingShare, frozenShare }: Screened): number =>
  1 - missingShare - frozenShare;

function conditionFor({ table, objective, divisors }: FeatureProblem): ConditionGuess {
  if (divisors.length === 1) return { tag: divisors[0], because: 'divisor' };
  const complete = completeRows(table, [objective]);
  const rows = spreadIndices(complete.length, MAX_GUESSING_ROWS).map((at) => complete[at]);
  const usable = [...table.columns]
    .map(([tag, values]) => [tag, pick(values, rows)] as const)
    .filter(([tag, values]) => {
      const known = values.filter((value) => !Number.isNaN(value));
      const isFull = known.length >= MONITORED_COVERAGE * rows.length;
      return tag !== objective && isFull && known.some((value) => value !== known[0]);
    });
  if (usable.length === 0) {
    throw new UserError(
      `No other column varies, and has values where ${objective} has. Add the file that has the ` +
        "plant's load, or give a longer --sample if the columns are on different grids.",
    );
  }
  return guessCondition(pick(columnOf(table, objective), rows), new Map(usable));
}

function findStops(
  table: Table,
  conditionTags: readonly string[],
): Pick<Proposal, 'running'> & { isRunning: Uint8Array } {
  const [tag] = conditionTags;
  const load = columnOf(table, tag);
  // A mode or a count of mills may well be 0 on a running plant.
  const above = conditionWidth(load, 1) === null ? undefined : stopLevel(load);
  const isRunning = Uint8Array.from(load, (value) => Number(above === undefined || value > above));
  if (above === undefined) return { isRunning };
  const stops = load.reduce((count, value) => count + Number(value <= above), 0);
  return { running: { tag, above, stops }, isRunning };
}

function completeRows(table: Table, tags: readonly string[], isRunning?: Uint8Array): number[] {
  const columns = tags.map((tag) => columnOf(table, tag));
  const rows: number[] = [];
  for (let row = 0; row < table.timesMs.length; row++) {
    if (isRunning?.[row] !== 0 && columns.every((each) => !Number.isNaN(each[row]))) rows.push(row);
  }
  if (rows.length >= LEAST_ROWS) return rows;
  throw new UserError(
    `Only ${rows.length} frames have believable values of ${[...new Set(tags)].join(' and ')}, ` +
      `and ${LEAST_ROWS} are needed. Give more history, or a --sample that suits these columns.`,
  );
}

function refuseConstant(tag: string, values: Float64Array): void {
  if (values.some((value) => value !== values[0])) return;
  throw new UserError(
    `${tag} is always ${values[0]}, so nothing can be learned of it. Name another.`,
  );
}
