import type { Random } from './random.js';
import { clamp } from './summary-statistics.js';

export interface BoxSearch {
  readonly cost: (point: Float64Array) => number;
  /** Asked only of points that would lower the cost. It must hold at the start. */
  readonly allows: (point: Float64Array) => boolean;
  readonly low: readonly number[];
  readonly high: readonly number[];
  readonly tries: number;
}

const FIRST_STRIDE = 0.25;
const LAST_STRIDE = 0.005;

/**
 * Lowers the cost by random moves that shrink. Moving two coordinates at once lets the search
 * slide along a boundary, where one at a time would stick.
 */
export function descend(search: BoxSearch, start: Float64Array, random: Random): Float64Array {
  const { low, high, tries } = search;
  const best = start.slice();
  const point = start.slice();
  let least = search.cost(best);
  const shrink = (LAST_STRIDE / FIRST_STRIDE) ** (1 / tries);
  for (let tried = 0, stride = FIRST_STRIDE; tried < tries; tried++, stride *= shrink) {
    for (let moves = 1 + (tried % 2); moves > 0; moves--) {
      const at = Math.floor(random() * point.length);
      const move = (2 * random() - 1) * stride * (high[at] - low[at]);
      point[at] = clamp(point[at] + move, low[at], high[at]);
    }
    const cost = search.cost(point);
    if (cost < least && search.allows(point)) {
      least = cost;
      best.set(point);
    } else point.set(best);
  }
  return best;
}
