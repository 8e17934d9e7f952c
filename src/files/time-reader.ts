import { UserError } from '../user-error.js';
import { cellText, quoted, type Row } from './sheet.js';
import {
  type DateOrder,
  dateMs,
  excelTimeMs,
  spellClock,
  spellDigits,
  splitTime,
  unixTimeMs,
} from './time-cell.js';
import type { TimeColumn } from './time-columns.js';
import type { TimeZone } from './time-zone.js';
import { ZONE_ABBREVIATIONS } from './zone-abbreviations.js';

export interface TimeSettings {
  readonly zone?: TimeZone;
  readonly dateOrder?: DateOrder;
}

/** Reads times as they are written. Its errors start with what `placeOf` makes of a line. */
export class TimeReader {
  /** For the time last read: how much later the clock showed it again, or 0. */
  repeatsAfterMs = 0;
  hasUsedZone = false;
  readonly #settings: TimeSettings;
  readonly #placeOf: (line: number) => string;
  #lastText = '';
  #lastTimeMs = Number.NaN;
  #lastDate = '';
  #lastDateMs = Number.NaN;

  constructor(settings: TimeSettings, placeOf: (line: number) => string) {
    this.#settings = settings;
    this.#placeOf = placeOf;
  }

  /** NaN where the row has no time. */
  readRow(row: Row, { column, clock, numbers, offsetMs }: TimeColumn, line: number): number {
    let text = cellText(row[column.index]);
    if (text === '') return Number.NaN;
    if (numbers === 'Unix' || numbers === 'Excel') {
      const value = Number(text.replace(',', '.'));
      const timeMs = numbers === 'Unix' ? unixTimeMs(value) : excelTimeMs(value);
      if (Number.isNaN(timeMs)) throw this.#unreadable(text, line);
      if (numbers === 'Unix') return timeMs;
      if (!clock) return this.#instantMs(timeMs, offsetMs, text, line);
      text = new Date(timeMs).toISOString();
    } else if (numbers === 'digits') text = spellDigits(text);
    if (clock) text = `${splitTime(text)?.date ?? text} ${spellClock(cellText(row[clock.index]))}`;
    return this.readText(text, line, offsetMs);
  }

  readText(text: string, line: number, statedOffsetMs?: number): number {
    if (text === this.#lastText) return this.#lastTimeMs;
    const written = splitTime(text) ?? splitTime(text.normalize('NFKC'));
    if (!written) throw this.#unreadable(text, line);
    if (written.date !== this.#lastDate) {
      this.#lastDate = written.date;
      this.#lastDateMs = this.#dateMs(written.date, line);
    }
    const localMs = this.#lastDateMs + written.clockMs;
    if (Number.isNaN(localMs + (written.offsetMs ?? statedOffsetMs ?? 0)))
      throw this.#unreadable(text, line);
    const offsetMs = written.zoneAbbreviation
      ? this.#offsetMsOf(written.zoneAbbreviation, localMs, line)
      : (written.offsetMs ?? statedOffsetMs);
    this.#lastTimeMs = this.#instantMs(localMs, offsetMs, text, line);
    this.#lastText = text;
    return this.#lastTimeMs;
  }

  #offsetMsOf(abbreviation: string, localMs: number, line: number): number {
    const hours = ZONE_ABBREVIATIONS.get(abbreviation.toLowerCase()) ?? [];
    const fitting = hours
      .map((each) => each * 3_600_000)
      .filter((offsetMs) => hours.length === 1 || this.#settings.zone?.shows(localMs, offsetMs));
    if (fitting.length > 0) return fitting[0];
    throw new UserError(
      `${this.#placeOf(line)}: ${abbreviation} is the name of several zones. Set \`timezone\` in ` +
        'the configuration to the one that is meant, such as America/Chicago or Asia/Shanghai.',
    );
  }

  #dateMs(date: string, line: number): number {
    const { dateOrder } = this.#settings;
    if (dateOrder || /^\d{4}|[a-z]/i.test(date)) return dateMs(date, dateOrder ?? 'DMY');
    throw new UserError(
      `${this.#placeOf(line)}: the order of day and month in ${quoted(date)} is not known. ` +
        'Write it as 2024-01-31, or set `dateOrder` in the configuration.',
    );
  }

  #instantMs(localMs: number, offsetMs: number | undefined, text: string, line: number): number {
    this.repeatsAfterMs = 0;
    if (offsetMs !== undefined) return localMs - offsetMs;
    const { zone } = this.#settings;
    if (!zone) {
      throw new UserError(
        `${this.#placeOf(line)}: ${quoted(text)} carries no offset from UTC. Set \`timezone\` in ` +
          'the configuration to the zone of that clock, such as Europe/Berlin or UTC.',
      );
    }
    const timeMs = zone.instantMs(localMs);
    if (Number.isNaN(timeMs)) {
      throw new UserError(
        `${this.#placeOf(line)}: ${quoted(text)} does not exist in ${zone.name}, where summer ` +
          'time skips that hour. If the clock ignores summer time, set `timezone` to ' +
          `${zone.withoutSummerTime(localMs) ?? 'a zone that has none'}.`,
      );
    }
    this.hasUsedZone = true;
    this.repeatsAfterMs = zone.repeatsAfterMs(localMs);
    return timeMs;
  }

  #unreadable(text: string, line: number): UserError {
    const { dateOrder } = this.#settings;
    return new UserError(
      `${this.#placeOf(line)}: ${quoted(text)} is not a time` +
        `${dateOrder ? ` (dates here are ${dateOrder})` : ''}. ` +
        'Mend it, in a form such as 2024-01-31 08:30:00.',
    );
  }
}
