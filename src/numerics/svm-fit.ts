import { indicesByLabel, type LabelledPoints, pickPoints, pointAt } from './labelled-points.js';
import { packFloats } from './packed-floats.js';
import { type KernelRow, solveTwoClasses } from './smo.js';
import { squaredGaps } from './squared-gaps.js';
import type { SvmState } from './svm.js';

export interface SvmParameters {
  /** C: the price of a point on the wrong side of its margin. */
  readonly cost: number;
  readonly gamma: number;
}

/** Decisions are then within about a hundredth of a margin of the exact ones. */
const TOLERANCE = 0.01;

/** A row is worked out when first asked for, as most points never become support vectors. */
function kernelRows(points: LabelledPoints, gamma: number): KernelRow {
  const rows = new Array<Float32Array | undefined>(points.labels.length).fill(undefined);
  const compute = (index: number): Float32Array => {
    const row = new Float32Array(rows.length);
    squaredGaps(pointAt(points, index), points.values, row);
    for (let at = 0; at < row.length; at++) row[at] = Math.exp(-gamma * row[at]);
    rows[index] = row;
    return row;
  };
  return (index) => rows[index] ?? compute(index);
}

/** Memory grows with the square of the number of points in the two largest classes. */
export function fitSvm(
  points: LabelledPoints,
  { cost, gamma }: SvmParameters,
  tolerance = TOLERANCE,
): SvmState {
  const groups = indicesByLabel(points.labels);
  const rivals = groups.length - 1;
  const weights = new Float32Array(points.labels.length * rivals);
  const biases: number[] = [];
  for (let a = 0; a < groups.length; a++) {
    for (let b = a + 1; b < groups.length; b++) {
      const pair = [...groups[a], ...groups[b]];
      const positives = groups[a].length;
      const rowOf = kernelRows(pickPoints(points, pair), gamma);
      const members = Int32Array.from(pair.keys());
      const solution = solveTwoClasses({ rowOf, members, positives, cost, tolerance });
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
    gamma,
    classes: groups.map(([first]) => points.labels[first]),
    counts: supports.map(({ length }) => length),
    vectors: packFloats(pickPoints(points, supports.flat()).values),
    weights: packFloats(pickPoints(weighted, supports.flat()).values),
    biases,
  };
}
