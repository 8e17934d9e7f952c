// K-Means: greedy k-means++ seeding (Arthur and Vassilvitskii, 2007), then Lloyd's iterations.
// The bounds of Elkan (2003) and Hamerly (2010) skip most distances, and change no result.
import type { Random } from './random.js';
import { sum } from './summary-statistics.js';

/** Points one after another in `values`. A weight of 2 counts a point twice. */
export interface WeightedPoints {
  readonly values: Float64Array;
  readonly dimensions: number;
  readonly weights: Float64Array;
}

export interface Clustering {
  readonly centres: Float64Array;
  readonly labels: Int32Array;
  /** The weighted sum of squared distances from each point to its centre. */
  readonly inertia: number;
}

const MAX_ITERATIONS = 300;
/** Iterations end once the centres' squared movement is this share of a dimension's variance. */
const TOLERANCE = 1e-4;

export function unweighted(values: Float64Array, dimensions: number): WeightedPoints {
  return { values, dimensions, weights: new Float64Array(values.length / dimensions).fill(1) };
}

function squaredGap(a: Float64Array, aAt: number, b: Float64Array, bAt: number, size: number) {
  // Four at a time, so that the additions need not wait for each other.
  let squares = 0;
  let d = 0;
  for (; d + 3 < size; d += 4) {
    const first = a[aAt + d] - b[bAt + d];
    const second = a[aAt + d + 1] - b[bAt + d + 1];
    const third = a[aAt + d + 2] - b[bAt + d + 2];
    const fourth = a[aAt + d + 3] - b[bAt + d + 3];
    squares += first * first + second * second + (third * third + fourth * fourth);
  }
  for (; d < size; d++) {
    const gap = a[aAt + d] - b[bAt + d];
    squares += gap * gap;
  }
  return squares;
}

export function nearestCentre(centres: Float64Array, point: Float64Array): number {
  let nearest = 0;
  let least = Infinity;
  for (let at = 0; at < centres.length; at += point.length) {
    const gap = squaredGap(centres, at, point, 0, point.length);
    if (gap < least) {
      least = gap;
      nearest = at / point.length;
    }
  }
  return nearest;
}

function drawIndex(masses: Float64Array, total: number, random: Random): number {
  let left = random() * total;
  let index = 0;
  for (; index < masses.length - 1; index++) {
    left -= masses[index];
    if (left < 0) break;
  }
  return index;
}

/** Of a few points drawn in proportion to their cost, the one that would save most as a centre. */
function drawCentre(points: WeightedPoints, costs: Float64Array, k: number, random: Random) {
  const { values, dimensions, weights } = points;
  const total = sum(costs);
  let best = { centre: values.subarray(0, dimensions), costs, total: Infinity };
  for (let trials = 2 + Math.floor(Math.log(k)); trials > 0; trials--) {
    const at = drawIndex(costs, total, random) * dimensions;
    const lowered = new Float64Array(costs.length);
    for (let i = 0; i < costs.length; i++) {
      lowered[i] = Math.min(
        costs[i],
        weights[i] * squaredGap(values, i * dimensions, values, at, dimensions),
      );
    }
    const tried = {
      centre: values.subarray(at, at + dimensions),
      costs: lowered,
      total: sum(lowered),
    };
    if (tried.total < best.total) best = tried;
  }
  return best;
}

/** Starting centres, each drawn where those before it serve the points worst. */
export function seedCentres(points: WeightedPoints, k: number, random: Random): Float64Array {
  const { values, dimensions, weights } = points;
  const centres = new Float64Array(k * dimensions);
  const first = drawIndex(weights, sum(weights), random) * dimensions;
  centres.set(values.subarray(first, first + dimensions));
  let costs: Float64Array = weights.map(
    (weight, i) => weight * squaredGap(values, i * dimensions, values, first, dimensions),
  );
  for (let centre = 1; centre < k; centre++) {
    const drawn = drawCentre(points, costs, k, random);
    centres.set(drawn.centre, centre * dimensions);
    costs = drawn.costs;
  }
  return centres;
}

/** Lloyd's iterations from the centres `start`, to which more can be added, up to `maxK`. */
export class Lloyd {
  readonly #points: WeightedPoints;
  readonly #tolerance: number;
  #k: number;
  readonly #centres: Float64Array;
  readonly #labels: Int32Array;
  readonly #costs: Float64Array;
  /** What each cluster's points add up to, and weigh. */
  readonly #sums: Float64Array;
  readonly #masses: Float64Array;
  /** How far each centre moved last, and has moved in all. */
  readonly #shifts: Float64Array;
  readonly #travel: Float64Array;
  /** For each point and centre, at most their distance, plus that centre's travel. */
  readonly #floors: Float64Array;
  /** For each point, at most how much farther than its own centre the next one is. */
  readonly #leads: Float64Array;

