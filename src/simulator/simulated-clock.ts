import type { Clock } from '../gateway/clock.js';

interface Timer {
  dueAtMs: number;
  readonly task: () => void | Promise<void>;
}

/** A clock that moves only when told, and waits for the work of each instant before the next. */
export class SimulatedClock implements Clock {
  readonly #timers = new Set<Timer>();
  #nowMs: number;

  constructor(startMs: number) {
    this.#nowMs = startMs;
  }

  readonly nowMs = (): number => this.#nowMs;

  after(delayMs: number, task: Timer['task']): () => void {
    const timer = { dueAtMs: this.#nowMs + delayMs, task };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Passes through every instant at which something is due. */
  async advanceBy(durationMs: number): Promise<void> {
    const endMs = this.#nowMs + durationMs;
    do {
      const dueAtMs = Math.min(endMs, ...[...this.#timers].map((timer) => timer.dueAtMs));
      await this.jumpTo(Math.max(dueAtMs, this.#nowMs));
    } while (this.#nowMs < endMs);
  }

  /** Steps the clock, and then runs whatever has become due. */
  async jumpTo(timeMs: number): Promise<void> {
    const stepBackMs = Math.max(0, this.#nowMs - timeMs);
    this.#nowMs = timeMs;
    // Like a real timer, one of these still waits out its delay when the clock is set back.
    for (const timer of this.#timers) timer.dueAtMs -= stepBackMs;
    for (const timer of [...this.#timers].filter(({ dueAtMs }) => dueAtMs <= timeMs)) {
      if (this.#timers.delete(timer)) await timer.task();
    }
  }
}
