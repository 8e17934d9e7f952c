import { UserError } from '../user-error.js';

/** A workbook knows its numbers. Every other cell is text, and empty text is an empty cell. */
export type Cell = string | number;
export type Row = readonly Cell[];

export interface RowBatch {
  /** Row i starts on line `firstLine + i`. A blank line is a row with no cells. */
  readonly rows: readonly Row[];
  readonly firstLine: number;
  /** How much of the sheet has been read, from 0 to 1. */
  readonly fraction: number;
}

/** The cells of a text file, or of one sheet of a workbook. */
export interface Sheet {
  /** What messages call it: the path, with the sheet's name where there are several. */
  readonly name: string;
  /** For people, such as `UTF-8, commas`. */
  readonly format: string;
  readonly separator?: string;
  /** Each call starts again at the first row. */
  batches(): AsyncIterable<RowBatch>;
}

export interface NumberedRow {
  readonly line: number;
  readonly cells: readonly string[];
}

export const MAX_COLUMNS = 20_000;

/** The first rows that are not empty, as trimmed text. */
export async function firstRows(
  sheet: Sheet,
  count: number,
  mostCells = Number.POSITIVE_INFINITY,
): Promise<NumberedRow[]> {
  const found: NumberedRow[] = [];
  let cellCount = 0;
  for await (const { rows, firstLine } of sheet.batches()) {
    for (const [index, row] of rows.entries()) {
      const line = firstLine + index;
      if (row.length > MAX_COLUMNS) {
        throw new UserError(
          `${sheet.name}:${line}: has ${row.length} columns, and the limit is ${MAX_COLUMNS}. ` +
            'Split the file by columns.',
        );
      }
      if (isEmptyRow(row)) continue;
      found.push({ line, cells: row.map(cellText) });
      cellCount += row.length;
      if (found.length === count || cellCount >= mostCells) return found;
    }
  }
  return found;
}

export function cellText(cell: Cell | undefined): string {
  return String(cell ?? '').trim();
}

export function isEmptyRow(row: Row): boolean {
  return row.every((cell) => cellText(cell) === '');
}

/** Names with the same key differ only in case, spaces and underscores, or a character's width. */
export function nameKey(name: string): string {
  return name
    .normalize('NFKC')
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, ' ');
}

/** A user's text inside a message: short, on one line, and with no control character. */
export function quoted(text: Cell): string {
  const whole = String(text);
  return JSON.stringify(whole.length > 80 ? `${whole.slice(0, 79)}…` : whole);
}

export function quotedList(names: readonly string[], most = 12): string {
  const shown = names.slice(0, most).map(quoted).join(', ');
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** The most frequent item; of equals, the one that got there first. */
export function commonest<Item>(items: Iterable<Item>): { item?: Item; count: number } {
  const counts = new Map<Item, number>();
  let best: { item?: Item; count: number } = { count: 0 };
  for (const item of items) {
    const count = (counts.get(item) ?? 0) + 1;
    counts.set(item, count);
    if (count > best.count) best = { item, count };
  }
  return best;
}
