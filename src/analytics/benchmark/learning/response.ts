// Fits how one tag answers the levers, with drift and all that is given taken out.
import {
  type Curve,
  curveColumn,
  termColumn,
  type UncertainCurve,
} from '../../../numerics/curve.js';
import {
  type DriftNoise,
  fitDriftNoise,
  type Observations,
  whiten,
} from '../../../numerics/drift-filter.js';
import { addScaled, LeastSquares } from '../../../numerics/least-squares.js';
import type { Random } from '../../../numerics/random.js';
import {
  NormalEquations,
  prunedRegression,
  sparseRegression,
} from '../../../numerics/sparse-regression.js';
import {
  dot,
  mean,
  pick,
  robustDeviation,
  spreadIndices,
  standardDeviation,
} from '../../../numerics/summary-statistics.js';
import type { Response } from '../advice/model.js';
import { type Design, RIVAL_CHANCE } from './design.js';
import type { Study } from './study.js';
import { smoothTerms } from './terms.js';

/** Hourly rows with uncorrelated noise, free of what is given. */
export interface Whitened {
  readonly tag: string;
  readonly target: Float64Array;
  readonly columns: readonly Float64Array[];
  readonly hours: Observations;
  readonly noise: DriftNoise;
  readonly noiseVariance: number;
}

/** Some drift is always allowed for, so that a difference between weeks never counts for much. */
const NOISE_SEARCH = {
  start: { walk: 0.1, wander: 2, fade: 3 },
  least: { walk: 0.002, wander: 0.01, fade: 0.5 },
  most: { walk: 100, wander: 3000, fade: 72 },
};
const OUTLIER_DEVIATIONS = 3.5;
/** Noise under this share of a tag's variance is taken for rounding. */
const LEAST_NOISE = 1e-5;
const SAMPLED_SPELLS = 2000;
const SWEEPS = { rough: 12, final: 120 };
/** A lever that is known to act is this much likelier to act in each further way. */
const KNOWN_LEVER_ODDS = 3;

function remainder(
  target: Float64Array,
  columns: readonly Float64Array[],
  coefficients: ArrayLike<number>,
) {
  const left = target.slice();
  columns.forEach((column, at) => {
    if (coefficients[at] !== 0) addScaled(left, -coefficients[at], column);
  });
  return left;
}

export function priorChances(
  { candidates, columns }: Design,
  known: readonly number[] = [],
): number[] {
  return columns.map((_, at) => {
    if (at >= candidates.length) return RIVAL_CHANCE;
    const { chance, levers } = candidates[at];
    const odds =
      (chance / (1 - chance)) *
      (levers.every((lever) => known.includes(lever)) ? KNOWN_LEVER_ODDS : 1);
    return odds / (1 + odds);
  });
}

function roughPass(
  design: Design,
  values: Float64Array,
  hours: Observations,
  noise: DriftNoise,
  random: Random,
) {
  const given = new LeastSquares(whiten(noise, hours, design.given).columns);
  const [target, ...columns] = whiten(noise, hours, [values, ...design.columns]).columns.map(
    (whitened) => {
      const free = given.residuals(whitened);
      return dot(free, free) > 1e-10 * dot(whitened, whitened) ? free : free.fill(0);
    },
  );
  const equations = new NormalEquations(columns.length).addRows(columns, target);
  const total = dot(target, target) || 1;
  let noiseVariance = total / target.length;
  let coefficients: Float64Array = new Float64Array(columns.length);
  for (let round = 0; round < 2; round++) {
    const problem = {
      equations,
      noiseVariance,
      chances: priorChances(design),
      sweeps: SWEEPS.rough,
    };
    const fit = sparseRegression(problem, random);
    coefficients = fit.coefficients;
    const left = remainder(target, columns, coefficients);
    const freedom =
      target.length - given.rank - fit.chances.reduce((sum, chance) => sum + chance, 1);
    noiseVariance = (dot(left, left) + LEAST_NOISE * total) / Math.max(1, freedom);
  }
  const unexplained = remainder(values, design.columns, coefficients);
  const slopes = given.coefficients(whiten(noise, hours, [unexplained]).columns[0]);
  return {
    target,
    columns,
    noiseVariance,
    residuals: remainder(unexplained, design.given, slopes),
  };
}

