// History never shows the very ends of the load or the weather. A gas cannot extrapolate, so it
// would flag each new record, although every tag is where the others say that it should be.
import { addScaled } from '../../numerics/least-squares.js';
import {
  clamp,
  dot,
  mean,
  quantileOfSorted,
  sortedValues,
  spreadIndices,
  sum,
} from '../../numerics/summary-statistics.js';
import { DAY_MS } from './pace.js';

const MOST_TRACKS = 3;
const MOST_POINTS = 2000;
const ITERATIONS = 20;
/** In squared scales. Movement that is not this far above noise has no ends to speak of. */
const LEAST_VARIANCE = 10;
/** One tag that goes past its range alone has nothing to vouch for it. */
const FEWEST_TAGS = 1.5;
const END_SHARE = 0.02;
const SHOULDER_SHARE = 0.1;
/** The room past an end, in lengths of the tail before it: a hard limit has none. */
const TAILS = 3;
/** And in distances between periods: a history whose periods are alike has shown it all. */
const TRAVELS = 2;
const PERIODS = 5;
const MOST_ROOM_IN_LENGTHS = 0.5;
/** In a track's lengths. Training itself went about this far past its ends. */
const SEEN_BEYOND = 0.05;
const DOUBT_PER_LENGTH = 6;
const MOST_DOUBT = 2.5;
const REACH_MS = { rising: DAY_MS, falling: 7 * DAY_MS };

/** A line along which several tags move together. */
export interface Track {
  /** Of unit length. */
  readonly direction: number[];
  /** Where the plant's usual travel ends each way, and how much farther it may go. */
  readonly low: number;
  readonly high: number;
  readonly roomBelow: number;
  readonly roomAbove: number;
}

/** The main principal axes of centred points, by power iteration. */
export function findTracks(points: readonly Float64Array[]): Track[] {
  const left = spreadIndices(points.length, MOST_POINTS).map((row) => points[row].slice());
  const tracks: Track[] = [];
  for (let found = 0; found < MOST_TRACKS; found++) {
    const direction = widestDirection(left);
    const positions = left.map((point) => dot(point, direction));
    if (!(dot(positions, positions) / left.length >= LEAST_VARIANCE)) break;
    for (const [row, point] of left.entries()) addScaled(point, -positions[row], direction);
    const tagsInvolved = 1 / direction.reduce((total, part) => total + part ** 4, 0);
    if (tagsInvolved < FEWEST_TAGS) continue;
    const sorted = sortedValues(positions);
    const at = (share: number): number => quantileOfSorted(sorted, share);
    const [low, high] = [at(END_SHARE), at(1 - END_SHARE)];
    const most = Math.min(TRAVELS * travelOf(positions), MOST_ROOM_IN_LENGTHS * (high - low));
    const room = (tail: number): number => Math.min(TAILS * tail, most);
    tracks.push({
      direction: Array.from(direction),
      low,
      high,
      roomBelow: room(at(SHOULDER_SHARE) - low),
      roomAbove: room(high - at(1 - SHOULDER_SHARE)),
    });
  }
  return tracks;
}

/**
 * Moves `expected` out along each track whose end the point, `expected + residual`, has passed.
 * Returns how far past their ends it is, in their lengths.
 */
export function extendAlong(
  tracks: readonly Track[],
  expected: Float64Array,
  residual: Float64Array,
): number {
  let beyond = 0;
  for (const { direction, low, high, roomBelow, roomAbove } of tracks) {
    let [from, ahead] = [0, 0];
    for (let axis = 0; axis < direction.length; axis++) {
      from += expected[axis] * direction[axis];
      ahead += residual[axis] * direction[axis];
    }
    beyond += Math.max(0, from + ahead - high, low - from - ahead) / (high - low || 1);
    const step =
      clamp(from + ahead - Math.max(from, high), 0, roomAbove) -
      clamp(Math.min(from, low) - from - ahead, 0, roomBelow);
    if (step === 0) continue;
    addScaled(expected, step, direction);
    addScaled(residual, -step, direction);
  }
  return beyond;
}

/**
 * How far past the ends the plant has come while still familiar, after one more such frame. A
 * season takes days to get there. A fault gets there at a bound, and so earns no doubt.
 */
export function reachedAfter(reached: number, beyond: number, stepMs: number): number {
  const rate = stepMs / (beyond > reached ? REACH_MS.rising : REACH_MS.falling);
  return reached + Math.min(1, rate) * (beyond - reached);
}

/** How many times less exact the relations between tags are that far out, since they may curve. */
export function doubtAt(beyond: number): number {
  return Math.min(MOST_DOUBT, 1 + DOUBT_PER_LENGTH * Math.max(0, beyond - SEEN_BEYOND));
}

/** 1 for an axis that has its even share of the tracks or more, and 0 for one with none. */
export function partOnTracks(tracks: readonly Track[], axis: number): number {
  const shares = tracks.map(({ direction }) => direction.length * direction[axis] ** 2);
  return Math.min(1, Math.sqrt(sum(shares)));
}

function travelOf(positions: readonly number[]): number {
  const length = Math.floor(positions.length / PERIODS);
  const levels = Array.from({ length: PERIODS }, (_, period) =>
    mean(positions.slice(period * length, (period + 1) * length)),
  );
  return Math.max(...levels) - Math.min(...levels);
}

function widestDirection(points: readonly Float64Array[]): Float64Array {
  let direction = points.reduce((a, b) => (dot(b, b) > dot(a, a) ? b : a));
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    const next = new Float64Array(direction.length);
    for (const point of points) addScaled(next, dot(point, direction), point);
    const length = Math.sqrt(dot(next, next));
    direction = next.map((part) => part / length);
  }
  return direction;
}
