import { DAY_MS } from './pace.js';

/** Short enough to have taken in a meter that failed within the hour. */
const RECENT_FRAMES = 60;
/** In standard deviations over a day, which has the weather's swing and each crew. */
const CLEAR_GAIN = 2;

export interface LeadState {
  frames: number;
  recent: number;
  mean: number;
  variance: number;
}

/**
 * By how much the objective beat its benchmark before any lever was displaced. What good fuel or a
 * low-reading meter had already given is no lever's doing.
 */
export class UsualLead {
  readonly #dayFrames: number;
  readonly #state: LeadState;

  constructor(sampleMs: number, state?: LeadState) {
    this.#dayFrames = Math.max(RECENT_FRAMES, DAY_MS / sampleMs);
    this.#state = { frames: 0, recent: 0, mean: 0, variance: 0, ...state };
  }

  isPassedBy(lead: number): boolean {
    const { recent, mean, variance } = this.#state;
    return lead > Math.max(recent, mean) + CLEAR_GAIN * Math.sqrt(variance);
  }

  add(lead: number): void {
    const state = this.#state;
    const gap = lead - state.mean;
    state.frames = Math.min(this.#dayFrames, state.frames + 1);
    state.recent += (lead - state.recent) / Math.min(RECENT_FRAMES, state.frames);
    state.mean += gap / state.frames;
    state.variance += (gap * (lead - state.mean) - state.variance) / state.frames;
  }

  save(): LeadState {
    return { ...this.#state };
  }
}
