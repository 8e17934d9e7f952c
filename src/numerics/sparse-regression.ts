// Bayesian linear regression in which each coefficient is either zero or drawn from one of a few
// normal priors. A Gibbs sampler averages over the choices, so the covariance that comes out
// includes the doubt about which columns belong. With the coefficients integrated out, weighing a
// choice costs O(1) and making it is a rank-one update (Tipping and Faul, 2003).
import type { Random } from './random.js';
import { dot } from './summary-statistics.js';

/** Four at a time, so that the additions need not wait for each other. */
function addFourDots(
  totals: Float64Array,
  at: number,
  column: Float64Array,
  others: readonly Float64Array[],
  first: number,
): void {
  const a = others[first];
  const b = others[first + 1];
  const c = others[first + 2];
  const d = others[first + 3];
  let withA = 0;
  let withB = 0;
  let withC = 0;
  let withD = 0;
  for (let row = 0; row < column.length; row++) {
    const value = column[row];
    withA += value * a[row];
    withB += value * b[row];
    withC += value * c[row];
    withD += value * d[row];
  }
  totals[at] += withA;
  totals[at + 1] += withB;
  totals[at + 2] += withC;
  totals[at + 3] += withD;
}

/** XᵀX and Xᵀy, which are all that the regression needs of the rows. */
export class NormalEquations {
  readonly size: number;
  readonly gram: Float64Array;
  readonly moments: Float64Array;

  constructor(size: number) {
    this.size = size;
    this.gram = new Float64Array(size * size);
    this.moments = new Float64Array(size);
  }

  addRows(
    columns: readonly Float64Array[],
    target: Float64Array,
    from = 0,
    to = target.length,
  ): this {
    const parts = columns.map((column) => column.subarray(from, to));
    const { size, gram } = this;
    parts.forEach((part, i) => {
      this.moments[i] += dot(part, target.subarray(from, to));
      let j = 0;
      for (; j + 3 <= i; j += 4) addFourDots(gram, i * size + j, part, parts, j);
      for (; j <= i; j++) gram[i * size + j] += dot(part, parts[j]);
      for (j = 0; j < i; j++) gram[j * size + i] = gram[i * size + j];
    });
    return this;
  }
}

export interface SparseProblem {
  readonly equations: NormalEquations;
  readonly noiseVariance: number;
  /** For each column, the prior chance that it belongs. A column with 0 is left out. */
  readonly chances: readonly number[];
  readonly sweeps: number;
}

export interface SparseFit {
  readonly coefficients: Float64Array;
  /** Row after row. */
  readonly covariance: Float64Array;
  /** For each column, the posterior chance that it belongs. */
  readonly chances: Float64Array;
}

/** Prior variances, as multiples of the variance of a column's estimate when fitted alone. */
const SLABS = [5, 50, 500, 5e3, 5e4, 5e5];
const SLAB_WEIGHTS = [0.35, 0.3, 0.2, 0.1, 0.04, 0.01];
const BURN_IN = 0.25;
/** Rounding errors of the updates are cleared this often. */
const SWEEPS_PER_REBUILD = 16;

/** Works on columns scaled to unit length, and noise of unit variance. */
class Sampler {
  readonly priors: Float64Array;
  /** XᵀC⁻¹X and XᵀC⁻¹y, where C is the covariance of y under the present priors. */
  readonly gram: Float64Array;
  readonly moments: Float64Array;
  readonly #start: { gram: Float64Array; moments: Float64Array };

  constructor(gram: Float64Array, moments: Float64Array) {
    this.#start = { gram, moments };
    this.gram = gram.slice();
    this.moments = moments.slice();
    this.priors = new Float64Array(moments.length);
  }

