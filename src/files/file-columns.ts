import { UserError } from '../user-error.js';
import { isNumber, kindOfWord } from './cell-value.js';
import { surveyConventions } from './conventions.js';
import type { Column, Named } from './header.js';
import { openSheets } from './open-sheets.js';
import { detached } from './series.js';
import { cellText, commonest } from './sheet.js';
import { openTable, type Table } from './table.js';
import type { DateOrder } from './time-cell.js';
import { TimeReader } from './time-reader.js';
import { TimeZone } from './time-zone.js';

export interface FileColumn extends Named {
  readonly isNumeric: boolean;
}

export interface FileColumns {
  /** Without time and quality columns. For a file with a row for each reading, its tags. */
  readonly columns: readonly FileColumn[];
  /** False if reading it needs `start`. */
  readonly hasTimes: boolean;
  /** The commonest gap between the times of its first rows. */
  readonly stepMs?: number;
}

/** What a file offers, with no configuration. Of a workbook, the sheet with the most numbers. */
export async function listFileColumns(path: string, dateOrder?: DateOrder): Promise<FileColumns> {
  const tables: Table[] = [];
  for (const sheet of await openSheets(path)) {
    tables.push(await openTable(sheet, { expectedNames: [], hasStart: false }));
  }
  const numbersIn = ({ header }: Table): number =>
    header.body.length * header.columns.filter(({ kind }) => kind === 'number').length;
  const [table] = tables.sort((a, b) => numbersIn(b) - numbersIn(a));
  if (!table?.header.body.length) throw new UserError(`${path}: there are no rows to read.`);
  const all = table.groups.flatMap((group) => group.columns);
  const columns = table.tagColumn
    ? await tagsOf(table, table.tagColumn, all[0])
    : all.map(({ name, aliases, kind }) => ({ name, aliases, isNumeric: kind === 'number' }));
  const hasTimes = table.groups[0].time !== undefined;
  return { columns, hasTimes, stepMs: await stepMsOf(table, dateOrder) };
}

async function tagsOf(table: Table, tag: Column, value: Column): Promise<FileColumn[]> {
  const isNumeric = new Map<string, boolean | undefined>();
  for await (const { rows, firstLine } of table.sheet.batches()) {
    for (const row of rows.slice(Math.max(0, table.header.body[0].line - firstLine))) {
      const [name, text] = [cellText(row[tag.index]), cellText(row[value.index])];
      if (name === '' || name === tag.name || isNumeric.get(name) !== undefined) continue;
      const kind = kindOfWord(text);
      const showsNothing = text === '' || kind?.startsWith('no value');
      const isValue = isNumber(text) || kind === 'true' || kind === 'false';
      isNumeric.set(detached(name), showsNothing ? undefined : isValue);
    }
  }
  return [...isNumeric].map(([name, is]) => ({ name, aliases: [], isNumeric: is === true }));
}

async function stepMsOf(table: Table, configured?: DateOrder): Promise<number | undefined> {
  const { header, groups, tagColumn, sheet } = table;
  const [{ time }] = groups;
  if (!time) return undefined;
  const { dateOrder } = await surveyConventions(table, configured);
  const times = new TimeReader(
    { zone: new TimeZone('UTC'), dateOrder },
    (line) => `${sheet.name}:${line}`,
  );
  const tagOf = (cells: readonly string[]): string => (tagColumn ? cells[tagColumn.index] : '');
  const timesMs = header.body
    .filter(({ cells }) => tagOf(cells) === tagOf(header.body[0].cells))
    .filter(({ cells }) => /\d/.test(cells[time.column.index] ?? ''))
    .map(({ cells, line }) => times.readRow(cells, time, line))
    .sort((a, b) => a - b);
  // Loggers jitter, so long gaps count in whole seconds.
  const gapsMs = timesMs
    .map((timeMs, at) => timeMs - timesMs[at - 1])
    .filter((gapMs) => gapMs > 0)
    .map((gapMs) => (gapMs > 900 ? 1000 * Math.round(gapMs / 1000) : gapMs));
  return commonest(gapsMs).item;
}
