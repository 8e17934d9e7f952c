import type { Estimator, EstimatorContext } from '../estimator.js';
import type { SoftSensorModel } from './model.js';
import type { SoftSensorSettings } from './settings.js';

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

export class SoftSensor implements Estimator<number, SoftEstimate> {
  readonly #model: SoftSensorModel;
  readonly #slots: readonly number[];

  constructor(
    settings: SoftSensorSettings,
    model: SoftSensorModel,
    context: EstimatorContext,
    _saved?: unknown,
  ) {
    this.#model = model;
    this.#slots = settings.inputs.map((tag) => context.slotOf(tag));
  }

  step(_timeMs: number, values: Float64Array): SoftEstimate {
    const { constant, slopes, validation } = this.#model;
    const value = slopes.reduce(
      (sum, slope, at) => sum + slope * values[this.#slots[at]],
      constant,
    );
    if (!Number.isFinite(value)) return { value: null, low: null, high: null, reason: 'bad data' };
    return { value, low: value - 1.645 * validation.rmse, high: value + 1.645 * validation.rmse };
  }
}
