// Particle swarm optimisation (Kennedy and Eberhart, 1995), its inertia falling from 1 to 0.
import type { Random } from './random.js';
import { clamp } from './summary-statistics.js';

export interface SwarmSearch {
  readonly cost: (point: Float64Array) => number;
  readonly low: readonly number[];
  readonly high: readonly number[];
  readonly particles: number;
  readonly steps: number;
}

const PULL = 2;
/** As a share of the box. */
const TOP_SPEED = 0.25;

/** The point of least cost that the swarm finds. One particle begins at `start`. */
export function swarmMinimum(
  search: SwarmSearch,
  start: Float64Array,
  random: Random,
): Float64Array {
  const { low, high, steps } = search;
  const swarm = Array.from({ length: search.particles }, (_, at) => {
    const place = start.map((value, d) =>
      at === 0 ? value : low[d] + random() * (high[d] - low[d]),
    );
    const speed = new Float64Array(start.length);
    return { place, speed, best: place.slice(), least: search.cost(place) };
  });
  let leader = swarm.reduce((a, b) => (b.least < a.least ? b : a));
  for (let step = 0; step < steps; step++) {
    const inertia = 1 - step / (steps - 1);
    for (const particle of swarm) {
      const { place, speed, best } = particle;
      for (let d = 0; d < place.length; d++) {
        const pulls = random() * (best[d] - place[d]) + random() * (leader.best[d] - place[d]);
        const top = TOP_SPEED * (high[d] - low[d]);
        speed[d] = clamp(inertia * speed[d] + PULL * pulls, -top, top);
        place[d] = clamp(place[d] + speed[d], low[d], high[d]);
      }
      const cost = search.cost(place);
      if (!(cost < particle.least)) continue;
      best.set(place);
      particle.least = cost;
      if (cost < leader.least) leader = particle;
    }
  }
  return leader.best;
}
