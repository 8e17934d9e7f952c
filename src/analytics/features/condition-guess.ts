import { addScaled } from '../../numerics/least-squares.js';
import {
  clamp,
  dot,
  mean,
  quantileOfSorted,
  sortedValues,
} from '../../numerics/summary-statistics.js';
import { centred, correlation } from './correlation.js';
import type { Columns } from './rank.js';

const LOAD_NAME = /(?<![a-z])(load|mw|power|output|throughput|production|duty)(?![a-z])|负荷|功率/i;
/** A column with a load's name is preferred while it has this share of the best one's following. */
const NAMED_LOAD_SHARE = 0.5;
const RATIO_CORRELATION = 0.995;
const MAX_RATIO_COLUMNS = 300;
const MAX_DISCRETE_VALUES = 8;
/** Only about half of them will be steady. */
const FRAMES_PER_CONDITION = 200;
const MAX_CONDITIONS = 20;
/** Below this share of its usual high value, a load is a stop. */
const STOP_SHARE = 0.05;
const LEAST_WORKING_SHARE = 0.1;

export interface ConditionGuess {
  readonly tag: string;
  readonly because: 'divisor' | 'load name' | 'followed most';
}

/** What the plant is asked for: what the objective is a rate of, or what most else follows. */
export function guessCondition(objective: Float64Array, columns: Columns): ConditionGuess {
  const divisor = findDivisor(objective, columns);
  if (divisor !== undefined) return { tag: divisor, because: 'divisor' };
  const following = followings(columns).sort((a, b) => b.following - a.following);
  const named = following.find(
    (each) =>
      LOAD_NAME.test(each.tag) && each.following >= NAMED_LOAD_SHARE * following[0].following,
  );
  return named
    ? { tag: named.tag, because: 'load name' }
    : { tag: following[0].tag, because: 'followed most' };
}

/** Finds b where the objective is a ÷ b, which in logarithms is a difference. */
function findDivisor(objective: Float64Array, columns: Columns): string | undefined {
  // Extremes are kept: the identity holds for them too, and would not once they were pulled in.
  const logOf = (values: Float64Array): Float64Array => {
    const logs = values.map((value, row) => (objective[row] > 0 ? Math.log(value) : Number.NaN));
    const centre = mean(logs.filter(Number.isFinite));
    return logs.map((log) => (Number.isFinite(log) ? log - centre : 0));
  };
  const target = logOf(objective);
  const logs = [...columns]
    .slice(0, MAX_RATIO_COLUMNS)
    .map(([tag, values]) => ({ tag, log: logOf(values) }))
    .map((each) => ({ ...each, size: dot(each.log, each.log), along: dot(each.log, target) }));
  const targetSize = dot(target, target);
  let best = { tag: undefined as string | undefined, fit: RATIO_CORRELATION };
  for (const above of logs) {
    if (correlation(above.log, target) >= RATIO_CORRELATION) continue;
    for (const below of logs) {
      const size = above.size + below.size - 2 * dot(above.log, below.log);
      const fit = (above.along - below.along) / Math.sqrt(size * targetSize);
      if (above !== below && fit > best.fit) best = { tag: below.tag, fit };
    }
  }
  return best.tag;
}

/** Each column's squared correlation with the first principal component, by power iteration. */
function followings(columns: Columns): { tag: string; following: number }[] {
  const all = [...columns.values()].map(centred);
  let component = all[0].map((_, row) => Math.sin(row + 1));
  for (let round = 0; round < 20; round++) {
    const next = new Float64Array(component.length);
    for (const column of all) {
      addScaled(next, correlation(column, component) / Math.sqrt(dot(column, column)) || 0, column);
    }
    component = next;
  }
  return [...columns.keys()].map((tag, at) => ({
    tag,
    following: correlation(all[at], component) ** 2,
  }));
}

/** The nearest of 1, 2 and 5 times a power of ten. */
function roundNumber(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  const miss = (step: number): number => Math.abs(Math.log((step * power) / value));
  const [step] = [1, 2, 5, 10].sort((a, b) => miss(a) - miss(b));
  return Number((step * power).toPrecision(1));
}

/** Null for a tag with a few whole values, each of which is a condition. */
export function conditionWidth(values: Float64Array, conditionTagCount: number): number | null {
  const sorted = sortedValues(values);
  const distinct = [...new Set(sorted)];
  if (distinct.length <= MAX_DISCRETE_VALUES && distinct.every(Number.isInteger)) return null;
  const cells = clamp(sorted.length / FRAMES_PER_CONDITION, 2, MAX_CONDITIONS * conditionTagCount);
  const span =
    quantileOfSorted(sorted, 0.99) - quantileOfSorted(sorted, 0.01) ||
    sorted[sorted.length - 1] - sorted[0];
  return roundNumber(span / cells ** (1 / conditionTagCount));
}

/** Where a load rests near zero, well apart from its working range: a level between the two. */
export function stopLevel(load: Float64Array): number | undefined {
  const sorted = sortedValues(load);
  const floor = STOP_SHARE * quantileOfSorted(sorted, 0.99);
  const countIn = (low: number, high: number): number =>
    sorted.reduce((count, value) => count + Number(value >= low && value < high), 0);
  const stopped = countIn(-floor, floor);
  // A temperature passes through zero, and has as many values beside it as on it.
  if (!(stopped > countIn(floor, 3 * floor) + countIn(-Infinity, -floor))) return undefined;
  const working = sorted.filter((value) => value >= floor);
  // A few wild readings make all the true ones look like zero.
  if (working.length < LEAST_WORKING_SHARE * sorted.length) return undefined;
  return roundNumber(quantileOfSorted(working, 0.02) / 2);
}
