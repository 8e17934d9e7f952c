import { unpackFloats } from '../../numerics/packed-floats.js';

/** A broken line from an input's value to a level. It is flat beyond its ends. */
export interface Warp {
  readonly knots: readonly number[];
  readonly levels: readonly number[];
}

export interface SpaceState {
  readonly warps: readonly Warp[];
  /** For each axis, the weight of each input's level. Left out, the levels are the axes. */
  readonly directions?: string;
}

export function warped({ knots, levels }: Warp, value: number): number {
  if (value <= knots[0]) return levels[0];
  for (let at = 1; at < knots.length; at++) {
    if (value >= knots[at]) continue;
    const part = (value - knots[at - 1]) / (knots[at] - knots[at - 1]);
    return levels[at - 1] + part * (levels[at] - levels[at - 1]);
  }
  return levels[levels.length - 1];
}

/** Turns inputs into the points between which distances are taken. */
export class Space {
  readonly dimensions: number;
  readonly #warps: readonly Warp[];
  readonly #directions?: Float32Array;
  readonly #levels: Float32Array;

  constructor({ warps, directions }: SpaceState) {
    this.#warps = warps;
    this.#directions = directions === undefined ? undefined : unpackFloats(directions);
    this.#levels = new Float32Array(warps.length);
    this.dimensions = this.#directions ? this.#directions.length / warps.length : warps.length;
  }

  place(inputs: Float64Array, point: Float32Array): void {
    const directions = this.#directions;
    const levels = directions ? this.#levels : point;
    for (let at = 0; at < inputs.length; at++) levels[at] = warped(this.#warps[at], inputs[at]);
    if (!directions) return;
    for (let axis = 0, at = 0; axis < point.length; axis++) {
      let total = 0;
      for (let input = 0; input < levels.length; input++) total += directions[at++] * levels[input];
      point[axis] = total;
    }
  }
}
