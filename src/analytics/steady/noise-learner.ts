import { Reservoir } from '../../numerics/reservoir.js';
import { type FrameSample, fitLimits, type WindowSample } from './fit-limits.js';
import type { Limits } from './settings.js';
import type { TagWindow } from './tag-window.js';

/** Smaller relative differences are the rounding of a frame's mean. */
const ROUNDING = 1e-12;
/** Noise turns twice within the window, or within this many frames if that is more. */
const LEAST_TURN_FRAMES = 12;
/** A clean tag may turn twice by chance. Noise soon makes this many turns with no long pause. */
const NOISE_TURNS = 6;
/** Until this many windows have passed, fewer turns are given the benefit of the doubt. */
const DOUBT_WINDOWS = 3;
/** Limits are fitted again when the frames seen have grown by this share. */
const REFIT_GROWTH = 1 / 16;

export interface LearnerSize {
  /** How many frames, and how many windows, are kept. */
  readonly samples: number;
  /** After about this many windows, one is forgotten. */
  readonly memoryWindows: number;
}

/** Collects a bounded sample of one tag's behaviour, from which its `auto` limits are fitted. */
export class NoiseLearner {
  private readonly frames: Reservoir<FrameSample>;
  private readonly windows: Reservoir<WindowSample>;
  private readonly autoTagCount: number;
  private readonly memoryFrames: number;
  private fitted: Limits | undefined;
  private refitAtFrame = 0;
  private refitAtWindow = 0;

  private lastValue = Number.NaN;
  private lastStep = Number.NaN;
  private lastChange = 0;
  private lastChangeAt = -Infinity;
  private lastTurnAt = -Infinity;
  private turnBeforeAt = -Infinity;
  private turnsInSuccession = 0;
  private hasShownNoise = false;
  private smallestChange = Infinity;
  private flickers = 0;

  /** Drifts noted a window apart, so that the older shares no frame with the present window. */
  private olderDrift = Number.NaN;
  private newerDrift = Number.NaN;
  private framesSinceDrift = 0;

  constructor(size: LearnerSize, windowFrames: number, autoTagCount: number) {
    this.memoryFrames = size.memoryWindows * windowFrames;
    this.frames = new Reservoir(size.samples, this.memoryFrames);
    this.windows = new Reservoir(size.samples, this.memoryFrames);
    this.autoTagCount = autoTagCount;
  }

  /** Takes the value that has just been pushed into the window. */
  learn(value: number, window: TagWindow): void {
    const step = window.line.count > 1 ? value - this.lastValue : Number.NaN;
    const bend = Math.abs(step - this.lastStep);
    const rounding = ROUNDING * Math.abs(value);
    const turnFrames = Math.max(window.frames, LEAST_TURN_FRAMES);
    if (Math.abs(step) > rounding) this.noteChange(step, turnFrames);
    this.lastValue = value;
    this.lastStep = step;

    // Flat stretches and clean ramps say nothing about noise, and must not pass for it.
    const isNoisy = this.frames.offered - this.turnBeforeAt < turnFrames;
    const place = this.frames.nextPlace();
    if (place >= 0) {
      // No bend at all is chance in a quantised tag, and a historian's interpolation in any other.
      const shows = isNoisy && (bend > rounding || this.flickers > 0);
      this.frames.items[place] = {
        value,
        bend: shows ? (bend <= rounding ? 0 : bend) : Number.NaN,
      };
    }
    this.noteDrift(window);
    if (window.isFull && isNoisy && window.stdDev > rounding) this.sampleWindow(window);
  }

  /** The limits as of a recent frame. They are fitted ever more rarely, to keep frames cheap. */
  limits(window: TagWindow): Limits {
    const { frames, windows } = this;
    if (this.fitted && frames.offered < this.refitAtFrame && windows.offered < this.refitAtWindow) {
      return this.fitted;
    }
    const after = (seen: number): number =>
      seen + 1 + Math.floor(Math.min(seen, this.memoryFrames) * REFIT_GROWTH);
    this.refitAtFrame = after(frames.offered);
    this.refitAtWindow = after(windows.offered);
    this.fitted = this.fit(window);
    return this.fitted;
  }

  fit(window: Pick<TagWindow, 'frames' | 'driftPerNoise' | 'shiftPerNoise'>): Limits {
    const isEarly =
      this.frames.offered < DOUBT_WINDOWS * Math.max(window.frames, LEAST_TURN_FRAMES);
    return fitLimits({
      isNoisy: this.hasShownNoise || isEarly,
      frames: this.frames.items,
      windows: this.windows.items,
      separateWindows: this.windows.offered / window.frames,
      flicker: this.flickers > 0 ? this.smallestChange : 0,
      driftPerNoise: window.driftPerNoise,
      shiftPerNoise: window.shiftPerNoise,
      autoTagCount: this.autoTagCount,
    });
  }

  private noteChange(change: number, turnFrames: number): void {
    const now = this.frames.offered;
    const size = Math.abs(change);
    if (size < 0.75 * this.smallestChange) {
      this.smallestChange = size;
      this.flickers = 0;
    }
    if (change * this.lastChange < 0 && now - this.lastChangeAt < turnFrames) {
      this.turnsInSuccession = now - this.lastTurnAt < turnFrames ? this.turnsInSuccession + 1 : 1;
      if (this.turnsInSuccession >= NOISE_TURNS && !this.hasShownNoise) {
        this.hasShownNoise = true;
        this.refitAtFrame = 0;
      }
      this.turnBeforeAt = this.lastTurnAt;
      this.lastTurnAt = now;
      const isOneCount = Math.max(size, Math.abs(this.lastChange)) < 1.5 * this.smallestChange;
      if (isOneCount && this.flickers++ === 0) this.refitAtFrame = 0;
    }
    this.lastChange = change;
    this.lastChangeAt = now;
  }

  private noteDrift(window: TagWindow): void {
    if (!window.isFull) {
      this.olderDrift = this.newerDrift = Number.NaN;
    } else if (++this.framesSinceDrift >= window.frames || Number.isNaN(this.newerDrift)) {
      this.olderDrift = this.newerDrift;
      this.newerDrift = window.drift;
      this.framesSinceDrift = 0;
    }
  }

  private sampleWindow(window: TagWindow): void {
    const place = this.windows.nextPlace();
    if (place < 0) return;
    this.windows.items[place] = {
      stdDev: window.stdDev,
      residual: window.line.residual,
      drift: Math.abs(window.drift),
      jump: Math.abs(window.jump),
      shift: Math.abs(window.shift),
      isReversal: window.drift * this.olderDrift < 0,
    };
  }
}
