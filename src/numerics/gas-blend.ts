import type { Gas, GasHierarchy } from './gas-hierarchy.js';

/** A unit this many bandwidths farther than the nearest weighs under a thousandth as much. */
const REACH = 7;

/**
 * Where a hierarchy expects an input to lie: a blend of its finest units, each weighted by
 * exp(−distance² / bandwidth). The nearest unit alone would jump from frame to frame.
 */
export class GasBlend {
  /** The squared distance to the nearest of the finest units, set by `locate`. */
  nearestDistance = 0;
  readonly #hierarchy: GasHierarchy;
  readonly #gases: Gas[] = [];
  readonly #offsets: number[] = [];
  readonly #distances: number[] = [];
  #count = 0;

  constructor(hierarchy: GasHierarchy) {
    this.#hierarchy = hierarchy;
  }

  /** Axes on which the input is NaN are not compared, but are filled in. */
  locate(input: Float64Array, bandwidth: number, expected: Float64Array): void {
    this.#count = 0;
    this.nearestDistance = Infinity;
    this.#measure(this.#hierarchy.top, input, REACH * bandwidth);
    const dimensions = input.length;
    for (let axis = 0; axis < dimensions; axis++) expected[axis] = 0;
    let total = 0;
    for (let leaf = 0; leaf < this.#count; leaf++) {
      const excess = (this.#distances[leaf] - this.nearestDistance) / bandwidth;
      if (excess > REACH) continue;
      const weight = Math.exp(-excess);
      const { weights } = this.#gases[leaf];
      total += weight;
      for (let axis = 0, at = this.#offsets[leaf]; axis < dimensions; axis++, at++) {
        expected[axis] += weight * weights[at];
      }
    }
    for (let axis = 0; axis < dimensions; axis++) expected[axis] /= total;
  }

  #measure(gas: Gas, input: Float64Array, reach: number): void {
    const { weights, dimensions, children, size, wins } = gas;
    for (let unit = 0; unit < size; unit++) {
      // An idle unit may lie between modes, where nothing has ever been.
      if (wins[unit] === 0) continue;
      const child = children[unit];
      // A child that has not grown yet covers less than its parent unit does.
      if (child && child.size > 2 && !child.isIdle) {
        this.#measure(child, input, reach);
        continue;
      }
      const tooFar = this.nearestDistance + reach;
      let distance = 0;
      for (
        let axis = 0, at = unit * dimensions;
        axis < dimensions && distance <= tooFar;
        axis++, at++
      ) {
        const difference = input[axis] - weights[at];
        if (!Number.isNaN(difference)) distance += difference * difference;
      }
      if (distance > tooFar) continue;
      const leaf = this.#count++;
      this.#gases[leaf] = gas;
      this.#offsets[leaf] = unit * dimensions;
      this.#distances[leaf] = distance;
      if (distance < this.nearestDistance) this.nearestDistance = distance;
    }
  }
}
