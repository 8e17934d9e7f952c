import { isNumber, kindOfWord, TEXT_MARK } from './cell-value.js';

/** A spreadsheet runs text that starts like a formula, and a reader trims space. */
const UNSAFE_TEXT = /^$|^[=+\-@'＝＋－＠\s]|\s$/;
const ISO_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+Z$/;

/**
 * One CSV row, with its newline. Null and NaN are empty. Give numbers as numbers: a string is
 * always text, and gets an apostrophe in front where it could be taken for anything else.
 */
export function csvLine(cells: readonly (string | number | null)[]): string {
  return `${cells.map(csvCell).join(',')}\n`;
}

function csvCell(cell: string | number | null): string {
  if (typeof cell !== 'string') return cell === null || Number.isNaN(cell) ? '' : String(cell);
  if (ISO_TIME.test(cell)) return cell;
  const text = needsTextMark(cell) ? TEXT_MARK + cell : cell;
  // Spreadsheets in much of Europe split at semicolons, which could start a cell with a formula.
  return /[",;|\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function needsTextMark(text: string): boolean {
  if (UNSAFE_TEXT.test(text) || isNumber(text) || !Number.isNaN(Number(text))) return true;
  const kind = kindOfWord(text);
  return kind !== undefined && kind !== 'no value among numbers';
}
