// Finds the levers that are no levers: those that never move, or that only restate other tags.
import { termColumn } from '../../../numerics/curve.js';
import { LeastSquares } from '../../../numerics/least-squares.js';
import {
  dot,
  pick,
  spreadIndices,
  standardDeviation,
} from '../../../numerics/summary-statistics.js';
import { columnOf } from '../../table.js';
import type { LeverVerdict } from '../advice/model.js';
import { Position } from '../advice/space.js';
import type { CleanHistory } from '../cleaning.js';
import type { BenchmarkSettings } from '../settings.js';
import type { Study } from './study.js';
import { fineTerms, smoothTerms } from './terms.js';

export interface Screening {
  /** The levers that cannot be advised, and why. */
  readonly unfit: Map<string, LeverVerdict>;
  readonly warnings: string[];
}

/** The share left unexplained under which a lever is left out, and under which it is suspect. */
const OF_OBJECTIVE = { unfit: 0.005, suspect: 0.1 };
const OF_LEVER = { unfit: 0.0005, suspect: 0.03 };
const SAMPLED_FRAMES = 2500;

const percentExplained = (left: number): string => `${(100 * (1 - left)).toFixed(1)} %`;

/** Works on single frames: there a formula stays exact, while a true effect is blurred by noise. */
export function screenLevers(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  rows: Uint32Array,
  { space, inputs }: Study,
): Screening {
  const position = new Position(space);
  const frames = spreadIndices(rows.length, SAMPLED_FRAMES)
    .map((at) => {
      position.readInputs((tag) => columnOf(clean.table, tag)[rows[at]]);
      return { row: rows[at], variables: position.variables.slice() };
    })
    .filter(({ variables }) => variables.every(Number.isFinite));
  const sampled = frames.map(({ row }) => row);
  const variables = inputs.columns.map((_, at) =>
    Float64Array.from(frames, (frame) => frame.variables[at]),
  );
  const terms = [...smoothTerms(inputs), ...fineTerms(inputs, frames.length / 6)].slice(
    0,
    frames.length / 10,
  );
  const given = new LeastSquares([
    new Float64Array(frames.length).fill(1),
    ...terms.map((term) => termColumn(term, variables)),
  ]);
  const objective = given.residuals(pick(columnOf(clean.table, settings.objective), sampled));
  const gains = variables
    .slice(0, inputs.smoothConditions)
    .flatMap((column) => [column, column.map((value) => value * value)]);

  const screening: Screening = { unfit: new Map(), warnings: [] };
  for (const { tag } of settings.levers) {
    if (!clean.levers.includes(tag)) {
      screening.unfit.set(tag, 'too few values');
      continue;
    }
    const values = pick(columnOf(clean.table, tag), sampled);
    if (values.every((value) => value === values[0])) {
      screening.unfit.set(tag, 'never moved');
      continue;
    }
    const free = given.residuals(values);
    const ofLever = (standardDeviation(free) / standardDeviation(values)) ** 2;
    const scaled = gains.map((gain) => given.residuals(free.map((value, at) => value * gain[at])));
    const left = new LeastSquares([free, ...scaled]).residuals(objective);
    const ofObjective = dot(left, left) / dot(objective, objective);
    const restated = (what: string, verdict: LeverVerdict, isUnfit: boolean): void => {
      if (isUnfit) screening.unfit.set(tag, verdict);
      const outcome = isUnfit
        ? 'so it is never advised'
        : 'so check that operators can really set it';
      screening.warnings.push(
        `${tag} ${isUnfit ? 'restates' : 'may only restate'} ${what}, ${outcome}`,
      );
    };
    if (ofObjective < OF_OBJECTIVE.suspect && ofLever >= OF_LEVER.unfit) {
      const what = `the objective (it explains ${percentExplained(ofObjective)} of what conditions leave)`;
      restated(what, 'restates the objective', ofObjective < OF_OBJECTIVE.unfit);
    } else if (ofLever < OF_LEVER.suspect) {
      const what = `the conditions and context (they explain ${percentExplained(ofLever)} of it)`;
      restated(what, 'restates the conditions', ofLever < OF_LEVER.unfit);
    }
  }
  return screening;
}
