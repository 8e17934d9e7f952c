import { type Curve, type Term, termColumn } from './curve.js';
import { LeastSquares } from './least-squares.js';
import type { Random } from './random.js';
import { NormalEquations, prunedRegression } from './sparse-regression.js';
import { dot, mean } from './summary-statistics.js';

const SWEEPS = 40;
/** Detail finer than this share of the target's variance is not worth a term. */
const FINEST = 1e-4;

/** Fits curves over one set of rows, each with only those of `terms` that earn their place. */
export class SmoothFit {
  readonly #terms: readonly Term[];
  readonly #means: readonly number[];
  readonly #columns: readonly Float64Array[];
  readonly #full: LeastSquares;
  readonly #equations: NormalEquations;

  constructor(terms: readonly Term[], variables: readonly Float64Array[]) {
    const columns = terms.map((term) => termColumn(term, variables));
    this.#terms = terms;
    this.#means = columns.map(mean);
    this.#columns = columns.map((column, at) => column.map((value) => value - this.#means[at]));
    this.#full = new LeastSquares(this.#columns);
    this.#equations = new NormalEquations(terms.length);
    if (columns.length > 0) this.#equations.addRows(this.#columns, columns[0]);
  }

  /** `independentRows` is what the rows are worth, where neighbours repeat each other. */
  curve(target: Float64Array, independentRows: number, random: Random): Curve {
    const centre = mean(target);
    const centred = target.map((value) => value - centre);
    const left = this.#full.residuals(centred);
    const noiseVariance = (dot(left, left) + FINEST * dot(centred, centred)) / independentRows;
    if (!(noiseVariance > 0)) return { constant: centre, terms: [], coefficients: [] };
    this.#equations.moments.set(this.#columns.map((column) => dot(column, centred)));
    const chances = this.#terms.map((term) =>
      term.length === 1 && term[0].power === 1 ? 0.5 : 0.1,
    );
    const { coefficients } = prunedRegression(
      { equations: this.#equations, noiseVariance, chances, sweeps: SWEEPS },
      random,
    );
    return {
      constant: centre - dot(this.#means, coefficients),
      terms: this.#terms.filter((_, at) => coefficients[at] !== 0),
      coefficients: [...coefficients].filter((coefficient) => coefficient !== 0),
    };
  }
}
