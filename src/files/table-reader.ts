import { UserError } from '../user-error.js';
import { unpadded, withoutTextMark } from './cell-value.js';
import type { Conventions } from './conventions.js';
import { isComment, type Named } from './header.js';
import { Quality } from './quality.js';
import type { RecordSorter } from './record-sorter.js';
import { RepeatedHour } from './repeated-hour.js';
import { countIn, detached, Series, type Words } from './series.js';
import { cellText, isEmptyRow, MAX_COLUMNS, quoted, type Row } from './sheet.js';
import type { ColumnGroup, Table } from './table.js';
import { TimeReader } from './time-reader.js';
import type { TimeZone } from './time-zone.js';

/** Dates the rows of a table that has no time column. */
export interface RowClock {
  nextMs: number;
  readonly stepMs: number;
}

export interface TableRequest {
  readonly conventions: Conventions;
  readonly zone?: TimeZone;
  readonly sorter: RecordSorter;
  readonly words: Words;
  /** Of records with one time, those of a higher rank win. */
  readonly rank: number;
  /** Whether to read a column, or in a long table a tag. */
  takes(named: Named): boolean;
  /** The asset that a cell of the asset column names. Rows of no asset are left out. */
  assetOf(cell: string): number | undefined;
  clockOf(asset: number | undefined): RowClock;
}

/** One kind of record: series that share their times and their asset. */
export interface Channel {
  readonly kind: number;
  readonly series: readonly Series[];
  /** Set where the asset column names it. */
  readonly asset?: number;
}

interface OpenChannel extends Channel {
  readonly repeatedHour: RepeatedHour;
  readonly clock?: RowClock;
}

interface Lane {
  readonly series: readonly Series[];
  readonly channels: Map<number | undefined, OpenChannel>;
}

interface OpenGroup extends ColumnGroup {
  readonly times: TimeReader;
  readonly qualities: readonly (Quality | undefined)[];
  readonly values: Float64Array;
  /** By tag name in a long table, where null is a tag not taken. Otherwise there is one, ''. */
  readonly lanes: Map<string, Lane | null>;
}

const TOTAL_ROW =
  /^((grand )?totals?|sum|summe|average|avg|mean|min(imum)?|max(imum)?|合计|总计|平均值?):?$/i;
const MAX_TAGS = 5 * MAX_COLUMNS;

const startsWithDigit = (text: string): boolean => text[0] >= '0' && text[0] <= '9';

/** Checks every row of a table, and hands the values that are wanted to a sorter. */
export class TableReader {
  readonly channels: OpenChannel[] = [];
  /** Rows left out, by reason. */
  readonly skipped = new Map<string, number>();
  rowCount = 0;
  firstMs = Number.POSITIVE_INFINITY;
  lastMs = Number.NEGATIVE_INFINITY;
  readonly #table: Table;
  readonly #request: TableRequest;
  readonly #groups: readonly OpenGroup[];
  readonly #namedWidth: number;
  readonly #tellingIndex: number;
  readonly #caseLines = new Map<string, number>();

