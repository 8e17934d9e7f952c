import { readFile } from 'node:fs/promises';
import { unzipSync } from 'fflate';
import readWorkbook from 'read-excel-file/node';
import { UserError } from '../user-error.js';
import type { Cell, Sheet } from './sheet.js';

/** The library holds a whole workbook in memory. */
const MAX_WORKBOOK_BYTES = 100e6;
const BATCH_ROWS = 1000;

/** Every sheet of an xlsx file. */
export async function openWorkbook(path: string, sizeBytes: number): Promise<Sheet[]> {
  const tooLarge = new UserError(
    `${path} unpacks to more than ${MAX_WORKBOOK_BYTES / 1e6}MB, the limit for a workbook. ` +
      'Save it as CSV, which may be of any size.',
  );
  if (sizeBytes > MAX_WORKBOOK_BYTES) throw tooLarge;
  const bytes = await readFile(path);
  const unreadable = (error: Error): never => {
    throw new UserError(
      `${path} cannot be read as xlsx (${error.message}). Save it again with no password, or as CSV.`,
    );
  };
  if ((await unpackedBytes(bytes).catch(unreadable)) > MAX_WORKBOOK_BYTES) throw tooLarge;
  const sheets = await readWorkbook(bytes).catch(unreadable);
  return sheets.map(({ sheet, data }) => ({
    name: sheets.length > 1 ? `${path}[${sheet}]` : path,
    format: 'xlsx',
    async *batches() {
      for (let start = 0; start < data.length; start += BATCH_ROWS) {
        const rows = data.slice(start, start + BATCH_ROWS).map((row) => row.map(toCell));
        yield { rows, firstLine: start + 1, fraction: (start + rows.length) / data.length };
      }
    },
  }));
}

async function unpackedBytes(zip: Buffer): Promise<number> {
  let total = 0;
  unzipSync(zip, {
    filter({ originalSize }) {
      total += originalSize;
      return false;
    },
  });
  return total;
}

function toCell(value: unknown): Cell {
  if (typeof value === 'number') return value;
  return value instanceof Date ? clockText(value.getTime()) : String(value ?? '');
}

/** A workbook's times carry no zone, so they become the text that its cell would show. */
function clockText(timeMs: number): string {
  // The library rounds fractions of a day down, which can fall just short of a whole second.
  const time = new Date((timeMs + 1) % 1000 === 0 ? timeMs + 1 : timeMs);
  if (Number.isNaN(time.getTime())) return '#VALUE!';
  const isTimeOfDay = time.getUTCFullYear() <= 1904;
  return time.toISOString().slice(isTimeOfDay ? 11 : 0, -1);
}
