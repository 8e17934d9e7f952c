import type { Frame, FrameLayout } from '../../asset/frame.js';
import type { Database } from '../database.js';
import { filledMask } from './block.js';
import { readEntered, readEnteredRuns, withEntered } from './entered-results.js';
import { type Extent, endsOf, extentOf, type NewestWindow } from './extent.js';
import { datedBySampling, resultsAlone } from './late-results.js';
import { mergeSegments, type Segment } from './merge.js';
import { blocksOfArrivals, RecentIndex, readRecent } from './recent.js';
import { type BlockHeader, LAST_IMPORT, LIVE, readBlock, SELECT_BLOCKS } from './schema.js';
import { columnsFor, type StoredShape, seriesOf, storedShapes } from './shapes.js';

// Every function here must be called inside a transaction, so that it sees one snapshot.

/** Both ends are included. */
export interface TimeRange {
  readonly fromMs?: number;
  readonly toMs?: number;
  /** Passes over stored frames that come sooner than this after the last one given. */
  readonly gapMs?: number;
}

export interface HistorySummary extends Extent {
  /** The inputs that have no stored value. */
  readonly withoutHistory: readonly string[];
  /** Those of them whose values may be stored under another `sample`, `from` or `aggregate`. */
  readonly storedOtherwise: readonly StoredOtherwise[];
}

export interface StoredOtherwise {
  readonly name: string;
  readonly sampleMs: number;
  readonly from: string;
  readonly aggregate: string;
}

interface Stretch extends Segment {
  readonly shape: StoredShape;
  readonly origin: number;
  readonly lastMs: number;
  readonly frames: number;
  readonly filled: string;
}

/** Without `following`, it finds the asset's recent rows for itself. */
export function readFrames(
  database: Database,
  layout: FrameLayout,
  { fromMs, toMs, gapMs }: TimeRange,
  following?: RecentIndex,
): Iterable<Frame> {
  const { inputs, name } = layout;
  const shapeIds = (): number[] => storedShapes(database, 'asset', name).map(({ id }) => id);
  const recent = following ?? new RecentIndex(database, shapeIds());
  const longestDelayMs = Math.max(0, ...inputs.map(({ delayMs = 0 }) => delayMs));
  const stored = { fromMs, toMs: toMs === undefined ? toMs : toMs + longestDelayMs };
  const segments = stretchesOf(database, recent, layout, stored)
    .filter(isReadable)
    .flatMap((stretch) =>
      stretch.origin === LIVE && longestDelayMs > 0 ? datedBySampling(stretch, inputs) : stretch,
    );
  const frames = mergeSegments(segments, inputs.length, fromMs, toMs, gapMs);
  const entered = readEntered(database, layout, fromMs, toMs);
  return entered.length > 0 ? withEntered(frames, entered, inputs.length) : frames;
}

export function readLastValue(
  database: Database,
  recent: RecentIndex,
  layout: FrameLayout,
  slot: number,
): number | string | undefined {
  return lastValueIn(stretchesOf(database, recent, inputAlone(layout, slot)).filter(isFilled));
}

/** What a source may be showing again: its own last value, and any later one from a file. */
export function readLastShown(
  database: Database,
  recent: RecentIndex,
  layout: FrameLayout,
  slot: number,
): (number | string)[] {
  const stretches = stretchesOf(database, recent, inputAlone(layout, slot)).filter(isFilled);
  // By arrival, which a step of the clock does not disturb.
  const lastLive = stretches.filter(({ origin }) => origin === LIVE).slice(-1);
  return [lastLive, stretches].flatMap((some) => lastValueIn(some) ?? []);
}

/** The frames of one lab tag that hold a result, however it came. */
export function readResults(
  database: Database,
  recent: RecentIndex,
  layout: FrameLayout,
  slot: number,
  { fromMs, toMs }: Required<Pick<TimeRange, 'fromMs' | 'toMs'>>,
): Iterable<Frame> {
  const alone = inputAlone(layout, slot);
  const { delayMs = 0 } = layout.inputs[slot];
  const segments = stretchesOf(database, recent, alone, { fromMs, toMs: toMs + delayMs })
    .filter(isFilled)
    .map((stretch) => resultsAlone(stretch, stretch.origin === LIVE ? delayMs : 0));
  const entered = readEntered(database, alone, fromMs, toMs);
  return withEntered(mergeSegments(segments, 1, fromMs, toMs), entered, 1);
}

export const inputAlone = (layout: FrameLayout, slot: number): FrameLayout => ({
  ...layout,
  inputs: [layout.inputs[slot]],
});

