// Where errors persist, the stretch that validation saw may just have been an easy one.
import { dot, quantile } from '../../../numerics/summary-statistics.js';
import { COVERAGE } from '../model.js';
import { predict } from '../predictor.js';
import type { FormFitter } from './forms.js';
import type { Study } from './study.js';

/** In standard errors of the correlation between neighbouring errors. */
const PERSISTENT = 3;
/** A linear model stands in for the chosen form, and can fail by far more in a regime new to it. */
const MOST_WIDENING = 2;

function persists(errors: Float64Array): boolean {
  const correlation = dot(errors.subarray(1), errors.subarray(0, -1)) / dot(errors, errors);
  return correlation > PERSISTENT / Math.sqrt(errors.length);
}

/** Of a linear model that learned from all the other results. */
function halfWidthIn(study: Study, fitter: FormFitter, from: number, to: number): number {
  const { points, targets } = study;
  const isOther = (_: unknown, at: number): boolean => at < from || at >= to;
  const others = { points: points.filter(isOther), targets: targets.filter(isOther) };
  const predictor = fitter.fit('linear', others);
  const sizes = targets
    .subarray(from, to)
    .map((target, at) => Math.abs(target - predict(predictor, points[from + at])));
  return quantile(sizes, COVERAGE);
}

/** How many times harder to estimate an earlier stretch of history is than that of `errors`. */
export function hardStretchWidening(
  study: Study,
  fitter: FormFitter,
  errors: Float64Array,
): number {
  if (!persists(errors)) return 1;
  const count = study.points.length;
  const cuts = [0, (count - errors.length) >> 1, count - errors.length, count];
  const [first, second, validated] = [0, 1, 2].map((at) =>
    halfWidthIn(study, fitter, cuts[at], cuts[at + 1]),
  );
  return Math.min(MOST_WIDENING, Math.max(first, second, validated) / validated || 1);
}
