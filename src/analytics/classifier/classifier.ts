import { sum } from '../../numerics/summary-statistics.js';
import type { Estimator, EstimatorContext } from '../estimator.js';
import { confidenceOf } from './confidence.js';
import type { ClassifierModel } from './model.js';
import { Predictor } from './predictor.js';
import type { ClassifierSettings, ClassLabel } from './settings.js';

export interface Classification {
  readonly class: ClassLabel | null;
  /** The chance that the class is right. */
  readonly confidence: number | null;
  /** Why there is no class. */
  readonly reason?: string;
  /** The inputs that are far outside what training saw. */
  readonly extrapolating?: readonly string[];
}

/** An input is far outside training once it is past the range by this part of its span. */
const FAR_SPANS = 0.5;

export class Classifier implements Estimator<ClassLabel, Classification> {
  readonly #model: ClassifierModel;
  readonly #slots: readonly number[];
  readonly #predictor: Predictor;
  readonly #inputs: Float64Array;
  readonly #testedCases: number;

  constructor(_settings: ClassifierSettings, model: ClassifierModel, context: EstimatorContext) {
    this.#model = model;
    this.#slots = model.inputs.map(({ tag }) => context.slotOf(tag));
    this.#predictor = new Predictor(model.predictor);
    this.#inputs = new Float64Array(model.inputs.length);
    this.#testedCases = sum(model.validation.confusion.flat());
  }

  step(_timeMs: number, values: Float64Array): Classification {
    const { inputs, classes, calibration } = this.#model;
    const missing: string[] = [];
    const extrapolating: string[] = [];
    let furthestSpans = FAR_SPANS;
    inputs.forEach(({ tag, low, high, span }, at) => {
      const value = values[this.#slots[at]];
      this.#inputs[at] = value;
      if (!Number.isFinite(value)) missing.push(tag);
      const spans = Math.max(low - value, value - high) / span;
      if (spans > FAR_SPANS) extrapolating.push(tag);
      furthestSpans = Math.max(furthestSpans, spans);
    });
    if (missing.length > 0) {
      return { class: null, confidence: null, reason: `no value for ${missing.join(', ')}` };
    }
    const verdict = this.#predictor.predict(this.#inputs);
    const guess = 1 / classes.length;
    const chance = confidenceOf(calibration, this.#testedCases, verdict);
    // No held-out case says how often it is right out there, so confidence fades to a guess's.
    const faded = guess + ((chance - guess) * FAR_SPANS) / furthestSpans;
    return {
      class: classes[verdict.label],
      confidence: Math.round(100 * faded) / 100,
      ...(extrapolating.length > 0 && { extrapolating }),
    };
  }
}
