// The two forms, each with the settings that a genetic search finds for its SVMs.
import { crispestPartition, membershipsOf } from '../../../numerics/fuzzy-c-means.js';
import { type LabelledPoints, pickPoints } from '../../../numerics/labelled-points.js';
import type { Random } from '../../../numerics/random.js';
import type { SvmParameters } from '../../../numerics/svm-fit.js';
import { searchSvm } from '../../../numerics/svm-search.js';
import type { FormResult } from '../model.js';
import type { SpaceState } from '../space.js';
import { type Cases, thinned } from './cases.js';
import { clustersOf, type Recipe } from './fit-predictor.js';
import { placeCases } from './fit-space.js';
import { assignFolds } from './folds.js';

const MOST_SEARCHED_CASES = 1000;
const MOST_CLUSTERS = 8;
/** There is at most one cluster for this many cases. */
const CASES_PER_CLUSTER = 7;
/** The Laplacian kernel does well over a far wider range of settings than the Gaussian. */
const USUAL: SvmParameters = { kernel: 'laplacian', cost: 4, gamma: 0.5 };

export interface Candidate extends Recipe {
  readonly summary: Omit<FormResult, 'accuracy'>;
}

interface Search {
  /** The cases at `indices`. */
  readonly points: LabelledPoints;
  readonly indices: readonly number[];
  readonly folds: Int32Array;
  readonly random: Random;
}

/** From the cases at `indices` alone: a single SVM, and then clusters if the cases allow any. */
export function searchRecipes(
  space: SpaceState,
  cases: Cases,
  indices: readonly number[],
  random: Random,
): Candidate[] {
  const points = placeCases(space, cases, indices);
  const runs = Int32Array.from(indices, (index) => cases.runs[index]);
  const search = {
    points,
    indices,
    folds: assignFolds({ labels: points.labels, runs }, 0),
    random,
  };
  const parts = [tunedPart(search, [...indices.keys()], USUAL)];
  return [
    { parameters: parts, summary: { form: 'single', parts } },
    ...clustered(search, parts[0]),
  ];
}

/** Whether any search left the usual settings. */
export function isTuned({ parameters }: Recipe): boolean {
  return parameters.some(
    ({ kernel, cost, gamma }) =>
      kernel !== USUAL.kernel || cost !== USUAL.cost || gamma !== USUAL.gamma,
  );
}

function tunedPart(
  { points, folds, random }: Search,
  members: readonly number[],
  start: SvmParameters,
): FormResult['parts'][number] {
  const { labels } = points;
  const sample = thinned(members, labels, (MOST_SEARCHED_CASES * members.length) / labels.length);
  const found = searchSvm(
    pickPoints(points, sample),
    sample.map((at) => folds[at]),
    start,
    random,
  );
  const classes = new Set(members.map((at) => labels[at])).size;
  return { ...found, cases: members.length, classes };
}

/** Each cluster's search starts from the single SVM's settings. */
function clustered(search: Search, start: SvmParameters): Candidate[] {
  const { points, indices, random } = search;
  const mostClusters = Math.min(MOST_CLUSTERS, Math.floor(indices.length / CASES_PER_CLUSTER));
  if (mostClusters < 2) return [];
  const sample = pickPoints(
    points,
    thinned([...indices.keys()], points.labels, MOST_SEARCHED_CASES),
  );
  const { centres, coefficient } = crispestPartition(sample, mostClusters, random);
  const count = centres.length / points.dimensions;
  const memberships = membershipsOf(points, centres);
  const starts = new Map(indices.map((index, at) => [index, at * count]));
  const untuned: Recipe = {
    parameters: new Array<SvmParameters>(count).fill(start),
    membershipsOf: (index) => memberships.subarray(starts.get(index)).subarray(0, count),
  };
  const parameters = clustersOf(points, indices, untuned).map(({ members }) =>
    tunedPart(search, members, start),
  );
  const parts = parameters.filter(({ cases }) => cases > 0);
  if (parts.length < 2) return [];
  return [
    {
      ...untuned,
      parameters,
      summary: { form: 'clustered', parts, partitionCoefficient: coefficient },
    },
  ];
}
