import { centresOf } from '../../../numerics/fuzzy-c-means.js';
import {
  indicesByLabel,
  type LabelledPoints,
  pickPoints,
  pointAt,
} from '../../../numerics/labelled-points.js';
import type { Effort } from '../../../numerics/smo.js';
import { spreadIndices } from '../../../numerics/summary-statistics.js';
import { Svm, type SvmState } from '../../../numerics/svm.js';
import { fitSvm, largestPair, type SvmParameters } from '../../../numerics/svm-fit.js';
import { type PredictorState, squaredGapTo } from '../predictor.js';
import type { SpaceState } from '../space.js';
import { type Cases, thinned } from './cases.js';
import { placeCases } from './fit-space.js';

/** An SVM learns from no more cases of two classes than this: their kernel takes up to 100 MB. */
const MOST_IN_A_PAIR = 5000;
/** Nor from more cases than would fill a model with this many numbers. */
const MOST_NUMBERS = 400_000;
/** A case that a first SVM puts right by more than this margin is unlikely to be a support vector. */
const SAFE_MARGIN = 1.2;
/** One in this many safe cases is learned all the same, to hold the ground far from boundaries. */
const SAFE_STRIDE = 10;

/** A cluster may borrow a case whose membership in it is this part of that in the case's own. */
const LEAST_BORROWED_MEMBERSHIP = 0.25;
/** It borrows at most this many for each case of its own. */
const MOST_BORROWED = 0.5;

export interface Recipe {
  /** One for each cluster. */
  readonly parameters: readonly SvmParameters[];
  /** A case's share in each cluster. Left out for a single SVM. */
  readonly membershipsOf?: (index: number) => Float64Array;
}

export interface Cluster {
  readonly centre: readonly number[];
  /** The points that its SVM learns from, in order. */
  readonly members: readonly number[];
}

/**
 * `points` are the cases at `indices`. A cluster has the points that are nearest its centre, and
 * borrows those just over its edge, without which its SVM would have to guess there.
 */
export function clustersOf(
  points: LabelledPoints,
  indices: readonly number[],
  { parameters, membershipsOf }: Recipe,
): Cluster[] {
  const all = [...indices.keys()];
  if (!membershipsOf) return [{ centre: [], members: all }];
  // Memberships, unlike centres, carry over from one fold's space to another's.
  const flat = centresOf(
    points,
    new Float64Array(indices.flatMap((index) => [...membershipsOf(index)])),
  );
  const { dimensions } = points;
  const centres = parameters.map((_, at) => [
    ...flat.subarray(at * dimensions, (at + 1) * dimensions),
  ]);
  const gaps = all.map((at) => centres.map((centre) => squaredGapTo(centre, pointAt(points, at))));
  const nearest = gaps.map((each) => each.indexOf(Math.min(...each)));
  return centres.map((centre, cluster) => {
    const own = all.filter((at) => nearest[at] === cluster);
    const share = (at: number): number => gaps[at][nearest[at]] / gaps[at][cluster];
    const borrowed = all
      .filter((at) => nearest[at] !== cluster && share(at) >= LEAST_BORROWED_MEMBERSHIP)
      .sort((a, b) => share(b) - share(a))
      .slice(0, MOST_BORROWED * own.length);
    return { centre, members: [...own, ...borrowed].sort((a, b) => a - b) };
  });
}

export function fitPredictor(
  space: SpaceState,
  recipe: Recipe,
  cases: Cases,
  indices: readonly number[],
  effort: Effort,
): PredictorState {
  const points = placeCases(space, cases, indices);
  const clusters = clustersOf(points, indices, recipe).flatMap(({ centre, members }, at) => {
    if (members.length === 0) return [];
    const numbers = (MOST_NUMBERS * members.length) / indices.length;
    return {
      centre,
      svm: fitBoundedSvm(pickPoints(points, members), recipe.parameters[at], numbers, effort),
    };
  });
  return { space, clusters };
}

/** With too many cases, an SVM fitted to a sample finds those near a boundary, for a second. */
function fitBoundedSvm(
  points: LabelledPoints,
  parameters: SvmParameters,
  mostNumbers: number,
  effort: Effort,
): SvmState {
  const { labels, dimensions } = points;
  const affordable = (indices: readonly number[]): readonly number[] => {
    const groups = indicesByLabel(indices.map((index) => labels[index]));
    const byMemory = (MOST_IN_A_PAIR * indices.length) / largestPair(groups);
    return thinned(indices, labels, Math.min(byMemory, mostNumbers / (dimensions + groups.length)));
  };
  const fitTo = (indices: readonly number[]): SvmState =>
    fitSvm(pickPoints(points, indices), parameters, effort);
  const all = [...labels.keys()];
  const sample = affordable(all);
  const first = fitTo(sample);
  if (sample.length === all.length) return first;

  const svm = new Svm(first);
  const anchors = new Set(thinned(all, labels, all.length / SAFE_STRIDE));
  const isWanted = (index: number): boolean => {
    if (anchors.has(index)) return true;
    const { label, margin } = svm.classify(pointAt(points, index));
    return label !== labels[index] || margin < SAFE_MARGIN;
  };
  const probed = spreadIndices(all.length, 500).map(isWanted);
  // Where most cases are near a boundary, the second SVM would see little more than the first.
  if (2 * probed.filter(Boolean).length > probed.length) return first;
  return fitTo(affordable(all.filter(isWanted)));
}
