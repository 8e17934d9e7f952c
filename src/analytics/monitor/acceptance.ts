import { culpritsOf, hiddenAxes } from './contributors.js';
import { LEAST_DEVIATION } from './covariance.js';
import type { Episode } from './episode.js';
import type { NormalSpace } from './normal-space.js';
import { Regime } from './regime.js';

/** An episode's noise counts as raised from this many times the trained noise. */
const NOISIER_FACTOR = 2;

/** The regime under which an episode is normal. `nearest` is the one that fitted it best. */
export function regimeFor(
  { level, jitter }: Episode,
  jumps: Float64Array,
  nearest: Regime,
  space: NormalSpace,
): Regime {
  const offset = [...nearest.offset];
  const moved = (): Float64Array => Float64Array.from(level, (at, axis) => at - offset[axis]);
  // Moving only the tags at fault keeps the others' relations exact at every load.
  const culprits = hiddenAxes(
    culpritsOf(space, nearest.scorer, nearest.point, jumps),
    nearest.point,
  );
  const predicted = space.residualWithout(moved(), culprits);
  for (const axis of culprits) offset[axis] = level[axis] - space.expected[axis] - predicted[axis];
  const left = space.residualWithout(moved(), []);
  const { lasting, limits } = space.yardstick;
  if (lasting.measure(left, new Float64Array(left.length)) > (limits.tag / 2) ** 2) {
    for (let axis = 0; axis < left.length; axis++) offset[axis] += left[axis];
  }
  const noisier = space.axes.flatMap(({ noise }, axis) => {
    const factor = Math.sqrt(jitter[axis]) / Math.max(noise, LEAST_DEVIATION);
    return factor > NOISIER_FACTOR ? { axis, factor: NOISIER_FACTOR * factor } : [];
  });
  return new Regime(space, { offset, noisier });
}
