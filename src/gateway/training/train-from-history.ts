import type { AssetDefinition } from '../../asset/definition.js';
import { fitKeys } from '../../asset/model-parts.js';
import { DEFAULT_SEED, type TrainingOptions, trainAsset } from '../../asset/train-asset.js';
import type { RawHistory } from '../../asset/training-table.js';
import type { HistoryReader } from '../../store/history.js';
import type { NewModel } from '../../store/models.js';
import { trainingHistory } from './training-history.js';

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
  const raw = trainingHistory(history, asset, options.resetAtMs);
  const training = trainFromFrames(asset, raw, options);
  if (raw.leftOut) training.findings.splice(1, 0, raw.leftOut);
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
