import { trainClassifier } from '../analytics/classifier/train.js';
import type { EstimatorHistory } from '../analytics/estimator.js';
import { trainSoftSensor } from '../analytics/soft-sensor/train.js';
import type { OnProgress } from '../analytics/table.js';
import type { AssetDefinition, EstimatorDefinition } from './definition.js';
import { estimatorPart } from './model-parts.js';
import type { TrainingTable } from './training-table.js';

/** Stored with each model, so that the daemon can tell whether training again could help. */
export interface ResultsUsed {
  readonly resultCount: number;
  /** Changes with any result. */
  readonly resultsDigest: number;
}

export function estimatorHistory(
  { sampleMs }: AssetDefinition,
  estimator: EstimatorDefinition,
  { table, running, results }: TrainingTable,
): EstimatorHistory<number | string> {
  return { table, usable: running, sampleMs, results: results.get(estimatorPart(estimator)) ?? [] };
}

export function resultsUsed({ results }: EstimatorHistory<number | string>): ResultsUsed {
  let digest = 0;
  for (const { sampledAtMs, value } of results) {
    const text = `${sampledAtMs} ${value}`;
    for (let at = 0; at < text.length; at++)
      digest = (Math.imul(digest, 31) + text.charCodeAt(at)) | 0;
  }
  return { resultCount: results.length, resultsDigest: digest };
}

export function trainEstimator(
  { kind, settings }: EstimatorDefinition,
  history: EstimatorHistory<number | string>,
  seed: number,
  onProgress: OnProgress,
): ResultsUsed | { waitingFor: string } {
  const trained =
    kind === 'classifiers'
      ? trainClassifier(settings, history, seed, onProgress)
      : trainSoftSensor(settings, history as EstimatorHistory<number>, seed, onProgress);
  return 'waitingFor' in trained ? trained : { ...trained, ...resultsUsed(history) };
}
