import { UserError } from '../user-error.js';
import { decimalMarkShownBy, parseNumber, unpadded, withoutTextMark } from './cell-value.js';
import { fromKepware } from './kepware.js';
import { openSheets } from './open-sheets.js';
import { firstRows, type NumberedRow, nameKey, quoted, quotedList, type Sheet } from './sheet.js';

export interface TagListRow {
  readonly line: number;
  readonly name: string;
  /** By header, as written. Empty cells are left out. */
  readonly fields: Record<string, string>;
  /** Kepware keeps word order with the device, out of the list, and its default is not ours. */
  readonly needsSourceOrder?: true;
}

const MAX_TAGS = 100_000;
const MAX_TITLE_ROWS = 50;
const NUMERIC_COLUMN = /^(scale|offset|(raw|scaled) (low|high))$/;
/** Only these are passed over. Any other might be a setting under another name, such as `gain`. */
const NOTE_COLUMN =
  /^((comment|remark|note)s?|(eng(ineering)?\.? )?units|area|location|no\.?|#|kommentar|bemerkung|beschreibung|einheit|序号|备注|描述|说明|单位)$/;

/** Reads a CSV or xlsx list with columns `name`, `address`, `type` and so on, or Kepware's. */
export async function readTagList(path: string): Promise<TagListRow[]> {
  let widest: NumberedRow = { line: 1, cells: [] };
  for (const sheet of await openSheets(path)) {
    const rows = await firstRows(sheet, MAX_TITLE_ROWS + MAX_TAGS + 1);
    for (const [index, header] of rows.slice(0, MAX_TITLE_ROWS).entries()) {
      if (filled(header).length > filled(widest).length) widest = header;
      if (missingColumns(header).length > 0) continue;
      const body = rows.slice(index + 1).filter((row) => !isComment(row));
      if (body.length > MAX_TAGS) {
        throw new UserError(`${sheet.name} lists more than ${MAX_TAGS} tags. Split it in two.`);
      }
      const keys = keysOf(sheet.name, header);
      const tags = withPlainNumbers(
        sheet,
        body.map((row) => tagOf(sheet.name, keys, row)),
      );
      const isKepware = keys.some((key) => nameKey(key) === 'data type');
      return isKepware ? tags.map((tag) => fromKepware(sheet.name, tag)) : tags;
    }
  }
  throw new UserError(
    `${path}:${widest.line}: a tag list needs the columns name and address, and may have type ` +
      `and other tag settings. This one lacks ${missingColumns(widest).join(' and ')}; it has ` +
      `${quotedList(filled(widest)) || 'no header'}. Rename or add columns.`,
  );
}

const filled = (row: NumberedRow): string[] => row.cells.filter((cell) => cell !== '');
const isComment = (row: NumberedRow): boolean =>
  filled(row).length === 1 && /^[#;]/.test(row.cells[0]);
const isNameColumn = (header: string): boolean => /^(tag )?name$/.test(nameKey(header));

function missingColumns({ cells }: NumberedRow): string[] {
  return [
    ...(cells.some(isNameColumn) ? [] : ['name']),
    ...(cells.some((cell) => nameKey(cell) === 'address') ? [] : ['address']),
  ];
}

function keysOf(sheetName: string, { line, cells }: NumberedRow): readonly string[] {
  const keys = cells.map((cell) => (isNameColumn(cell) ? 'name' : nameKey(cell)));
  const repeated = keys.find((key, index) => key !== '' && keys.indexOf(key) < index);
  if (repeated) {
    throw new UserError(`${sheetName}:${line}: two columns are ${quoted(repeated)}. Remove one.`);
  }
  return cells.map((cell, index) => (keys[index] === 'name' ? 'name' : cell));
}

function tagOf(
  sheetName: string,
  keys: readonly string[],
  { line, cells }: NumberedRow,
): TagListRow {
  const entries = cells.flatMap((cell, index): [string, string][] => {
    if (cell === '') return [];
    if (!keys[index]) {
      throw new UserError(
        `${sheetName}:${line}: ${quoted(cell)} stands in a column with no header. ` +
          'Put quotes around a cell that holds the separator.',
      );
    }
    if (NOTE_COLUMN.test(nameKey(keys[index]))) return [];
    return [[keys[index], withoutTextMark(unpadded(cell))]];
  });
  const { name, ...fields } = Object.fromEntries(entries);
  if (!name) throw new UserError(`${sheetName}:${line}: the tag has no name. Give it one.`);
  return { line, name, fields };
}

/** Spells each number as the configuration would. The other cells settle what `1.000` is. */
function withPlainNumbers(sheet: Sheet, tags: readonly TagListRow[]): TagListRow[] {
  const numbersOf = ({ fields }: TagListRow): [string, string][] =>
    Object.entries(fields).filter(([key]) => NUMERIC_COLUMN.test(nameKey(key)));
  const shown = new Set(tags.flatMap(numbersOf).map(([, cell]) => decimalMarkShownBy(cell)));
  // A workbook's true numbers have a point, whatever has been typed into its other cells.
  const shownByAll = sheet.separator ? (['.', ','] as const).filter((mark) => shown.has(mark)) : [];
  const plain = (cell: string, line: number): string => {
    const own = decimalMarkShownBy(cell) ?? '.';
    const marks = own === 'either' ? shownByAll : [own];
    const isComma = marks.length === 0 ? cell.includes(',') : marks[0] === ',';
    if (marks.length > 1 || (marks.length === 0 && isComma && sheet.separator !== ';')) {
      throw new UserError(
        `${sheet.name}:${line}: ${quoted(cell)} may have a decimal mark or a mark between ` +
          'thousands. Write decimal points, and nothing between thousands.',
      );
    }
    const value = parseNumber(cell, isComma ? ',' : '.');
    return Number.isNaN(value) ? cell : String(value);
  };
  return tags.map((tag) => {
    const numbers = numbersOf(tag).map(([key, cell]) => [key, plain(cell, tag.line)]);
    return { ...tag, fields: { ...tag.fields, ...Object.fromEntries(numbers) } };
  });
}
