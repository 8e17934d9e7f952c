import { describeBenchmark } from '../analytics/benchmark/describe.js';
import { trainBenchmark } from '../analytics/benchmark/train.js';
import { describeMonitor, trainMonitor } from '../analytics/monitor/train.js';
import { describeSteady, SteadyDetector, trainSteady } from '../analytics/steady/index.js';
import type { OnProgress } from '../analytics/table.js';
import { type AssetDefinition, tagContext } from './definition.js';
import { describeHistory } from './describe-history.js';
import { compileLimit } from './limits.js';
import { BENCHMARK_PART, FROZEN_PART, monitorPart, STEADY_PART } from './model-parts.js';
import { labOnlySlots } from './monitor-stage.js';
import type { TrainingTable } from './training-table.js';

export const DEFAULT_SEED = 1;

export interface AssetTraining {
  /** By part. */
  readonly models: Map<string, unknown>;
  /** By part, what history still lacks for the models that could not be trained. */
  readonly waitingFor: Map<string, string>;
  /** What was found, for an engineer to read. */
  readonly findings: string[];
}

export interface TrainingOptions {
  readonly seed: number;
  /** Left out, every monitor is trained. */
  readonly monitorParts?: readonly string[];
  readonly onProgress: OnProgress;
}

/** History in, models out: the same for the same seed. */
export function trainAsset(
  asset: AssetDefinition,
  history: TrainingTable,
  { seed, monitorParts, onProgress }: TrainingOptions,
): AssetTraining {
  const { benchmark, sampleMs } = asset;
  const { table } = history;
  const training: AssetTraining = {
    models: new Map([[FROZEN_PART, history.frozen.model]]),
    waitingFor: new Map(),
    findings: describeHistory(asset, history),
  };
  const record = <Model extends object>(
    part: string,
    result: Model | { waitingFor: string },
    describe: (model: Model) => string[],
  ): void => {
    if ('waitingFor' in result) training.waitingFor.set(part, result.waitingFor);
    else training.models.set(part, result);
    const lines =
      'waitingFor' in result ? [`Not trained. Waiting for ${result.waitingFor}`] : describe(result);
    training.findings.push('', `${part}:`, ...lines.map((line) => `  ${line}`));
  };
  const monitors = asset.monitors.filter(
    ({ name }) => monitorParts?.includes(monitorPart(name)) ?? true,
  );
  const jobCount = monitors.length + (benchmark ? 1 : 0);
  const progressOf =
    (job: number): OnProgress =>
    (done) =>
      onProgress((job + done) / jobCount);

  const steady = markSteady(asset, history);
  if (steady.model) record(STEADY_PART, steady.model, () => steady.findings);
  if (benchmark) {
    const usable = { table, usable: steady.rows, sampleMs, limits: asset.limits.map(compileLimit) };
    record(BENCHMARK_PART, trainBenchmark(benchmark, usable, seed, progressOf(0)), (model) =>
      describeBenchmark(benchmark, model, tagContext(asset).unitOf),
    );
  }
  monitors.forEach(({ name, settings }, index) => {
    const usable = { table, usable: stepRows(history, labOnlySlots(asset, settings)), sampleMs };
    const result = trainMonitor(
      settings,
      usable,
      seed,
      progressOf(jobCount - monitors.length + index),
    );
    record(monitorPart(name), result, (state) => describeMonitor(settings, state));
  });
  return training;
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
