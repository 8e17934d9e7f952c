// Chooses an SVM's kernel, cost and gamma by genetic search on cross-validated loss.
import { type Genes, geneticSearch } from './genetic-search.js';
import { kernelRows } from './kernel-rows.js';
import { indicesByLabel, type LabelledPoints, pointAt } from './labelled-points.js';
import { isClearlyLower, marginLoss } from './margin-loss.js';
import { KERNELS, kernelGaps } from './radial-kernels.js';
import type { Random } from './random.js';
import { type KernelRow, ROUGH, solveTwoClasses } from './smo.js';
import { sum } from './summary-statistics.js';
import type { SvmParameters } from './svm-fit.js';

/** The genes are log₂ of cost and of gamma, and the kernel. A typical squared gap must be 2. */
const LOW: Genes = [-2, -7, 0];
const HIGH: Genes = [10, 6, KERNELS.length - 1];
/** The loss, in √points, charged for each squared doubling away from the start. */
const PULL = 0.005;
/** The best of many settings leads by luck too, so it must lead by this many standard errors. */
const LEAST_LEAD = 2;
/** Settings are given up once they trail the best by this many standard deviations of a count. */
const HOPELESS_DEVIATIONS = 1.5;

interface Fold {
  /** By class. */
  readonly learned: readonly (readonly number[])[];
  readonly heldOut: readonly (readonly number[])[];
}

function foldLosses({ learned, heldOut }: Fold, rowOf: KernelRow, cost: number): number[] {
  const margins = heldOut.map(({ length }, own) =>
    new Float64Array(length).fill(learned[own].length > 0 ? Infinity : -Infinity),
  );
  for (let a = 0; a < learned.length; a++) {
    for (let b = a + 1; b < learned.length; b++) {
      const positives = learned[a].length;
      const tested = Int32Array.from([...heldOut[a], ...heldOut[b]]);
      if (positives === 0 || learned[b].length === 0 || tested.length === 0) continue;
      const members = Int32Array.from([...learned[a], ...learned[b]]);
      const { weights, bias } = solveTwoClasses({ rowOf, members, positives, cost }, ROUGH);
      const decisions = new Float64Array(tested.length).fill(bias);
      for (let member = 0; member < members.length; member++) {
        const weight = weights[member];
        if (weight === 0) continue;
        const row = rowOf(members[member]);
        for (let at = 0; at < tested.length; at++) decisions[at] += weight * row[tested[at]];
      }
      const split = heldOut[a].length;
      margins[a] = margins[a].map((margin, at) => Math.min(margin, decisions[at]));
      margins[b] = margins[b].map((margin, at) => Math.min(margin, -decisions[split + at]));
    }
  }
  return margins.flatMap((each) => Array.from(each, marginLoss));
}

/**
 * `foldOf` gives each point's fold. Few points cannot tell settings apart, so `start` is kept
 * unless others are clearly better. Memory is 12 bytes for each pair of points.
 */
export function searchSvm(
  points: LabelledPoints,
  foldOf: readonly number[],
  start: SvmParameters,
  random: Random,
): SvmParameters {
  const count = points.labels.length;
  const groups = indicesByLabel(points.labels);
  if (groups.length < 2) return start;
  const folds = [...new Set(foldOf)].map((fold) => ({
    learned: groups.map((group) => group.filter((index) => foldOf[index] !== fold)),
    heldOut: groups.map((group) => group.filter((index) => foldOf[index] === fold)),
  }));
  const gaps = KERNELS.map((kernel) =>
    Array.from({ length: count }, (_, index) => {
      const row = new Float32Array(count);
      kernelGaps(kernel, pointAt(points, index), points.values, row);
      return row;
    }),
  );
  const room = new Float32Array(count * count);
  const origin = [Math.log2(start.cost), Math.log2(start.gamma), KERNELS.indexOf(start.kernel)];
  /** The best settings' loss after each fold. */
  let record: number[] = [];
  /** By point, for the start and for each setting that has since been the best. */
  const leaders: number[][] = [];

  const lossOf = (genes: Genes): number => {
    const rowOf = kernelRows(count, 2 ** genes[1], room, (index, row) =>
      row.set(gaps[genes[2]][index]),
    );
    let loss = PULL * Math.sqrt(count) * sum(genes.map((gene, at) => (gene - origin[at]) ** 2));
    const best = record.at(-1) ?? Infinity;
    const running: number[] = [];
    const byPoint: number[] = [];
    for (const [at, fold] of folds.entries()) {
      const losses = foldLosses(fold, rowOf, 2 ** genes[0]);
      byPoint.push(...losses);
      loss += sum(losses);
      running.push(loss);
      const behind = loss - (record[at] ?? Infinity);
      if (loss > best || behind > 1 + HOPELESS_DEVIATIONS * Math.sqrt(record[at])) {
        return best + (Math.max(behind, loss - best) * folds.length) / (at + 1);
      }
    }
    record = running;
    leaders.push(byPoint);
    return loss;
  };
  const search = { low: LOW, high: HIGH, start: origin, lossOf, leastGain: 0.001 * count };
  const { genes } = geneticSearch(search, random);
  if (!isClearlyLower(leaders[leaders.length - 1], leaders[0], LEAST_LEAD)) return start;
  return { kernel: KERNELS[genes[2]], cost: 2 ** genes[0], gamma: 2 ** genes[1] };
}
