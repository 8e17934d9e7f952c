import type { LabSample } from '../analytics/estimator.js';
import type { FrozenModel } from '../analytics/frozen/detector.js';
import { findFrozen } from '../analytics/frozen/find.js';
import type { Table } from '../analytics/table.js';
import { type AssetDefinition, measuredTags, tagContext, tagsBySlot } from './definition.js';
import { Estimating } from './estimating.js';
import type { Frame } from './frame.js';
import { FrameDeriver, type ModelSteps } from './frame-deriver.js';
import { estimatorPart } from './model-parts.js';
import { TargetResults } from './target-results.js';

/** Raw frames in time order. `frames` may be called more than once. */
export interface RawHistory {
  readonly mostFrames: number;
  frames(): Iterable<Frame>;
}

export interface FrozenStretch {
  readonly tag: string;
  readonly value: number;
  readonly fromMs: number;
  readonly toMs: number;
  readonly frameCount: number;
}

/** History as the analytics see it: ranges, frozen sensors and formulas applied. */
export interface TrainingTable {
  readonly table: Table;
  /** By row, 1 where the asset was known to be running. */
  readonly running: Uint8Array;
  /** The same, less the rows of known operations. */
  readonly watched: Uint8Array;
  /** By the slot of each lab tag, the rows in which it has a new result, but for stops. */
  readonly freshRows: ReadonlyMap<number, readonly number[]>;
  /** By the part of each soft sensor and classifier, the results of its target while running. */
  readonly results: ReadonlyMap<string, readonly LabSample<number | string>[]>;
  readonly frozen: { readonly model: FrozenModel; readonly stretches: readonly FrozenStretch[] };
}

/** Given the table with its estimates still empty, gives a part's model, if it has one. */
export type ModelFor = (part: string, table: TrainingTable) => unknown;

/** `modelFor` is asked for the estimators that are read as tags. */
export function buildTrainingTable(
  asset: AssetDefinition,
  history: RawHistory,
  modelFor: ModelFor = () => undefined,
): TrainingTable {
  const columns = tagsBySlot(asset).map(() => new Float64Array(history.mostFrames));
  const believed = fillColumns(asset, history, columns);
  const { timesMs } = believed.table;
  const found = findFrozen(measuredTags(asset), {
    table: believed.table,
    usable: believed.running,
    sampleMs: asset.sampleMs,
  });
  const stretches = found.stretches.map(({ tag, value, fromRow, toRow }) => ({
    tag,
    value,
    fromMs: timesMs[fromRow],
    toMs: timesMs[toRow],
    frameCount: toRow - fromRow + 1,
  }));
  const frozen = { model: found.model, stretches };
  const derivedAgain = (estimate?: ModelSteps['estimate']): TrainingTable => {
    const blankFrozen = blankStretches(asset, stretches);
    return { ...fillColumns(asset, history, columns, { blankFrozen, estimate }), frozen };
  };
  // Formulas over a frozen tag must lose their values too.
  const measured = stretches.length === 0 ? { ...believed, frozen } : derivedAgain();
  if (asset.estimates.length === 0 || timesMs.length === 0) return measured;
  const estimators = asset.estimates.map(({ estimator }) => ({
    results: new TargetResults(asset, estimator),
    estimating: new Estimating(asset, estimator, modelFor(estimatorPart(estimator), measured)),
  }));
  return derivedAgain((frame) => {
    for (const { results, estimating } of estimators) {
      estimating.noteResults(results.in(frame));
      estimating.step(frame);
    }
  });
}

function fillColumns(
  asset: AssetDefinition,
  history: RawHistory,
  columns: readonly Float64Array[],
  steps?: ModelSteps,
): Omit<TrainingTable, 'frozen'> {
  const tags = tagsBySlot(asset);
  const deriver = new FrameDeriver(asset, steps);
  const timesMs = new Float64Array(history.mostFrames);
  const running = new Uint8Array(history.mostFrames);
  const watched = new Uint8Array(history.mostFrames);
  const labs = tags.flatMap((tag, slot) => (tag.lab ? [{ slot, rows: [] as number[] }] : []));
  const targets = asset.estimators.map((estimator) => ({
    part: estimatorPart(estimator),
    finder: new TargetResults(asset, estimator),
    found: [] as LabSample<number | string>[],
  }));
  let rowCount = 0;
  for (const raw of history.frames()) {
    if (rowCount === history.mostFrames) break;
    const frame = deriver.derive(raw);
    timesMs[rowCount] = frame.timeMs;
    running[rowCount] = frame.running ? 1 : 0;
    watched[rowCount] = frame.running && frame.operation === undefined ? 1 : 0;
    for (let slot = 0; slot < columns.length; slot++) columns[slot][rowCount] = frame.values[slot];
    for (const { slot, rows } of labs)
      if (frame.fresh[slot] && frame.running !== false) rows.push(rowCount);
    for (const { finder, found } of targets) {
      for (const { sampledAtMs, value } of finder.in(frame))
        if (frame.running && value !== null) found.push({ sampledAtMs, value });
    }
    rowCount++;
  }
  return {
    table: {
      timesMs: timesMs.subarray(0, rowCount),
      columns: new Map(tags.map(({ name }, slot) => [name, columns[slot].subarray(0, rowCount)])),
    },
    running: running.subarray(0, rowCount),
    watched: watched.subarray(0, rowCount),
    freshRows: new Map(labs.map(({ slot, rows }) => [slot, rows])),
    results: new Map(targets.map(({ part, found }) => [part, found])),
  };
}

function blankStretches(
  asset: AssetDefinition,
  stretches: readonly FrozenStretch[],
): ModelSteps['blankFrozen'] {
  const { slotOf } = tagContext(asset);
  const upcoming = stretches.toSorted((a, b) => b.fromMs - a.fromMs);
  const frozenUntilMs = new Float64Array(asset.inputs.length).fill(Number.NEGATIVE_INFINITY);
  return (timeMs, values) => {
    for (let next = upcoming.at(-1); next && next.fromMs <= timeMs; next = upcoming.at(-1)) {
      frozenUntilMs[slotOf(next.tag)] = next.toMs;
      upcoming.pop();
    }
    for (let slot = 0; slot < frozenUntilMs.length; slot++) {
      if (timeMs <= frozenUntilMs[slot]) values[slot] = Number.NaN;
    }
  };
}
