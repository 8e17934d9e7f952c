import { UserError } from '../user-error.js';
import {
  type Column,
  findHeader,
  type Header,
  isTimeName,
  type Named,
  namesOf,
  samplesOf,
} from './header.js';
import {
  commonest,
  firstRows,
  type NumberedRow,
  nameKey,
  quoted,
  quotedList,
  type Sheet,
} from './sheet.js';
import { bestTime, hasTimeOfDay, type TimeColumn, timeColumns } from './time-columns.js';

export interface ValueColumn extends Column {
  readonly quality?: Column;
}

/** Value columns that share a time. */
export interface ColumnGroup {
  readonly time?: TimeColumn;
  readonly columns: readonly ValueColumn[];
}

/** A sheet, and the part that each of its columns plays. */
export interface Table {
  readonly sheet: Sheet;
  readonly header: Header;
  /** `path:line` of the row of names. */
  readonly place: string;
  readonly groups: readonly ColumnGroup[];
  /** Set where each row is one reading of the tag that it names. */
  readonly tagColumn?: Column;
  readonly assetColumn?: Column;
  /** Its rows are labelled cases with only a date, so two on one day cannot be told apart. */
  readonly hasCasesByDay?: boolean;
  /** How many cells a row may have. */
  readonly widths: readonly number[];
}

export interface TableHints {
  readonly expectedNames: readonly string[];
  /** Those of them that hold a classifier's classes. */
  readonly classNames?: readonly string[];
  readonly assetColumn?: string;
  /** Rows can be dated without a time column, so a doubtful one is not taken. */
  readonly hasStart: boolean;
}

const HEAD_ROWS = 300;
const HEAD_CELLS = 300_000;
const TAG_NAMES = [
  /^((tag|var|variable|point|item|signal|sensor|channel)name|tag|tagpath|位号|测点|测点名称?)$/,
  /^(name|point|variable|item|signal|sensor|channel|parameter|metric|nodeid)$/,
  /^((tag|point|item|sensor)id)$/,
];
const VALUE_NAME = /^((tag|var|real|float)?value|val|reading|result|wert|valeur|valor|数?值)$/;
const QUALITY = 'quality|qualitycode|validity|statuscode|status|质量';

const squeezed = (name: string): string => nameKey(name).replace(/[ .:-]/g, '');
const isCalled = (column: Column, pattern: RegExp): boolean =>
  namesOf(column).some((name) => pattern.test(squeezed(name)));

export async function openTable(sheet: Sheet, hints: TableHints): Promise<Table> {
  const expectedKeys = new Set(hints.expectedNames.map(nameKey));
  const isExpected = (column: Named): boolean =>
    namesOf(column).some((name) => expectedKeys.has(nameKey(name)));
  const header = findHeader(await headOf(sheet), expectedKeys);
  const place = `${sheet.name}:${(header.rows[0] ?? header.body[0])?.line ?? 1}`;
  const widths = [
    commonest(header.body.map(({ cells }) => cells.length)).item ?? 0,
    ...header.rows.slice(0, 1).map(({ cells }) => cells.length),
  ];
  const all = header.columns.filter(
    ({ isNamed, kind, index }) => isNamed || (kind !== 'empty' && index < Math.min(...widths)),
  );
  const assetColumn = findAssetColumn(all, hints.assetColumn);
  const columns = all.filter((column) => column !== assetColumn);
  const times = timeColumns(header, columns, hints.hasStart, isExpected);
  const rest = columns.filter(
    (c) => !times.some(({ column, clock }) => c === column || c === clock),
  );
  const table = { sheet, header, place, assetColumn, widths };

  const perTag = groupsPerTag(times, rest);
  if (perTag) return { ...table, groups: perTag };
  const time = bestTime(header, times);
  const long = time && longColumns(header, rest, expectedKeys);
  if (long) return { ...table, tagColumn: long.tag, groups: [{ time, columns: [long.value] }] };
  const classKeys = new Set(hints.classNames?.map(nameKey));
  const hasCasesByDay =
    time !== undefined &&
    !hasTimeOfDay(header, time) &&
    rest.filter(isExpected).length > 1 &&
    rest.flatMap(namesOf).some((name) => classKeys.has(nameKey(name)));
  const values = withQuality(rest, isExpected);
  const dates = time ? samplesOf(header, time.column) : [];
  if (hasCasesByDay && hints.hasStart && new Set(dates).size < dates.length)
    return { ...table, groups: [{ columns: values }] };
  return { ...table, hasCasesByDay, groups: [{ time, columns: values }] };
}

async function headOf(sheet: Sheet): Promise<NumberedRow[]> {
  const rows = await firstRows(sheet, HEAD_ROWS, HEAD_CELLS);
  if (sheet.separator !== ' ') return rows;
  // Where spaces separate cells, a sentence above the table would pass for a row of names.
  const width = commonest(rows.map(({ cells }) => cells.length)).item;
  const isTitle = ({ cells }: NumberedRow): boolean =>
    cells.length !== width && /\p{L}{2}/u.test(cells.join(' '));
  return rows.slice(rows.findIndex((row) => !isTitle(row)));
}

