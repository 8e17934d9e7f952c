import { existsSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { FrameLayout } from '../../asset/frame.js';
import { RecordSorter } from '../../files/record-sorter.js';
import type { Series } from '../../files/series.js';
import { quoted, quotedList } from '../../files/sheet.js';
import type { DateOrder } from '../../files/time-cell.js';
import { TimeReader } from '../../files/time-reader.js';
import { TimeZone } from '../../files/time-zone.js';
import { UserError } from '../../user-error.js';
import { type AssetFrame, Framing } from './file-framing.js';
import { FileReading, type ReadingSettings } from './file-reading.js';
import { type FileSummary, summarize } from './file-summary.js';

export type { AssetFrame };

export interface FileOptions {
  readonly timezone?: string;
  readonly dateOrder?: DateOrder;
  /** The time of the first row of a file with no time column. */
  readonly start?: string;
  readonly asset?: string;
  readonly assetColumn?: string;
  /** Large files are sorted here if it exists, since a gateway's /tmp is often in memory. */
  readonly dataFolder?: string;
  /** From 0 to 1, over both the reading and the giving out of frames. */
  readonly onProgress?: (fraction: number) => void;
}

export interface FileInput {
  readonly slot: number;
  readonly holdsText: boolean;
  /** Its first word, as an error for whoever expects numbers. */
  readonly notANumber?: UserError;
}

export interface FileFrames {
  readonly files: readonly FileSummary[];
  /** By asset, the inputs that the files have, in the order of their slots. */
  readonly inputs: readonly (readonly FileInput[])[];
  /** Raw frames, in time order across assets. It can be read once. */
  readonly batches: Iterable<readonly AssetFrame[]>;
  /** Frees the scratch file. Needed only if `batches` is never started. */
  close(): void;
}

const BATCH_FRAMES = 512;
/** The share of the work that is done once the files have been read. */
const READ_SHARE = 0.7;

/** Reads and checks all the files, and then offers their frames. */
export async function readFileFrames(
  paths: readonly string[],
  layouts: readonly FrameLayout[],
  options: FileOptions = {},
): Promise<FileFrames> {
  const { dataFolder, onProgress = () => {} } = options;
  const sorter = new RecordSorter(dataFolder && existsSync(dataFolder) ? dataFolder : tmpdir());
  try {
    const reading = new FileReading(settingsOf(layouts, options), sorter);
    const sizes = paths.map(sizeOrOne);
    const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
    let doneBytes = 0;
    for (const [index, path] of paths.entries()) {
      await reading.readFile(path, (fraction) =>
        onProgress((READ_SHARE * (doneBytes + fraction * sizes[index])) / totalBytes),
      );
      doneBytes += sizes[index];
    }
    const inputs = inputsOf(reading, layouts);
    const isText = layouts.map((): boolean[] => []);
    inputs.forEach((found, asset) => {
      for (const { slot, holdsText } of found) isText[asset][slot] = holdsText;
    });
    const framing = new Framing(layouts, reading.words, isText);
    return {
      files: reading.sheets.map((sheet) => summarize(sheet, isText, options.timezone)),
      inputs,
      batches: batchesOf(sorter, reading.routes, framing, onProgress),
      close: () => sorter.close(),
    };
  } catch (error) {
    sorter.close();
    throw error;
  }
}

/** Only for progress: a file that cannot be read is reported when its turn comes. */
function sizeOrOne(path: string): number {
  try {
    return statSync(path).size || 1;
  } catch {
    return 1;
  }
}

function settingsOf(layouts: readonly FrameLayout[], options: FileOptions): ReadingSettings {
  const { timezone, dateOrder, start, asset, assetColumn } = options;
  const names = layouts.map(({ name }) => name);
  if (names.length === 0) {
    throw new UserError(
      'The configuration has no assets. Add one that reads the columns of a file.',
    );
  }
  if (asset !== undefined && !names.includes(asset)) {
    throw new UserError(`--asset ${quoted(asset)} is not one of the assets: ${quotedList(names)}.`);
  }
  const zone = timezone === undefined ? undefined : new TimeZone(timezone);
  const times = new TimeReader({ zone, dateOrder }, () => '--start');
  return {
    layouts,
    assets: asset === undefined ? [...names.keys()] : [names.indexOf(asset)],
    zone,
    dateOrder,
    startMs: start === undefined ? undefined : times.readText(start.trim() || '?', 0),
    assetColumn,
  };
}

/** A tag holds numbers or text. In a mix, a word is taken for a slip, never for a value. */
function inputsOf(reading: FileReading, layouts: readonly FrameLayout[]): FileInput[][] {
  const feeding = layouts.map(({ inputs }) => inputs.map((): Series[] => []));
  for (const { feeds } of reading.sheets) {
    for (const { asset, slot, series } of feeds) feeding[asset][slot].push(series);
  }
  return feeding.map((bySlot, asset) =>
    bySlot.flatMap((all, slot): FileInput[] => {
      const wordy = all.find(({ firstWord }) => firstWord);
      const numeric = all.find(({ numberCount }) => numberCount > 0);
      // A few cases may all be of a class called `bad` or `none`.
      const holdsText = !numeric && layouts[asset].inputs[slot].isClass === true;
      if (!wordy?.firstWord) return all.length > 0 ? [{ slot, holdsText }] : [];
      const { line, text } = wordy.firstWord;
      const fault = (problem: string, remedy: string): UserError =>
        wordy.fault(line, text, problem, remedy);
      if (!numeric) {
        return [
          { slot, holdsText: true, notANumber: fault('is not a number', 'Mend or empty the cell') },
        ];
      }
      throw fault(
        `is not a number, as at ${numeric.sheetName}:${numeric.firstNumberLine}`,
        "Mend or empty the cell. If the column is meant as text, write its numbers as '12",
      );
    }),
  );
}

function* batchesOf(
  sorter: RecordSorter,
  routes: FileReading['routes'],
  framing: Framing,
  onProgress: (fraction: number) => void,
): Generator<AssetFrame[]> {
  let done = 0;
  for (const { data, at } of sorter.sorted()) {
    while (framing.closeOneBefore(data[at])) {
      if (framing.frames.length < BATCH_FRAMES) continue;
      onProgress(READ_SHARE + ((1 - READ_SHARE) * done) / sorter.count);
      yield framing.frames.splice(0);
    }
    framing.add(data, at, routes[data[at + 1]]);
    done++;
  }
  framing.closeLast();
  yield framing.frames.splice(0);
}
