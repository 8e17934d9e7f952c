import { dot, quantile, robustDeviation } from '../../../numerics/summary-statistics.js';
import { type BiasModel, BiasTracker } from '../bias-tracker.js';

/** Errors, each with the variance that was expected of it, in any one unit. */
export interface Forecasts {
  readonly errors: Float64Array;
  readonly variances: Float64Array;
  readonly bias?: BiasModel;
}

// In multiples of the noise's variance, and of the usual time between results. Even where history
// shows no drift there is a slow walk: it adds under 1 % to the error, and follows one that begins.
const WALKS = [2e-4, 3e-3, 0.03, 0.3, 3];
const WANDERS = [0.3, 1, 3, 10, 100];
const FADES = [1, 3, 10, 30];
/** What each further setting must gain, in twice the log-likelihood. */
const PRICE = 3;
const MOST_COMPARED = 1500;

/** What is left of each difference once those at least `delay` frames older have corrected it. */
function forecast(
  bias: BiasModel,
  frames: Float64Array,
  differences: Float64Array,
  delay: number,
): Required<Forecasts> {
  const tracker = new BiasTracker(bias);
  const variances = new Float64Array(frames.length);
  let known = 0;
  const errors = differences.map((difference, at) => {
    for (; frames[known] <= frames[at] - delay; known++)
      tracker.add(frames[known], differences[known]);
    const expected = tracker.at(frames[at]);
    variances[at] = expected.variance;
    return difference - expected.bias;
  });
  return { errors, variances, bias };
}

export function standardised({ errors, variances }: Forecasts): Float64Array {
  return errors.map((error, at) => error / Math.sqrt(variances[at]));
}

function noiseVarianceOf(forecasts: Forecasts): number {
  const errors = standardised(forecasts);
  return Math.max(dot(errors, errors) / errors.length, 1e-12);
}

/** Finds how the differences between results and a model drift, and corrects them for it. */
export function correctBias(
  frames: Float64Array,
  differences: Float64Array,
  delay: number,
): Forecasts {
  const spacing = quantile(
    frames.subarray(1).map((frame, at) => frame - frames[at]),
    0.5,
  );
  const shapes = [{ wander: 0, fade: 1 }].concat(
    WANDERS.flatMap((wander) => FADES.map((fade) => ({ wander, fade }))),
  );
  const [lateFrames, late] = [frames, differences].map((all) => all.subarray(-MOST_COMPARED));
  // So large that no difference is yet a surprise.
  const noiseVariance = 1e6 * (robustDeviation(differences) ** 2 || 1);
  const tried = WALKS.flatMap((walk) =>
    shapes.map(({ wander, fade }) => {
      const drift = { walk: walk / spacing, wander, fade: fade * spacing };
      const bias = { ...drift, startVariance: Math.sqrt(walk) + 10 * walk, noiseVariance };
      const forecasts = forecast(bias, lateFrames, late, delay);
      const fitted = { ...bias, noiseVariance: noiseVarianceOf(forecasts) };
      const misfit = forecasts.variances.reduce(
        (total, variance) => total + Math.log(variance * fitted.noiseVariance),
        0,
      );
      const extras = (walk > WALKS[0] ? 1 : 0) + (wander > 0 ? 2 : 0);
      return { fitted, cost: misfit + PRICE * extras };
    }),
  );
  const { fitted } = tried.reduce((a, b) => (b.cost < a.cost ? b : a));
  return forecast(fitted, frames, differences, delay);
}
