import type { Detector } from './detector.js';
import type { Improvement } from './improvement.js';
import type { NormalSpace } from './normal-space.js';

/** The last frame's residual with an improvement taken out: what is still unexplained. */
export function unexplainedResidual(
  { space, nearest: { point } }: Detector,
  { excused, causes }: Improvement,
): Float64Array {
  const plain = space.residualWithout(point, excused);
  if (causes.length === 0) return plain;
  // The other tags may also follow the levers in the way that they always have.
  const { lasting } = space.yardstick;
  const following = point.map((position, axis) =>
    causes.includes(axis) ? position - space.expected[axis] : Number.NaN,
  );
  lasting.fillIn(following);
  const beyond = plain.map((residual, axis) =>
    excused.includes(axis) || Number.isNaN(point[axis]) ? Number.NaN : residual - following[axis],
  );
  lasting.fillIn(beyond);
  return lengthOf(space, beyond) < lengthOf(space, plain) ? beyond : plain;
}

function lengthOf({ yardstick }: NormalSpace, residual: Float64Array): number {
  return yardstick.instant.measure(residual, new Float64Array(residual.length));
}
