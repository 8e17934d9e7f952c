import { utcOffsetsOf } from '../asset/time-text.js';
import { UserError } from '../user-error.js';
import { DAY_MS } from './time-cell.js';

interface OffsetsNearDay {
  readonly beforeMs: number;
  readonly afterMs: number;
  /** The instant at which the one gives way to the other. */
  readonly changeMs: number;
}

/** Turns the local times of one zone into instants. */
export class TimeZone {
  readonly name: string;
  readonly #offsetMs: (instantMs: number) => number;
  readonly #days = new Map<number, OffsetsNearDay>();

  constructor(name: string) {
    this.name = name;
    try {
      this.#offsetMs = utcOffsetsOf(name);
    } catch {
      throw new UserError(`timezone ${name} is not known. Write a name such as Europe/Berlin.`);
    }
  }

  /** NaN for a time that summer time skips; the earlier instant for one that it repeats. */
  instantMs(localMs: number): number {
    const { beforeMs, afterMs, changeMs } = this.#offsetsNear(localMs);
    if (localMs - beforeMs < changeMs) return localMs - beforeMs;
    return localMs - afterMs >= changeMs ? localMs - afterMs : Number.NaN;
  }

  /** Whether the clock showed this time while it was that far ahead of UTC. */
  shows(localMs: number, offsetMs: number): boolean {
    const { beforeMs, afterMs, changeMs } = this.#offsetsNear(localMs);
    return offsetMs === (localMs - offsetMs < changeMs ? beforeMs : afterMs);
  }

  /** How much later the clock shows this time again, or 0. */
  repeatsAfterMs(localMs: number): number {
    const { beforeMs, afterMs, changeMs } = this.#offsetsNear(localMs);
    return localMs - beforeMs < changeMs && localMs - afterMs >= changeMs ? beforeMs - afterMs : 0;
  }

  /** The zone of a clock that stays on the offset in force before a skipped time. */
  withoutSummerTime(skippedLocalMs: number): string | undefined {
    const hours = this.#offsetsNear(skippedLocalMs).beforeMs / 3_600_000;
    // These names count westwards.
    return Number.isInteger(hours)
      ? `Etc/GMT${hours > 0 ? '-' : '+'}${Math.abs(hours)}`
      : undefined;
  }

  /** Intl is slow, so it is asked about days, not rows. */
  #offsetsNear(localMs: number): OffsetsNearDay {
    const day = Math.floor(localMs / DAY_MS);
    const known = this.#days.get(day);
    if (known) return known;
    let [earlyMs, changeMs] = [(day - 1) * DAY_MS, (day + 2) * DAY_MS];
    const [beforeMs, afterMs] = [this.#offsetMs(earlyMs), this.#offsetMs(changeMs)];
    while (beforeMs !== afterMs && changeMs - earlyMs > 1) {
      const middleMs = Math.floor((earlyMs + changeMs) / 2);
      if (this.#offsetMs(middleMs) === beforeMs) earlyMs = middleMs;
      else changeMs = middleMs;
    }
    const offsets = { beforeMs, afterMs, changeMs };
    this.#days.set(day, offsets);
    return offsets;
  }
}
