// An LS-SVM for each cluster, blended with weights that depend on where a point lies.
import {
  type Blend,
  distanceToNearest,
  type Gate,
  gated,
  kernelSumAt,
  type Points,
} from './kernel-blend.js';
import { fitLsSvm, type LsSvmSettings } from './ls-svm.js';
import { swarmMinimum } from './particle-swarm.js';
import { type Examples, pickExamples } from './points.js';
import type { Random } from './random.js';
import { dot, spreadIndices } from './summary-statistics.js';

/** Labels each point, with at most `mostK` labels. */
export type Clusterer = (points: Points, mostK: number, random: Random) => Int32Array;

const CLUSTERED_POINTS = 150;
const MOST_CLUSTERS = 6;
const LEAST_MEMBERS = 5;
const GATE = { examples: 600, favour: 2, leastSteepness: 0.3, steepness: 5, mostSteepness: 50 };
const SWARM = { particles: 16, steps: 30 };

/**
 * The indices in each cluster. Only a spread of the points is clustered. The others, and those of
 * a cluster too small to fit, go with the nearest of them.
 */
export function partition(points: Points, clusterer: Clusterer, random: Random): number[][] {
  const some = spreadIndices(points.length, CLUSTERED_POINTS).map((at) => points[at]);
  const mostK = Math.min(MOST_CLUSTERS, Math.floor(some.length / LEAST_MEMBERS));
  const labels = mostK < 2 ? [] : clusterer(some, mostK, random);
  const cores = [...new Set(labels)]
    .map((label) => some.filter((_, at) => labels[at] === label))
    .filter((core) => core.length >= LEAST_MEMBERS);
  if (cores.length < 2) return [[...points.keys()]];
  const clusters = cores.map((): number[] => []);
  points.forEach((point, at) => {
    const gaps = cores.map((core) => (core.includes(point) ? -1 : distanceToNearest(core, point)));
    clusters[gaps.indexOf(Math.min(...gaps))].push(at);
  });
  return clusters;
}

export function fitMultiModel(
  examples: Examples,
  clusters: readonly (readonly number[])[],
  settings: LsSvmSettings,
  mostSupportsEach: number,
  random: Random,
): Blend {
  const fits = clusters.map((cluster) =>
    fitLsSvm(pickExamples(examples, cluster), settings, mostSupportsEach),
  );
  const trials = spreadIndices(examples.points.length, GATE.examples).map((at) => {
    const point = examples.points[at];
    const values = fits.map(({ model, heldOut }, member) => {
      const own = clusters[member].indexOf(at);
      return own < 0 ? kernelSumAt(model, point) : heldOut(own);
    });
    const distances = fits.map(({ model }) => distanceToNearest(model.supports, point));
    return { values, distances, target: examples.targets[at] };
  });
  const gateAt = ([logSteepness, ...favours]: Float64Array): Gate => ({
    steepness: Math.exp(logSteepness),
    favours,
  });
  const cost = (place: Float64Array): number => {
    const gate = gateAt(place);
    let squares = Number.MIN_VALUE;
    for (const { values, distances, target } of trials) {
      squares += (gated(gate, values, distances) - target) ** 2;
    }
    // With a prior, so that few examples do not favour a member by chance.
    return trials.length * Math.log(squares) + dot(gate.favours, gate.favours);
  };
  const box = (steepness: number, favour: number) => [
    Math.log(steepness),
    ...fits.map(() => favour),
  ];
  const best = swarmMinimum(
    {
      ...SWARM,
      cost,
      low: box(GATE.leastSteepness, -GATE.favour),
      high: box(GATE.mostSteepness, GATE.favour),
    },
    Float64Array.from(box(GATE.steepness, 0)),
    random,
  );
  return { ...gateAt(best), members: fits.map(({ model }) => model) };
}
