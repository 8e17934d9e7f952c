import {
  type DriftNoise,
  type DriftState,
  newDriftState,
  whitenNext,
} from '../../numerics/drift-filter.js';

/** How the model's error drifts from frame to frame. Variances are multiples of `noiseVariance`. */
export interface BiasModel extends DriftNoise {
  /** Of the part of a scaled result that no earlier result foretells. */
  readonly noiseVariance: number;
  /** The doubt about the walk before any result has come. */
  readonly startVariance: number;
}

export interface Bias {
  readonly bias: number;
  /** Of the next error once the bias is taken off, as a multiple of the noise's variance. */
  readonly variance: number;
}

/** In standard deviations. */
const SURPRISE = 4;
const MOST_UNSETTLED = 10;

/** A Kalman filter over the differences between results and the model, at any spacing. */
export class BiasTracker {
  readonly #model: BiasModel;
  readonly #state: DriftState;
  readonly #observed = new Float64Array(1);
  /** The last difference, in the noise's standard deviations, if it was a surprise. */
  #unsettled = 0;

  constructor(model: BiasModel) {
    this.#model = model;
    this.#state = {
      ...newDriftState(1),
      walkVariance: model.startVariance,
      wanderVariance: model.wander,
    };
  }

  /** Until a surprise is borne out or not, either may be so, and the variance says that. */
  at(frame: number): Bias {
    const { bias, variance } = this.#settledAt(frame);
    return { bias, variance: variance + Math.min(this.#unsettled ** 2, MOST_UNSETTLED ** 2) / 2 };
  }

  #settledAt(frame: number): Bias {
    const { walk, wander, fade } = this.#model;
    const state = this.#state;
    const elapsed = frame - (state.time ?? frame);
    const kept = Math.exp(-elapsed / fade);
    const wanderVariance = wander + kept * kept * (state.wanderVariance - wander);
    return {
      bias: state.walks[0] + kept * state.wanders[0],
      variance:
        1 + state.walkVariance + walk * elapsed + wanderVariance + 2 * kept * state.covariance,
    };
  }

  /** In time order. `doubt` is a variance that this one difference has beyond the usual. */
  add(frame: number, difference: number, doubt = 0): void {
    const { noiseVariance } = this.#model;
    const { bias, variance } = this.#settledAt(frame);
    const miss = (difference - bias) / Math.sqrt(noiseVariance);
    const ownNoise = doubt / noiseVariance;
    const isSurprise = miss ** 2 > SURPRISE ** 2 * (variance + ownNoise);
    // One surprise is taken for a bad result. A second on the same side is a step in the plant.
    const isStep = isSurprise && miss * this.#unsettled > 0;
    this.#unsettled = isSurprise && !isStep ? miss : 0;
    if (this.#unsettled !== 0) return;
    if (isStep) this.#state.walkVariance += miss ** 2;
    this.#state.time ??= frame;
    this.#observed[0] = difference;
    whitenNext(this.#model, this.#state, frame, 1 / (1 + ownNoise), this.#observed);
  }
}
