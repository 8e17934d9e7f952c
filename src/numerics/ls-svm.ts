// The least-squares support vector machine (Suykens and Vandewalle, 1999):
//   [0, 1ᵀ; 1, K + I/γ] [b; a] = [0; y],   f(x) = Σ aᵢ K(x, xᵢ) + b.
// Past a few hundred points, only landmarks carry coefficients (the subset of regressors).
import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import {
  type KernelSum,
  kernelSumAt,
  type Points,
  radialKernel,
  squaredDistance,
} from './kernel-blend.js';
import { addScaled } from './least-squares.js';
import type { Examples } from './points.js';
import { NormalEquations } from './sparse-regression.js';
import { dot, spreadIndices, sum } from './summary-statistics.js';

/** K(a, b) = exp(−Σ sharpness[d] (a[d] − b[d])²) + linear × Σ sharpness[d] a[d] b[d]. */
export interface LsSvmSettings {
  readonly sharpness: Float64Array;
  readonly linear: number;
  readonly gamma: number;
}

/** So that a batch of kernel values stays in the processor's cache. */
const BATCH_ROWS = 128;
/** Added to the diagonal, as a share. It keeps coefficients small enough for 32-bit floats. */
const JITTER = 1e-9;
const LANDMARK_POOL = 4000;

/** The exact system, solved. */
export class LsSvm {
  readonly #examples: Examples;
  readonly #settings: LsSvmSettings;
  readonly #factor: CholeskyDecomposition;
  readonly #towardsOnes: number[];
  readonly #coefficients: Float64Array;
  readonly #bias: number;

