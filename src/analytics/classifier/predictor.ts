import { Svm, type SvmState, type Verdict } from '../../numerics/svm.js';
import { Space, type SpaceState } from './space.js';

export interface PredictorState {
  readonly space: SpaceState;
  /** A single SVM is one cluster. */
  readonly clusters: readonly { readonly centre: readonly number[]; readonly svm: SvmState }[];
}

/** The margin of a one-class cluster at its centre. It falls to 0 at the cluster's edge. */
const MARGIN_AT_CENTRE = 2;

export function squaredGapTo(centre: ArrayLike<number>, point: Float32Array): number {
  let squares = 0;
  for (let d = 0; d < centre.length; d++) squares += (centre[d] - point[d]) ** 2;
  return squares;
}

/** Routes a case to the nearest cluster, whose SVM classifies it. */
export class Predictor {
  readonly #space: Space;
  readonly #centres: readonly (readonly number[])[];
  readonly #svms: readonly Svm[];
  readonly #point: Float32Array;

  constructor({ space, clusters }: PredictorState) {
    this.#space = new Space(space);
    this.#centres = clusters.map(({ centre }) => centre);
    this.#svms = clusters.map(({ svm }) => new Svm(svm));
    this.#point = new Float32Array(this.#space.dimensions);
  }

  predict(inputs: Float64Array): Verdict {
    this.#space.place(inputs, this.#point);
    const gaps = this.#centres.map((centre) => squaredGapTo(centre, this.#point));
    const verdict = this.#svms[gaps.indexOf(Math.min(...gaps))].classify(this.#point);
    if (Number.isFinite(verdict.margin)) return verdict;
    const [nearest, next = Infinity] = gaps.sort((a, b) => a - b);
    return { label: verdict.label, margin: MARGIN_AT_CENTRE * (1 - nearest / next || 0) };
  }
}
