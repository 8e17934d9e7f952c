import { kernelRows } from './kernel-rows.js';
import { indicesByLabel, type LabelledPoints, pickPoints, pointAt } from './labelled-points.js';
import { packFloats } from './packed-floats.js';
import { type Kernel, kernelGaps } from './radial-kernels.js';
import { type Effort, FINE, solveTwoClasses } from './smo.js';
import type { SvmState } from './svm.js';

export interface SvmParameters {
  readonly kernel: Kernel;
  /** C: the price of a point on the wrong side of its margin. */
  readonly cost: number;
  readonly gamma: number;
}

export function largestPair(groups: readonly (readonly number[])[]): number {
  const [first, second = 0] = groups.map(({ length }) => length).sort((a, b) => b - a);
  return first + second;
}

/** Memory grows with the square of the number of points in the two largest classes. */
export function fitSvm(
  points: LabelledPoints,
  { kernel, cost, gamma }: SvmParameters,
  effort: Effort = FINE,
): SvmState {
  const groups = indicesByLabel(points.labels);
  const rivals = groups.length - 1;
  const weights = new Float32Array(points.labels.length * rivals);
  const biases: number[] = [];
  const room = new Float32Array(largestPair(groups) ** 2);
  for (let a = 0; a < groups.length; a++) {
    for (let b = a + 1; b < groups.length; b++) {
      const pair = [...groups[a], ...groups[b]];
      const positives = groups[a].length;
      const own = pickPoints(points, pair);
      const rowOf = kernelRows(pair.length, gamma, room, (index, row) =>
        kernelGaps(kernel, pointAt(own, index), own.values, row),
      );
      const members = Int32Array.from(pair.keys());
      const solution = solveTwoClasses({ rowOf, members, positives, cost }, effort);
      pair.forEach((index, at) => {
        weights[index * rivals + (at < positives ? b - 1 : a)] = Math.abs(solution.weights[at]);
      });
      biases.push(solution.bias);
    }
  }
  const weighted = { values: weights, dimensions: rivals, labels: points.labels };
  const supports = groups.map((group) =>
    group.filter((index) => pointAt(weighted, index).some((weight) => weight > 0)),
  );
  return {
    kernel,
    gamma,
    classes: groups.map(([first]) => points.labels[first]),
    counts: supports.map(({ length }) => length),
    vectors: packFloats(pickPoints(points, supports.flat()).values),
    weights: packFloats(pickPoints(weighted, supports.flat()).values),
    biases,
  };
}
