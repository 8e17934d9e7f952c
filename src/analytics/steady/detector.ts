import type { SlotOf } from '../table.js';
import { type LearnerSize, NoiseLearner } from './noise-learner.js';
import { Pace } from './pace.js';
import type { Limits, SteadyModel, SteadySettings } from './settings.js';
import { TagWindow } from './tag-window.js';

const ONLINE: LearnerSize = { samples: 512, memoryWindows: 1000 };
/** Under a written threshold, a line that moves by this many thresholds is a ramp... */
const RAMP_THRESHOLDS = 1.5;
/** ...if it also moves by this many of its own standard errors. */
const RAMP_ERRORS = 4;
/** A tag that needs longer than this to cross one condition, like the weather, is not ramping. */
const SLOW_CROSSING_MS = 4 * 3_600_000;
/** A tag that was moving must come this far inside its drift limit, or a gentle ramp flickers. */
const SETTLING_SHARE = 0.8;

interface JudgedTag {
  readonly slot: number;
  readonly window: TagWindow;
  readonly conditionWidth: number;
  /** A written threshold, trained limits, or what learns them. */
  readonly rule: number | Limits | NoiseLearner;
  wasMoving: boolean;
}

/** Says of each frame whether every chosen tag has been settled for the whole window. */
export class SteadyDetector {
  private readonly pace: Pace;
  private readonly tags: readonly JudgedTag[];

  constructor(
    settings: SteadySettings,
    model: Pick<SteadyModel, 'tags'> | undefined,
    { slotOf, sampleMs }: { readonly slotOf: SlotOf; readonly sampleMs: number },
  ) {
    this.pace = new Pace(settings, sampleMs);
    const trained = new Map(model?.tags.map(({ tag, limits }) => [tag, limits]));
    const autoTagCount = settings.tags.filter(({ maxStdDev }) => maxStdDev === 'auto').length;
    const windowFrames = this.pace.windowMs / sampleMs;
    this.tags = settings.tags.map(({ tag, maxStdDev, conditionWidth = 0 }) => ({
      slot: slotOf(tag),
      window: new TagWindow(),
      conditionWidth,
      wasMoving: false,
      rule:
        maxStdDev === 'auto'
          ? (trained.get(tag) ?? new NoiseLearner(ONLINE, windowFrames, autoTagCount))
          : maxStdDev,
    }));
  }

  /** Null is unknown: the window holds a gap or a bad value, or there is no tag to judge. */
  step(timeMs: number, values: Float64Array): boolean | null {
    const follows = this.pace.follows(timeMs);
    let isKnown = this.tags.length > 0;
    for (const { slot, window, rule } of this.tags) {
      const value = values[slot];
      const isGood = Number.isFinite(value);
      if (!follows || !isGood) window.clear();
      if (isGood) {
        window.push(timeMs, value, this.pace);
        if (rule instanceof NoiseLearner) rule.learn(value, window);
      }
      isKnown &&= window.isFull;
    }
    if (!isKnown) return null;
    let isSteady = true;
    for (const tag of this.tags) {
      tag.wasMoving = !this.isSettled(tag);
      if (tag.wasMoving) isSteady = false;
    }
    return isSteady;
  }

  private isSettled({ window, rule, conditionWidth, wasMoving }: JudgedTag): boolean {
    const drift = Math.abs(window.drift);
    if (typeof rule === 'number') {
      const driftError = window.line.residual * window.driftPerNoise;
      const isRamp =
        window.line.count > 2 && drift > RAMP_THRESHOLDS * rule && drift > RAMP_ERRORS * driftError;
      return window.stdDev <= rule && !isRamp;
    }
    const limits = rule instanceof NoiseLearner ? rule.limits(window) : rule;
    const slowDrift = conditionWidth * Math.min(0.5, this.pace.windowMs / SLOW_CROSSING_MS);
    // Each test makes room for what that drift would add to the noise.
    return (
      isWithin(drift, limits.drift * (wasMoving ? SETTLING_SHARE : 1), slowDrift) &&
      isWithin(window.stdDev, limits.stdDev, slowDrift / 3) &&
      isWithin(window.jump, limits.jump, slowDrift / 2) &&
      isWithin(window.shift, limits.shift, slowDrift / 2)
    );
  }
}

function isWithin(measure: number, limit: number, allowance: number): boolean {
  return measure * measure <= limit * limit + allowance * allowance;
}
