import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import iconv from 'iconv-lite';
import Papa from 'papaparse';
import { UserError } from '../user-error.js';
import { commonest, type RowBatch, type Sheet } from './sheet.js';
import { type Encoding, encodingOf } from './text-encoding.js';

const MAX_ROW_CHARACTERS = 1_000_000;
const HEAD_BYTES = 1 << 20;
const CHUNK_BYTES = 1 << 16;
const SNIFFED_ROWS = 200;
const SPACES = ' ';
/** Commas come last, since they also stand inside numbers. */
const SEPARATORS = new Map([
  ['\t', 'tabs'],
  [';', 'semicolons'],
  ['|', 'bars'],
  [',', 'commas'],
]);

interface Dialect {
  readonly encoding: Encoding;
  readonly separator: string;
  readonly lineEnd: string;
}

/** A CSV, TSV or space-separated file, streamed. */
export async function openTextSheet(
  path: string,
  sizeBytes: number,
  expectedNames: readonly string[],
): Promise<Sheet> {
  const headBytes = await buffer(createReadStream(path, { end: HEAD_BYTES - 1 }));
  const encoding = encodingOf(headBytes, expectedNames);
  const head = iconv.decode(headBytes, encoding);
  if (/^PK\p{Cc}{2}|\0{4}/u.test(head.slice(0, 200))) {
    throw new UserError(`${path} is not a text file. If it is a workbook, end its name in .xlsx.`);
  }
  const lineEnd = /\r\n|\n/.exec(head)?.[0] ?? (head.includes('\r') ? '\r' : '\n');
  const separator = separatorOf(head, lineEnd);
  return {
    name: path,
    format: `${encoding}, ${SEPARATORS.get(separator[0]) ?? 'spaces'}`,
    separator: separator[0],
    batches: () => readBatches(path, sizeBytes, { encoding, separator, lineEnd }),
  };
}

/** The separator that gives the most rows one width. Papa's own guess fails under a title. */
function separatorOf(head: string, lineEnd: string): string {
  const newline = lineEnd === '\r' ? '\r' : '\n';
  const lines = head.split(newline, SNIFFED_ROWS);
  const sample = lines.join(newline);
  let best = { separator: ',', count: 0 };
  for (const mark of SEPARATORS.keys()) {
    // Papa sees a quote only at the very start of a cell, so padding must be in the separator.
    const isPadded = sample.includes(`${mark} "`) && !sample.includes(`${mark}"`);
    const separator = isPadded ? `${mark} ` : mark;
    const { data } = Papa.parse<string[]>(sample, { delimiter: separator, newline });
    const { count } = commonest(data.map((row) => row.length).filter((width) => width > 1));
    if (count > best.count) best = { separator, count };
  }
  const spacedRows = lines.filter((line) => /^\s*([-+.\d][-+.:\deETZ]*(\s+|$)){2,}$/.test(line));
  return spacedRows.length > best.count ? SPACES : best.separator;
}

async function* readBatches(
  path: string,
  sizeBytes: number,
  dialect: Dialect,
): AsyncGenerator<RowBatch> {
  const decoder = iconv.getDecoder(dialect.encoding);
  const stream = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  let rest = '';
  let line = 1;
  const batchOf = (text: string, isLast: boolean): RowBatch => {
    const { rows, length, brokenRow } = splitRows(text, dialect, isLast);
    rest = text.slice(length);
    if (brokenRow !== undefined) {
      throw new UserError(
        `${path}:${line + brokenRow}: a quote (") is not closed, or stands inside a quoted cell ` +
          'without being doubled. Mend that row.',
      );
    }
    const firstLine = line;
    line += rows.length;
    if (rest.length > MAX_ROW_CHARACTERS) {
      throw new UserError(
        `${path}:${line}: the row is longer than ${MAX_ROW_CHARACTERS} characters. ` +
          'Look for a quote (") that is not closed.',
      );
    }
    return { rows, firstLine, fraction: Math.min(1, stream.bytesRead / sizeBytes) };
  };
  for await (const chunk of stream) yield batchOf(rest + decoder.write(chunk), false);
  const lastRow = rest + (decoder.end() ?? '');
  if (lastRow !== '') yield batchOf(lastRow, true);
}

/** The complete rows at the start of `text`, one for each line, and how many characters they take. */
function splitRows(
  text: string,
  { separator, lineEnd }: Dialect,
  isLast: boolean,
): { rows: string[][]; length: number; brokenRow?: number } {
  const newline = lineEnd === '\r' ? '\r' : '\n';
  if (separator === SPACES) {
    const length = isLast ? text.length : text.lastIndexOf(newline) + 1;
    const lines = text.split(newline).slice(0, isLast ? undefined : -1);
    return { rows: lines.map((line) => line.match(/\S+/g) ?? []), length };
  }
  const parser = new Papa.Parser({ delimiter: separator, newline, fastMode: false });
  const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(text, 0, !isLast);
  const broken = data[errors[0]?.row ?? data.length];
  const hasQuotes = text.includes('"');
  const rows: string[][] = [];
  for (const row of data) {
    if (row === broken) return { rows, length: 0, brokenRow: rows.length };
    const last = row[row.length - 1];
    if (lineEnd === '\r\n' && last.endsWith('\r')) row[row.length - 1] = last.slice(0, -1);
    rows.push(row.length === 1 && last.trim() === '' ? [] : row);
    if (!hasQuotes) continue;
    for (const cell of row) {
      for (let at = cell.indexOf(newline); at >= 0; at = cell.indexOf(newline, at + 1)) {
        rows.push([]);
      }
    }
  }
  return { rows, length: meta.cursor };
}
