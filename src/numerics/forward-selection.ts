import { addScaled } from './least-squares.js';
import { dot } from './summary-statistics.js';

/** A column adds nothing when less than this share of its squared length is new. */
const LEAST_NEW_SHARE = 1e-9;

/**
 * A least-squares fit that grows a column at a time. It is fitted to the first `fitted` rows, and
 * carried over to the others, whose error it therefore knows at every size.
 */
export class ForwardSelection {
  readonly #fitted: number;
  readonly #units: Float64Array[] = [];
  readonly #left: Float64Array;
  readonly #candidates: { rest: Float64Array; floor: number }[];

  /** It starts with a constant, and uses `candidates` up. */
  constructor(target: Float64Array, fitted: number, candidates: readonly Float64Array[] = []) {
    this.#fitted = fitted;
    this.#left = target.slice();
    this.#candidates = candidates.map((rest) => ({ rest, floor: 0 }));
    this.add(new Float64Array(target.length).fill(1));
    for (const each of this.#candidates)
      each.floor = LEAST_NEW_SHARE * this.#dot(each.rest, each.rest);
  }

  get laterSquares(): number {
    const later = this.#left.subarray(this.#fitted);
    return dot(later, later);
  }

  add(column: Float64Array): void {
    const unit = this.#newPart(column);
    if (!unit) return;
    this.#units.push(unit);
    for (const rest of [this.#left, ...this.#candidates.map((each) => each.rest)]) {
      addScaled(rest, -this.#dot(unit, rest), unit);
    }
  }

  /** The index of the candidate that explains most of what is left, or −1. */
  bestCandidate(): number {
    let [best, most] = [-1, 0];
    this.#candidates.forEach(({ rest, floor }, at) => {
      const size = this.#dot(rest, rest);
      const gain = size > floor ? this.#dot(rest, this.#left) ** 2 / size : 0;
      if (gain > most) [best, most] = [at, gain];
    });
    return best;
  }

  /**
   * Twice the log-likelihood that adding `column` would gain if rows were independent, and what a
   * row is really worth where neighbours are alike in both the column and the errors (Bartlett).
   */
  evidenceFor(column: Float64Array): { gain: number; rowWorth: number } {
    const unit = this.#newPart(column);
    const freedom = this.#fitted - this.#units.length - 1;
    const before = this.#dot(this.#left, this.#left);
    if (!unit || freedom < 5 || before < LEAST_NEW_SHARE ** 2) return { gain: 0, rowWorth: 1 };
    const left = this.#left.slice();
    addScaled(left, -this.#dot(unit, left), unit);
    const after = Math.max(this.#dot(left, left), LEAST_NEW_SHARE * before);
    const alike = Math.max(0, (this.#withNext(unit) * this.#withNext(left)) / after);
    return { gain: freedom * Math.log(before / after), rowWorth: (1 - alike) / (1 + alike) };
  }

  /** At unit length. */
  #newPart(column: Float64Array): Float64Array | undefined {
    const rest = column.slice();
    let floor = 0;
    for (const unit of this.#units) {
      addScaled(rest, -this.#dot(unit, rest), unit);
      floor ||= LEAST_NEW_SHARE * this.#dot(rest, rest);
    }
    const size = this.#dot(rest, rest);
    return size > floor ? rest.map((value) => value / Math.sqrt(size)) : undefined;
  }

  #dot(a: Float64Array, b: Float64Array): number {
    return dot(a.subarray(0, this.#fitted), b);
  }

  #withNext(values: Float64Array): number {
    return dot(values.subarray(1, this.#fitted), values);
  }
}
