import { cleanHistory, keepRows } from '../../analytics/benchmark/cleaning.js';
import type { Guidance } from '../../analytics/benchmark/guidance.js';
import type { BenchmarkModel } from '../../analytics/benchmark/model.js';
import type { ClassifierModel } from '../../analytics/classifier/model.js';
import type { MonitorState } from '../../analytics/monitor/monitor.js';
import type { Verdict } from '../../analytics/monitor/verdict.js';
import type { OnProgress } from '../../analytics/table.js';
import type { AssetDefinition } from '../../asset/definition.js';
import { compileLimit } from '../../asset/limits.js';
import {
  type AssetModels,
  BENCHMARK_PART,
  estimatorPart,
  monitorPart,
} from '../../asset/model-parts.js';
import { AssetPipeline } from '../../asset/pipeline.js';
import { buildTrainingTable, type RawHistory } from '../../asset/training-table.js';
import type { HistoryReader } from '../../store/history.js';
import type { ModelStore } from '../../store/models.js';
import type { AssetStudy, BenchmarkStudy, MonitorStudy } from '../../web/report/study.js';
import { type FittingModels, loadFittingModels } from '../stored-models.js';
import { trainingHistory } from '../training/training-history.js';
import { GuidanceLog, VerdictLog } from './logs.js';
import { studySoftSensors } from './soft-sensors.js';
import { testPeriodOf } from './test-period.js';

const PROGRESS_ROWS = 10_000;

/** Replays an asset's history through its stored models, as the daemon would have. */
export function studyAsset(
  asset: AssetDefinition,
  reader: HistoryReader,
  store: ModelStore,
  onProgress: OnProgress,
): AssetStudy {
  // An engineer reads the report to decide on approval, so it shows the advice that awaits it.
  const fitting = loadFittingModels(store, asset, { use: 'newest' });
  const raw = trainingHistory(reader, asset, store.resetAtMs(asset.name));
  const history = buildTrainingTable(asset, raw, (part) => fitting.models.get(part)?.body);
  const logs = replay(asset, raw, history.table.timesMs, fitting.models, onProgress);
  const monitors = [...logs.verdicts].flatMap(([name, { scores, episodes }]) => {
    const provenance = fitting.versions.get(monitorPart(name));
    const state = fitting.models.get(monitorPart(name))?.body as MonitorState;
    const study: MonitorStudy | undefined = provenance && { state, provenance, scores, episodes };
    return study ? [[name, study] as const] : [];
  });
  const study = {
    asset,
    history,
    notices: [...fitting.refusals, ...(raw.leftOut ? [`${raw.leftOut}.`] : [])],
    steady: logs.steady,
    monitors: new Map(monitors),
    classifiers: studyClassifiers(asset, fitting),
    softSensors: studySoftSensors(asset, history, fitting),
  };
  return { ...study, benchmark: logs.guidance && studyBenchmark(study, fitting, logs.guidance) };
}

function replay(
  asset: AssetDefinition,
  raw: RawHistory,
  timesMs: Float64Array,
  models: AssetModels,
  onProgress: OnProgress,
): { steady: Float32Array; guidance?: GuidanceLog; verdicts: Map<string, VerdictLog> } {
  const steady = new Float32Array(timesMs.length);
  const guidance =
    asset.benchmark && new GuidanceLog(timesMs.length, asset.benchmark.conditions[0].tag);
  const trained = asset.monitors.filter(({ name }) => models.has(monitorPart(name)));
  const verdicts = new Map(
    trained.map(({ name }) => [name, new VerdictLog(timesMs, asset.sampleMs)]),
  );
  const verdictsByTopic = new Map([...verdicts].map(([name, log]) => [`monitors/${name}`, log]));
  // A trial would hide the advice of every second block.
  const pipeline = new AssetPipeline({ ...asset, trial: undefined, monitors: trained }, models);
  let row = 0;
  for (const frame of raw.frames()) {
    // A running daemon may have stored more since the table was built.
    if (frame.timeMs !== timesMs[row]) continue;
    for (const { subtopic, shown } of pipeline.step(frame).displays) {
      if (subtopic === 'state') {
        steady[row] = Number((shown as { steady: boolean | null }).steady ?? Number.NaN);
      } else if (subtopic === 'guidance') guidance?.add(row, shown as Guidance);
      else verdictsByTopic.get(subtopic)?.add(row, shown as Verdict);
    }
    if (++row % PROGRESS_ROWS === 0) onProgress(row / timesMs.length);
  }
  return { steady, guidance, verdicts };
}

function studyClassifiers(
  { estimators }: AssetDefinition,
  { models, versions }: FittingModels,
): AssetStudy['classifiers'] {
  const trained = estimators.flatMap((estimator) => {
    const provenance = versions.get(estimatorPart(estimator));
    const model = models.get(estimatorPart(estimator))?.body as ClassifierModel;
    return estimator.kind === 'classifiers' && provenance
      ? [[estimator.name, { model, provenance }] as const]
      : [];
  });
  return new Map(trained);
}

function studyBenchmark(
  { asset, history, steady }: AssetStudy,
  { models, versions }: FittingModels,
  log: GuidanceLog,
): BenchmarkStudy | undefined {
  const settings = asset.benchmark;
  const [trained, provenance] = [models.get(BENCHMARK_PART), versions.get(BENCHMARK_PART)];
  if (!settings || !trained || !provenance) return undefined;
  const judged = asset.steady && asset.steady.tags.length > 0;
  const usable = {
    table: history.table,
    usable: judged ? new Uint8Array(steady) : history.running,
    sampleMs: asset.sampleMs,
    limits: asset.limits.map(compileLimit),
  };
  const { rows, withinLimits } = cleanHistory(settings, usable);
  const stored = {
    settings,
    model: trained.body as BenchmarkModel,
    provenance,
    released: settings.release === 'auto' || provenance.approval > 0,
    rows: keepRows(rows, (row) => withinLimits[row] === 1),
    shown: log.shown,
  };
  return { ...stored, test: testPeriodOf(asset, stored, usable) };
}