  constructor(
    points: WeightedPoints,
    start: Float64Array,
    maxK = start.length / points.dimensions,
  ) {
    const { dimensions, weights } = points;
    this.#points = points;
    this.#tolerance = TOLERANCE * meanVariance(points);
    this.#k = start.length / dimensions;
    this.#centres = new Float64Array(maxK * dimensions);
    this.#centres.set(start);
    this.#labels = new Int32Array(weights.length);
    this.#costs = new Float64Array(weights.length);
    this.#sums = new Float64Array(maxK * dimensions);
    this.#masses = new Float64Array(maxK);
    this.#shifts = new Float64Array(maxK);
    this.#travel = new Float64Array(maxK);
    this.#floors = new Float64Array(maxK * weights.length);
    this.#leads = new Float64Array(weights.length);
    for (let i = 0; i < weights.length; i++) {
      this.#labels[i] = this.#nearest(i, 0);
      this.#add(i, this.#labels[i], weights[i]);
    }
  }

  settle(): Clustering {
    const { values, dimensions, weights } = this.#points;
    for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
      const movement = this.#moveCentres();
      if (!this.#reassign() || movement <= this.#tolerance) break;
    }
    const centres = this.#centres.slice(0, this.#k * dimensions);
    const labels = this.#labels.slice();
    for (let i = 0; i < labels.length; i++) {
      this.#costs[i] =
        weights[i] *
        squaredGap(values, i * dimensions, centres, labels[i] * dimensions, dimensions);
    }
    return { centres, labels, inertia: sum(this.#costs) };
  }

  /** Adds a centre to settled ones. They settle again much sooner than a fresh start would. */
  addCentre(random: Random): void {
    const { centre } = drawCentre(this.#points, this.#costs, this.#k + 1, random);
    this.#centres.set(centre, this.#k * centre.length);
    this.#k++;
    this.#leads.fill(-1);
    this.#reassign();
  }

  /** Returns the sum of squared shifts. A centre that has lost all its points stays where it is. */
  #moveCentres(): number {
    const { dimensions } = this.#points;
    let movement = 0;
    for (let centre = 0; centre < this.#k; centre++) {
      const mass = this.#masses[centre];
      let squaredShift = 0;
      for (let at = centre * dimensions; mass > 1e-9 && at < (centre + 1) * dimensions; at++) {
        const shift = this.#sums[at] / mass - this.#centres[at];
        squaredShift += shift * shift;
        this.#centres[at] += shift;
      }
      this.#shifts[centre] = Math.sqrt(squaredShift);
      this.#travel[centre] += this.#shifts[centre];
      movement += squaredShift;
    }
    return movement;
  }

  /** Returns whether any point changed its cluster. */
  #reassign(): boolean {
    const labels = this.#labels;
    const { weights } = this.#points;
    const [leads, shifts] = [this.#leads, this.#shifts];
    const leadsLost = shifts.map((shift, own) => {
      let most = 0;
      for (let other = 0; other < shifts.length; other++) {
        if (other !== own) most = Math.max(most, shifts[other]);
      }
      return shift + most;
    });
    let changed = false;
    for (let i = 0; i < labels.length; i++) {
      const label = labels[i];
      leads[i] -= leadsLost[label];
      if (leads[i] >= 0) continue;
      labels[i] = this.#nearest(i, label);
      if (labels[i] === label) continue;
      this.#add(i, label, -weights[i]);
      this.#add(i, labels[i], weights[i]);
      changed = true;
    }
    return changed;
  }

  #nearest(i: number, own: number): number {
    const { values, dimensions } = this.#points;
    const centres = this.#centres;
    const floors = this.#floors;
    const travel = this.#travel;
    const k = this.#k;
    const row = i * travel.length;
    const at = i * dimensions;
    let nearest = own;
    let least = Math.sqrt(squaredGap(values, at, centres, own * dimensions, dimensions));
    let next = Infinity;
    floors[row + own] = least + travel[own];
    for (let centre = 0; centre < k; centre++) {
      if (centre === own) continue;
      let gap = floors[row + centre] - travel[centre];
      if (gap < least) {
        gap = Math.sqrt(squaredGap(values, at, centres, centre * dimensions, dimensions));
        floors[row + centre] = gap + travel[centre];
      }
      if (gap < least) {
        next = least;
        least = gap;
        nearest = centre;
      } else if (gap < next) next = gap;
    }
    this.#leads[i] = next - least;
    return nearest;
  }

  #add(i: number, centre: number, weight: number): void {
    const { values, dimensions } = this.#points;
    const sums = this.#sums;
    this.#masses[centre] += weight;
    for (let d = 0; d < dimensions; d++)
      sums[centre * dimensions + d] += weight * values[i * dimensions + d];
  }
}

function meanVariance({ values, dimensions, weights }: WeightedPoints): number {
  const total = sum(weights);
  const mean = new Float64Array(dimensions);
  for (let i = 0; i < weights.length; i++) {
    for (let d = 0; d < dimensions; d++)
      mean[d] += (weights[i] * values[i * dimensions + d]) / total;
  }
  let squares = 0;
  for (let i = 0; i < weights.length; i++) {
    squares += weights[i] * squaredGap(values, i * dimensions, mean, 0, dimensions);
  }
  return squares / total / dimensions;
}

/** The clustering of least inertia among several starts. */
export function kMeans(points: WeightedPoints, k: number, random: Random, starts = 3): Clustering {
  return leastInertia(
    Array.from({ length: starts }, () =>
      new Lloyd(points, seedCentres(points, k, random)).settle(),
    ),
  );
}

export function leastInertia(clusterings: readonly Clustering[]): Clustering {
  return clusterings.reduce((best, other) => (other.inertia < best.inertia ? other : best));
}
