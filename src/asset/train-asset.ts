import { describeBenchmark } from '../analytics/benchmark/describe.js';
import { trainBenchmark } from '../analytics/benchmark/train.js';
import { describeMonitor, trainMonitor } from '../analytics/monitor/train.js';
import { describeSteady, SteadyDetector, trainSteady } from '../analytics/steady/index.js';
import type { OnProgress } from '../analytics/table.js';
import { type AssetDefinition, tagContext } from './definition.js';
import { describeEstimator } from './describe-estimator.js';
import { describeHistory } from './describe-history.js';
import { compileLimit } from './limits.js';
import {
  type AssetModels,
  BENCHMARK_PART,
  estimatorPart,
  FROZEN_PART,
  monitorPart,
  STEADY_PART,
} from './model-parts.js';
import { labOnlySlots } from './monitor-stage.js';
import {
  estimatorHistory,
  type ResultsUsed,
  resultsUsed,
  trainEstimator,
} from './train-estimator.js';
import { buildTrainingTable, type RawHistory, type TrainingTable } from './training-table.js';

export const DEFAULT_SEED = 1;

export interface AssetTraining {
  /** By part. */
  readonly models: Map<string, unknown>;
  /** By part, what history still lacks for the models that could not be trained. */
  readonly waitingFor: Map<string, string>;
  /** What was found, for an engineer to read. */
  readonly findings: string[];
  /** Of the frames that were used. */
  readonly timesMs: Float64Array;
}

export interface TrainingOptions {
  readonly seed: number;
  /** Left out, every part is trained. Frozen sensors and steady state always are. */
  readonly parts?: readonly string[];
  /** Asked for each soft sensor and classifier, once its results are known. */
  readonly isWorthTraining?: (part: string, results: ResultsUsed) => boolean;
  /** For estimates that are read as tags, where this training makes no model of them. */
  readonly inUse?: AssetModels;
  readonly onProgress: OnProgress;
}

/** History in, models out: the same for the same seed. */
export function trainAsset(
  asset: AssetDefinition,
  raw: RawHistory,
  { seed, parts, isWorthTraining, inUse, onProgress }: TrainingOptions,
): AssetTraining {
  const { sampleMs } = asset;
  const isWanted = (part: string): boolean => parts?.includes(part) ?? true;
  const benchmark = isWanted(BENCHMARK_PART) ? asset.benchmark : undefined;
  const monitors = asset.monitors.filter(({ name }) => isWanted(monitorPart(name)));
  const estimators = asset.estimators.filter((each) => isWanted(estimatorPart(each)));
  const outcomes = new Outcomes(
    monitors.length + estimators.length + (benchmark ? 1 : 0),
    onProgress,
  );
  const trainEstimators = (history: TrainingTable): void => {
    for (const estimator of estimators.splice(0)) {
      const [part, usable] = [
        estimatorPart(estimator),
        estimatorHistory(asset, estimator, history),
      ];
      if (isWorthTraining?.(part, resultsUsed(usable)) === false) continue;
      const result = trainEstimator(estimator, usable, seed, outcomes.nextJob());
      outcomes.record(part, result, (model) => describeEstimator(estimator, model));
    }
  };
  const history = buildTrainingTable(asset, raw, (part, measured) => {
    trainEstimators(measured);
    return outcomes.models.get(part) ?? inUse?.get(part)?.body;
  });
  const { table } = history;
  const { models, waitingFor } = outcomes;
  if (table.timesMs.length === 0)
    return { models, waitingFor, findings: ['No history'], timesMs: table.timesMs };
  models.set(FROZEN_PART, history.frozen.model);
  const steady = markSteady(asset, history);
  if (steady.model) outcomes.record(STEADY_PART, steady.model, () => steady.findings);
  if (benchmark) {
    const usable = { table, usable: steady.rows, sampleMs, limits: asset.limits.map(compileLimit) };
    const result = trainBenchmark(benchmark, usable, seed, outcomes.nextJob());
    outcomes.record(BENCHMARK_PART, result, (model) =>
      describeBenchmark(benchmark, model, tagContext(asset).unitOf),
    );
  }
  for (const { name, settings } of monitors) {
    const usable = { table, usable: stepRows(history, labOnlySlots(asset, settings)), sampleMs };
    const result = trainMonitor(settings, usable, seed, outcomes.nextJob());
    outcomes.record(monitorPart(name), result, (state) => describeMonitor(settings, state));
  }
  trainEstimators(history);
  const findings = [...describeHistory(asset, history), ...outcomes.findings];
  return { models, waitingFor, findings, timesMs: table.timesMs };
}

/** Collects what each part's training gave, and shares the progress among them. */
class Outcomes {
  readonly models = new Map<string, unknown>();
  readonly waitingFor = new Map<string, string>();
  readonly findings: string[] = [];
  readonly #jobCount: number;
  readonly #onProgress: OnProgress;
  #jobsBegun = 0;

  constructor(jobCount: number, onProgress: OnProgress) {
    this.#jobCount = jobCount;
    this.#onProgress = onProgress;
  }

  nextJob(): OnProgress {
    const job = this.#jobsBegun++;
    return (done) => this.#onProgress((job + done) / this.#jobCount);
  }

  record<Model extends object>(
    part: string,
    result: Model | { waitingFor: string },
    describe: (model: Model) => string[],
  ): void {
    if ('waitingFor' in result) this.waitingFor.set(part, result.waitingFor);
    else this.models.set(part, result);
    const lines =
      'waitingFor' in result ? [`Not trained. Waiting for ${result.waitingFor}`] : describe(result);
    this.findings.push('', `${part}:`, ...lines.map((line) => `  ${line}`));
  }
}

/** Marks the rows that the live detector would call steady. */
export function markSteady(
  { steady, sampleMs }: AssetDefinition,
  { table, running }: TrainingTable,
): { rows: Uint8Array; model?: object; findings: string[] } {
  if (!steady || steady.tags.length === 0) return { rows: running, findings: [] };
  const model = trainSteady(steady, { table, usable: running, sampleMs });
  const tags = steady.tags.map(({ tag }) => tag);
  const columns = tags.map((tag) => table.columns.get(tag) as Float64Array);
  const detector = new SteadyDetector(steady, model, {
    slotOf: (tag) => tags.indexOf(tag),
    sampleMs,
  });
  const values = new Float64Array(tags.length);
  const rows = new Uint8Array(running.length);
  for (let row = 0; row < rows.length; row++) {
    if (!running[row]) continue;
    for (let slot = 0; slot < columns.length; slot++) values[slot] = columns[slot][row];
    rows[row] = detector.step(table.timesMs[row], values) ? 1 : 0;
  }
  return { rows, model, findings: describeSteady(steady, model) };
}

function stepRows({ watched, freshRows }: TrainingTable, labSlots: readonly number[]): Uint8Array {
  if (labSlots.length === 0) return watched;
  const rows = new Uint8Array(watched.length);
  for (const slot of labSlots) for (const row of freshRows.get(slot) ?? []) rows[row] = 1;
  return rows;
}