/** Gives an hour that is far out so little weight that it counts as an ordinary one. */
function discountOutliers(
  hours: Observations,
  noise: DriftNoise,
  residuals: Float64Array,
): Observations {
  const [innovations] = whiten(noise, hours, [residuals]).columns;
  const deviation = robustDeviation(innovations);
  const weights = hours.weights.map((weight, at) => {
    const innovation = innovations[at];
    if (deviation === 0 || Math.abs(innovation) <= OUTLIER_DEVIATIONS * deviation) return weight;
    const jump = Math.max(Math.abs(residuals[at] - residuals[at - 1]), Math.abs(innovation));
    return 1 / (1 / weight + (jump / deviation) ** 2 / 2);
  });
  return { times: hours.times, weights };
}

export function whitenedFor(
  tag: string,
  { spells }: Study,
  design: Design,
  random: Random,
): Whitened {
  const values = spells.hourly(spells.values(tag));
  const { start } = NOISE_SEARCH;
  const { residuals } = roughPass(design, values, spells.hours, start, random);
  const noise = fitDriftNoise(
    discountOutliers(spells.hours, start, residuals),
    residuals,
    NOISE_SEARCH,
  );
  const hours = discountOutliers(spells.hours, noise, residuals);
  const { target, columns, noiseVariance } = roughPass(design, values, hours, noise, random);
  return { tag, target, columns, hours, noise, noiseVariance };
}

function baselineOf(
  { spells, inputs, variables }: Study,
  { tag, noise, hours }: Whitened,
  effects: Float64Array,
): Curve {
  const terms = smoothTerms(inputs).slice(0, hours.times.length / 5);
  const columns = terms.map((term) => spells.hourly(termColumn(term, variables)));
  const values = remainder(spells.values(tag), [effects], [1]);
  const hourly = spells.hourly(values);
  const [target, ...whitened] = whiten(noise, hours, [hourly, ...columns]).columns;
  const coefficients = new LeastSquares(whitened).coefficients(target).map((slope) => slope + 0);
  return { constant: mean(remainder(hourly, columns, coefficients)), terms, coefficients };
}

/** The fit on all of history. `known` lists the levers that are known to act. */
export function responseOf(
  study: Study,
  design: Design,
  whitened: Whitened,
  known: readonly number[],
  random: Random,
): Response {
  const { tag, target, columns, noise, noiseVariance } = whitened;
  const equations = new NormalEquations(columns.length).addRows(columns, target);
  const chances = priorChances(design, known);
  const fit = prunedRegression({ equations, noiseVariance, chances, sweeps: SWEEPS.final }, random);
  const kept = design.candidates.flatMap((_, at) => (fit.coefficients[at] === 0 ? [] : [at]));
  const effect: UncertainCurve = {
    constant: 0,
    terms: kept.map((at) => design.candidates[at].term),
    coefficients: kept.map((at) => fit.coefficients[at]),
    covariance: kept.flatMap((i, row) =>
      kept.slice(0, row + 1).map((j) => fit.covariance[i * columns.length + j]),
    ),
  };
  const effects = curveColumn(effect, study.variables, study.spells.count);
  const baseline = baselineOf(study, whitened, effects);
  return { tag, baseline, effect, meanEffect: mean(effects), noise, noiseVariance };
}

/** The standard deviation, over history, of what a quadratic cannot express of `effect`. */
export function irregularityOf({ spells, variables }: Study, effect: Curve): number {
  const sample = spreadIndices(spells.count, SAMPLED_SPELLS);
  const columns = variables.map((column) => pick(column, sample));
  const quadratic = effect.terms
    .filter((term) => term.every(({ side }) => side === 0))
    .filter(([first, second]) => first.power + (second?.power ?? 0) <= 2)
    .map((term) => termColumn(term, columns));
  const fit = new LeastSquares([new Float64Array(sample.length).fill(1), ...quadratic]);
  return standardDeviation(fit.residuals(curveColumn(effect, columns, sample.length)));
}
