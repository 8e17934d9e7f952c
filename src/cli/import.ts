import { enteredTags } from '../asset/definition.js';
import type { FrameLayout } from '../asset/frame.js';
import { durationText, isoTime } from '../asset/time-text.js';
import { type Config, loadConfig } from '../config/load-config.js';
import { quotedList } from '../files/sheet.js';
import { refuseLikelyOmission } from '../gateway/files/absent-columns.js';
import { type AssetFrame, type FileFrames, readFileFrames } from '../gateway/files/file-frames.js';
import { counted, summaryText } from '../gateway/files/file-summary.js';
import { History } from '../store/history.js';
import { importFrames } from '../store/history-import.js';
import { showProgress } from './progress.js';

export interface ImportOptions {
  readonly config: string;
  readonly start?: string;
  readonly asset?: string;
  readonly assetColumn?: string;
  /** Accept files that lack columns which nothing else supplies. */
  readonly partial?: boolean;
}

interface Tally {
  frames: number;
  firstMs: number;
  lastMs: number;
}

export async function importCommand(files: string[], options: ImportOptions): Promise<void> {
  const config = await loadConfig(options.config);
  const { dataFolder, timezone, dateOrder, assets } = config;
  const progress = showProgress('Importing');
  const tallies = assets.map((): Tally => ({ frames: 0, firstMs: 0, lastMs: 0 }));
  let read: FileFrames | undefined;
  let changed: boolean;
  try {
    read = await readFileFrames(files, assets, {
      ...options,
      timezone,
      dateOrder,
      dataFolder,
      onProgress: progress.update,
    });
    checkAgainstHistory(config, read, options.partial === true);
    const imported = read.inputs.map((found, asset) => ({
      layout: assets[asset],
      slots: found.map(({ slot }) => slot),
    }));
    ({ changed } = importFrames(
      dataFolder,
      config.history,
      imported,
      tallied(read.batches, tallies),
    ));
  } finally {
    read?.close();
    progress.done();
  }
  const assetLines = read.inputs.flatMap((found, asset) =>
    found.length > 0 ? [assetText(assets[asset], found, tallies[asset])] : [],
  );
  const ending = changed ? [] : ['All of this had been imported before.'];
  process.stdout.write(
    `${[...read.files.map(summaryText), ...assetLines, ...ending].join('\n')}\n`,
  );
}

function checkAgainstHistory(config: Config, read: FileFrames, allowsPartial: boolean): void {
  const live = new Set(
    [...config.sources.values()].flatMap(({ tags }) => tags.map(({ name }) => name)),
  );
  const history = History.read(config.dataFolder);
  try {
    for (const [asset, found] of read.inputs.entries()) {
      const layout = config.assets[asset];
      for (const { slot, notANumber } of found) {
        if (notANumber && typeof history.lastValue(layout, slot) === 'number') throw notANumber;
      }
      if (allowsPartial || found.length === 0 || found.length === layout.inputs.length) continue;
      const withoutHistory = new Set(history.summary(layout).withoutHistory);
      const entered = new Set(enteredTags(layout).map(({ name }) => name));
      const unsupplied = absentInputs(layout, found).filter(
        ({ name, from }) => !entered.has(name) && !live.has(from) && withoutHistory.has(name),
      );
      const counts = { inputCount: layout.inputs.length, presentCount: found.length };
      refuseLikelyOmission({ name: layout.name, unsupplied, ...counts }, read.files);
    }
  } finally {
    history.close();
  }
}

function absentInputs(
  layout: FrameLayout,
  found: readonly { slot: number }[],
): FrameLayout['inputs'] {
  const present = new Set(found.map(({ slot }) => slot));
  return layout.inputs.filter((_, slot) => !present.has(slot));
}

function* tallied(
  batches: FileFrames['batches'],
  tallies: Tally[],
): Generator<readonly AssetFrame[]> {
  for (const batch of batches) {
    for (const { asset, frame } of batch) {
      const tally = tallies[asset];
      if (tally.frames++ === 0) tally.firstMs = frame.timeMs;
      tally.lastMs = frame.timeMs;
    }
    yield batch;
  }
}

function assetText(layout: FrameLayout, found: readonly { slot: number }[], tally: Tally): string {
  const absent = absentInputs(layout, found).map(({ from }) => from);
  return (
    `${layout.name}: ${counted(tally.frames, 'frame')} of ${durationText(layout.sampleMs)}` +
    (tally.frames > 0 ? `, ${isoTime(tally.firstMs)} to ${isoTime(tally.lastMs)}` : '') +
    (absent.length > 0 ? `\n  not in these files: ${quotedList(absent)}` : '')
  );
}
