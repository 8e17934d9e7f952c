import { estimatorPart, FROZEN_PART, STEADY_PART } from '../../asset/model-parts.js';
import type { ResultsUsed } from '../../asset/train-estimator.js';
import type { HistoryReader } from '../../store/history.js';
import type { ModelStore } from '../../store/models.js';
import { loadFittingModels } from '../stored-models.js';
import type { TrainingOrder, TrainingOutcome } from './background-trainer.js';
import { trainFromHistory } from './train-from-history.js';

/** Trains the parts that the daemon asked for, and stores those that it made. */
export function fillOrder(
  { asset, parts }: TrainingOrder,
  history: HistoryReader,
  store: ModelStore,
  nowMs: number,
): TrainingOutcome {
  const fitting = loadFittingModels(store, asset, { use: 'released' });
  const isWorthTraining = (part: string, { resultCount, resultsDigest }: ResultsUsed): boolean => {
    const newest = fitting.newest.get(part);
    const known = newest && (store.body(newest) as ResultsUsed);
    // Without this, a version that was rolled back would be made again.
    if (known?.resultsDigest === resultsDigest) return false;
    return !known || !fitting.models.has(part) || 2 * resultCount >= known.resultCount;
  };
  const { models, waitingFor } = trainFromHistory(history, asset, {
    resetAtMs: store.resetAtMs(asset.name),
    inUse: fitting.models,
    parts,
    isWorthTraining,
    nowMs,
    automatic: true,
    onProgress: () => {},
  });
  // A new model restarts the windows of its analytic, so these two come only with what rests on them.
  const bases = [FROZEN_PART, STEADY_PART];
  const estimators = asset.estimators.map(estimatorPart);
  const made = models.filter(({ part }) => !bases.includes(part));
  const needsBases = made.some(({ part }) => !estimators.includes(part));
  if (made.length > 0) store.add(needsBases || !fitting.models.has(FROZEN_PART) ? models : made);
  return { asset: asset.name, waitingFor: [...waitingFor] };
}
