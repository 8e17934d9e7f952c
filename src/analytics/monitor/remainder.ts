import { addScaled } from '../../numerics/least-squares.js';
import { clamp, dot } from '../../numerics/summary-statistics.js';
import type { Detector } from './detector.js';
import type { Improvement } from './improvement.js';

/** The last frame's residual with an improvement taken out: what is still unexplained. */
export function unexplainedResidual(
  { space, nearest: { point } }: Detector,
  { excused, causes, conditions }: Improvement,
): Float64Array {
  const residual = space.residualWithout(point, excused);
  if (causes.length === 0) return residual;
  // The other tags may follow the levers in the way that they always have.
  const { instant, lasting } = space.yardstick;
  const following = point.map((position, axis) => {
    if (causes.includes(axis)) return position - space.expected[axis];
    return conditions.includes(axis) ? 0 : Number.NaN;
  });
  instant.fillIn(following);
  // The gas is asked again, as the followers would have drawn it towards another load.
  const isHidden = (axis: number): boolean => excused.includes(axis) || Number.isNaN(point[axis]);
  const rest = space.residualWithout(
    point.map((at, axis) => at - following[axis]),
    excused,
  );
  const visible = following.map((part, axis) => (isHidden(axis) ? Number.NaN : part));
  lasting.fillIn(visible);
  const pull = new Float64Array(point.length);
  const length = lasting.measure(visible, pull);
  // They may follow anywhere from not at all to twice as far, since noise weakens a regression.
  if (length > 0) addScaled(rest, -clamp(dot(rest, pull) / length, -1, 1), visible);
  return rest;
}
