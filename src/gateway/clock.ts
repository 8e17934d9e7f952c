/** Plant time. Network time-outs do not use it, so the demo and tests can run it faster. */
export interface Clock {
  nowMs(): number;
  /**
   * Runs `task` once, `delayMs` from now, and returns what cancels it. A simulated clock stands
   * still until the task's promise settles.
   */
  after(delayMs: number, task: () => void | Promise<void>): () => void;
}

export const systemClock: Clock = {
  nowMs: Date.now,
  after(delayMs, task) {
    const timer = setTimeout(task, delayMs);
    return () => clearTimeout(timer);
  },
};

/** A machine with no clock battery starts in 1970, or on the day that its system was built. */
export const EARLIEST_REAL_TIME_MS = Date.UTC(2025, 0, 1);
