import { isNumber, kindOfWord, withoutTextMark } from './cell-value.js';
import { commonest, type NumberedRow, nameKey } from './sheet.js';
import { isClock, splitTime } from './time-cell.js';

export type CellKind = 'time' | 'clock' | 'number' | 'word' | 'empty';

export interface Named {
  readonly name: string;
  /** What else the header calls it: a description, a unit, or its name under a group's. */
  readonly aliases: readonly string[];
}

export interface Column extends Named {
  readonly index: number;
  readonly kind: CellKind;
  /** False if the header says nothing of it; it is then called `column 3`. */
  readonly isNamed: boolean;
}

export interface Header {
  /** The header's own rows, without titles. None if the file has no header. */
  readonly rows: readonly NumberedRow[];
  readonly columns: readonly Column[];
  /** The first rows of data. */
  readonly body: readonly NumberedRow[];
}

const TIME_WORDS =
  'time|date|date ?(and |& ?|/ ?)?time|time ?(stamp|string)|epoch|ts|utc|zeit|zeitstempel|datum|' +
  'uhrzeit|datum (und|&) uhrzeit|heure|horodatage|fecha|hora|时间|日期|日期时间|时间戳|采样时间';
const TIME_NAME = new RegExp(
  `^(unix |local |sample )?(${TIME_WORDS})( (utc|local|m?s))?( ?[[(].*)?$`,
);
/** A row this full, against the fullest, may be the row of names. */
const NEARLY_FULL = 0.8;

export const namesOf = ({ name, aliases }: Named): string[] => [name, ...aliases];

/** The column's cells in the first rows, without the empty ones. */
export function samplesOf({ body }: Header, { index }: Column): string[] {
  return body.map(({ cells }) => cells[index]).filter(Boolean);
}

export function isTimeName(name: string): boolean {
  return TIME_NAME.test(nameKey(name));
}

/** Tells titles, names and units from data, by what each column holds further down. */
export function findHeader(
  head: readonly NumberedRow[],
  expectedKeys: ReadonlySet<string>,
): Header {
  const rows = head.filter(({ cells }) => !isComment(cells));
  const width = Math.max(0, ...rows.map(({ cells }) => cells.length));
  const cellKinds = rows.map(({ cells }) => cells.map(kindOfCell));
  const kinds = Array.from({ length: width }, (_, index) =>
    kindOfColumn(cellKinds.map((row) => row[index] ?? 'empty')),
  );
  const [start, end] = headerSpan(rows, cellKinds, kinds, expectedKeys);
  const headerRows = rows.slice(start, end);

  const hits = headerRows.map(
    ({ cells }) => cells.filter((cell) => expectedKeys.has(nameKey(cell))).length,
  );
  const fills = headerRows.map(
    ({ cells }) => cells.filter((cell, index) => cell !== '' && kinds[index] !== 'time').length,
  );
  const main = hits.some(Boolean)
    ? hits.indexOf(Math.max(...hits))
    : fills.findIndex((fill) => fill >= NEARLY_FULL * Math.max(...fills));
  const lines = headerRows.map(({ cells }) => cells.map(withoutTextMark));
  const groups = lines.map((cells, row) => groupsOver(cells, lines[row + 1] ?? []));
  const columns = kinds.map((kind, index): Column => {
    const own = lines.map((cells, row) => (groups[row][index] ? '' : (cells[index] ?? '')));
    const grouped = groups.map(
      (over, row) => over[index] && `${over[index]} ${lines[row + 1][index]}`,
    );
    const [name, ...aliases] = new Set(
      [own[main], grouped[main], ...own, ...grouped].filter(Boolean),
    );
    return {
      index,
      kind,
      name: name ?? `column ${index + 1}`,
      aliases,
      isNamed: name !== undefined,
    };
  });
  return {
    rows: main < 0 ? [] : [headerRows[main], ...headerRows.toSpliced(main, 1)],
    columns,
    body: rows.slice(end),
  };
}

export function isComment(cells: readonly (string | number)[]): boolean {
  return /^# |^sep=/.test(String(cells[0])) && cells.slice(1).every((cell) => cell === '');
}

