import type { MonitorState } from './monitor.js';
import { NormalSpace } from './normal-space.js';

/** The first level of a monitor's gas, in the tags' own units, for plotting. */
export interface ClusterMap {
  readonly tags: readonly string[];
  /** For each cluster, its value of each of `tags`. */
  readonly centres: readonly number[][];
  /** Pairs of clusters that the gas has joined. */
  readonly edges: readonly [number, number][];
  /** Takes a value, or NaN, for each of `tags`. Undefined if none has a value. */
  clusterOf(values: ArrayLike<number>): number | undefined;
}

/** Undefined while the monitor is warming up. */
export function clusterMap({ model, detector }: MonitorState): ClusterMap | undefined {
  if (!model) return undefined;
  const space = new NormalSpace(model);
  const { top } = space.gas;
  const driftOf = (axis: number): number => detector?.drift[axis] ?? 0;
  const [point, residual] = [0, 1].map(() => new Float64Array(model.axes.length));
  return {
    tags: model.axes.map(({ tag }) => tag),
    centres: Array.from({ length: top.size }, (_, unit) =>
      Array.from(top.positionOf(unit), (at, axis) => space.unscaled(axis, at + driftOf(axis))),
    ),
    edges: top.edges(),
    clusterOf(values) {
      for (let axis = 0; axis < point.length; axis++) {
        point[axis] = space.scaled(axis, values[axis]) - driftOf(axis);
      }
      if (point.every(Number.isNaN)) return undefined;
      space.residualOf(point, residual);
      return space.gas.clusterOf(residual.map((part, axis) => space.expected[axis] + part));
    },
  };
}
