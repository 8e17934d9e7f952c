import { columnOf, type Table } from '../table.js';
import { SteadyDetector } from './detector.js';
import { type LearnerSize, NoiseLearner } from './noise-learner.js';
import { Pace } from './pace.js';
import type { Limits, SteadyModel, SteadySettings } from './settings.js';
import { TagWindow } from './tag-window.js';

const OFFLINE: LearnerSize = { samples: 8192, memoryWindows: Infinity };
/** With fewer windows of history than this, learning online does better. */
const LEAST_WINDOWS = 5;

export interface SteadyHistory {
  readonly table: Table;
  /** 1 for each row in which the asset was running. */
  readonly usable: Uint8Array;
  readonly sampleMs: number;
}

/** Fits the limits of the `auto` tags, and counts what they make of the history. */
export function trainSteady(settings: SteadySettings, history: SteadyHistory): SteadyModel {
  const autoTags = settings.tags.filter(({ maxStdDev }) => maxStdDev === 'auto');
  const tags = autoTags.flatMap(({ tag }) => {
    const limits = trainTag(columnOf(history.table, tag), settings, history, autoTags.length);
    return limits ? [{ tag, limits }] : [];
  });
  const spacingMs = usualSpacingMs(history.table.timesMs);
  return {
    tags,
    frames: countVerdicts(settings, { tags }, history),
    ...(spacingMs > history.sampleMs && { sparseRowsMs: spacingMs }),
  };
}

function trainTag(
  column: Float64Array,
  settings: SteadySettings,
  { table, usable, sampleMs }: SteadyHistory,
  autoTagCount: number,
): Limits | undefined {
  const pace = new Pace(settings, sampleMs);
  const window = new TagWindow();
  const learner = new NoiseLearner(OFFLINE, pace.windowMs / sampleMs, autoTagCount);
  const shape = { frames: 1, driftPerNoise: 0, shiftPerNoise: 0 };
  let fullWindows = 0;
  for (let row = 0; row < column.length; row++) {
    const isGood = usable[row] !== 0 && Number.isFinite(column[row]);
    if (!pace.follows(table.timesMs[row]) || !isGood) window.clear();
    if (!isGood) continue;
    window.push(table.timesMs[row], column[row], pace);
    learner.learn(column[row], window);
    if (!window.isFull) continue;
    fullWindows += 1 / window.frames;
    if (window.frames < shape.frames) continue;
    shape.frames = window.frames;
    shape.driftPerNoise = window.driftPerNoise;
    shape.shiftPerNoise = window.shiftPerNoise;
  }
  return fullWindows >= LEAST_WINDOWS ? learner.fit(shape) : undefined;
}

function countVerdicts(
  settings: SteadySettings,
  model: Pick<SteadyModel, 'tags'>,
  { table, usable, sampleMs }: SteadyHistory,
): SteadyModel['frames'] {
  const names = settings.tags.map(({ tag }) => tag);
  const columns = names.map((tag) => columnOf(table, tag));
  const slotOf = (tag: string): number => names.indexOf(tag);
  const detector = new SteadyDetector(settings, model, { slotOf, sampleMs });
  const values = new Float64Array(names.length);
  const frames = { running: 0, steady: 0, unknown: 0 };
  for (let row = 0; row < usable.length; row++) {
    for (let slot = 0; slot < columns.length; slot++) {
      values[slot] = usable[row] ? columns[slot][row] : Number.NaN;
    }
    const verdict = detector.step(table.timesMs[row], values);
    if (usable[row]) frames.running++;
    if (usable[row] && verdict === null) frames.unknown++;
    if (verdict) frames.steady++;
  }
  return frames;
}

/** The median time between rows. */
function usualSpacingMs(timesMs: Float64Array): number {
  const stepsMs = timesMs.subarray(1).map((timeMs, row) => timeMs - timesMs[row]);
  return stepsMs.sort()[stepsMs.length >> 1] ?? 0;
}
