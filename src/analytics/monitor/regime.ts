import type { NormalSpace } from './normal-space.js';
import { Scorer, type ScorerState } from './scorer.js';
import { doubtAt } from './tracks.js';

export interface RegimeState {
  /** By axis, in scales. */
  readonly offset: number[];
  /** The axes that are noisier than in training, and by what factor. */
  readonly noisier: { axis: number; factor: number }[];
  readonly scorer?: ScorerState;
}

/**
 * One kind of normal: the trained one, or one that an operator accepted. The latter is the same
 * gas moved by an offset, so what was accepted at one load holds at the others.
 */
export class Regime {
  readonly offset: readonly number[];
  readonly scorer: Scorer;
  /** The last point, less the offset, and its residual. */
  readonly point: Float64Array;
  readonly residual: Float64Array;
  /** Of the last point; see `extendAlong` and `doubtAt`. */
  beyond = 0;
  doubt = 1;
  readonly #noisier: RegimeState['noisier'];
  readonly #space: NormalSpace;

  constructor(space: NormalSpace, state?: RegimeState) {
    this.#space = space;
    this.offset = state?.offset ?? space.axes.map(() => 0);
    this.#noisier = state?.noisier ?? [];
    this.scorer = new Scorer(space.yardstick, state?.scorer);
    this.point = new Float64Array(space.axes.length);
    this.residual = new Float64Array(space.axes.length);
  }

  /** For `reached`, see `reachedAfter`. */
  score(point: Float64Array, reached: number): number {
    for (let axis = 0; axis < point.length; axis++)
      this.point[axis] = point[axis] - this.offset[axis];
    for (const { axis, factor } of this.#noisier) {
      const predicted =
        this.#space.residualWithout(this.point, [axis])[axis] + this.#space.expected[axis];
      this.point[axis] = predicted + (this.point[axis] - predicted) / factor;
    }
    this.#space.residualOf(this.point, this.residual);
    this.beyond = this.#space.beyond;
    this.doubt = doubtAt(Math.min(reached, this.beyond));
    return this.scorer.update(this.residual, this.doubt);
  }

  save(): RegimeState {
    return { offset: [...this.offset], noisier: this.#noisier, scorer: this.scorer.save() };
  }
}
