import { type Column, type Header, isTimeName, namesOf, samplesOf } from './header.js';
import { nameKey } from './sheet.js';
import {
  excelTimeMs,
  parseOffsetMs,
  spellDigits,
  splitTime,
  type TimeNumbers,
  unixTimeMs,
} from './time-cell.js';

export interface TimeColumn {
  readonly column: Column;
  /** The time of day, where `column` has only the date. */
  readonly clock?: Column;
  readonly numbers?: TimeNumbers;
  /** The offset that its name states, as in `Time (UTC+8)`. */
  readonly offsetMs?: number;
}

const SAMPLING_NAME = /sampled|sampling|sample ?(date|time)|collect|taken|probenahme|[采取]样/;

const hasTimeName = (column: Column): boolean => namesOf(column).some(isTimeName);
const numberOf = (text: string): number => Number(text.replace(',', '.'));

/** Every column that could date the rows, from left to right. */
export function timeColumns(
  header: Header,
  columns: readonly Column[],
  hasStart: boolean,
  isExpected: (column: Column) => boolean,
): TimeColumn[] {
  // 1.2.3 is more likely a version.
  const looksDated = (text: string): boolean => text.length >= 8 || !text.includes('.');
  const spelled = columns
    .filter((column) => column.kind === 'time' && samplesOf(header, column).some(looksDated))
    .map((column) => withClock(header, { column }, columns, isExpected));
  if (spelled.some((time) => hasTimeName(time.column) && hasTimeOfDay(header, time)))
    return spelled;
  const numeric = columns.flatMap((column) => {
    const mayBeTime = hasTimeName(column) || (spelled.length === 0 && !isExpected(column));
    const numbers = mayBeTime && timeNumbersOf(column, samplesOf(header, column), hasStart);
    return numbers ? [withClock(header, { column, numbers }, columns, isExpected)] : [];
  });
  const found = [...spelled, ...numeric].sort((a, b) => a.column.index - b.column.index);
  if (found.length > 0 || hasStart) return found;
  // Its first row will then say which time cannot be read.
  const unreadable = columns.find((column) => column.kind !== 'number' && hasTimeName(column));
  return unreadable ? [{ column: unreadable }] : [];
}

/** Of several: one with a time of day, that of a lab's sampling, one called time, a zoned one. */
export function bestTime(header: Header, times: readonly TimeColumn[]): TimeColumn | undefined {
  const merit = (time: TimeColumn): number => {
    const [sample = ''] = samplesOf(header, time.column);
    const isZoned = (time.offsetMs ?? splitTime(sample)?.offsetMs) !== undefined;
    return (
      8 * Number(hasTimeOfDay(header, time)) +
      4 * Number(namesOf(time.column).some((name) => SAMPLING_NAME.test(nameKey(name)))) +
      2 * Number(hasTimeName(time.column)) +
      Number(isZoned)
    );
  };
  return times.toSorted((a, b) => merit(b) - merit(a))[0];
}

export function hasTimeOfDay(header: Header, { column, clock, numbers }: TimeColumn): boolean {
  const showsOne = (text: string): boolean =>
    numbers === 'Excel' ? numberOf(text) % 1 > 0 : Boolean(splitTime(spellDigits(text))?.clockMs);
  return clock !== undefined || numbers === 'Unix' || samplesOf(header, column).some(showsOne);
}

function withClock(
  header: Header,
  time: TimeColumn,
  columns: readonly Column[],
  isExpected: (column: Column) => boolean,
): TimeColumn {
  const { column } = time;
  // One that is only called so is taken too: better refused than every row dated midnight.
  const isCalledClock = (other: Column): boolean => {
    const [sample] = samplesOf(header, other);
    const isWholeTime = sample?.length > 8 && (splitTime(sample) || numberOf(sample) > 1e4);
    return sample !== undefined && !isWholeTime && !isExpected(other);
  };
  const isClock = (other: Column): boolean =>
    other.kind === 'clock' ||
    (other !== column &&
      /^(time|hour|uhrzeit|zeit|时间)$/.test(nameKey(other.name)) &&
      isCalledClock(other));
  const clocks = hasTimeOfDay(header, time) ? [] : columns.filter(isClock);
  const beside = (step: number): Column | undefined =>
    clocks.find(({ index }) => index === column.index + step);
  const clock = beside(1) ?? beside(-1) ?? clocks.find(hasTimeName);
  const stated = /(?<![a-z])(?:UTC|GMT)(?![a-z]) ?([-+]\d[\d:]*)?/i.exec(
    [column, clock ?? column].flatMap(namesOf).join(' '),
  );
  return { ...time, clock, offsetMs: stated ? parseOffsetMs(stated[1] ?? '+0') : undefined };
}

function timeNumbersOf(
  column: Column,
  samples: readonly string[],
  hasStart: boolean,
): TimeNumbers | undefined {
  const isNamedTime = hasTimeName(column);
  const hintsAtTime = /time|date|^t$/.test(nameKey(column.name)) || !column.isNamed;
  if (!isNamedTime && !hintsAtTime) return undefined;
  const mostly = (fits: (text: string) => boolean): boolean =>
    2 * samples.filter(fits).length > samples.length;
  if (isNamedTime && mostly((text) => spellDigits(text) !== text)) return 'digits';
  if (mostly((text) => unixTimeMs(numberOf(text)) > 0)) return 'Unix';
  // Seconds since the start of a test can lie in the same range, but have few decimals.
  const looksLikeDays = /dat/i.test(column.name) || samples.some((text) => /[.,]\d{4}/.test(text));
  const isExcel = isNamedTime && looksLikeDays && mostly((text) => excelTimeMs(numberOf(text)) > 0);
  return isExcel && !hasStart ? 'Excel' : undefined;
}
