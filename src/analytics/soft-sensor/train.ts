import type { Points } from '../../numerics/kernel-blend.js';
import { packFloats } from '../../numerics/packed-floats.js';
import { transposed } from '../../numerics/points.js';
import { seededRandom } from '../../numerics/random.js';
import { dot, pick, spreadIndices } from '../../numerics/summary-statistics.js';
import type { EstimatorHistory } from '../estimator.js';
import type { OnProgress } from '../table.js';
import { type PackedComparisons, packComparisons } from './comparisons.js';
import type { Errors, SoftSensorModel } from './model.js';
import { packPredictor } from './predictor.js';
import { feedbackFrames, type SoftSensorSettings } from './settings.js';
import { FormFitter } from './training/forms.js';
import { hardStretchWidening } from './training/hard-stretches.js';
import { prepareStudy, type Study } from './training/study.js';
import { chooseForm, halfWidthOf, type Validated, validateForms } from './training/validation.js';

export type { SoftSensorModel } from './model.js';

/** Kept with the model, for the report to draw. */
const SHOWN_RESULTS = 200;

/** Of centred points. The diagonal is raised so that 32 bits, or few points, leave it invertible. */
function packedCovariance(points: Points): string {
  const columns = transposed(points);
  const raise = 1e-7 * (10 + columns.length) + 0.1 * (columns.length / points.length) ** 2;
  const triangle = columns.flatMap((column, a) =>
    columns
      .slice(0, a + 1)
      .map((other, b) => dot(column, other) / points.length + (a === b ? raise : 0)),
  );
  return packFloats(Float32Array.from(triangle));
}

function someComparisons(
  study: Study,
  { errors, variances }: Validated,
  halfWidth: number,
): PackedComparisons {
  const some = spreadIndices(errors.length, SHOWN_RESULTS);
  const last = (column: Float64Array): Float64Array => pick(column.subarray(-errors.length), some);
  const results = last(study.targets);
  return packComparisons(
    last(study.frames),
    results,
    last(errors).map((error, at) => results[at] - error),
    last(variances).map((variance) => halfWidth * Math.sqrt(variance)),
  );
}

export function trainSoftSensor(
  settings: SoftSensorSettings,
  history: EstimatorHistory<number>,
  seed: number,
  onProgress: OnProgress,
): SoftSensorModel | { waitingFor: string } {
  const random = seededRandom(seed);
  const study = prepareStudy(settings, history, random);
  if ('waitingFor' in study) return study;
  onProgress(0.2);
  const { terms, target, ranges, points, strays } = study;
  const { sampleMs } = history;
  const tracksBias =
    settings.feedbackMs !== undefined && terms.every(({ tag }) => tag !== settings.target);
  const fitter = new FormFitter(terms, random);
  const validated = validateForms(
    study,
    fitter,
    tracksBias ? feedbackFrames(settings, sampleMs) : undefined,
    (fraction) => onProgress(0.2 + 0.6 * fraction),
  );
  const chosen = chooseForm(validated);
  const predictor = packPredictor(fitter.fit(chosen.form, study));
  onProgress(1);
  // With feedback, results set the width as they come.
  const widening =
    settings.feedbackMs === undefined ? hardStretchWidening(study, fitter, chosen.errors) : 1;
  const halfWidth = widening * halfWidthOf(chosen);
  const errorsOf = ({ rmse, errors }: Validated): Errors => ({
    rmse: target.scale * rmse,
    largestError: target.scale * errors.reduce((most, error) => Math.max(most, Math.abs(error)), 0),
  });
  return {
    form: chosen.form,
    sampleMs,
    terms,
    target,
    predictor,
    covariance: packedCovariance(points),
    ranges,
    ...(chosen.bias && { bias: chosen.bias }),
    halfWidth,
    results: { used: points.length, strays },
    validation: {
      ...errorsOf(chosen),
      results: chosen.errors.length,
      shown: someComparisons(study, chosen, halfWidth),
      forms: validated.map((each) => ({
        form: each.form,
        members: each.members,
        ...errorsOf(each),
      })),
    },
  };
}