  constructor(examples: Examples, settings: LsSvmSettings) {
    const { points, targets } = examples;
    const { sharpness, linear, gamma } = settings;
    const system = new Matrix(points.length, points.length);
    points.forEach((point, i) => {
      const weighted = point.map((value, d) => linear * sharpness[d] * value);
      for (let j = 0; j <= i; j++) {
        const entry = radialKernel(point, points[j], sharpness) + dot(weighted, points[j]);
        system.set(j, i, entry).set(i, j, i === j ? entry + 1 / gamma : entry);
      }
    });
    this.#examples = examples;
    this.#settings = settings;
    this.#factor = new CholeskyDecomposition(system);
    const solved = this.#factor.solve(new Matrix(Array.from(targets, (target) => [1, target])));
    this.#towardsOnes = solved.getColumn(0);
    this.#coefficients = Float64Array.from(solved.getColumn(1));
    this.#bias = sum(this.#coefficients) / sum(this.#towardsOnes);
    addScaled(this.#coefficients, -this.#bias, this.#towardsOnes);
  }

  get model(): KernelSum {
    const { points: supports } = this.#examples;
    const { sharpness, linear } = this.#settings;
    const coefficients = this.#coefficients;
    const moments = new Float64Array(sharpness.length);
    for (const [i, point] of supports.entries()) addScaled(moments, coefficients[i], point);
    const slopes = moments.map((moment, d) => linear * sharpness[d] * moment);
    return { bias: this.#bias, slopes, sharpness, supports, coefficients };
  }

  /** The two parts of the marginal likelihood of the Gaussian process that this is the mean of. */
  get evidence(): { squares: number; logDeterminant: number } {
    const pivots = this.#factor.lowerTriangularMatrix.diag();
    return {
      squares: dot(this.#coefficients, this.#examples.targets),
      logDeterminant: 2 * sum(pivots.map(Math.log)) + Math.log(sum(this.#towardsOnes)),
    };
  }

  /** For each point, what a fit to all the others predicts (Cawley and Talbot, 2004). */
  leaveOneOut(): Float64Array {
    const { targets } = this.#examples;
    const inverse = this.#factor.solve(Matrix.eye(targets.length)).diag();
    const total = sum(this.#towardsOnes);
    return targets.map(
      (target, i) =>
        target - this.#coefficients[i] / (inverse[i] - this.#towardsOnes[i] ** 2 / total),
    );
  }
}

/** Each landmark is drawn where those before it serve worst, so that rare regions get their own. */
function chooseLandmarks(points: Points, sharpness: Float64Array, most: number): Points {
  const pool = spreadIndices(points.length, LANDMARK_POOL).map((at) => points[at]);
  const scales = sharpness.map(Math.sqrt);
  const scaled = pool.map((point) => point.map((value, d) => value * scales[d]));
  const gaps = new Float64Array(pool.length).fill(Infinity);
  const landmarks: Float64Array[] = [];
  for (let next = 0; landmarks.length < most; ) {
    landmarks.push(pool[next]);
    for (let at = 0; at < gaps.length; at++) {
      gaps[at] = Math.min(gaps[at], squaredDistance(scaled[at], scaled[next]));
    }
    // The golden ratio stands in for a random draw, so that like settings get like landmarks.
    let left = ((landmarks.length * 0.6180339887) % 1) * sum(gaps);
    if (left === 0) break;
    for (next = 0; next < gaps.length - 1 && left >= gaps[next]; next++) left -= gaps[next];
  }
  return landmarks;
}

/** Does the costly part once, and returns what solves for any γ. */
export function landmarkSolver(
  { points, targets }: Examples,
  { sharpness, linear }: Omit<LsSvmSettings, 'gamma'>,
  mostLandmarks: number,
): (gamma: number) => KernelSum {
  const supports = chooseLandmarks(points, sharpness, mostLandmarks);
  const count = supports.length;
  const size = count + sharpness.length + 1;
  const scales = sharpness.map((value) => Math.sqrt(linear * value));
  const equations = new NormalEquations(size);
  const columns = Array.from({ length: size }, () => new Float64Array(BATCH_ROWS).fill(1));
  for (let from = 0; from < points.length; from += BATCH_ROWS) {
    const batch = points.slice(from, from + BATCH_ROWS);
    batch.forEach((point, row) => {
      for (let i = 0; i < count; i++) columns[i][row] = radialKernel(supports[i], point, sharpness);
      for (let d = 0; d < point.length; d++) columns[count + d][row] = scales[d] * point[d];
    });
    equations.addRows(columns, targets.subarray(from, from + batch.length));
  }
  return (gamma) => {
    const system = Matrix.from1DArray(size, size, equations.gram);
    for (let i = 0; i < count; i++) {
      for (let j = 0; j <= i; j++) {
        const entry = system.get(i, j) + radialKernel(supports[i], supports[j], sharpness) / gamma;
        system.set(i, j, entry).set(j, i, entry);
      }
    }
    for (let i = 0; i < size; i++) {
      const penalty = i >= count && i < size - 1 ? 1 / gamma : 0;
      const entry = system.get(i, i);
      system.set(i, i, entry + penalty + JITTER * Math.max(entry, points.length));
    }
    const solved = Float64Array.from(
      new CholeskyDecomposition(system).solve(Matrix.columnVector(equations.moments)).getColumn(0),
    );
    const slopes = scales.map((scale, d) => scale * solved[count + d]);
    return {
      bias: solved[size - 1],
      slopes,
      sharpness,
      supports,
      coefficients: solved.subarray(0, count),
    };
  };
}

export interface LsSvmFit {
  readonly model: KernelSum;
  /** What it predicts at one of its own examples, with as little help from that one as is cheap. */
  readonly heldOut: (index: number) => number;
}

export function fitLsSvm(
  examples: Examples,
  settings: LsSvmSettings,
  mostSupports: number,
): LsSvmFit {
  if (examples.points.length > mostSupports) {
    const model = landmarkSolver(examples, settings, mostSupports)(settings.gamma);
    return { model, heldOut: (index) => kernelSumAt(model, examples.points[index]) };
  }
  const exact = new LsSvm(examples, settings);
  let leftOut: Float64Array | undefined;
  return {
    model: exact.model,
    heldOut: (index) => {
      leftOut ??= exact.leaveOneOut();
      return leftOut[index];
    },
  };
}
