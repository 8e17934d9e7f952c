import { unknownAxes } from '../../numerics/precision.js';
import type { NormalSpace } from './normal-space.js';
import type { Scorer } from './scorer.js';
import { type Contributor, sharesOf, shownValue } from './verdict.js';

const MOST_CONTRIBUTORS = 5;
/** A tag is listed if it weighs at least this part of what the first does. */
const LEAST_WEIGHT = 0.1;

/** A tag that explains this part of what the best does is as likely to be at fault. */
const TIE = 0.6;
/** A tie goes to a tag that jumped by this many times its noise, and the other's jump. */
const CLEAR_JUMP = 3;
/** A lone fault never stands out more by itself than it does against the other tags. */
const TOGETHER = 1.2;

export interface Culprit {
  readonly axis: number;
  readonly weight: number;
}

/** The axes behind a score, heaviest first. A lasting shift is told before mere noise. */
export function culpritsOf(
  { axes }: NormalSpace,
  scorer: Scorer,
  point: Float64Array,
  jumps: Float64Array,
): Culprit[] {
  const unknown = unknownAxes(point);
  const own = axes.map(({ spread }, axis) => (scorer.shift[axis] / spread) ** 2);
  let all: Culprit[];
  if (scorer.shiftScore < Math.min(1, scorer.energyScore)) {
    all = Array.from(scorer.tagEnergies, (weight, axis) => ({ axis, weight }));
  } else if (Math.max(...own) > TOGETHER * scorer.statistics.tag ** 2) {
    // No tag is out of step with the others: several have gone a long way together.
    all = own.map((weight, axis) => ({ axis, weight }));
  } else {
    const first = unknown.length === 0 ? jumpedAxis(scorer, jumps) : undefined;
    all = scorer.yardstick.lasting
      .isolate(scorer.shift, { most: MOST_CONTRIBUTORS, leastShare: LEAST_WEIGHT, unknown, first })
      .map(({ axis, drop }) => ({ axis, weight: drop }));
  }
  return all
    .filter(({ axis, weight }) => weight > 0 && !unknown.includes(axis))
    .sort((a, b) => b.weight - a.weight)
    .filter(
      ({ weight }, rank, [heaviest]) =>
        rank < MOST_CONTRIBUTORS && weight >= LEAST_WEIGHT * heaviest.weight,
    );
}

/** Where two tags only check each other, the one at fault is the one that moved. */
function jumpedAxis(
  { pull, tagAxis, statistics, yardstick }: Scorer,
  jumps: Float64Array,
): number | undefined {
  let found: number | undefined;
  let toBeat = CLEAR_JUMP * Math.max(1, Math.abs(jumps[tagAxis]));
  for (let axis = 0; axis < pull.length; axis++) {
    const jump = jumps[axis] * Math.sign(pull[axis]);
    const explained = pull[axis] ** 2 / yardstick.lasting.diagonal[axis];
    if (jump <= toBeat || explained < TIE * statistics.tag ** 2) continue;
    found = axis;
    toBeat = jump;
  }
  return found;
}

/** What an improvement consists of: the levers and the tags that got better, farthest moved first. */
export function moversAmong(
  axes: readonly number[],
  standingOf: (axis: number) => number,
): Culprit[] {
  return [...new Set(axes)]
    .map((axis) => ({ axis, weight: standingOf(axis) ** 2 }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => b.weight - a.weight)
    .slice(0, MOST_CONTRIBUTORS);
}

/** The culprits to predict from the other tags, of which at least as many must remain. */
export function hiddenAxes(culprits: readonly Culprit[], point: Float64Array): number[] {
  const known = point.length - unknownAxes(point).length;
  return culprits.slice(0, Math.floor(known / 2)).map(({ axis }) => axis);
}

/** One frame, by axis. */
export interface JudgedFrame {
  /** In scales, less `offsets`. */
  readonly point: Float64Array;
  /** In the tags' own units. */
  readonly actuals: readonly number[];
  /** Drift and any accepted offset, in scales. */
  readonly offsets: readonly number[];
}

export function contributorsOf(
  space: NormalSpace,
  culprits: readonly Culprit[],
  { point, actuals, offsets }: JudgedFrame,
): Contributor[] {
  const hidden = hiddenAxes(culprits, point);
  const residual = space.residualWithout(point, hidden);
  const shares = sharesOf(culprits);
  return culprits.map(({ axis }, rank) => {
    const { tag, scale, spread, noise } = space.axes[axis];
    // Tags that moved with it would say that it is just where it should be.
    const own = point[axis] - space.expected[axis];
    const isInCompany = Math.abs(own - residual[axis]) < Math.abs(own) / 2;
    const isPredicted = hidden.includes(axis) && !isInCompany;
    const position = space.expected[axis] + (isPredicted ? residual[axis] : 0);
    const resolution = scale * (noise || spread);
    return {
      tag,
      share: shares[rank],
      actual: shownValue(actuals[axis], resolution),
      expected: shownValue(space.unscaled(axis, position + offsets[axis]), resolution),
    };
  });
}
