// The monitor's time scales. `stepMs` is the usual time between its frames, or its lab results.
import { clamp } from '../../numerics/summary-statistics.js';

const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
/** Less running than this seldom shows each crew, each load and the weather's swing. */
export const MATURE_MS = 3 * DAY_MS;

/** Eight frames, or fewer where that would hide a change for hours. A daily result stands alone. */
export function windowFrames(stepMs: number): number {
  return clamp(Math.round((6 * HOUR_MS) / stepMs), 1, 8);
}

/** The time constant of online learning: six hours, but no longer than all that has been seen. */
export function followFrames(stepMs: number, framesSeen: number): number {
  return Math.max(400, Math.min(framesSeen, (6 * HOUR_MS) / stepMs));
}

export function leastFrames(stepMs: number, tagCount: number): number {
  return Math.max(5 * tagCount, clamp(Math.round(DAY_MS / stepMs), 60, 200));
}
