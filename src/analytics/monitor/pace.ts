// The monitor's time scales. `stepMs` is the usual time between its frames, or its lab results.
import { clamp } from '../../numerics/summary-statistics.js';

const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** Eight frames, or fewer where that would hide a change for hours. A daily result stands alone. */
export function windowFrames(stepMs: number): number {
  return clamp(Math.round((6 * HOUR_MS) / stepMs), 1, 8);
}

/**
 * The time constant of online learning: six hours, but no longer than all that has been seen. It is
 * at least 400 frames, or as few as 60 where more would fall behind the weather.
 */
export function followFrames(stepMs: number, framesSeen: number): number {
  const fewest = clamp((2 * DAY_MS) / stepMs, 60, 400);
  return Math.max(fewest, Math.min(framesSeen, (6 * HOUR_MS) / stepMs));
}

/**
 * Less than three days of running seldom shows each crew, each load and the weather's swing, and
 * fewer than 400 frames seldom show how the tags relate. Nobody waits over two months.
 */
export function matureMs(stepMs: number): number {
  return clamp(400 * stepMs, 3 * DAY_MS, 60 * DAY_MS);
}

export function leastFrames(stepMs: number, tagCount: number): number {
  return Math.max(5 * tagCount, clamp(Math.round(DAY_MS / stepMs), 60, 200));
}
