import type { LeverScale } from './model.js';

/** Knows when a lever was moved less than its settling time ago. */
export class Settling {
  readonly #settleMs: number;
  readonly #leastMove: number;
  #resting = Number.NaN;
  #lastMs = 0;
  #settledAtMs = -Infinity;

  constructor(settleMs: number, { noise, scale }: Pick<LeverScale, 'noise' | 'scale'>) {
    this.#settleMs = settleMs;
    this.#leastMove = Math.max(5 * noise, 0.3 * scale);
  }

  /** Is given every frame, and returns whether the plant is still answering a move. */
  step(timeMs: number, value: number): boolean {
    // A clock that was set back must not leave the lever settling for as long.
    if (timeMs < this.#lastMs)
      this.#settledAtMs = Math.min(this.#settledAtMs, timeMs + this.#settleMs);
    if (Number.isFinite(value)) {
      const move = value - this.#resting;
      if (Math.abs(move) > this.#leastMove) this.#settledAtMs = timeMs + this.#settleMs;
      // The resting value follows a creep, which is no move.
      const followed = 1 - Math.exp(-Math.abs(timeMs - this.#lastMs) / this.#settleMs);
      this.#resting = Math.abs(move) <= this.#leastMove ? this.#resting + followed * move : value;
      this.#lastMs = timeMs;
    }
    return timeMs < this.#settledAtMs;
  }
}
