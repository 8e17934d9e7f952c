import { curveAt } from '../../../numerics/curve.js';
import { clamp } from '../../../numerics/summary-statistics.js';
import type { SmoothInput, Space } from './model.js';

export type ValueOfTag = (tag: string) => number;

export function inputCount({ smooth, discrete }: Omit<Space, 'levers'>): number {
  return discrete.reduce((count, { levels }) => count + levels.length - 1, smooth.length);
}

export function usualVariable(space: Space, lever: number): number {
  return inputCount(space) + lever;
}

export function offsetVariable(space: Space, lever: number): number {
  return inputCount(space) + space.levers.length + lever;
}

export function standardised({ centre, scale, low, high }: SmoothInput, value: number): number {
  return (clamp(value, low, high) - centre) / scale;
}

/** The offset nearest to `offset` at which the lever has been held, in the situation of `variables`. */
export function heldOffset(
  space: Space,
  variables: Float64Array,
  lever: number,
  offset: number,
): number {
  const { centre, scale, held, envelope } = space.levers[lever];
  const usual = centre + scale * variables[usualVariable(space, lever)];
  let value = usual + scale * offset;
  if (envelope.length > 0) {
    let next = 0;
    while (next < envelope.length - 1 && envelope[next].at < variables[0]) next++;
    const [from, to] = [envelope[Math.max(0, next - 1)], envelope[next]];
    const part = to.at > from.at ? Math.min(1, (variables[0] - from.at) / (to.at - from.at)) : 0;
    value = clamp(
      value,
      from.low + part * (to.low - from.low),
      from.high + part * (to.high - from.high),
    );
  }
  return (clamp(value, held[0], held[1]) - usual) / scale;
}

/** One state of the plant, as the variables of a model's curves. */
export class Position {
  readonly variables: Float64Array;
  readonly #space: Space;
  readonly #firstUsual: number;
  readonly #firstOffset: number;

  constructor(space: Space) {
    this.#space = space;
    this.#firstUsual = usualVariable(space, 0);
    this.#firstOffset = offsetVariable(space, 0);
    this.variables = new Float64Array(this.#firstOffset + space.levers.length);
  }

  /** Reads the inputs. One with no value makes NaN of whatever depends on it. */
  readInputs(valueOfTag: ValueOfTag): void {
    const { variables } = this;
    let at = 0;
    for (const input of this.#space.smooth)
      variables[at++] = standardised(input, valueOfTag(input.tag));
    for (const { tag, levels } of this.#space.discrete) {
      const level = levels.indexOf(valueOfTag(tag));
      for (let other = 1; other < levels.length; other++) {
        variables[at++] = level < 0 ? Number.NaN : Number(level === other);
      }
    }
    for (const { usual, centre, scale } of this.#space.levers) {
      variables[at++] = (curveAt(usual, variables) - centre) / scale;
    }
  }

  /** A lever's value at an offset from its usual one. */
  valueAt(lever: number, offset: number): number {
    const { centre, scale } = this.#space.levers[lever];
    return centre + scale * (this.variables[this.#firstUsual + lever] + offset);
  }

  /** The same, but no farther than the lever has been held here. */
  heldValueAt(lever: number, offset: number): number {
    return this.valueAt(lever, heldOffset(this.#space, this.variables, lever, offset));
  }

  /** Curves are not trusted past the offsets seen. Returns how far past them the value is. */
  setLever(lever: number, value: number): number {
    const { scale, offsets } = this.#space.levers[lever];
    const offset = (value - this.valueAt(lever, 0)) / scale;
    const kept = clamp(offset, offsets[0], offsets[1]);
    this.variables[this.#firstOffset + lever] = kept;
    return Math.abs(offset - kept);
  }
}
