// Finds results that are blunders: a mistyped digit, a swapped bottle.
import { planeAt, squaredDistance } from '../../../numerics/kernel-blend.js';
import { fitLsSvm } from '../../../numerics/ls-svm.js';
import { tuneByEvidence } from '../../../numerics/ls-svm-tuning.js';
import { type Examples, pickExamples } from '../../../numerics/points.js';
import { Ridge } from '../../../numerics/ridge.js';
import {
  clamp,
  pick,
  quantile,
  robustDeviation,
  spreadIndices,
  winsorised,
} from '../../../numerics/summary-statistics.js';

/** In robust standard deviations. */
const STRAY = 6;
const HUBER = { reach: 2, passes: 10 };
const NEIGHBOURS = { count: 8, pool: 1000 };
const KERNEL_SUPPORTS = 150;
const MOST_SHARE = 0.1;
const MOST_JUDGED = 1000;

/** What a plane leaves of each target, when no one target may pull on it hard (Huber). */
export function robustResiduals({ points, targets }: Examples): Float64Array {
  const ridge = new Ridge(points);
  let pulling = winsorised(targets, MOST_SHARE);
  let residuals = targets;
  for (let pass = 0; pass < HUBER.passes; pass++) {
    const plane = ridge.fit(pulling);
    residuals = targets.map((target, at) => target - planeAt(plane, points[at]));
    const reach = HUBER.reach * robustDeviation(residuals);
    pulling = residuals.map((left, at) => targets[at] - left + clamp(left, -reach, reach));
  }
  return residuals;
}

/** The same, less what an LS-SVM can add where the plant bends, if that leaves less. */
export function closestResiduals(examples: Examples): Float64Array {
  const linear = robustResiduals(examples);
  const reach = STRAY * robustDeviation(linear);
  if (reach === 0) return linear;
  const { points } = examples;
  const left = { points, targets: linear.map((value) => clamp(value, -reach / 2, reach / 2)) };
  const block = pickExamples(left, spreadIndices(points.length, KERNEL_SUPPORTS));
  const groups = Array.from(points[0], () => 0);
  const { heldOut } = fitLsSvm(left, tuneByEvidence([block], groups), KERNEL_SUPPORTS);
  const bent = linear.map((value, at) => value - heldOut(at));
  return robustDeviation(bent) < robustDeviation(linear) ? bent : linear;
}

/**
 * A model is itself far out where the plant bends or is upset. So a large residual is a stray only
 * if results at like inputs, and those just before and after, show nothing of the kind.
 */
export function findStrays({ points, targets }: Examples, residuals: Float64Array): number[] {
  const fitted = Math.min(points[0].length + 1, points.length / 2);
  const usual = robustDeviation(residuals) * Math.sqrt(points.length / (points.length - fitted));
  // A target that mostly sits at one value, such as a detection limit, has no spread to judge by.
  if (robustDeviation(targets) === 0) return [];
  const pool = spreadIndices(points.length, NEIGHBOURS.pool);
  const isStray = (at: number): boolean => {
    const residual = residuals[at];
    if ([at - 1, at + 1].some((next) => Math.abs(residuals[next] / residual - 1) < 0.5))
      return false;
    const gaps = Float64Array.from(pool, (other) => squaredDistance(points[at], points[other]));
    const reach = gaps.toSorted()[NEIGHBOURS.count];
    const alike = pick(
      residuals,
      pool.filter((other, place) => other !== at && gaps[place] <= reach),
    );
    const local = Math.max(usual, quantile(alike.map(Math.abs), 0.7) / 2);
    return Math.abs(residual - quantile(alike, 0.5)) > STRAY * local;
  };
  return [...residuals.keys()]
    .filter((at) => Math.abs(residuals[at]) > STRAY * usual)
    .sort((a, b) => Math.abs(residuals[b]) - Math.abs(residuals[a]))
    .slice(0, Math.min(MOST_JUDGED, MOST_SHARE * points.length))
    .filter(isStray);
}
