// Reads files that no configuration describes yet.
import type { Table } from '../../analytics/table.js';
import type { FrameLayout } from '../../asset/frame.js';
import type { Named } from '../../files/header.js';
import { openSheets } from '../../files/open-sheets.js';
import { cellText } from '../../files/sheet.js';
import { openTable, type Table as SheetTable } from '../../files/table.js';
import { type FileOptions, readFileFrames } from '../../gateway/files/file-frames.js';
import type { FileSummary } from '../../gateway/files/file-summary.js';
import { UserError } from '../../user-error.js';

const MAX_COLUMNS = 2000;
/** Bounds memory at 8 bytes a value. Past it, the earliest frames are used. */
const MAX_VALUES = 30_000_000;
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const USUAL_SAMPLES_MS = [
  ...[10, 20, 50, 100, 200, 250, 500],
  ...[1, 2, 3, 5, 10, 15, 20, 30].flatMap((count) => [count * 1000, count * MINUTE_MS]),
  ...[1, 2, 3, 4, 6, 8, 12, 24].map((hours) => hours * 60 * MINUTE_MS),
].sort((a, b) => a - b);

export interface FileColumns {
  /** Those that may hold numbers, by name. */
  readonly columns: ReadonlyMap<string, Named>;
  readonly textColumns: readonly string[];
  /** The header of the first table with no time column. */
  readonly untimedPlace?: string;
}

export async function listColumns(
  paths: readonly string[],
  expectedNames: readonly string[],
  hasStart: boolean,
): Promise<FileColumns> {
  const columns = new Map<string, Named>();
  const textColumns = new Set<string>();
  let untimedPlace: string | undefined;
  for (const path of paths) {
    for (const sheet of await openSheets(path, expectedNames)) {
      const table = await openTable(sheet, { expectedNames, hasStart });
      const own = table.groups.flatMap((group) => group.columns);
      const numeric = table.tagColumn
        ? await tagsOf(table, table.tagColumn.index)
        : own.filter(({ kind }) => kind === 'number' || kind === 'empty');
      for (const named of numeric) columns.set(named.name, named);
      for (const { name, kind } of own) if (kind === 'word') textColumns.add(name);
      if (numeric.length > 0 && !table.groups[0].time) untimedPlace ??= table.place;
      if (columns.size < MAX_COLUMNS) continue;
      throw new UserError(
        `${table.place}: there are ${MAX_COLUMNS} tags or more. Export those of one asset.`,
      );
    }
  }
  return { columns, textColumns: [...textColumns], untimedPlace };
}

async function tagsOf({ sheet, header }: SheetTable, index: number): Promise<Named[]> {
  const names = new Set<string>();
  const headings = header.rows.map(({ cells }) => cells[index]);
  const firstDataLine = header.body[0]?.line ?? Number.POSITIVE_INFINITY;
  for await (const { rows, firstLine } of sheet.batches()) {
    for (const row of rows.slice(Math.max(0, firstDataLine - firstLine))) {
      names.add(cellText(row[index]));
    }
    if (names.size > MAX_COLUMNS) break;
  }
  return [...names]
    .filter((name) => name !== '' && !headings.includes(name))
    .map((name) => ({ name, aliases: [] }));
}

function layoutOf(names: readonly string[], sampleMs: number): FrameLayout {
  const inputs = names.map((name) => ({ name, from: name, lab: false, holdMs: 0 }));
  return { name: 'init', sampleMs, inputs: inputs.map((tag) => ({ ...tag, aggregate: 'mean' })) };
}

export interface FileHistory {
  readonly table: Table;
  readonly files: readonly FileSummary[];
  readonly isCutShort: boolean;
}

export async function readHistory(
  paths: readonly string[],
  names: readonly string[],
  sampleMs: number,
  options: FileOptions,
): Promise<FileHistory> {
  const read = await readFileFrames(paths, [layoutOf(names, sampleMs)], options);
  const { files } = read;
  const rowCount = files.reduce((sum, file) => sum + file.rowCount, 0);
  const most = Math.floor(MAX_VALUES / (names.length + 1));
  // Where each tag has a time column of its own, a row can make a frame for each.
  const room = Math.min(most, rowCount * names.length);
  const timesMs = new Float64Array(room);
  const columns = names.map(() => new Float64Array(room));
  let count = 0;
  for (const batch of read.batches) {
    for (const { frame } of batch.slice(0, room - count)) {
      timesMs[count] = frame.timeMs;
      for (let slot = 0; slot < columns.length; slot++) columns[slot][count] = frame.values[slot];
      count++;
    }
    if (count === most) break;
  }
  const table = {
    timesMs: timesMs.subarray(0, count),
    columns: new Map(names.map((name, slot) => [name, columns[slot].subarray(0, count)])),
  };
  return { table, files, isCutShort: count === most };
}

/** From a history whose frames are its rows: the usual time between the values of `tags`. */
export function sampleFor({ timesMs, columns }: Table, tags: readonly string[]): number {
  const spacingsMs = tags.map((tag) => {
    const values = columns.get(tag) as Float64Array;
    const knownMs = timesMs.filter((_, row) => !Number.isNaN(values[row]));
    const stepsMs = knownMs.subarray(1).map((timeMs, row) => timeMs - knownMs[row]);
    return stepsMs.sort()[stepsMs.length >> 1] ?? MINUTE_MS;
  });
  const spacingMs = Math.max(...spacingsMs);
  // Over days, a benchmark gains nothing from frames shorter than a minute.
  if (spacingMs < MINUTE_MS && timesMs[timesMs.length - 1] - timesMs[0] > 2 * DAY_MS) {
    return MINUTE_MS;
  }
  // A logger's clock wavers, so a little over a round spacing is that spacing.
  const usualMs = USUAL_SAMPLES_MS.find((sampleMs) => sampleMs >= 0.98 * spacingMs);
  const isRound = spacingMs % (spacingMs < MINUTE_MS ? 1000 : MINUTE_MS) === 0;
  return isRound ? spacingMs : (usualMs ?? Math.round(spacingMs / DAY_MS) * DAY_MS);
}