  constructor(table: Table, request: TableRequest) {
    this.#table = table;
    this.#request = request;
    const { header, groups, tagColumn, sheet } = table;
    this.#namedWidth = header.rows[0]?.cells.length ?? table.widths[0];
    const startsWithWords = header.columns[0]?.kind === 'word';
    this.#tellingIndex = startsWithWords ? (groups[0].time?.column.index ?? 0) : 0;
    const settings = { zone: request.zone, dateOrder: request.conventions.dateOrder };
    this.#groups = groups.flatMap(({ time, columns: all }): OpenGroup[] => {
      const columns = tagColumn ? all : all.filter((column) => request.takes(column));
      if (columns.length === 0) return [];
      const group = {
        time,
        columns,
        times: new TimeReader(settings, (line) => `${sheet.name}:${line}`),
        qualities: columns.map(({ quality }) => quality && new Quality(quality)),
        values: new Float64Array(columns.length),
        lanes: new Map(tagColumn ? [] : [['', this.#laneOf(columns)]]),
      };
      return [group];
    });
  }

  get hasUsedZone(): boolean {
    return this.#groups.some(({ times }) => times.hasUsedZone);
  }

  /** The tags of a long table, in order of appearance, with those that were not taken. */
  get tags(): Named[] {
    const lanes = [...this.#groups[0].lanes];
    return lanes.map(([name, lane]) => lane?.series[0].column ?? { name, aliases: [] });
  }

  async read(onProgress: (fraction: number) => void): Promise<void> {
    const { sheet, header } = this.#table;
    const lastHeaderLine = Math.max(0, ...header.rows.map(({ line }) => line));
    // Where rows are counted off, one with only empty cells counts too.
    const startLine = lastHeaderLine ? lastHeaderLine + 1 : (header.body[0]?.line ?? 1);
    for await (const { rows, firstLine, fraction } of sheet.batches()) {
      for (let at = Math.max(0, startLine - firstLine); at < rows.length; at++) {
        this.#readRow(rows[at], firstLine + at);
      }
      onProgress(fraction);
    }
    for (const { kind, repeatedHour } of this.channels) {
      const { placed, unplaced } = repeatedHour.settle();
      for (const { timeMs, values } of placed) this.#add(timeMs, kind, values);
      const reason = 'in the hour that summer time repeats, in an order that does not show which';
      if (unplaced > 0) countIn(this.skipped, reason, unplaced);
    }
    for (const { qualities } of this.#groups) {
      for (const quality of qualities) quality?.checkUnderstood(sheet.name);
    }
  }

  #readRow(row: Row, line: number): void {
    if (!this.#isData(row, line)) return;
    const { assetColumn, tagColumn } = this.#table;
    let asset: number | undefined;
    if (assetColumn) {
      const name = withoutTextMark(cellText(row[assetColumn.index]));
      asset = this.#request.assetOf(name);
      if (asset === undefined) {
        countIn(this.skipped, `of ${quoted(name)}, which is not an asset being read`);
        return;
      }
    }
    this.rowCount++;
    for (const group of this.#groups) {
      const lane = tagColumn
        ? this.#laneOfTag(group, unpadded(cellText(row[tagColumn.index])), line)
        : group.lanes.get('');
      if (lane) this.#readGroup(group, this.#channelOf(lane, asset, !group.time), row, line);
    }
  }

  #isData(row: Row, line: number): boolean {
    const { header, widths, sheet, groups } = this.#table;
    // Nearly every row has a time or a number here, and is then none of the exceptions.
    const telling = row[this.#tellingIndex] ?? '';
    if (typeof telling === 'string' && !startsWithDigit(telling)) {
      if (isEmptyRow(row)) {
        const isCounted = row.length > 0 ? sheet.separator !== undefined : this.#namedWidth === 1;
        return isCounted && !groups[0].time && !this.#table.assetColumn;
      }
      if (isComment(row)) return false;
      if (header.rows.some(({ cells }) => cells.every((cell, at) => cell === cellText(row[at])))) {
        return false;
      }
      if (this.#isTotals(row)) {
        countIn(this.skipped, 'of totals');
        return false;
      }
    }
    const width = this.#namedWidth;
    if (row.length === width || (row.length < width && groups.length > 1)) return true;
    // Only a separator at the end of the header, or of most rows, may be one too many.
    const spare = row.length > width ? row.slice(width) : header.rows[0]?.cells.slice(row.length);
    if (widths.includes(row.length) && isEmptyRow(spare ?? [])) return true;
    throw new UserError(
      `${sheet.name}:${line}: the row has ${row.length} cells, where ${width} are expected. ` +
        'Mend it; a cell that holds the separator needs quotes.',
    );
  }

  #isTotals(row: Row): boolean {
    if (!TOTAL_ROW.test(cellText(row[0]))) return false;
    const { header, groups, assetColumn } = this.#table;
    if (header.columns[0].kind !== 'word') return true;
    if (groups[0].time) {
      return groups.every(({ time }) => time && cellText(row[time.column.index]) === '');
    }
    // In a column of classes or assets, `average` is a name like any other.
    const read = [assetColumn, ...this.#groups.flatMap(({ columns }) => columns)];
    return read.every((column) => column?.index !== 0);
  }

  #readGroup(group: OpenGroup, channel: OpenChannel, row: Row, line: number): void {
    const { time, times, columns, qualities, values } = group;
    const { series, clock } = channel;
    const timeMs = time ? times.readRow(row, time, line) : (clock as RowClock).nextMs;
    if (clock) clock.nextMs += clock.stepMs;
    if (Number.isNaN(timeMs)) {
      if (columns.every(({ index }) => cellText(row[index]) === '')) return;
      throw new UserError(`${this.#table.sheet.name}:${line}: the row has values but no time.`);
    }
    for (let at = 0; at < columns.length; at++) {
      const quality = qualities[at];
      const objection = quality?.objection(row[quality.column.index], line);
      values[at] = objection
        ? series[at].skip(objection)
        : series[at].read(row[columns[at].index], line);
    }
    if (this.#table.hasCasesByDay) this.#refuseSecondCase(`${channel.kind} ${timeMs}`, line);
    channel.repeatedHour.follow(timeMs);
    if (times.repeatsAfterMs) channel.repeatedHour.hold(timeMs, times.repeatsAfterMs, values);
    else if (time || !isEmptyRow(row)) this.#add(timeMs, channel.kind, values);
  }

  /** In one frame, their inputs would be averaged under the class of the last. */
  #refuseSecondCase(day: string, line: number): void {
    const first = this.#caseLines.get(day);
    this.#caseLines.set(day, line);
    if (first === undefined) return;
    throw new UserError(
      `${this.#table.sheet.name}:${line}: this case has the same date as line ${first}, and no time ` +
        'of day. Add --start with a recent time, to take the rows one `sample` apart.',
    );
  }

  #add(timeMs: number, kind: number, values: Float64Array): void {
    this.#request.sorter.add(timeMs, kind, values);
    if (timeMs < this.firstMs) this.firstMs = timeMs;
    if (timeMs > this.lastMs) this.lastMs = timeMs;
  }

