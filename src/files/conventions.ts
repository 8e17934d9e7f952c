import { UserError } from '../user-error.js';
import { type DecimalMark, decimalMarkShownBy } from './cell-value.js';
import { cellText, quoted, type Row } from './sheet.js';
import type { Table } from './table.js';
import { DATE_ORDERS, type DateOrder, dateMs, splitTime } from './time-cell.js';

/** How a file spells dates and numbers. */
export interface Conventions {
  /** Undefined where it makes no difference. */
  readonly dateOrder?: DateOrder;
  readonly decimalMark: DecimalMark;
  /** Set if nothing shows what the comma in `1,234` is. */
  readonly isCommaInDoubt: boolean;
}

/** Reads as far into the file as it takes to settle them, which is seldom beyond its first rows. */
export async function surveyConventions(
  table: Table,
  configuredOrder: DateOrder | undefined,
): Promise<Conventions> {
  const dates = new DateSurvey(table);
  const valueIndexes = table.groups.flatMap(({ columns }) =>
    columns.filter(({ kind }) => kind !== 'word').map(({ index }) => index),
  );
  const shown = { '.': 0, ',': 0, either: 0 };
  const { separator } = table.sheet;
  let looksForMark = true;
  const firstDataLine = table.header.body[0]?.line ?? Number.POSITIVE_INFINITY;
  for await (const { rows, firstLine } of table.sheet.batches()) {
    const skipped = Math.max(0, firstDataLine - firstLine);
    for (let at = skipped; at < rows.length; at++) {
      if (!dates.isSettled) dates.see(rows[at], firstLine + at);
      for (const index of looksForMark ? valueIndexes : []) {
        const cell = rows[at][index];
        const mark = typeof cell === 'string' ? decimalMarkShownBy(cell) : undefined;
        if (mark) shown[mark]++;
      }
    }
    if (skipped >= rows.length) continue;
    // Between commas the mark is a point, unless the first rows leave doubt.
    looksForMark &&= shown['.'] + shown[','] === 0 && (separator !== ',' || shown.either > 0);
    if (dates.isSettled && !looksForMark) break;
  }
  const isShown = shown['.'] + shown[','] > 0;
  const hasCommas = table.header.body.some(({ cells }) =>
    valueIndexes.some((index) => /\d,\d/.test(cells[index] ?? '')),
  );
  // Semicolons are what spreadsheets use where the comma is the decimal mark.
  const isComma = isShown ? shown[','] > shown['.'] : separator === ';' && hasCommas;
  return {
    dateOrder: dates.order(configuredOrder),
    decimalMark: isComma ? ',' : '.',
    isCommaInDoubt: !isShown && !isComma,
  };
}

/** Rules out the orders under which some date of the file does not exist. */
class DateSurvey {
  readonly #table: Table;
  readonly #indexes: readonly number[];
  #orders: readonly DateOrder[] = DATE_ORDERS;
  #lastDate = '';
  #isSpelledOut = false;
  #doubtful: { line: number; date: string }[] = [];

  constructor(table: Table) {
    this.#table = table;
    this.#indexes = table.groups.flatMap(({ time }) =>
      time && !time.numbers ? [time.column.index] : [],
    );
  }

  get isSettled(): boolean {
    return this.#orders.length === 1 || this.#indexes.length === 0 || this.#isSpelledOut;
  }

  see(row: Row, line: number): void {
    for (const index of this.#indexes) {
      const text = cellText(row[index]);
      if (this.#lastDate !== '' && text.startsWith(`${this.#lastDate} `)) continue;
      const date = splitTime(text)?.date;
      if (date === undefined) continue;
      this.#lastDate = date;
      // A workbook mixes true dates with text, so a year in front says nothing of later rows.
      if (/^\d{4}|[a-z]/i.test(date)) {
        this.#isSpelledOut = this.#doubtful.length === 0 && this.#table.sheet.format !== 'xlsx';
        continue;
      }
      const possible = this.#orders.filter((order) => !Number.isNaN(dateMs(date, order)));
      if (possible.length > 0) this.#orders = possible;
      if (this.#doubtful.length < 1000) this.#doubtful.push({ line, date });
    }
  }

  order(configured: DateOrder | undefined): DateOrder | undefined {
    const orders = this.#orders;
    if (this.#doubtful.length === 0) return undefined;
    if (orders.length === 1) return orders[0];
    if (configured && orders.includes(configured)) return configured;
    const doubt = this.#doubtful.find(
      ({ date }) => new Set(orders.map((order) => dateMs(date, order))).size > 1,
    );
    if (!doubt) return orders[0];
    throw new UserError(
      `${this.#table.sheet.name}:${doubt.line}: nothing in the file shows the order of day and ` +
        `month in ${quoted(doubt.date)}. Set ` +
        `${orders.map((order) => `\`dateOrder: ${order}\``).join(' or ')} in the configuration.`,
    );
  }
}
