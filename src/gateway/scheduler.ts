import type { Clock } from './clock.js';

/** A clock set back by less than this is waited out, so that no instant is run twice. */
const SMALL_STEP_BACK_MS = 5000;
/** Bounds how long a step of the clock can go unnoticed, and keeps within a timer's range. */
const LONGEST_SLEEP_MS = 60_000;

type Task = (gridTimeMs: number) => void | Promise<void>;

interface Job {
  readonly periodMs: number;
  readonly task: Task;
  lastGridTimeMs: number;
}

/**
 * Runs tasks on grids from the Unix epoch. Tasks due at one instant start in the order in which
 * they were added. Instants that a stall or a step of the clock has passed over are skipped, so
 * there is never a burst.
 */
export class Scheduler {
  readonly #clock: Clock;
  readonly #onSetBack: (byMs: number) => void;
  readonly #jobs: Job[] = [];
  #latestMs: number;
  #cancelWake?: () => void;

  /** `onSetBack` is called before any task is run for an instant earlier than its last. */
  constructor(clock: Clock, onSetBack: (byMs: number) => void) {
    this.#clock = clock;
    this.#onSetBack = onSetBack;
    this.#latestMs = clock.nowMs();
  }

  every(periodMs: number, task: Task): void {
    const lastGridTimeMs = Math.floor(this.#clock.nowMs() / periodMs) * periodMs;
    this.#jobs.push({ periodMs, task, lastGridTimeMs });
  }

  start(): void {
    this.#sleep(this.#clock.nowMs());
  }

  get isStopped(): boolean {
    return this.#cancelWake === undefined;
  }

  stop(): void {
    this.#cancelWake?.();
    this.#cancelWake = undefined;
  }

  #sleep(nowMs: number): void {
    let wakeAtMs = nowMs + LONGEST_SLEEP_MS;
    for (const job of this.#jobs) wakeAtMs = Math.min(wakeAtMs, job.lastGridTimeMs + job.periodMs);
    this.#cancelWake = this.#clock.after(wakeAtMs - nowMs, () => this.#wake());
  }

  async #wake(): Promise<void> {
    const nowMs = this.#clock.nowMs();
    const isSetBack = nowMs < this.#latestMs - SMALL_STEP_BACK_MS;
    if (isSetBack) this.#onSetBack(this.#latestMs - nowMs);
    if (isSetBack || nowMs > this.#latestMs) this.#latestMs = nowMs;
    const due: Job[] = [];
    for (const job of this.#jobs) {
      const gridTimeMs = Math.floor(nowMs / job.periodMs) * job.periodMs;
      const isDue = gridTimeMs > job.lastGridTimeMs;
      if (isDue) due.push(job);
      if (isDue || isSetBack) job.lastGridTimeMs = gridTimeMs;
    }
    this.#sleep(nowMs);
    await Promise.all(due.map((job) => job.task(job.lastGridTimeMs)));
  }
}
