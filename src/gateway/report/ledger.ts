import { statementOf } from '../../analytics/ledger/ledger.js';
import { Trial } from '../../analytics/ledger/trial.js';
import type { AssetDefinition } from '../../asset/definition.js';
import { assetSpeaker } from '../../asset/messages.js';
import type { Checkpoint } from '../../asset/pipeline.js';
import type { ModelStore } from '../../store/models.js';
import type { LedgerStudy } from '../../web/report/study.js';

/** What the daemon has recorded of the asset's present objective, if anything. */
export function storedLedger(
  asset: AssetDefinition,
  store: ModelStore,
  nowMs: number,
): LedgerStudy | undefined {
  const { records } = (store.checkpoint(assetSpeaker(asset).root) ?? {}) as Partial<Checkpoint>;
  if (!records || records.objective !== asset.benchmark?.objective) return undefined;
  const { objective, ledger, trial } = records;
  return {
    objective,
    currency: asset.benchmark.price?.currency,
    months: ledger.months.map(statementOf),
    shifts: ledger.shifts.map((shift) => ({ ...statementOf(shift), firstMs: shift.firstMs })),
    trial: trial && {
      ...trial,
      result: new Trial(trial.settings, asset.sampleMs, trial).resultAt(nowMs),
    },
  };
}
