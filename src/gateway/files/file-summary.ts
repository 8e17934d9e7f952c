import { isoTime } from '../../asset/time-text.js';
import { countIn } from '../../files/series.js';
import { quoted, quotedList } from '../../files/sheet.js';
import type { SheetReading } from './file-reading.js';

/** What was read from one file, or one sheet of a workbook. */
export interface FileSummary {
  readonly name: string;
  /** `path:line` of its header. */
  readonly headerPlace: string;
  /** How it was understood, such as `UTF-8`, `decimal commas` and `times in Europe/Berlin`. */
  readonly readAs: readonly string[];
  readonly rowCount: number;
  readonly firstMs: number;
  readonly lastMs: number;
  readonly matched: readonly string[];
  readonly unmatched: readonly string[];
  /** The matched columns that hold text. */
  readonly textColumns: readonly string[];
  /** Values that are none, by reason. */
  readonly setAside: ReadonlyMap<string, number>;
  /** Rows left out, by reason. */
  readonly skipped: ReadonlyMap<string, number>;
}

export function summarize(
  reading: SheetReading,
  isText: readonly boolean[][],
  zoneName: string | undefined,
): FileSummary {
  const { table, readers, feeds, unmatched } = reading;
  const matched = [...new Map(feeds.map((feed) => [feed.series.column, feed])).values()];
  const setAside = new Map<string, number>();
  for (const { asset, slot, series } of matched) {
    const reasons = [...series.setAside, ...(isText[asset][slot] ? [] : series.doubtfulWords)];
    for (const [reason, count] of reasons) countIn(setAside, reason, count);
  }
  return {
    name: table.sheet.name,
    headerPlace: table.place,
    readAs: readAs(reading, zoneName),
    rowCount: readers[0].rowCount,
    firstMs: Math.min(...readers.map(({ firstMs }) => firstMs)),
    lastMs: Math.max(...readers.map(({ lastMs }) => lastMs)),
    matched: matched.map(({ series }) => series.column.name),
    unmatched,
    textColumns: matched
      .filter(({ asset, slot }) => isText[asset][slot])
      .map(({ series }) => series.column.name),
    setAside,
    skipped: readers[0].skipped,
  };
}

function readAs({ table, conventions, readers }: SheetReading, zoneName?: string): string[] {
  const { header, groups, tagColumn, sheet } = table;
  const { time } = groups[0];
  const timeColumns = time && [time.column, time.clock].flatMap((c) => (c ? [quoted(c.name)] : []));
  const timeSource =
    groups.length > 1 ? 'a time column for each tag' : `time from ${timeColumns?.join(' and ')}`;
  const headerLines = header.rows.map(({ line }) => line).sort((a, b) => a - b);
  return [
    sheet.format,
    conventions.decimalMark === ',' && 'decimal commas',
    headerLines.length === 0 && 'no header',
    (headerLines.at(-1) ?? 0) > 1 && `header on line ${headerLines.join(' and ')}`,
    tagColumn && `a row for each reading of ${quoted(tagColumn.name)}`,
    time ? timeSource : 'rows one sample apart',
    time?.numbers && time.numbers !== 'digits' && `${time.numbers} times`,
    conventions.dateOrder && `dates ${conventions.dateOrder}`,
    readers[0].hasUsedZone && `zone ${zoneName}`,
  ].filter((part) => typeof part === 'string');
}

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** A few lines for people, with no newline at the end. */
export function summaryText(file: FileSummary): string {
  const { firstMs, lastMs, matched, unmatched, textColumns } = file;
  const span = firstMs <= lastMs ? `, ${isoTime(firstMs)} to ${isoTime(lastMs)}` : '';
  const setAside = [...file.setAside].map(([reason, count]) => `${count} ${quoted(reason)}`);
  return [
    `${file.name}: ${counted(file.rowCount, 'row')}${span}`,
    `  read as: ${file.readAs.join(', ')}`,
    `  matched: ${quotedList(matched)}`,
    textColumns.length > 0 && `  holding text: ${quotedList(textColumns)}`,
    unmatched.length > 0 && `  unmatched: ${quotedList(unmatched)}`,
    setAside.length > 0 && `  values set aside: ${setAside.join(', ')}`,
    ...[...file.skipped].map(([reason, count]) => `  left out: ${counted(count, 'row')} ${reason}`),
  ]
    .filter(Boolean)
    .join('\n');
}
