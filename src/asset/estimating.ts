import { type Classification, Classifier } from '../analytics/classifier/classifier.js';
import type { Guess } from '../analytics/estimate-log.js';
import type { Estimator } from '../analytics/estimator.js';
import { type SoftEstimate, SoftSensor } from '../analytics/soft-sensor/soft-sensor.js';
import { type AssetDefinition, type EstimatorDefinition, tagContext } from './definition.js';
import type { DraftFrame } from './lab-results.js';
import type { TargetResult } from './target-results.js';

const INTERVAL_COVERAGE = 0.9;

export type Estimate = SoftEstimate | Classification;

export function guessOf(estimate: Estimate): Guess | undefined {
  if ('class' in estimate) return estimate.class === null ? undefined : { value: estimate.class };
  return estimate.value === null ? undefined : (estimate as Guess);
}

/** One model of a soft sensor or classifier at work on frames. It also fills the estimate's tag. */
export class Estimating {
  /** The share of results that validation says should agree with their estimates. */
  readonly promisedHitShare: number = INTERVAL_COVERAGE;
  readonly #definition: EstimatorDefinition;
  readonly #estimator?: Estimator<number | string, Estimate>;
  readonly #tagSlot?: number;

  constructor(
    asset: AssetDefinition,
    definition: EstimatorDefinition,
    model: unknown,
    saved?: unknown,
  ) {
    const context = tagContext(asset);
    const isTag = asset.estimates.some(({ name }) => name === definition.name);
    this.#definition = definition;
    this.#tagSlot = isTag ? context.slotOf(definition.name) : undefined;
    if (!model) return;
    if (definition.kind === 'classifiers') {
      const trained = model as ConstructorParameters<typeof Classifier>[1];
      this.#estimator = new Classifier(definition.settings, trained, context);
      this.promisedHitShare = trained.validation.accuracy;
    } else {
      const trained = model as ConstructorParameters<typeof SoftSensor>[1];
      this.#estimator = new SoftSensor(definition.settings, trained, context, saved);
    }
  }

  takeOverFrom(replaced: Estimating): void {
    if (this.#estimator instanceof SoftSensor && replaced.#estimator instanceof SoftSensor)
      this.#estimator.takeInputsFrom(replaced.#estimator);
  }

  noteResults(results: readonly TargetResult[]): void {
    for (const result of results) this.#estimator?.noteResult?.(result);
  }

  step(frame: DraftFrame): Estimate {
    if (!this.#estimator) return this.#none('no model');
    if (!frame.running) return this.#none(frame.running === false ? 'stopped' : 'bad data');
    const estimate = this.#estimator.step(frame.timeMs, frame.values);
    const slot = this.#tagSlot;
    // Limits and monitors cannot weigh a warning, so a guess far outside training is no value.
    if (slot === undefined || estimate.extrapolating?.length) return estimate;
    const value = guessOf(estimate)?.value ?? Number.NaN;
    if (typeof value === 'number') frame.values[slot] = value;
    else frame.texts = (frame.texts ?? new Map<number, string>()).set(slot, value);
    return estimate;
  }

  save(): unknown {
    return this.#estimator?.save?.();
  }

  #none(reason: string): Estimate {
    return this.#definition.kind === 'classifiers'
      ? { class: null, confidence: null, reason }
      : { value: null, low: null, high: null, reason };
  }
}
