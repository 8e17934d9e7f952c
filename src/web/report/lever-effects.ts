// Sets a model's response beside the frames that it should explain.
import { offsetVariable, Position } from '../../analytics/benchmark/advice/space.js';
import type { Surface } from '../../analytics/benchmark/model.js';
import { curveAt } from '../../numerics/curve.js';
import { mean } from '../../numerics/summary-statistics.js';
import { someRows } from '../charts/thinning.js';
import type { View } from './view.js';

const MOST_ROWS = 10_000;

export interface ExplainedFrame {
  readonly row: number;
  /** What the model leaves of the objective. It is centred, since slow drift is no lever's doing. */
  readonly residual: number;
  /** By lever of the model: how far it was from its usual value, and what that did. */
  readonly levers: readonly { readonly offset: number; readonly effect: number }[];
}

export function explainFrames(
  view: View,
  { space, objective }: Surface,
  rows: ArrayLike<number>,
): ExplainedFrame[] {
  const position = new Position(space);
  const { variables } = position;
  const frames = someRows(rows, MOST_ROWS).flatMap((row) => {
    const valueOfTag = (tag: string): number => view.column(tag)[row];
    position.readInputs(valueOfTag);
    for (const [at, { tag }] of space.levers.entries()) position.setLever(at, valueOfTag(tag));
    const effect = curveAt(objective.effect, variables);
    const residual = valueOfTag(objective.tag) - curveAt(objective.baseline, variables) - effect;
    const levers = space.levers.map(({ scale }, lever) => {
      const at = offsetVariable(space, lever);
      const offset = variables[at];
      variables[at] = 0;
      const without = curveAt(objective.effect, variables);
      variables[at] = offset;
      return { offset: offset * scale, effect: effect - without };
    });
    const isKnown =
      Number.isFinite(residual) && levers.every(({ offset }) => !Number.isNaN(offset));
    return isKnown ? [{ row, residual, levers }] : [];
  });
  const centre = mean(frames.map(({ residual }) => residual));
  return frames.map((frame) => ({ ...frame, residual: frame.residual - centre }));
}
