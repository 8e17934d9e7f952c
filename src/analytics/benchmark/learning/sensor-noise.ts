// A lever that follows the load is a second load sensor. Where the real one is noisy, the lever
// knows something of the load that it does not, and so seems to move the objective.
import { type Curve, curveColumn } from '../../../numerics/curve.js';
import { dot, standardDeviation } from '../../../numerics/summary-statistics.js';
import type { Response } from '../advice/model.js';
import { offsetVariable } from '../advice/space.js';
import type { Study } from './study.js';

/** A lever's effect must be this many times what noise alone could make of it. */
const CLEAR_OF_NOISE = 2;

/** The covariance that the inputs' noise gives to the hourly means of two curves. */
function sharedNoise({ inputs, spells }: Study, one: Curve, other: Curve): number {
  const shifts = (curve: Curve, at: number): Float64Array => {
    const nudged = inputs.columns.with(
      at,
      inputs.columns[at].map((value) => value + inputs.hourlyNoise[at]),
    );
    const before = curveColumn(curve, inputs.columns, spells.count);
    return curveColumn(curve, nudged, spells.count).map((value, spell) => value - before[spell]);
  };
  return inputs.smooth.reduce(
    (total, _, at) => total + dot(shifts(one, at), shifts(other, at)) / spells.count,
    0,
  );
}

export function isClearOfNoise(
  study: Study,
  { baseline, effect }: Response,
  lever: number,
): boolean {
  const { space, spells, variables } = study;
  const { usual, scale } = space.levers[lever];
  const variable = offsetVariable(space, lever);
  const offsets = spells.hourly(variables[variable]);
  const changes = offsets.subarray(1).map((offset, hour) => offset - offsets[hour]);
  const falseEffect =
    Math.abs(sharedNoise(study, usual, baseline)) / scale / (standardDeviation(changes) ** 2 / 2);
  const coefficients = effect.coefficients.map((value, at) =>
    effect.terms[at].some((part) => part.variable === variable) ? value : 0,
  );
  const own = curveColumn({ ...effect, coefficients }, variables, spells.count);
  return standardDeviation(own) > CLEAR_OF_NOISE * falseEffect;
}
