import { LeastSquares } from '../../numerics/least-squares.js';
import { dot, quantile } from '../../numerics/summary-statistics.js';
import {
  bentLines,
  centred,
  correlation,
  explainedShare,
  fitOn,
  independentRows,
  unexplained,
} from './correlation.js';
import { stepwise } from './stepwise.js';

/** A column that the conditions explain this well cannot be moved on its own. */
const FOLLOWS_CONDITION = 0.98;
/** A column that explains this much of what the conditions leave is the objective over again. */
const RESTATES_OBJECTIVE = 0.9;
const TWIN_CORRELATION = 0.95;
/** Twins are sought among this many of the best, which keeps the work linear in the columns. */
const MAX_TWIN_SEARCH = 100;

/** Rows in time order, by tag. */
export type Columns = ReadonlyMap<string, Float64Array>;

export interface Candidate {
  readonly tag: string;
  /** With the objective, once conditions and context are taken out of both. */
  readonly correlation: number;
  /** The share of its variance that the conditions do not explain. */
  readonly freeShare: number;
  /** Where stepwise regression chose it: the share of the objective's remainder that it adds. */
  readonly gain?: number;
  /** A better candidate that it moves with, so that history cannot tell their effects apart. */
  readonly twinOf?: string;
}

export interface Restatement {
  readonly tag: string;
  readonly of: 'objective' | 'condition';
  /** The share of variance explained. */
  readonly share: number;
}

export interface Ranking {
  /** The best first. */
  readonly candidates: readonly Candidate[];
  readonly restatements: readonly Restatement[];
  /** The share of the objective's variance that conditions and context explain. */
  readonly explainedShare: number;
}

export interface RankingProblem {
  readonly objective: Float64Array;
  readonly conditions: readonly Float64Array[];
  readonly context: readonly Float64Array[];
  readonly candidates: Columns;
}

/** Selection by correlation, and then by stepwise regression. */
export function rankCandidates(problem: RankingProblem): Ranking {
  const { objective, conditions, context, candidates } = problem;
  const byCondition = fitOn(conditions, objective.length);
  const byAll = fitOn([...conditions, ...context], objective.length);
  const target = unexplained(byAll, objective);
  const restatedShare = restatementTest(objective, conditions);
  const restatements: Restatement[] = [];
  const free = [...candidates].flatMap(([tag, values]) => {
    const followed = explainedShare(centred(values), unexplained(byCondition, values));
    const restated = restatedShare(values);
    if (restated >= RESTATES_OBJECTIVE)
      restatements.push({ tag, of: 'objective', share: restated });
    else if (followed >= FOLLOWS_CONDITION) {
      restatements.push({ tag, of: 'condition', share: followed });
    } else {
      const left = unexplained(byAll, values);
      return [{ tag, left, freeShare: 1 - followed, correlation: correlation(left, target) }];
    }
    return [];
  });
  free.sort((a, b) => Math.abs(b.correlation) - Math.abs(a.correlation));
  // A lever that is run around its best value has no slope, so each is also offered as a square.
  const lefts = free.map(({ left }) => left);
  const squares = lefts.map((left) => byAll.residuals(left.map((value) => value ** 2)));
  const gains = new Map<number, number>();
  for (const { column, gain } of stepwise(
    [...lefts, ...squares],
    target,
    independentRows(target),
  )) {
    gains.set(column % free.length, gain + (gains.get(column % free.length) ?? 0));
  }
  const ordered = free
    .map((candidate, at) => ({ ...candidate, gain: gains.get(at) }))
    .sort((a, b) => (b.gain ?? 0) - (a.gain ?? 0));
  return {
    candidates: ordered.map(({ left, ...candidate }, at) => ({
      ...candidate,
      twinOf: ordered
        .slice(0, Math.min(at, MAX_TWIN_SEARCH))
        .find((better) => Math.abs(correlation(better.left, left)) >= TWIN_CORRELATION)?.tag,
    })),
    restatements,
    explainedShare: explainedShare(centred(objective), target),
  };
}

/**
 * How much of what the conditions leave of the objective one column explains. Its effect may
 * scale with a condition or against it, as fuel does in fuel ÷ load.
 */
function restatementTest(
  objective: Float64Array,
  conditions: readonly Float64Array[],
): (values: Float64Array) => number {
  const byCondition = new LeastSquares(bentLines(conditions, objective.length));
  const target = unexplained(byCondition, objective);
  if (!(dot(target, target) > 0)) return () => 0;
  const factors = conditions.flatMap((condition) =>
    quantile(condition, 0.005) > 0 ? [condition, condition.map((value) => 1 / value)] : [],
  );
  return (values) => {
    const forms = [values, ...factors.map((by) => values.map((value, row) => value * by[row]))];
    const shares = forms.map((form) => correlation(unexplained(byCondition, form), target) ** 2);
    return Math.max(...shares);
  };
}