  rebuild(): void {
    const priors = this.priors.slice();
    this.gram.set(this.#start.gram);
    this.moments.set(this.#start.moments);
    this.priors.fill(0);
    priors.forEach((prior, column) => {
      this.#setPrior(column, prior);
    });
  }

  redraw(column: number, chance: number, random: Random): void {
    const own = this.gram[column * this.priors.length + column];
    const without = 1 / Math.max(1e-12, 1 - this.priors[column] * own);
    const information = Math.max(0, own * without);
    const pull = this.moments[column] * without;
    const logOdds = SLABS.map((slab) => {
      const spread = 1 + slab * information;
      return ((pull * pull * slab) / spread - Math.log(spread)) / 2;
    });
    const top = Math.max(0, ...logOdds);
    const odds = logOdds.map((log, at) => chance * SLAB_WEIGHTS[at] * Math.exp(log - top));
    let left = random() * odds.reduce((sum, odd) => sum + odd, (1 - chance) * Math.exp(-top));
    const drawn = odds.findIndex((odd) => {
      left -= odd;
      return left < 0;
    });
    this.#setPrior(column, drawn < 0 ? 0 : SLABS[drawn]);
  }

  #setPrior(column: number, prior: number): void {
    const { gram, moments, priors } = this;
    const size = priors.length;
    const change = prior - priors[column];
    if (change === 0) return;
    priors[column] = prior;
    const row = gram.slice(column * size, (column + 1) * size);
    const gain = change / (1 + change * row[column]);
    const moment = moments[column];
    for (let i = 0; i < size; i++) {
      const factor = gain * row[i];
      moments[i] -= factor * moment;
      for (let j = 0, at = i * size; j < size; j++, at++) gram[at] -= factor * row[j];
    }
  }
}

export function sparseRegression(problem: SparseProblem, random: Random): SparseFit {
  const { equations, noiseVariance, sweeps } = problem;
  const { size, gram, moments } = equations;
  const used = problem.chances.flatMap((chance, i) =>
    chance > 0 && gram[i * size + i] > 0 ? [i] : [],
  );
  const lengths = used.map((i) => Math.sqrt(gram[i * size + i]));
  const noise = Math.sqrt(noiseVariance);
  const sampler = new Sampler(
    Float64Array.from(
      used.flatMap((i, a) => used.map((j, b) => gram[i * size + j] / lengths[a] / lengths[b])),
    ),
    Float64Array.from(used, (i, a) => moments[i] / lengths[a] / noise),
  );
  const coefficients = new Float64Array(size);
  const covariance = new Float64Array(size * size);
  const chances = new Float64Array(size);
  const burnIn = Math.ceil(BURN_IN * sweeps);
  const share = 1 / (sweeps - burnIn);
  for (let sweep = 0; sweep < sweeps; sweep++) {
    if (sweep % SWEEPS_PER_REBUILD === 2) sampler.rebuild();
    for (let a = 0; a < used.length; a++) sampler.redraw(a, problem.chances[used[a]], random);
    if (sweep < burnIn) continue;
    const { priors } = sampler;
    const active = used.flatMap((_, a) => (priors[a] > 0 ? [a] : []));
    for (const a of active) {
      const mean = priors[a] * sampler.moments[a];
      coefficients[used[a]] += (share * mean * noise) / lengths[a];
      chances[used[a]] += share;
      for (const b of active) {
        const within =
          (a === b ? priors[a] : 0) - priors[a] * priors[b] * sampler.gram[a * used.length + b];
        const product = within + mean * priors[b] * sampler.moments[b];
        covariance[used[a] * size + used[b]] +=
          (share * product * noiseVariance) / lengths[a] / lengths[b];
      }
    }
  }
  for (const i of used)
    for (const j of used) covariance[i * size + j] -= coefficients[i] * coefficients[j];
  return { coefficients, covariance, chances };
}

const WORTH_KEEPING = 0.1;

/** Fits again without the columns that hardly ever belong, so that few are left to evaluate. */
export function prunedRegression(problem: SparseProblem, random: Random): SparseFit {
  const first = sparseRegression(problem, random);
  const chances = problem.chances.map((chance, at) =>
    first.chances[at] >= WORTH_KEEPING ? chance : 0,
  );
  return sparseRegression({ ...problem, chances }, random);
}
