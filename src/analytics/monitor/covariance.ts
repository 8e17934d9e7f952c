import { addScaled } from '../../numerics/least-squares.js';
import { addOuterProduct } from '../../numerics/precision.js';
import type { HeldOutBlock } from './held-out.js';

/**
 * Coarse residuals lie along the plant's usual movements. Their part in the covariance lets
 * weather and load go somewhat past what was seen, while the relations between tags stay tight.
 */
const COARSE_SHARE = 0.4;
/** A gas over few tags follows even their noise, and would find its tails unfamiliar. */
const NOISE_SHARE = 0.25;
/** In scales. It keeps constant, binary and computed tags from having no variance. */
export const LEAST_DEVIATION = 0.05;
const RIDGE = 1e-4;

/** Sums of outer products, in the lower triangle: of single residuals, and of their moving mean. */
export interface Scatter {
  readonly instant: Float64Array;
  readonly lasting: Float64Array;
  readonly count: number;
}

/** Variance to add for each axis. */
export type Slack = Record<'instant' | 'lasting', readonly number[]>;

export function scatterOf(
  { points, fine, coarse }: HeldOutBlock,
  windowFrames: number,
  isFault?: Uint8Array,
): Scatter {
  const size = points[0].length;
  const [instant, lasting, noise] = [0, 1, 2].map(() => new Float64Array(size * size));
  const vector = new Float64Array(size);
  for (const residuals of [fine, coarse]) {
    const weight = Math.sqrt(residuals === coarse ? COARSE_SHARE : 1 - COARSE_SHARE);
    const shift = new Float64Array(size);
    for (let row = 0; row < points.length; row++) {
      if (isFault?.[row]) continue;
      for (let axis = 0; axis < size; axis++) {
        vector[axis] = weight * residuals[row * size + axis];
        shift[axis] += (vector[axis] - shift[axis]) / windowFrames;
      }
      addOuterProduct(instant, vector);
      addOuterProduct(lasting, shift);
    }
  }
  for (let row = 1; row < points.length; row++) {
    if (isFault?.[row] || isFault?.[row - 1]) continue;
    for (let axis = 0; axis < size; axis++)
      vector[axis] = points[row][axis] - points[row - 1][axis];
    addOuterProduct(noise, vector);
  }
  addScaled(instant, NOISE_SHARE / 2, noise);
  addScaled(lasting, NOISE_SHARE / 2 / (2 * windowFrames - 1), noise);
  return { instant, lasting, count: points.filter((_, row) => !isFault?.[row]).length };
}

export function covarianceOf(
  scatters: readonly Scatter[],
  kind: keyof Slack,
  slack: Slack,
  windowFrames: number,
): (row: number, column: number) => number {
  const size = slack[kind].length;
  const count = scatters.reduce((total, scatter) => total + scatter.count, 0) || 1;
  const floor = LEAST_DEVIATION ** 2 / (kind === 'lasting' ? windowFrames : 1);
  return (row, column) => {
    const at = row * size + column;
    const seen = scatters.reduce((total, scatter) => total + scatter[kind][at], 0) / count;
    return row === column ? seen * (1 + RIDGE) + floor + slack[kind][row] : seen;
  };
}