function findAssetColumn(columns: readonly Column[], name?: string): Column | undefined {
  if (name === undefined) return undefined;
  return columns.find((column) => namesOf(column).map(nameKey).includes(nameKey(name)));
}

export function missingAssetColumn({ place, header }: Table, name: string): UserError {
  return new UserError(
    `${place}: there is no column ${quoted(name)}, which --asset-column names. The columns are ` +
      `${quotedList(header.columns.map((column) => column.name))}.`,
  );
}

/** A trend export: time and value columns side by side, over and over, in either order. */
function groupsPerTag(
  times: readonly TimeColumn[],
  rest: readonly Column[],
): ColumnGroup[] | undefined {
  if (times.length < 2 || rest.length === 0) return undefined;
  const step = times[0].column.index < rest[0].index ? 1 : -1;
  const ordered = step === 1 ? times : times.toReversed();
  const groups = ordered.map((time, at) => {
    const [from, to] = [time.column.index, ordered[at + 1]?.column.index ?? step * Infinity];
    const own = rest.filter(({ index }) => step * (index - from) > 0 && step * (to - index) > 0);
    return { time, columns: withQuality(own, () => false) };
  });
  const sizes = new Set(groups.map(({ columns }) => columns.length));
  const roles = groups.map(({ time, columns }) =>
    // What is left of a time column's name without the words that its tag's name has too.
    wordsOf(time.column)
      .filter((word) => !columns.flatMap(wordsOf).includes(word))
      .join(' '),
  );
  const isPattern = new Set(roles.map((role) => role.replace(/[\d ]/g, ''))).size === 1;
  const namesTags = groups.every(({ columns }) =>
    columns.every((c) => !c.isNamed || isCalled(c, VALUE_NAME)),
  );
  const alternates =
    groups.every(({ columns }) => columns.length === 1) &&
    (groups.length > 2 || times.every(({ column }) => /time|date|zeit|时间/i.test(column.name)));
  if (sizes.has(0) || !(isPattern || namesTags || alternates)) return undefined;
  return groups.map(({ time, columns }) => ({
    time,
    columns: columns.map((column) => namedAfter(column, time.column)),
  }));
}

const wordsOf = (column: Column): string[] =>
  column.isNamed ? nameKey(column.name).split(/[^\p{L}\d]+/u) : [];

/** `TT6 ValueY` beside `TT6 Time` is also `TT6`; so is a nameless column beside `TT6`. */
function namedAfter(value: ValueColumn, time: Column): ValueColumn {
  if (!value.isNamed) return { ...value, name: time.name, aliases: time.aliases };
  const stems = namesOf(value).map((name) => name.replace(/[\s_.-]value( ?y)?$/i, ''));
  const overTime = namesOf(time).filter((name) => !isTimeName(name) && isCalled(value, VALUE_NAME));
  const aliases = new Set([...value.aliases, ...stems, ...overTime]);
  return { ...value, aliases: [...aliases].filter((alias) => alias !== value.name) };
}

function longColumns(
  header: Header,
  rest: readonly Column[],
  expectedKeys: ReadonlySet<string>,
): { tag: Column; value: ValueColumn } | undefined {
  const value = rest.find((column) => isCalled(column, VALUE_NAME));
  if (!value) return undefined;
  const others = rest.filter((column) => column !== value);
  const holdsTags = (column: Column): boolean =>
    (column.kind === 'word' || TAG_NAMES.some((pattern) => isCalled(column, pattern))) &&
    samplesOf(header, column).some((text) => expectedKeys.has(nameKey(text)));
  const tag =
    others.find(holdsTags) ??
    TAG_NAMES.map((pattern) => others.find((column) => isCalled(column, pattern))).find(Boolean);
  const quality = QUALITY.split('|')
    .map((name) => others.find((column) => namesOf(column).map(squeezed).includes(name)))
    .find(Boolean);
  return tag && { tag, value: { ...value, quality } };
}

/** `flow quality` qualifies `flow`, and a bare `quality` the only value, unless a tag reads it. */
function withQuality(
  columns: readonly Column[],
  isExpected: (column: Column) => boolean,
): ValueColumn[] {
  const free = columns.filter((column) => !isExpected(column));
  const byName = new Map(free.map((column) => [squeezed(column.name), column]));
  const bare =
    columns.length === 2
      ? free.find((c) => isCalled(c, /^(quality|validity|statuscode)$/))
      : undefined;
  const paired = columns.map((column) => {
    const stem = squeezed(column.name).replace(/valuey?$/, '');
    const quality = byName.get(`${stem}quality`) ?? (column === bare ? undefined : bare);
    return { ...column, quality };
  });
  const qualities = new Set(paired.map(({ quality }) => quality?.index));
  return paired.filter(({ index }) => !qualities.has(index));
}
