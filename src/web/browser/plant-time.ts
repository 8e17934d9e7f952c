import { utcOffsetsOf } from '../../asset/time-text.js';

const DAY_MS = 86_400_000;

/** Times as the plant's clocks show them, wherever the browser is. */
export class PlantTime {
  readonly zone: string;
  readonly #offsetMsAt: (timeMs: number) => number;

  constructor(zone = Intl.DateTimeFormat().resolvedOptions().timeZone) {
    this.zone = zone;
    this.#offsetMsAt = utcOffsetsOf(zone);
  }

  /** Such as `2027-01-02T16:30:00`. */
  local(time: number | string): string {
    const timeMs = new Date(time).getTime();
    return new Date(timeMs + this.#offsetMsAt(timeMs)).toISOString().slice(0, 19);
  }

  /** To the minute, with the date unless that is today. */
  brief(time: number | string, nowMs: number): string {
    const [date, clock] = this.local(time).slice(0, 16).split('T');
    return this.local(nowMs).startsWith(date) ? clock : `${date} ${clock}`;
  }

  /** When the clocks showed that: never in an hour that summer time skips, twice in one it repeats. */
  instantsOf(local: string): number[] {
    const wallMs = Date.parse(`${local}Z`);
    if (Number.isNaN(wallMs)) return [];
    const offsets = new Set([wallMs - DAY_MS, wallMs + DAY_MS].map(this.#offsetMsAt));
    return [...offsets]
      .map((offsetMs) => wallMs - offsetMs)
      .filter((timeMs) => timeMs + this.#offsetMsAt(timeMs) === wallMs);
  }
}
