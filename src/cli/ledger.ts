import type { Statement } from '../analytics/ledger/ledger.js';
import { tagContext } from '../asset/definition.js';
import { trialText } from '../asset/ledger-stage.js';
import { chooseAssets } from '../config/choose-assets.js';
import { loadConfig } from '../config/load-config.js';
import { csvLine } from '../files/csv-writer.js';
import { storedLedger } from '../gateway/report/ledger.js';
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
    const ledger = storedLedger(asset, store, Date.now());
    if (!ledger) continue;
    const unit = tagContext(asset).unitOf(ledger.objective);
    for (const [kind, statements] of [
      ['month', ledger.months],
      ['shift', ledger.shifts],
    ] as const) {
      for (const statement of statements) {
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
            ledger.currency ?? null,
            ...cellsOf(money),
          ]),
        );
      }
    }
    if (ledger.trial) console.error(`${asset.name}: ${trialText(ledger.trial.result, unit)}.`);
  }
  store.close();
  process.stdout.write(lines.join(''));
}

function cellsOf(amounts: Statement['money']): (number | null)[] {
  if (!amounts) return AMOUNTS.map(() => null);
  return [amounts.offered, amounts.gained.expected, amounts.gained.low, amounts.gained.high];
}
