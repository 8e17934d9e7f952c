import { type AssetDefinition, tagsBySlot } from '../asset/definition.js';
import { fitKeys } from '../asset/model-parts.js';
import { durationText, isoTime } from '../asset/time-text.js';
import { DEFAULT_SEED, type TrainingOptions, trainAsset } from '../asset/train-asset.js';
import type { RawHistory } from '../asset/training-table.js';
import type { HistoryReader } from '../store/history.js';
import type { NewModel } from '../store/models.js';

/** Bounds training's memory at 8 bytes a value. Past it, the newest frames are used. */
const MAX_TRAINING_VALUES = 30_000_000;

export interface HistoryTrainingOptions extends Omit<TrainingOptions, 'seed'> {
  readonly seed?: number;
  readonly nowMs: number;
  readonly automatic: boolean;
}

export interface HistoryTraining {
  readonly models: readonly NewModel[];
  readonly waitingFor: ReadonlyMap<string, string>;
  readonly findings: string[];
}

/** Trains an asset on the newest span of its history. It stores nothing. */
export function trainFromHistory(
  history: HistoryReader,
  asset: AssetDefinition,
  options: HistoryTrainingOptions & { readonly resetAtMs?: number },
): HistoryTraining {
  const { resetAtMs = Number.NEGATIVE_INFINITY } = options;
  const { frameCount, firstMs = 0, lastMs = 0 } = history.summary(asset);
  const framesThatFit = Math.floor(MAX_TRAINING_VALUES / tagsBySlot(asset).length);
  const memorySpanMs = frameCount > framesThatFit ? framesThatFit * asset.sampleMs : Infinity;
  const spanMs = Math.min(asset.training.spanMs, memorySpanMs);
  const range = { fromMs: Math.max(resetAtMs, lastMs - spanMs + 1), toMs: lastMs };
  const mostFrames = Math.min(frameCount, Math.ceil(spanMs / asset.sampleMs));
  const training = trainFromFrames(
    asset,
    { mostFrames, frames: () => history.frames(asset, range) },
    options,
  );
  if (firstMs < range.fromMs) {
    let bound = `training.span (${durationText(spanMs)})`;
    if (spanMs === memorySpanMs) bound = `the limit of ${MAX_TRAINING_VALUES} values`;
    if (range.fromMs === resetAtMs)
      bound = `the reset at ${isoTime(resetAtMs)}, which --undo-reset lifts`;
    training.findings.splice(
      1,
      0,
      `Older frames, back to ${isoTime(firstMs)}, are left out by ${bound}`,
    );
  }
  return training;
}

export function trainFromFrames(
  asset: AssetDefinition,
  history: RawHistory,
  { seed = DEFAULT_SEED, nowMs, automatic, ...options }: HistoryTrainingOptions,
): HistoryTraining {
  const { models, waitingFor, findings, timesMs } = trainAsset(asset, history, {
    ...options,
    seed,
  });
  const keys = fitKeys(asset);
  const provenance = {
    asset: asset.name,
    trainedAtMs: nowMs,
    fromMs: timesMs[0],
    toMs: timesMs[timesMs.length - 1],
    frameCount: timesMs.length,
    automatic,
  };
  return {
    models: [...models].map(([part, body]) => ({
      ...provenance,
      part,
      fitKey: keys.get(part) ?? '',
      body,
    })),
    waitingFor,
    findings,
  };
}
