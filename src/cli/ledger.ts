import { type Statement, statementOf } from '../analytics/ledger/ledger.js';
import { Trial } from '../analytics/ledger/trial.js';
import { tagContext } from '../asset/definition.js';
import { trialText } from '../asset/ledger-stage.js';
import { assetSpeaker } from '../asset/messages.js';
import type { Checkpoint } from '../asset/pipeline.js';
import { chooseAssets } from '../config/choose-assets.js';
import { loadConfig } from '../config/load-config.js';
import { csvLine } from '../files/csv-writer.js';
import { ModelStore } from '../store/models.js';

const AMOUNTS = ['offered', 'gained', 'gained_low', 'gained_high'];
const HEADERS = [
  'asset',
  'kind',
  'period',
  'advice_hours',
  'followed',
  'unit',
  ...AMOUNTS,
  'currency',
  ...AMOUNTS.map((name) => `money_${name}`),
];

export async function ledgerCommand(
  name: string | undefined,
  options: { config: string },
): Promise<void> {
  const config = await loadConfig(options.config);
  const store = ModelStore.read(config.dataFolder);
  const lines = [csvLine(HEADERS)];
  for (const asset of chooseAssets(config, name)) {
    const { records } = (store.checkpoint(assetSpeaker(asset).root) ?? {}) as Partial<Checkpoint>;
    if (!records || records.objective !== asset.benchmark?.objective) continue;
    const unit = tagContext(asset).unitOf(records.objective);
    const currency = asset.benchmark.price?.currency ?? null;
    for (const [kind, accounts] of [
      ['month', records.ledger.months],
      ['shift', records.ledger.shifts],
    ] as const) {
      for (const statement of accounts.map(statementOf)) {
        const { period, adviceHours, followed, money } = statement;
        lines.push(
          csvLine([
            asset.name,
            kind,
            period,
            adviceHours,
            followed,
            unit ?? null,
            ...cellsOf(statement),
            currency,
            ...cellsOf(money),
          ]),
        );
      }
    }
    if (!records.trial) continue;
    const result = new Trial(records.trial.settings, asset.sampleMs, records.trial).resultAt(
      Date.now(),
    );
    console.error(`${asset.name}: ${trialText(result, unit)}.`);
  }
  store.close();
  process.stdout.write(lines.join(''));
}

function cellsOf(amounts: Statement['money']): (number | null)[] {
  if (!amounts) return AMOUNTS.map(() => null);
  return [amounts.offered, amounts.gained.expected, amounts.gained.low, amounts.gained.high];
}
