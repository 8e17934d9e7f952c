import { discriminantDirections } from '../../../numerics/discriminant.js';
import { indicesByLabel, type LabelledPoints, pointAt } from '../../../numerics/labelled-points.js';
import { packFloats } from '../../../numerics/packed-floats.js';
import { seededRandom } from '../../../numerics/random.js';
import {
  clamp,
  mean,
  pick,
  quantile,
  quantileOfSorted,
  sortedValues,
  standardDeviation,
} from '../../../numerics/summary-statistics.js';
import type { InputRange, SpaceKind } from '../model.js';
import { squaredGapTo } from '../predictor.js';
import { Space, type SpaceState, type Warp, warped } from '../space.js';
import { type Cases, readCase, thinned } from './cases.js';

/** More cases than this change a space very little. */
const MOST_CASES = 5000;
/** This part of an input's values at each end, and at least one, may be stray. */
const STRAY_SHARE = 0.01;
/** Levels go on changing for this part of an input's span beyond it. */
const REACH_SPANS = 0.5;
/** An input that never moved is given this part of its value as a span, or of 1 if that is zero. */
const CONSTANT_SPAN = 0.1;
const RANK_STEPS = 16;
/** Ranks alone would lose the gap between two groups of values. */
const RANK_SHARE = 0.75;
/** An input that tells nothing by itself may tell with others, so it keeps this much weight. */
const LEAST_RELEVANCE = 0.02;

/** The range without stray values, or the whole range if that leaves nothing. */
function core(sorted: Float64Array): [low: number, high: number] {
  const last = sorted.length - 1;
  const cut = Math.ceil(STRAY_SHARE * sorted.length);
  return sorted[cut] < sorted[last - cut]
    ? [sorted[cut], sorted[last - cut]]
    : [sorted[0], sorted[last]];
}

export function rangeOf(tag: string, column: Float64Array): InputRange {
  const sorted = sortedValues(column);
  const [from, to] = core(sorted);
  const span = to - from || CONSTANT_SPAN * (Math.abs(from) || 1);
  return { tag, low: sorted[0], high: sorted[sorted.length - 1], span };
}

/** Gives levels with a mean of 0 and a standard deviation of 1. */
function fitWarp(column: Float64Array, scale: SpaceKind['scale']): Warp {
  const sorted = sortedValues(column);
  const [low, high] = core(sorted);
  const span = high - low;
  // A mean of equal readings may differ from them in its last digits.
  if (span <= 1e-12 * Math.abs(high)) return { knots: [low], levels: [0] };
  const steps = Array.from({ length: scale === 'ranked' ? RANK_STEPS + 1 : 0 }, (_, step) =>
    clamp(quantileOfSorted(sorted, step / RANK_STEPS), low, high),
  );
  const knots = [low - REACH_SPANS * span, ...new Set(steps), high + REACH_SPANS * span];
  const levels = knots.map((knot) => {
    const stepsBelow = steps.reduce((count, step) => count + (1 + Math.sign(knot - step)) / 2, 0);
    return (RANK_SHARE * stepsBelow) / RANK_STEPS + ((1 - RANK_SHARE) * (knot - low)) / span;
  });
  const values = sorted.map((value) => warped({ knots, levels }, value));
  const [centre, deviation] = [mean(values), standardDeviation(values)];
  return { knots, levels: levels.map((level) => (level - centre) / deviation) };
}

/** The mutual information between an input's bin and the class, less what chance gives. */
function relevance(column: Float64Array, groups: readonly (readonly number[])[]): number {
  const count = column.length;
  const bins = clamp(Math.floor(Math.sqrt(count / groups.length / 2)), 2, 8);
  const sorted = sortedValues(column);
  const edges = Array.from({ length: bins - 1 }, (_, at) =>
    quantileOfSorted(sorted, (at + 1) / bins),
  );
  // A value on an edge has a bin to itself, so that a flag which is mostly 0, or mostly 1, is split.
  const binOf = column.map((value) =>
    edges.reduce((bin, edge) => bin + 1 + Math.sign(value - edge), 0),
  );
  const histogram = (indices: Iterable<number>): Float64Array => {
    const counts = new Float64Array(2 * bins);
    for (const index of indices) counts[binOf[index]]++;
    return counts;
  };
  const overall = histogram(column.keys());
  let information = ((1 - overall.filter(Boolean).length) * (groups.length - 1)) / 2;
  for (const group of groups) {
    histogram(group).forEach((seen, bin) => {
      if (seen > 0) information += seen * Math.log((seen * count) / (overall[bin] * group.length));
    });
  }
  return Math.max(1e-9, information / count);
}

export function placeCases(
  state: SpaceState,
  cases: Cases,
  indices: readonly number[],
): LabelledPoints {
  const space = new Space(state);
  const { dimensions } = space;
  const labels = Int32Array.from(indices, (index) => cases.labels[index]);
  const points = { values: new Float32Array(indices.length * dimensions), dimensions, labels };
  const inputs = new Float64Array(cases.columns.length);
  for (let at = 0; at < indices.length; at++) {
    space.place(readCase(cases, indices[at], inputs), pointAt(points, at));
  }
  return points;
}

function stretched({ knots, levels }: Warp, factor: number): Warp {
  return { knots, levels: levels.map((level) => Number((level * factor).toPrecision(6))) };
}

/**
 * Each input is put on a `standard` scale, or on a `ranked` one that evens out skew. The inputs may
 * then be `weighted` by what each tells, or mixed into `discriminant` directions. The typical
 * squared gap between two cases comes out as 2, so that one range of gamma serves all data.
 */
export function fitSpace(
  { scale, mix }: SpaceKind,
  cases: Cases,
  learned: readonly number[],
): SpaceState {
  const indices = thinned(learned, cases.labels, MOST_CASES);
  const columns = cases.columns.map((column) => pick(column, indices));
  let warps = columns.map((column) => fitWarp(column, scale));
  if (mix === 'weighted') {
    const groups = indicesByLabel(indices.map((index) => cases.labels[index]));
    const relevances = columns.map((column) => relevance(column, groups));
    const most = Math.max(...relevances);
    warps = warps.map((warp, at) =>
      stretched(warp, Math.sqrt(relevances[at] / most + LEAST_RELEVANCE)),
    );
  }
  const directions =
    mix === 'discriminant'
      ? packFloats(
          new Float32Array(discriminantDirections(placeCases({ warps }, cases, indices)).flat()),
        )
      : undefined;
  const points = placeCases({ warps, directions }, cases, thinned(indices, cases.labels, 500));
  const factor = Math.sqrt(2 / typicalSquaredGap(points));
  return { warps: warps.map((warp) => stretched(warp, factor)), ...(directions && { directions }) };
}

function typicalSquaredGap(points: LabelledPoints): number {
  const random = seededRandom(1);
  const any = (): Float32Array => pointAt(points, Math.floor(random() * points.labels.length));
  const gaps = Array.from({ length: 500 }, () => squaredGapTo(any(), any()));
  return (
    quantile(
      gaps.filter((gap) => gap > 0),
      0.5,
    ) || 2
  );
}
