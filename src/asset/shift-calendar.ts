import { isoTime, utcOffsetsOf } from './time-text.js';

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;
/** Clocks change only on a quarter hour, and asking Intl is slow. */
const OFFSET_STEP_MS = 15 * MINUTE_MS;

export interface ShiftSettings {
  /** Left out: UTC. */
  readonly timezone?: string;
  /** Local times of day, in order. */
  readonly startsMs: readonly number[];
}

export interface PeriodNames {
  readonly shifts: string;
  readonly months: string;
}

/** Names the local shift and month of an instant. It gives the same object while both stay. */
export function shiftCalendar({
  timezone,
  startsMs,
}: ShiftSettings): (timeMs: number) => PeriodNames {
  const offsetAt = timezone === undefined ? () => 0 : utcOffsetsOf(timezone);
  let offset = { step: Number.NaN, ms: 0 };
  let last = { startMs: Number.NaN, dayMs: Number.NaN, names: { shifts: '', months: '' } };
  return (timeMs) => {
    const step = Math.floor(timeMs / OFFSET_STEP_MS);
    if (step !== offset.step) offset = { step, ms: offsetAt(timeMs) };
    const localMs = timeMs + offset.ms;
    const dayMs = Math.floor(localMs / DAY_MS) * DAY_MS;
    const today = startsMs.findLast((startMs) => dayMs + startMs <= localMs);
    const startMs = dayMs + (today ?? startsMs[startsMs.length - 1] - DAY_MS);
    if (startMs !== last.startMs || dayMs !== last.dayMs) {
      const names = {
        shifts: isoTime(startMs).slice(0, 16).replace('T', ' '),
        months: isoTime(dayMs).slice(0, 7),
      };
      last = { startMs, dayMs, names };
    }
    return last.names;
  };
}
