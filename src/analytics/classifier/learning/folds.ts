import { indicesByLabel, type LabelledPoints, pointAt } from '../../../numerics/labelled-points.js';
import { mean, spreadIndices } from '../../../numerics/summary-statistics.js';
import { squaredGapTo } from '../predictor.js';
import type { Cases } from './cases.js';

export const FOLDS = 7;
/** Neighbours resemble each other when their squared gap is under this part of strangers'. */
const RESEMBLING = 0.7;
/** A run shorter than this cannot show whether they do. */
const LEAST_JUDGED_RUN = 20;

/** A class's cases, split into its runs. */
function runsIn(group: readonly number[], runs: Int32Array): number[][] {
  const split: number[][] = [];
  group.forEach((index, at) => {
    if (at === 0 || runs[index] !== runs[group[at - 1]]) split.push([]);
    split[split.length - 1].push(index);
  });
  return split;
}

/**
 * Each case's fold. A fold takes one stretch of time from each class, and runs whole: a frame whose
 * neighbours were learned is no test. Only a run that is most of its class is cut. `shift` moves
 * the cuts by that part of a fold.
 */
export function assignFolds(
  { labels, runs }: Pick<Cases, 'labels' | 'runs'>,
  shift: number,
): Int32Array {
  const folds = new Int32Array(labels.length);
  for (const group of indicesByLabel(labels)) {
    const pieces = runsIn(group, runs).flatMap((run) =>
      2 * run.length > group.length ? run.map((index) => [index]) : [run],
    );
    let before = 0;
    for (const piece of pieces) {
      const fold = Math.floor((FOLDS * (before + piece.length / 2)) / group.length + shift) % FOLDS;
      for (const index of piece) folds[index] = fold;
      before += piece.length;
    }
  }
  return folds;
}

/** The classes that had to be tested on the very episode that they were learned from. */
export function classesSeenOnce(points: LabelledPoints, runs: Int32Array): number[] {
  return indicesByLabel(points.labels).flatMap((group, label) => {
    const run = runsIn(group, runs).find(({ length }) => 2 * length > group.length);
    if (!run || run.length < LEAST_JUDGED_RUN) return [];
    const gapAt = (lag: number): number =>
      mean(
        spreadIndices(run.length - lag, 200).map((at) =>
          squaredGapTo(pointAt(points, run[at]), pointAt(points, run[at + lag])),
        ),
      );
    return gapAt(1) <= RESEMBLING * gapAt(run.length >> 1) ? [label] : [];
  });
}
