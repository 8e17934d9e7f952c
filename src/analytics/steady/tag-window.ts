import { RollingLine } from '../../numerics/rolling-line.js';
import { clamp } from '../../numerics/summary-statistics.js';
import type { Pace } from './pace.js';
import type { Limits } from './settings.js';

/** The average behind `shift` reaches back over about this share of the window. */
const RECENT_SHARE = 1 / 8;

/** One tag's window, measured in the terms that its limits are set in. */
export class TagWindow implements Limits {
  readonly line = new RollingLine();
  /** Whether good values cover the whole window. The measures mean nothing until they do. */
  isFull = false;
  /** The frames that a full window holds. */
  frames = 0;
  stdDev = 0;
  drift = 0;
  jump = 0;
  shift = 0;
  /** The standard error of `drift`, were the noise independent with standard deviation 1. */
  driftPerNoise = 0;
  /** The same for `shift`. */
  shiftPerNoise = 0;
  private sinceMs = Number.NaN;
  private recent = 0;

  clear(): void {
    this.line.clear();
    this.sinceMs = Number.NaN;
    this.isFull = false;
  }

  push(timeMs: number, value: number, { windowMs, spacingMs }: Pace): void {
    const { line } = this;
    if (Number.isNaN(this.sinceMs)) {
      this.sinceMs = timeMs;
      this.recent = value;
    }
    line.push(timeMs, value, windowMs);
    this.frames = Math.ceil(windowMs / spacingMs);
    this.isFull = timeMs - this.sinceMs + spacingMs >= windowMs && line.count > 1;

    const weight = Math.min(0.5, 1 / (RECENT_SHARE * this.frames));
    this.recent += weight * (value - this.recent);
    // The average outlasts the window, so a wild value must not be left to linger in it.
    const reach = line.stdDev * Math.sqrt(line.count);
    this.recent = clamp(this.recent, line.mean - reach, line.mean + reach);

    this.stdDev = line.stdDev;
    this.drift = line.slope * windowMs;
    this.jump = value - line.mean;
    this.shift = this.recent - line.mean;
    this.driftPerNoise = line.slopeErrorPerNoise * windowMs;
    this.shiftPerNoise = Math.sqrt(Math.max(weight / (2 - weight) - 1 / this.frames, weight / 4));
  }
}
