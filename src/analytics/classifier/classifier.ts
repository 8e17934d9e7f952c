import { Svm } from '../../numerics/svm.js';
import type { Estimator, EstimatorContext } from '../estimator.js';
import type { ClassifierModel } from './model.js';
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

export class Classifier implements Estimator<ClassLabel, Classification> {
  readonly #inputs: readonly string[];
  readonly #slots: readonly number[];
  readonly #model: ClassifierModel;
  readonly #svm: Svm;

  constructor(settings: ClassifierSettings, model: ClassifierModel, context: EstimatorContext) {
    this.#inputs = settings.inputs;
    this.#slots = settings.inputs.map((tag) => context.slotOf(tag));
    this.#model = model;
    this.#svm = new Svm(model.svm);
  }

  step(_timeMs: number, values: Float64Array): Classification {
    const missing = this.#inputs.filter((_, at) => !Number.isFinite(values[this.#slots[at]]));
    if (missing.length > 0) {
      return { class: null, confidence: null, reason: `no value for ${missing.join(', ')}` };
    }
    const { axes, classes, validation } = this.#model;
    const point = Float32Array.from(
      axes,
      ({ centre, scale }, at) => (values[this.#slots[at]] - centre) / scale,
    );
    const { label } = this.#svm.classify(point);
    return { class: classes[label], confidence: Number(validation.accuracy.toFixed(2)) };
  }
}
