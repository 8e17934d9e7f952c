// The hourly columns that a tag is regressed on.
import { factor, type Term, termColumn } from '../../../numerics/curve.js';
import { offsetVariable, usualVariable } from '../advice/space.js';
import { DAY_MS, HOUR_MS } from './spells.js';
import type { Study } from './study.js';
import { type Candidate, fineTerms, leverCandidates, smoothTerms } from './terms.js';

export interface Design {
  /** All that conditions, context and the time of day might explain. It is always removed. */
  readonly given: readonly Float64Array[];
  readonly candidates: readonly Candidate[];
  /** A column for each candidate, and then one for each rival. */
  readonly columns: readonly Float64Array[];
}

/** The prior chance of each rival explanation. */
export const RIVAL_CHANCE = 0.3;
const HOURS_PER_GIVEN_COLUMN = 5;
const MAX_GIVEN_COLUMNS = 160;

function minus(a: Float64Array, b: Float64Array): Float64Array {
  return a.map((value, at) => value - b[at]);
}

function givenColumns({ spells, inputs, space, variables }: Study): Float64Array[] {
  const hours = spells.hours.times.length;
  const ofTerm = (term: Term) => () => termColumn(term, variables);
  const wave = (cycles: number, phase: number) => () =>
    spells.timesMs.map((timeMs) => Math.sin(2 * Math.PI * ((cycles * timeMs) / DAY_MS + phase)));
  const lags = (lagMs: number) =>
    inputs.columns
      .slice(0, inputs.smooth.length)
      .map((column) => () => spells.lagged(column, lagMs));
  const usualSquares = space.levers.flatMap(({ usual }, lever): Term[] =>
    usual.terms.length > 0 ? [[factor(usualVariable(space, lever), 2)]] : [],
  );
  return [
    ...smoothTerms(inputs).map(ofTerm),
    ...[1, 2].flatMap((cycles) => [wave(cycles, 0), wave(cycles, 0.25)]),
    ...[1, 3, 9].flatMap((lagHours) => lags(lagHours * HOUR_MS)),
    ...[...usualSquares, ...fineTerms(inputs, hours)].map(ofTerm),
  ]
    .slice(0, Math.min(MAX_GIVEN_COLUMNS, hours / HOURS_PER_GIVEN_COLUMN))
    .map((make) => spells.hourly(make()));
}

/**
 * Explanations that compete with a lever's lasting effect, and are never claimed. A plant that
 * answers late would hide part of an effect. A lever that follows something unmeasured, such as
 * fuel quality, agrees with the objective over days but not from hour to hour.
 */
function rivalColumns({ spells, space, variables }: Study): Float64Array[] {
  return space.levers.flatMap((_, lever) => {
    const offsets = variables[offsetVariable(space, lever)];
    const squares = offsets.map((offset) => offset * offset);
    return [
      ...[offsets, squares].map((values) => minus(spells.lagged(values, HOUR_MS / 2), values)),
      ...[3, 24].map((hours) => spells.smoothed(offsets, hours * HOUR_MS)),
    ].map((column) => spells.hourly(column));
  });
}

export function designOf(study: Study): Design {
  const candidates = leverCandidates(study.space, study.inputs, study.variables);
  const columns = candidates.map(({ term }) =>
    study.spells.hourly(termColumn(term, study.variables)),
  );
  return { given: givenColumns(study), candidates, columns: [...columns, ...rivalColumns(study)] };
}
