import { clamp } from '../../numerics/summary-statistics.js';
import type { Estimator, EstimatorContext, LabSample } from '../estimator.js';
import { FrameRing, type SavedRing } from './frame-ring.js';
import { MissingTerms } from './missing-terms.js';
import { LEAST_KNOWN_SHARE, type Range, type SoftSensorModel, widthOf } from './model.js';
import { type Predictor, predict, unpackPredictor } from './predictor.js';
import { ResultLog, type SavedResults } from './result-log.js';
import { feedbackFrames, type SoftSensorSettings } from './settings.js';

export interface SoftEstimate {
  readonly value: number | null;
  /** The 90 % interval. */
  readonly low: number | null;
  readonly high: number | null;
  /** Why there is no value. */
  readonly reason?: string;
  /** Inputs far outside training. */
  readonly extrapolating?: readonly string[];
}

interface Saved {
  readonly inputs: readonly SavedRing[];
  readonly results?: SavedResults;
  readonly run: Run | null;
}

/** Frames with no long gap among them. */
interface Run {
  readonly first: number;
  readonly last: number;
}

/** Half a normal distribution's 90 % interval. */
const Z_90 = 1.645;
/** Far outside training is this share of an input's range past either end. */
const FAR = 0.25;
/** While lags fill, nothing is said if their lack adds this much to the error, by both measures. */
const TOO_ROUGH = { timesUsualError: 2, shareOfTargetSpread: 1 / 3 };
/** How long estimates are kept for late results to be compared with. */
const REACH = { delays: 2, leastMs: 8 * 3_600_000, mostSpareFrames: 2000 };

const silence = (reason: string): SoftEstimate => ({ value: null, low: null, high: null, reason });

/** How far a value lies outside a range, in ranges. */
function excess(value: number, [low, high]: Range): number {
  const width = high - low || Math.abs(high) / 10 || 1;
  return Math.max(0, low - value, value - high) / width;
}

export class SoftSensor implements Estimator<number, SoftEstimate> {
  readonly #tags: readonly string[];
  readonly #model: SoftSensorModel;
  readonly #slots: readonly number[];
  readonly #predictor: Predictor;
  /** Each input less the low end of its range, so that 32 bits hold its detail. */
  readonly #rings: readonly FrameRing[];
  /** For each term, its input; −1 for a result. */
  readonly #inputOf: readonly number[];
  readonly #results: ResultLog | undefined;
  readonly #longestLag: number;
  readonly #usualVariance: number;
  readonly #decimals: number;
  readonly #point: Float64Array;
  #missingTerms: MissingTerms | undefined;
  #run: Run | null;

