import type { Comparison } from '../../analytics/soft-sensor/comparisons.js';
import type { SoftSensorModel } from '../../analytics/soft-sensor/model.js';
import type { SoftSensorSettings } from '../../analytics/soft-sensor/settings.js';
import { SoftSensor } from '../../analytics/soft-sensor/soft-sensor.js';
import { columnOf } from '../../analytics/table.js';
import type { AssetDefinition, EstimatorDefinition } from '../../asset/definition.js';
import { estimatorPart } from '../../asset/model-parts.js';
import type { TrainingTable } from '../../asset/training-table.js';
import type { SoftSensorStudy } from '../../web/report/study.js';
import type { FittingModels } from '../stored-models.js';

export function studySoftSensors(
  asset: AssetDefinition,
  history: TrainingTable,
  { models, versions }: FittingModels,
): SoftSensorStudy[] {
  return asset.estimators.flatMap((estimator) => {
    if (estimator.kind !== 'soft-sensors') return [];
    const { name, settings } = estimator;
    const provenance = versions.get(estimatorPart(estimator));
    if (!provenance) return { name, settings };
    const model = models.get(estimatorPart(estimator))?.body as SoftSensorModel;
    const later = compareAfter(provenance.toMs, estimator, model, history);
    return { name, settings, trained: { model, provenance, later } };
  });
}

/** The sensor starts a little earlier, so that its lags are full. */
function compareAfter(
  afterMs: number,
  estimator: EstimatorDefinition & { settings: SoftSensorSettings },
  model: SoftSensorModel,
  { table, running, results }: TrainingTable,
): Comparison[] {
  const { inputs } = estimator.settings;
  const { sampleMs, terms } = model;
  const fromMs = afterMs - sampleMs * Math.max(...terms.map(({ farthest }) => farthest));
  const own = results.get(estimatorPart(estimator)) ?? [];
  const resultAt = new Map(own.map(({ sampledAtMs, value }) => [sampledAtMs, Number(value)]));
  const slotOf = (tag: string): number => inputs.indexOf(tag);
  const sensor = new SoftSensor(estimator.settings, model, { sampleMs, slotOf });
  const columns = inputs.map((tag) => columnOf(table, tag));
  const values = new Float64Array(inputs.length);
  const comparisons: Comparison[] = [];
  table.timesMs.forEach((timeMs, row) => {
    if (timeMs < fromMs || !running[row]) return;
    const result = resultAt.get(timeMs);
    if (result !== undefined) sensor.noteResult({ sampledAtMs: timeMs, value: result });
    for (const [slot, column] of columns.entries()) values[slot] = column[row];
    const { value, high } = sensor.step(timeMs, values);
    if (timeMs <= afterMs || result === undefined || value === null || high === null) return;
    comparisons.push({ timeMs, result, value, reach: high - value });
  });
  return comparisons;
}