/** Of a frame with one input. */
export const onlyValue = ({ values, texts }: Frame): number | string | undefined =>
  Number.isNaN(values[0]) ? texts?.get(0) : values[0];

const isFilled = ({ filled, columns }: Stretch): boolean => filled[columns[0]] === '1';

function lastValueIn(filled: readonly Stretch[]): number | string | undefined {
  // The stretch that starts last has a value, so nothing before its start can be the last.
  const fromMs = filled.reduce((latest, { firstMs }) => Math.max(latest, firstMs), -Infinity);
  const candidates = filled.filter(({ lastMs }) => lastMs >= fromMs);
  let last: number | string | undefined;
  for (const frame of mergeSegments(candidates, 1, fromMs)) last = onlyValue(frame) ?? last;
  return last;
}

export function readSummary(
  database: Database,
  recent: RecentIndex,
  layout: FrameLayout,
  window?: NewestWindow,
): HistorySummary {
  const all = stretchesOf(database, recent, layout);
  const entered = readEnteredRuns(database, layout);
  const enteredTags = new Set(entered.map(({ from }) => from));
  const readable = [
    ...all
      .filter(isReadable)
      .flatMap((stretch) =>
        window && stretch.origin === LIVE
          ? endsOf(stretch, layout.sampleMs, window.spanMs)
          : stretch,
      ),
    ...entered,
  ];
  const stored = new Map<string, Omit<StoredOtherwise, 'name'>>();
  const distinct = new Map(
    all.map((stretch) => [`${stretch.shape.id} ${stretch.filled}`, stretch]),
  );
  for (const { shape, filled } of distinct.values()) {
    for (const series of shape.series.filter((_, column) => filled[column] === '1')) {
      const [aggregate] = series.split(':', 1);
      const from = series.slice(aggregate.length + 1);
      stored.set(`${shape.sampleMs} ${series}`, { sampleMs: shape.sampleMs, from, aggregate });
    }
  }
  const without = layout.inputs.filter(
    (input) => !stored.has(`${layout.sampleMs} ${seriesOf(input)}`) && !enteredTags.has(input.from),
  );
  const storedList = [...stored.values()];
  const inUse = new Set(layout.inputs.map((input) => input.from));
  // Names are not stored, so a changed `from` shows only as a series that no input reads.
  const orphans = storedList.filter(({ from }) => !inUse.has(from));
  return {
    ...extentOf(readable, layout.sampleMs, window),
    withoutHistory: without.map((input) => input.name),
    storedOtherwise: without.flatMap(({ name, from }) => {
      const other =
        storedList.find((series) => series.from === from) ??
        orphans.find((series) => series.from === name) ??
        (without.length === 1 && orphans.length === 1 ? orphans[0] : undefined);
      return other ? [{ name, ...other }] : [];
    }),
  };
}

const isReadable = ({ columns }: Stretch): boolean => columns.some((column) => column >= 0);

/** All that is stored for the asset, the one that wins a merge last. */
function stretchesOf(
  database: Database,
  recent: RecentIndex,
  layout: FrameLayout,
  { fromMs = -Number.MAX_VALUE, toMs = Number.MAX_VALUE }: TimeRange = {},
): Stretch[] {
  const selectBlocks = database.prepare<[number, number, number], BlockHeader>(
    `${SELECT_BLOCKS} INDEXED BY blocks_by_shape WHERE shape = ? AND first_ms <= ? AND last_ms >= ?
     AND origin BETWEEN ${LIVE} AND ${LAST_IMPORT}`,
  );
  recent.refresh();
  return storedShapes(database, 'asset', layout.name)
    .flatMap((shape): (Stretch & { id: number })[] => {
      const columns = columnsFor(layout, shape);
      const wanted = new Set(columns);
      const compacted = selectBlocks.all(shape.id, toMs, fromMs).map((header) => ({
        ...header,
        shape,
        columns,
        load: () => readBlock(database, header, wanted),
      }));
      const arrivals = readRecent(database, shape, recent.forget(shape));
      const uncompacted = blocksOfArrivals(arrivals, shape).map((block) => ({
        id: Number.MAX_SAFE_INTEGER,
        shape,
        columns,
        origin: LIVE,
        firstMs: block.timesMs[0],
        lastMs: block.timesMs[block.timesMs.length - 1],
        frames: block.timesMs.length,
        filled: filledMask(block),
        load: () => block,
      }));
      return [...compacted, ...uncompacted];
    })
    .sort((a, b) => a.origin - b.origin || a.id - b.id);
}