  #laneOf(columns: readonly Named[]): Lane {
    const { conventions, words } = this.#request;
    const series = columns.map(
      (named) => new Series(named, this.#table.sheet.name, conventions, words),
    );
    return { series, channels: new Map() };
  }

  #laneOfTag({ lanes }: OpenGroup, tag: string, line: number): Lane | null {
    const known = lanes.get(tag);
    if (known !== undefined) return known;
    const place = `${this.#table.sheet.name}:${line}`;
    if (tag === '' || tag.includes('\ufffd')) {
      throw new UserError(`${place}: the tag's name is missing, or not in the file's encoding.`);
    }
    if (lanes.size === MAX_TAGS) {
      throw new UserError(`${place}: the file has more than ${MAX_TAGS} tags. Export fewer.`);
    }
    const named = { name: detached(tag), aliases: [] };
    const lane = this.#request.takes(named) ? this.#laneOf([named]) : null;
    lanes.set(named.name, lane);
    return lane;
  }

  #channelOf(
    { series, channels }: Lane,
    asset: number | undefined,
    isCounted: boolean,
  ): OpenChannel {
    const known = channels.get(asset);
    if (known) return known;
    const { sorter, rank, clockOf } = this.#request;
    const channel = {
      kind: sorter.addKind(series.length, rank),
      series,
      asset,
      repeatedHour: new RepeatedHour(),
      clock: isCounted ? clockOf(asset) : undefined,
    };
    channels.set(asset, channel);
    this.channels.push(channel);
    return channel;
  }
}
