import { DEFAULT_WINDOW_FRAMES, type SteadySettings } from './settings.js';

/** Rows count as sparse once this many in succession have been, or all since the start. */
const REMEMBERED_ROWS = 32;
/** A window this long may miss single frames, as when rows come a little slower than `sample`. */
const FORGIVING_WINDOW_FRAMES = 20;

/** Follows the times of frames, to tell a gap from a file whose rows are sparser than `sample`. */
export class Pace {
  /** The usual time between frames. */
  spacingMs: number;
  windowMs: number;
  private readonly settings: SteadySettings;
  private readonly sampleMs: number;
  private readonly recentStepsMs = new Float64Array(REMEMBERED_ROWS).fill(Infinity);
  private nextStep = 0;
  private lastTimeMs = Number.NaN;

  constructor(settings: SteadySettings, sampleMs: number) {
    this.settings = settings;
    this.sampleMs = sampleMs;
    this.spacingMs = sampleMs;
    this.windowMs = this.windowAt(sampleMs);
  }

  /** Whether this frame follows the last one with no gap. */
  follows(timeMs: number): boolean {
    const stepMs = timeMs - this.lastTimeMs;
    this.lastTimeMs = timeMs;
    if (!(stepMs > 0)) return false;
    this.recentStepsMs[this.nextStep] = stepMs;
    this.nextStep = (this.nextStep + 1) % REMEMBERED_ROWS;

    const formerSpacingMs = this.spacingMs;
    this.spacingMs = stepMs <= this.sampleMs ? this.sampleMs : this.shortestRecentStepMs();
    this.windowMs = this.windowAt(this.spacingMs);
    // What had looked like the pace of the rows was a gap.
    if (formerSpacingMs > this.longestStepMs()) return false;
    return stepMs <= this.longestStepMs();
  }

  private shortestRecentStepMs(): number {
    let shortestMs = Infinity;
    for (const stepMs of this.recentStepsMs) shortestMs = Math.min(shortestMs, stepMs);
    return Math.max(shortestMs, this.sampleMs);
  }

  private longestStepMs(): number {
    const isForgiving = this.windowMs >= FORGIVING_WINDOW_FRAMES * this.spacingMs;
    return this.spacingMs * (isForgiving ? 2 : 1.5);
  }

  private windowAt(spacingMs: number): number {
    const { windowMs, isDefaultWindow } = this.settings;
    const leastMs = isDefaultWindow ? DEFAULT_WINDOW_FRAMES * spacingMs : 2 * this.sampleMs;
    return Math.max(windowMs, leastMs);
  }
}
