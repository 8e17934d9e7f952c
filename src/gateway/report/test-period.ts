import type { BenchmarkHistory } from '../../analytics/benchmark/cleaning.js';
import { Guide } from '../../analytics/benchmark/guide.js';
import { trainBenchmark } from '../../analytics/benchmark/train.js';
import { columnOf } from '../../analytics/table.js';
import { type AssetDefinition, tagContext, tagsBySlot } from '../../asset/definition.js';
import { DEFAULT_SEED } from '../../asset/train-asset.js';
import type { BenchmarkStudy, TestPeriod } from '../../web/report/study.js';
import { GuidanceLog } from './logs.js';

const EARLIER_SHARE = 0.7;
/** With this share of history after the stored model's, that is the test period. */
const LEAST_UNSEEN_SHARE = 0.1;

/** Shows a model days that it has not seen. Where that cannot be done, says why. */
export function testPeriodOf(
  asset: AssetDefinition,
  stored: Omit<BenchmarkStudy, 'test'>,
  history: BenchmarkHistory,
): TestPeriod | string {
  const { settings, rows, provenance } = stored;
  const { table, usable, limits } = history;
  const firstUnseen = rows.findIndex((row) => table.timesMs[row] > provenance.toMs);
  if (firstUnseen >= 0 && firstUnseen <= (1 - LEAST_UNSEEN_SHARE) * rows.length) {
    return { fromRow: rows[firstUnseen], model: stored.model, shown: stored.shown };
  }
  const fromRow = rows[Math.floor(EARLIER_SHARE * rows.length)] ?? 0;
  const earlier = {
    ...history,
    table: {
      timesMs: table.timesMs.subarray(0, fromRow),
      columns: new Map([...table.columns].map(([tag, all]) => [tag, all.subarray(0, fromRow)])),
    },
    usable: usable.subarray(0, fromRow),
  };
  const model = trainBenchmark(settings, earlier, DEFAULT_SEED);
  if ('waitingFor' in model) {
    return `The earlier part of history is too short to train on: it needs ${model.waitingFor}.`;
  }
  const guide = new Guide(settings, model, { ...tagContext(asset), limits, mayAdvise: true });
  const log = new GuidanceLog(usable.length, settings.conditions[0].tag);
  const columns = tagsBySlot(asset).map(({ name }) => columnOf(table, name));
  const values = new Float64Array(columns.length);
  for (let row = fromRow; row < usable.length; row++) {
    for (let slot = 0; slot < columns.length; slot++) values[slot] = columns[slot][row];
    const state = { running: true, steady: usable[row] === 1 };
    log.add(row, guide.step(table.timesMs[row], values, state));
  }
  return { fromRow, model, shown: log.shown };
}
