import { changeDeviation, curveAt } from '../../numerics/curve.js';
import { gainError } from '../benchmark/advice/doubt.js';
import { offsetVariable, Position } from '../benchmark/advice/space.js';
import type { BenchmarkModel } from '../benchmark/model.js';
import type { SlotOf } from '../table.js';

/** In the objective's unit, positive for a gain. `error` is one standard deviation. */
export interface Gain {
  readonly expected: number;
  readonly error: number;
}

/**
 * Gives, for a frame that has advice, how much better its settings are than those of the model's
 * history were on average. Unlike the objective itself, that is free of weather, fuel and wear.
 */
export function gainMeter(
  { surface, advice }: BenchmarkModel,
  costSign: number,
  slotOf: SlotOf,
): ((values: Float64Array) => Gain) | undefined {
  if (!surface || !advice) return undefined;
  const { space, objective } = surface;
  const now = new Position(space);
  const usual = now.variables.slice();
  return (values) => {
    now.readInputs((tag) => values[slotOf(tag)]);
    space.levers.forEach(({ tag }, lever) => {
      const value = values[slotOf(tag)];
      now.setLever(lever, Number.isNaN(value) ? now.valueAt(lever, 0) : value);
    });
    usual.set(now.variables);
    usual.fill(0, offsetVariable(space, 0));
    const change = costSign * (objective.meanEffect - curveAt(objective.effect, now.variables));
    const expected = advice.trust * change;
    const fitDeviation = changeDeviation(objective.effect, usual, now.variables);
    return { expected, error: gainError(advice, expected, fitDeviation) };
  };
}
