import { ZONE_ABBREVIATIONS } from './zone-abbreviations.js';

export const DATE_ORDERS = ['DMY', 'MDY', 'YMD'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

export const DAY_MS = 86_400_000;

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH = `(?:${MONTHS.join('|')})[a-z]*\\.?`;
const DATE = [
  '\\d{1,4}-\\d\\d?-\\d{1,4}',
  '\\d{1,4}/\\d\\d?/\\d{1,4}',
  '\\d{1,4}\\. ?\\d\\d?\\. ?\\d{1,4}',
  '\\d{4}年\\d\\d?月\\d\\d?日',
  `\\d{1,4}\\.?[-/ ]?${MONTH}[-/ ]?\\d{2,4}`,
  `${MONTH} \\d\\d?,? \\d{4}`,
].join('|');
const HALF_DAY = '[ap]\\.?m\\.?|[上下]午';
const CLOCK =
  `(?:(${HALF_DAY}) ?)?(\\d\\d?):(\\d\\d?)(?::(\\d\\d?)(?:[.,](\\d+)|:(\\d{3}))?)? ?(${HALF_DAY})?` +
  ` ?(?:(z|utc|gmt)? ?([-+]\\d\\d?(?::?\\d\\d)?)?|(${[...ZONE_ABBREVIATIONS.keys()].join('|')}))`;
const WEEKDAY = '(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? ';
const DATE_AND_CLOCK = new RegExp(`^(?:${WEEKDAY})?(${DATE})(?:(?:[t_]|,?\\s+)${CLOCK})?$`, 'i');
const CLOCK_ALONE = new RegExp(`^${CLOCK}$`, 'i');

export interface WrittenTime {
  /** As written, since only the whole file shows the order of its parts. */
  readonly date: string;
  /** NaN for a time of day that does not exist. */
  readonly clockMs: number;
  /** Ahead of UTC. Undefined for a local time. */
  readonly offsetMs?: number;
  /** Such as `CET`. */
  readonly zoneAbbreviation?: string;
}

export function splitTime(text: string): WrittenTime | undefined {
  const match = DATE_AND_CLOCK.exec(text);
  if (!match) return undefined;
  if (match[3] === undefined) return { date: match[1], clockMs: 0 };
  const halfDay = match[2] ?? match[8];
  let hours = Number(match[3]);
  if (halfDay) hours = hours > 12 ? Number.NaN : (hours % 12) + (/^[p下]/i.test(halfDay) ? 12 : 0);
  const minutes = Number(match[4]);
  const seconds = Number(match[5] ?? 0);
  const fraction = match[6] ?? match[7];
  const milliseconds = fraction ? Number(`${fraction}00`.slice(0, 3)) : 0;
  const clockMs = ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds;
  return {
    date: match[1],
    clockMs: minutes < 60 && seconds <= 60 && clockMs <= DAY_MS ? clockMs : Number.NaN,
    offsetMs: match[10] ? parseOffsetMs(match[10]) : match[9] ? 0 : undefined,
    zoneAbbreviation: match[11],
  };
}

export function isClock(text: string): boolean {
  return CLOCK_ALONE.test(text);
}

/** Reads `+8`, `+0530` or `-05:00`. */
export function parseOffsetMs(text: string): number {
  const [, sign, hours, minutes = 0] = /^([-+])(\d\d??):?(\d\d)?$/.exec(text) ?? [];
  const offsetMs = (Number(hours) * 60 + Number(minutes)) * 60_000;
  return offsetMs > 14 * 3_600_000 ? Number.NaN : sign === '-' ? -offsetMs : offsetMs;
}

/** Midnight of a date from `splitTime`, as if in UTC, or NaN. A date may overrule `order`. */
export function dateMs(date: string, order: DateOrder): number {
  const numbers = date.match(/\d+/g) ?? [];
  const monthName = /[a-z]{3}/i.exec(date)?.[0].toLowerCase();
  if (monthName) numbers.splice(1, 0, String(MONTHS.indexOf(monthName) + 1));
  const [first = '', second, third] = numbers;
  if (first.length === 4 || (order === 'YMD' && !monthName))
    return midnightMs(first, second, third);
  return order === 'MDY' && !monthName
    ? midnightMs(third, first, second)
    : midnightMs(third, second, first);
}

function midnightMs(yearText: string, monthText: string, dayText: string): number {
  const [written, month, day] = [yearText, monthText, dayText].map(Number);
  const year = yearText.length === 2 ? written + (written < 70 ? 2000 : 1900) : written;
  const timeMs = Date.UTC(year, month - 1, day);
  const exists = month >= 1 && month <= 12 && new Date(timeMs).getUTCDate() === day;
  return exists && year >= 1900 && year < 2200 ? timeMs : Number.NaN;
}

/** How a column of plain numbers gives times. */
export type TimeNumbers = 'Unix' | 'Excel' | 'digits';

/** 1980 to 2100, in seconds and in Excel's days. */
const UNIX_RANGE = [315_532_800, 4_102_444_800];
const EXCEL_RANGE = [29_221, 73_051];
const EXCEL_UNIX_EPOCH = 25_569;

/** Unix time in seconds, milli-, micro- or nanoseconds: their ranges do not overlap. */
export function unixTimeMs(value: number): number {
  for (let perSecond = 1; perSecond <= 1e9; perSecond *= 1000) {
    const seconds = value / perSecond;
    if (seconds >= UNIX_RANGE[0] && seconds < UNIX_RANGE[1]) return Math.round(seconds * 1000);
  }
  return Number.NaN;
}

/** The local time of an Excel serial number, as if in UTC. */
export function excelTimeMs(days: number): number {
  if (!(days >= EXCEL_RANGE[0] && days < EXCEL_RANGE[1])) return Number.NaN;
  // Seven decimals cannot show milliseconds, and a time just past the grid is in the next frame.
  const stepMs = Number(days.toFixed(7)) === days ? 1000 : 1;
  return Math.round(((days - EXCEL_UNIX_EPOCH) * DAY_MS) / stepMs) * stepMs;
}

/** Spells out `20240131` and `20240131083000`. */
export function spellDigits(text: string): string {
  const [, year, month, day, hours = '00', minutes = '00', seconds = '00'] =
    /^((?:19|20)\d\d)(\d\d)(\d\d)(?:[T _]?(\d\d)(\d\d)(\d\d)?)?$/.exec(text) ?? [];
  return year ? `${year}-${month}-${day} ${hours}:${minutes}:${seconds}` : text;
}

/** Spells out a time of day written as `08.30.00`, or as Excel's fraction of a day. */
export function spellClock(text: string): string {
  if (/^\d\d?\.\d\d\.\d\d$/.test(text)) return text.replaceAll('.', ':');
  if (!/^0([.,]\d+)?$/.test(text)) return text;
  const timeMs = excelTimeMs(Number(`${EXCEL_RANGE[0]}${text.slice(1).replace(',', '.')}`));
  return new Date(timeMs).toISOString().slice(11, -1);
}
