import {
  GasHierarchy,
  HIERARCHY_DEFAULTS,
  type HierarchyState,
} from '../../numerics/gas-hierarchy.js';
import { seededRandom } from '../../numerics/random.js';

export interface NormalModel {
  readonly centres: number[];
  readonly scales: number[];
  readonly gas: HierarchyState;
  /** The squared distance from the nearest unit past which a frame is unfamiliar. */
  readonly threshold: number;
}

export const MIN_FRAMES = 100;

export function fitNormalModel(rows: readonly number[][], seed: number): NormalModel {
  const mean = (of: (row: number[]) => number): number =>
    rows.reduce((sum, row) => sum + of(row), 0) / rows.length;
  const centres = rows[0].map((_, axis) => mean((row) => row[axis]));
  const scales = centres.map(
    (centre, axis) => Math.sqrt(mean((row) => (row[axis] - centre) ** 2)) || 1,
  );
  const points = rows.map((row) =>
    Float64Array.from(row, (value, axis) => (value - centres[axis]) / scales[axis]),
  );
  const gas = new GasHierarchy(centres.length, HIERARCHY_DEFAULTS);
  const random = seededRandom(seed);
  for (let draw = 0; draw < 5000; draw++) gas.learn(points[Math.floor(random() * points.length)]);
  const farthest = points.reduce(
    (most, point) => Math.max(most, gas.nearest(point).winnerDistance),
    1,
  );
  return { centres, scales, gas: gas.save(), threshold: 2 * farthest };
}
