// The soft-margin SVM of two classes, solved by sequential minimal optimisation with the
// second-order choice of pairs of Fan, Chen and Lin (2005).

/** The kernel between one point and every point. It must be 1 between a point and itself. */
export type KernelRow = (point: number) => Float32Array;

export interface Effort {
  /** How far, in margins, a point may be from where the optimum would have it. */
  readonly tolerance: number;
  /** Classes that overlap converge slowly at a high cost, long after the decisions have settled. */
  readonly stepsPerPoint: number;
}

/** Enough to compare settings by. */
export const ROUGH: Effort = { tolerance: 0.1, stepsPerPoint: 10 };
export const FINE: Effort = { tolerance: 0.01, stepsPerPoint: 50 };

export interface TwoClassProblem {
  readonly rowOf: KernelRow;
  /** The points to learn from: those of the positive class, and then the others. */
  readonly members: Int32Array;
  readonly positives: number;
  readonly cost: number;
}

/** The decision at x is Σ weights[i] · K(x, members[i]) + bias. */
export interface TwoClassSolution {
  readonly weights: Float64Array;
  readonly bias: number;
}

/** Stands in for the curvature between two points that coincide, which is 0. */
const LEAST_CURVATURE = 1e-7;

export function solveTwoClasses(
  problem: TwoClassProblem,
  { tolerance, stepsPerPoint }: Effort,
): TwoClassSolution {
  const { rowOf, members, positives, cost } = problem;
  const count = members.length;
  const weights = new Float64Array(count);
  // A point's residual is its label less its decision, leaving out the bias.
  const residuals = new Float64Array(count).fill(1, 0, positives).fill(-1, positives);
  // 0 where a weight has room to move that way, and otherwise infinite: added to a residual, it
  // rules the point out with no branch for the processor to guess.
  const riseBars = new Float64Array(count).fill(-Infinity, positives);
  const fallBars = new Float64Array(count).fill(Infinity, 0, positives);
  const ceilingOf = (at: number): number => (at < positives ? cost : 0);
  const move = (at: number, change: number): void => {
    const ceiling = ceilingOf(at);
    weights[at] += change;
    riseBars[at] = weights[at] < ceiling - 1e-12 * cost ? 0 : -Infinity;
    fallBars[at] = weights[at] > ceiling - cost + 1e-12 * cost ? 0 : Infinity;
  };

  let rising = 0;
  for (let steps = stepsPerPoint * (count + 100); steps > 0 && rising >= 0; steps--) {
    const risingRow = rowOf(members[rising]);
    const falling = bestPartner(
      residuals[rising],
      risingRow,
      members,
      residuals,
      fallBars,
      tolerance,
    );
    if (falling < 0) break;
    const change = Math.min(
      (residuals[rising] - residuals[falling]) / curvature(risingRow[members[falling]]),
      ceilingOf(rising) - weights[rising],
      weights[falling] - (ceilingOf(falling) - cost),
    );
    move(rising, change);
    move(falling, -change);
    rising = lowerResiduals(
      change,
      risingRow,
      rowOf(members[falling]),
      members,
      residuals,
      riseBars,
    );
  }
  return { weights, bias: biasOf(residuals, riseBars, fallBars) };
}

function curvature(kernel: number): number {
  return 2 - 2 * kernel + LEAST_CURVATURE;
}

/** The point whose fall gains most beside a rise at residual `highest`, or -1 at the optimum. */
function bestPartner(
  highest: number,
  row: Float32Array,
  members: Int32Array,
  residuals: Float64Array,
  fallBars: Float64Array,
  tolerance: number,
): number {
  let best = -1;
  let bestGain = 0;
  let widest = 0;
  for (let at = 0; at < members.length; at++) {
    const gap = highest - residuals[at] - fallBars[at];
    if (gap > widest) widest = gap;
    const bend = curvature(row[members[at]]);
    if (gap * Math.abs(gap) > bestGain * bend) {
      bestGain = (gap * gap) / bend;
      best = at;
    }
  }
  return widest < tolerance ? -1 : best;
}

/** Applies a step, and returns the point with the highest residual of those that can rise. */
function lowerResiduals(
  change: number,
  risingRow: Float32Array,
  fallingRow: Float32Array,
  members: Int32Array,
  residuals: Float64Array,
  riseBars: Float64Array,
): number {
  let best = -1;
  let highest = -Infinity;
  for (let at = 0; at < members.length; at++) {
    const point = members[at];
    const residual = residuals[at] - change * (risingRow[point] - fallingRow[point]);
    residuals[at] = residual;
    if (residual + riseBars[at] > highest) {
      highest = residual;
      best = at;
    }
  }
  return best;
}

/** Points on the margin fix the bias. With none, it is the middle of what the others allow. */
function biasOf(residuals: Float64Array, riseBars: Float64Array, fallBars: Float64Array): number {
  let total = 0;
  let onMargin = 0;
  let low = -Infinity;
  let high = Infinity;
  for (let at = 0; at < residuals.length; at++) {
    low = Math.max(low, residuals[at] + riseBars[at]);
    high = Math.min(high, residuals[at] + fallBars[at]);
    if (riseBars[at] !== fallBars[at]) continue;
    total += residuals[at];
    onMargin++;
  }
  return onMargin > 0 ? total / onMargin : (low + high) / 2;
}