  constructor(
    settings: SoftSensorSettings,
    model: SoftSensorModel,
    context: EstimatorContext,
    saved?: unknown,
  ) {
    const state = saved as Saved | undefined;
    const { terms, validation, target } = model;
    const longestOf = (some: typeof terms) => Math.max(0, ...some.map(({ farthest }) => farthest));
    this.#tags = settings.inputs;
    this.#model = model;
    this.#slots = settings.inputs.map((tag) => context.slotOf(tag));
    this.#predictor = unpackPredictor(model.predictor);
    this.#rings = settings.inputs.map(
      (input, at) =>
        new FrameRing(1 + longestOf(terms.filter(({ tag }) => tag === input)), state?.inputs[at]),
    );
    this.#inputOf = terms.map(({ tag }) => settings.inputs.indexOf(tag));
    this.#longestLag = longestOf(terms);
    this.#usualVariance = (validation.rmse / target.scale) ** 2;
    const finest = Math.max(validation.rmse, 1e-5 * target.scale);
    this.#decimals = clamp(1 - Math.floor(Math.log10(finest)), 0, 100);
    this.#point = new Float64Array(terms.length);
    this.#run = state?.run ?? null;
    if (settings.feedbackMs === undefined) return;
    const delay = feedbackFrames(settings, context.sampleMs);
    const spare = Math.min(Math.ceil(REACH.leastMs / context.sampleMs), REACH.mostSpareFrames);
    this.#results = new ResultLog(delay, REACH.delays * delay + spare, state?.results);
  }

  /** So that a new model need not wait for its lags to fill. Both must have the same inputs. */
  takeInputsFrom(replaced: SoftSensor): void {
    for (const [at, ring] of this.#rings.entries())
      ring.copy(replaced.#rings[at], replaced.#model.ranges[at][0] - this.#model.ranges[at][0]);
  }

  noteResult({ sampledAtMs, value }: LabSample<number | null>): void {
    const { centre, scale } = this.#model.target;
    this.#results?.note(this.#frameOf(sampledAtMs), ((value ?? Number.NaN) - centre) / scale);
  }

  step(timeMs: number, values: Float64Array): SoftEstimate {
    const { ranges, halfWidth, bias: drift } = this.#model;
    const frame = this.#frameOf(timeMs);
    const present = this.#slots.map((slot) => values[slot]);
    for (const [at, ring] of this.#rings.entries()) ring.put(frame, present[at] - ranges[at][0]);
    this.#results?.advanceTo(frame);
    const bad = this.#tags.filter((_, at) => Number.isNaN(this.#rings[at].at(frame)));
    if (bad.length > 0) return silence(`no value for ${bad.join(', ')}`);

    const first = this.#run && frame - this.#run.last <= this.#longestLag ? this.#run.first : frame;
    this.#run = { first, last: frame };
    const excesses = present.map((value, at) => excess(value, ranges[at]));
    const doubt = this.#fillPoint(frame, excesses);
    const estimate = predict(this.#predictor, this.#point);
    const stretch = 1 + Math.max(...excesses) / FAR;
    const { bias = 0, variance = 1 } = (drift && this.#results?.biasAt(frame, drift)) ?? {};
    const reach = stretch * Math.sqrt(halfWidth ** 2 * variance + Z_90 ** 2 * doubt);
    const allDoubt = doubt + (stretch ** 2 - 1) * this.#usualVariance;
    this.#results?.noteEstimate(frame, { estimate, doubt: allDoubt, bias, reach });
    if (frame - first < this.#longestLag && this.#isTooRough(doubt)) return silence('warming up');

    const shown = this.#show(estimate + bias, reach * (this.#results?.widening() ?? 1));
    const extrapolating = this.#tags.filter((_, at) => excesses[at] > FAR);
    return extrapolating.length > 0 ? { ...shown, extrapolating } : shown;
  }

  save(): Saved {
    const inputs = this.#rings.map((ring) => ring.save());
    return { inputs, results: this.#results?.save(), run: this.#run };
  }

  #frameOf(timeMs: number): number {
    return Math.ceil(timeMs / this.#model.sampleMs);
  }

  /** Raises `excesses` to those of the lagged values. Returns the variance that guesses add. */
  #fillPoint(frame: number, excesses: number[]): number {
    const { terms, ranges, target, covariance } = this.#model;
    const point = this.#point;
    terms.forEach((term, at) => {
      const input = this.#inputOf[at];
      let value: number;
      if (input < 0) {
        const result = this.#results?.believedAt(frame - term.nearest, this.#usualVariance);
        value = target.centre + target.scale * (result ?? Number.NaN);
      } else {
        const least = LEAST_KNOWN_SHARE * widthOf(term);
        const raised = this.#rings[input].mean(frame - term.farthest, frame - term.nearest, least);
        value = ranges[input][0] + raised;
        excesses[input] = Math.max(excesses[input], excess(value, ranges[input]) || 0);
      }
      point[at] = (value - term.centre) / term.scale;
    });
    if (!point.includes(Number.NaN)) return 0;
    this.#missingTerms ??= new MissingTerms(covariance, this.#predictor.plane.slopes);
    return this.#missingTerms.fillIn(point);
  }

  #isTooRough(doubt: number): boolean {
    const { timesUsualError, shareOfTargetSpread } = TOO_ROUGH;
    return doubt > Math.max(timesUsualError ** 2 * this.#usualVariance, shareOfTargetSpread ** 2);
  }

  #show(estimate: number, reach: number): SoftEstimate {
    const { centre, scale } = this.#model.target;
    const shown = (offset: number): number =>
      Number((centre + scale * (estimate + offset)).toFixed(this.#decimals)) + 0;
    return { value: shown(0), low: shown(-reach), high: shown(reach) };
  }
}
