// A run is a series of frames with one value. A tag is frozen when a run lasts far longer than its
// runs do, and the tag was moving like a measurement until then. See docs/steady-state.md.
import { clamp } from '../../numerics/summary-statistics.js';

/** Smaller relative differences are the rounding of a frame's mean. */
const ROUNDING = 1e-12;
const LEAST_FROZEN_FRAMES = 20;
const LEAST_FROZEN_MS = 60_000;
/** A run is frozen at this many times the longest recent one. */
const FROZEN_RUN_RATIO = 6;
/** What is left of the longest run after each change: half after about 350. */
const LONGEST_RUN_FADE = 0.998;
/** A measurement changes at least this often on average, in frames or in time. */
const LIVELY_RUN_FRAMES = 10;
const LIVELY_RUN_MS = 30_000;
/** A run of this many times that is a hold, as a set-point makes. It ends a spell of movement. */
const HOLD_RATIO = 3;
const LIVELY_CHANGES = 24;
const LIVELY_TURNS = 4;
/** The changes that a tag must make after being frozen to be a moving measurement again. */
const THAW_CHANGES = 8;
/** The recent range covers between one and two blocks of this many changes. */
const RANGE_BLOCK_CHANGES = 32;

/** All that is known of one tag. Every number is finite, so that it survives JSON. */
export interface Movement {
  value: number;
  /** The frames in the present run; 0 before the first value. */
  run: number;
  /** The length at which the present run is frozen; 0 if it never will be. */
  frozenAt: number;
  longestRun: number;
  meanRun: number;
  lastChange: number;
  smallestChange: number;
  /** Changes since the last hold, up to the number that is needed. */
  changes: number;
  /** Reversals by more than one count since the last hold, up to the number that is needed. */
  turns: number;
  /** Where it was last frozen, until it has really moved again. */
  stuckValue: number | null;
  blockChanges: number;
  low: number;
  high: number;
  formerLow: number;
  formerHigh: number;
}

/** The limits that depend on `sample`, in frames. */
export interface RunLimits {
  readonly leastFrozen: number;
  readonly lively: number;
}

export function runLimitsAt(sampleMs: number): RunLimits {
  return {
    leastFrozen: Math.max(LEAST_FROZEN_FRAMES, Math.ceil(LEAST_FROZEN_MS / sampleMs)),
    lively: Math.max(LIVELY_RUN_FRAMES, LIVELY_RUN_MS / sampleMs),
  };
}

export function newMovement(): Movement {
  return {
    value: 0,
    run: 0,
    frozenAt: 0,
    longestRun: 1,
    meanRun: 1,
    lastChange: 0,
    smallestChange: 0,
    changes: 0,
    turns: 0,
    stuckValue: null,
    blockChanges: 0,
    low: 0,
    high: 0,
    formerLow: 0,
    formerHigh: 0,
  };
}

export function isFrozen({ run, frozenAt }: Movement): boolean {
  return frozenAt > 0 && run >= frozenAt;
}

/** Whether the tag has been moving as a measurement does: often, and to and fro. */
export function isLively(movement: Movement, limits: RunLimits): boolean {
  const { changes, turns, meanRun } = movement;
  return changes >= LIVELY_CHANGES && turns >= LIVELY_TURNS && meanRun <= limits.lively;
}

/** Takes the tag's next good value. */
export function observe(movement: Movement, value: number, limits: RunLimits): void {
  if (movement.run === 0) {
    movement.value = movement.low = movement.high = value;
    movement.formerLow = movement.formerHigh = value;
  } else if (!isSame(value, movement.value)) {
    endRun(movement, limits);
    noteChange(movement, value - movement.value);
    movement.frozenAt = frozenLength(movement, value, limits);
    widenRange(movement, value);
    movement.value = value;
    movement.run = 0;
  }
  movement.run++;
}

function isSame(a: number, b: number): boolean {
  return Math.abs(a - b) <= ROUNDING * Math.abs(a);
}

function endRun(movement: Movement, limits: RunLimits): void {
  const { run } = movement;
  if (isFrozen(movement)) {
    movement.stuckValue = movement.value;
    movement.changes = LIVELY_CHANGES - THAW_CHANGES;
    return;
  }
  const holdFrames = HOLD_RATIO * limits.lively;
  const isHold = run > holdFrames;
  // A first run may be a fault, and a rest on a stop says nothing of the tag between its stops.
  const isRest = movement.frozenAt === 0 && isLively(movement, limits);
  if (!isHold || !(isRest || movement.lastChange === 0)) {
    movement.longestRun = Math.max(run, movement.longestRun * LONGEST_RUN_FADE);
    movement.meanRun += (Math.min(run, holdFrames) - movement.meanRun) / 16;
  }
  if (isHold) {
    movement.changes = movement.turns = 0;
    movement.stuckValue = null;
  }
}

function noteChange(movement: Movement, wholeChange: number): void {
  const change = clamp(wholeChange, -Number.MAX_VALUE, Number.MAX_VALUE);
  const size = Math.abs(change);
  if (movement.smallestChange === 0 || size < movement.smallestChange) {
    movement.smallestChange = size;
  }
  // Flicker between two counts stops by itself when the value drifts off their boundary.
  const isTurn = change * movement.lastChange < 0 && size > 1.5 * movement.smallestChange;
  if (isTurn && movement.turns < LIVELY_TURNS) movement.turns++;
  if (movement.changes < LIVELY_CHANGES) movement.changes++;
  else movement.stuckValue = null;
  movement.lastChange = change;
}

function frozenLength(movement: Movement, value: number, limits: RunLimits): number {
  // A glitch in a frozen signal does not mend it.
  if (movement.stuckValue !== null && isSame(value, movement.stuckValue)) return 2;
  if (!isLively(movement, limits) || isStop(movement, value)) return 0;
  return Math.max(limits.leastFrozen, Math.ceil(FROZEN_RUN_RATIO * movement.longestRun));
}

/** Zero, or an end of the recent range that is a round number or has been met before. */
function isStop(movement: Movement, value: number): boolean {
  const low = Math.min(movement.low, movement.formerLow);
  const high = Math.max(movement.high, movement.formerHigh);
  if (value === 0 || isSame(value, low) || isSame(value, high)) return true;
  return (value < low || value > high) && isSame(value, 5 * Math.round(value / 5));
}

function widenRange(movement: Movement, value: number): void {
  if (++movement.blockChanges === RANGE_BLOCK_CHANGES) {
    movement.blockChanges = 0;
    movement.formerLow = movement.low;
    movement.formerHigh = movement.high;
    movement.low = movement.high = value;
  }
  movement.low = Math.min(movement.low, value);
  movement.high = Math.max(movement.high, value);
}
