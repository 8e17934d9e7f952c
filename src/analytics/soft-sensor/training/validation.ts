// Estimates the later results from earlier ones alone, as the daemon would have had to.
import { sliceExamples } from '../../../numerics/points.js';
import { dot, quantile } from '../../../numerics/summary-statistics.js';
import type { OnProgress } from '../../table.js';
import { COVERAGE, FORMS, type Form } from '../model.js';
import { predict } from '../predictor.js';
import { correctBias, type Forecasts, standardised } from './bias-fit.js';
import { type FormFitter, MANY_EXAMPLES } from './forms.js';
import type { Study } from './study.js';

export interface Validated extends Forecasts {
  readonly form: Form;
  readonly members: number;
  /** Scaled. */
  readonly rmse: number;
}

/** Where each stretch of results begins, as a share of them all. Few results need more refits. */
const FEW_CUTS = [0.5, 0.57, 0.64, 0.7, 0.76, 0.82, 0.88, 0.94];
const MANY_CUTS = [0.7];
/** A form must beat a simpler one by this share of its error. */
const LEAST_GAIN = 0.02;

/** With `biasDelay`, in frames, results that old correct each form's bias. */
export function validateForms(
  study: Study,
  fitter: FormFitter,
  biasDelay: number | undefined,
  onProgress: OnProgress,
): Validated[] {
  const { points, targets, frames } = study;
  const shares = MANY_CUTS[0] * points.length < MANY_EXAMPLES + 1 ? FEW_CUTS : MANY_CUTS;
  const cuts = shares.map((share) => Math.floor(share * points.length));
  return FORMS.map((form, done) => {
    const differences = new Float64Array(points.length - cuts[0]);
    let members = 0;
    cuts.forEach((cut, fold) => {
      const predictor = fitter.fit(form, sliceExamples(study, 0, cut));
      members = predictor.blend.members.length;
      for (let at = cut; at < (cuts[fold + 1] ?? points.length); at++) {
        differences[at - cuts[0]] = targets[at] - predict(predictor, points[at]);
      }
      onProgress((done + (fold + 1) / cuts.length) / FORMS.length);
    });
    const forecasts =
      biasDelay === undefined
        ? { errors: differences, variances: differences.map(() => 1) }
        : correctBias(frames.subarray(cuts[0]), differences, biasDelay);
    const { errors } = forecasts;
    return { ...forecasts, form, members, rmse: Math.sqrt(dot(errors, errors) / errors.length) };
  });
}

export function chooseForm(validated: readonly Validated[]): Validated {
  // Not beyond what 32-bit floats can tell apart.
  const bar = (1 + LEAST_GAIN) * Math.min(...validated.map(({ rmse }) => rmse)) + 1e-6;
  return validated.find(({ rmse }) => rmse <= bar) as Validated;
}

/** The size that nine in ten errors to come stay within, whatever their distribution (conformal). */
export function halfWidthOf(forecasts: Forecasts): number {
  const sizes = standardised(forecasts).map(Math.abs);
  return quantile(sizes, Math.min(1, (COVERAGE * (sizes.length + 1) - 1) / (sizes.length - 1)));
}
