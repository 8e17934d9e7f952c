import { EigenvalueDecomposition } from 'ml-matrix';
import type { Plane, Points } from './kernel-blend.js';
import { addScaled } from './least-squares.js';
import { transposed, unflattened } from './points.js';
import { NormalEquations } from './sparse-regression.js';
import { dot, mean } from './summary-statistics.js';

/** From 1e-6 to 1e5, for columns of unit variance. */
const PENALTIES = Array.from({ length: 45 }, (_, at) => 10 ** (at / 4 - 6));

/** Ridge regression on one set of points, its penalty chosen by marginal likelihood. */
export class Ridge {
  readonly #means: number[];
  readonly #columns: Float64Array[];
  readonly #axes: number[][];
  readonly #strengths: number[];

  constructor(points: Points) {
    const columns = transposed(points);
    this.#means = columns.map(mean);
    this.#columns = columns.map((column, at) => column.map((value) => value - this.#means[at]));
    const { gram, size } = new NormalEquations(columns.length).addRows(this.#columns, columns[0]);
    const eigen = new EigenvalueDecomposition(unflattened(gram, size), { assumeSymmetric: true });
    this.#axes = eigen.eigenvectorMatrix.transpose().to2DArray();
    this.#strengths = eigen.realEigenvalues.map((value) => Math.max(0, value));
  }

  fit(targets: Float64Array): Plane {
    const centre = mean(targets);
    const centred = targets.map((value) => value - centre);
    const total = dot(centred, centred);
    const moments = this.#columns.map((column) => dot(column, centred));
    const along = this.#axes.map((axis) => dot(axis, moments));
    const costs = PENALTIES.map((penalty) => {
      let left = total;
      let complexity = 0;
      this.#strengths.forEach((strength, at) => {
        left -= along[at] ** 2 / (strength + penalty);
        complexity += Math.log1p(strength / penalty);
      });
      return (targets.length - 1) * Math.log(Math.max(left, 1e-14 * total)) + complexity;
    });
    const penalty = PENALTIES[costs.indexOf(Math.min(...costs))];
    const slopes = new Float64Array(moments.length);
    this.#axes.forEach((axis, at) => {
      addScaled(slopes, along[at] / (this.#strengths[at] + penalty), axis);
    });
    return { slopes, bias: centre - dot(slopes, this.#means) };
  }
}