/** The index of the header's first row, and of the first row of data. */
function headerSpan(
  rows: readonly NumberedRow[],
  cellKinds: readonly CellKind[][],
  kinds: readonly CellKind[],
  expectedKeys: ReadonlySet<string>,
): [start: number, end: number] {
  const typed = kinds.filter((kind) => kind !== 'word' && kind !== 'empty').length;
  const hasTimes = kinds.includes('time');
  const marks = rows.map(({ cells }, row) => {
    const count = (test: (column: CellKind, cell: CellKind, text: string) => boolean): number =>
      cells.filter((text, index) => test(kinds[index], cellKinds[row][index], text)).length;
    const fits = count((column, cell) => cell === column && cell !== 'word' && cell !== 'empty');
    const misfits = count((column, cell) => cell === 'word' && column !== 'word');
    const isTimed = count((column, cell) => column === 'time' && cell === 'time') > 0;
    const badTimes = count(
      (column, cell, text) => column === 'time' && cell === 'word' && !isTimeName(text),
    );
    const namesTime = count((column, _, text) => column === 'time' && isTimeName(text)) > 0;
    const isWordy = fits === 0 || misfits > fits;
    return {
      fits,
      fill: count((_, cell, text) => text !== '' && !(cell === 'word' && isTimeName(text))),
      looksLikeData: fits > 0 && misfits === 0 && (isTimed || !hasTimes),
      isLabel: !isTimed && (namesTime || isWordy),
      // A row whose only fault is its time must be refused later, not taken for units.
      isSubLabel: !isTimed && isWordy && (badTimes === 0 || misfits > badTimes) && typed > 0,
      namesTags: !isTimed && count((_, __, text) => expectedKeys.has(nameKey(text))) > 0,
    };
  });
  let anchor = -1;
  for (const [row, mark] of marks.entries()) {
    const isFound =
      anchor >= 0 && (marks[anchor].namesTags || 2 * marks[anchor].fill >= kinds.length);
    if (mark.looksLikeData && (isFound || (mark.fits >= Math.min(2, typed) && !mark.namesTags)))
      break;
    const mayFollow = mark.isSubLabel || !marks[anchor]?.namesTags;
    const isFuller = mayFollow && mark.fill > (marks[anchor]?.fill ?? 0);
    const isAsFull = mark.fill > 0 && mark.fill === marks[anchor]?.fill && !marks[anchor].namesTags;
    if (mark.isLabel ? isFuller || (isAsFull && mark.isSubLabel) : mark.namesTags && !isFound)
      anchor = row;
  }
  if (anchor < 0) {
    const first = Math.max(
      0,
      marks.findIndex((mark) => !mark.isLabel),
    );
    return [first, first];
  }
  let [start, end] = [anchor, anchor + 1];
  const adjoins = (row: number): boolean =>
    rows[row].line - rows[row - 1].line <= linesOf(rows[row - 1]);
  while (start > 0 && adjoins(start) && marks[start - 1].isLabel && marks[start - 1].fill > 0)
    start--;
  while (marks[end]?.isSubLabel) end++;
  return [start, end];
}

const linesOf = ({ cells }: NumberedRow): number => cells.join('').split('\n').length;

/** For each column, the name of the group above it: a cell that spans it and a neighbour. */
function groupsOver(cells: readonly string[], below: readonly string[]): string[] {
  let group = '';
  return Array.from({ length: Math.max(cells.length, below.length) }, (_, index) => {
    if (cells[index]) group = !cells[index + 1] && below[index + 1] ? cells[index] : '';
    if (!below[index]) group = '';
    return group;
  });
}

function kindOfCell(text: string): CellKind {
  if (text === '') return 'empty';
  if (!Number.isNaN(Number(text))) return 'number';
  if (splitTime(text)) return 'time';
  if (isClock(text)) return 'clock';
  if (isNumber(text)) return 'number';
  const word = kindOfWord(text);
  if (word === undefined || word === 'no value among numbers') return 'word';
  // A dash stands under names too, where it means that there is no unit.
  return /[\p{L}\d]/u.test(text) ? 'number' : 'empty';
}

/** What most of its cells hold, leaving out the words at its top. */
function kindOfColumn(cells: readonly CellKind[]): CellKind {
  const filled = cells.filter((kind) => kind !== 'empty');
  const first = filled.findIndex((kind) => kind !== 'word');
  const rest = first < 0 ? [] : filled.slice(first).reverse();
  const { item, count } = commonest(rest.filter((kind) => kind !== 'word'));
  if (item) return count >= rest.filter((kind) => kind === 'word').length ? item : 'word';
  return cells.at(-1) === 'word' ? 'word' : 'empty';
}
