import { DAY_MS } from './pace.js';

const LAB_RESULTS_NEEDED = 2;
/** A good lab result is news for less than this. */
const LAB_FRESH_MS = DAY_MS;
/** A streak outlasts a passage through conditions in which it cannot be told. */
const UNTOLD_MS = DAY_MS / 12;

export interface StreakState {
  readonly count: number;
  readonly lastResultMs: number;
}

/** Whether something has been good for long enough, and recently enough, to be believed. */
export class Streak {
  readonly #isLab: boolean;
  readonly #needed: number;
  #count: number;
  #lastResultMs: number;

  constructor(isLab: boolean, windowFrames: number, state?: StreakState) {
    this.#isLab = isLab;
    this.#needed = Math.max(LAB_RESULTS_NEEDED, isLab ? 0 : windowFrames);
    this.#count = state?.count ?? 0;
    this.#lastResultMs = state?.lastResultMs ?? 0;
  }

  /**
   * `isGood` is undefined where it cannot be told. `isFresh` says whether a lab tag has a new
   * result: a held one counts only once.
   */
  update(timeMs: number, isGood: boolean | undefined, isFresh: boolean): boolean {
    if (!this.#isLab) {
      if (isGood !== undefined) this.#lastResultMs = timeMs;
      else if (timeMs - this.#lastResultMs < UNTOLD_MS) return this.#count >= this.#needed;
      // One noisy frame does not end a streak, and being good half of the time does not make one.
      const count = Math.min(2 * this.#needed, this.#count + (isGood ? 1 : -2));
      this.#count = Math.max(0, count);
      return this.#count >= this.#needed;
    }
    if (isFresh) this.#lastResultMs = timeMs;
    if (!isGood) this.#count = 0;
    else if (isFresh) this.#count = Math.min(this.#needed, this.#count + 1);
    return this.#count >= this.#needed && timeMs - this.#lastResultMs < LAB_FRESH_MS;
  }

  save(): StreakState {
    return { count: this.#count, lastResultMs: this.#lastResultMs };
  }
}
