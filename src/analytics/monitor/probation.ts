import type { Detector } from './detector.js';
import { DAY_MS } from './pace.js';

/** A model that a warm-up made from less running than this has probably seen only one load. */
const SHORT_MS = DAY_MS / 4;
/** A change of load moves this many tags, or both of two; a failed sensor moves one. */
const BROAD_TAGS = 3;

export interface ProbationState {
  readonly framesLeft: number;
  readonly broadFrames: number;
}

/** Watches a model from a short warm-up through its first day, in case the plant outruns it. */
export class Probation {
  #framesLeft: number;
  #broadFrames: number;

  constructor({ framesLeft, broadFrames }: ProbationState) {
    this.#framesLeft = framesLeft;
    this.#broadFrames = broadFrames;
  }

  static ifShort({ space }: Detector): Probation | undefined {
    if (space.trainedFrames * space.stepMs >= SHORT_MS) return undefined;
    return new Probation({ framesLeft: Math.ceil(DAY_MS / space.stepMs), broadFrames: 0 });
  }

  /** It fails once the plant as a whole has been elsewhere for as long as it was watched. */
  step(detector: Detector): 'passed' | 'failed' | undefined {
    const { axes, yardstick, trainedFrames } = detector.space;
    if (!detector.isUnfamiliar) return --this.#framesLeft > 0 ? undefined : 'passed';
    const moved = axes.filter(
      (_, axis) => Math.abs(detector.standingOf(axis)) > yardstick.limits.tag,
    );
    if (moved.length >= Math.min(BROAD_TAGS, Math.max(2, axes.length))) this.#broadFrames++;
    return this.#broadFrames > trainedFrames ? 'failed' : undefined;
  }

  save(): ProbationState {
    return { framesLeft: this.#framesLeft, broadFrames: this.#broadFrames };
  }
}
