import { curveAt } from '../../numerics/curve.js';
import type { SlotOf } from '../table.js';
import { Position } from './advice/space.js';
import type { BenchmarkModel } from './model.js';

/**
 * Gives, for a frame, the objective less what conditions and context explain. That is 0 on average
 * over the model's history, and NaN where a tag has no value. Slow drift stays in it, so compare
 * only nearby times. A model with too few days of history has no such function.
 */
export function adjustedObjective(
  { surface }: BenchmarkModel,
  slotOf: SlotOf,
): ((values: Float64Array) => number) | undefined {
  if (!surface) return undefined;
  const { tag, baseline, meanEffect } = surface.objective;
  const position = new Position(surface.space);
  return (values) => {
    position.readInputs((input) => values[slotOf(input)]);
    return values[slotOf(tag)] - curveAt(baseline, position.variables) - meanEffect;
  };
}
