// Gets guidance as a user would: import the earlier rows, train, and replay the later ones.
import type { Guidance } from '../../src/analytics/benchmark/guidance.js';
import type { Table } from '../../src/analytics/table.js';
import { rowsOf } from './advice-score.js';
import { inWorkspace, payloadsOf } from './trimtab.js';

export interface Replayed {
  /** What `train` printed. */
  readonly findings: string;
  /** For each row from the split on. */
  readonly guidance: Guidance[];
}

export function csvOf({ timesMs, columns }: Table): string {
  const values = [...columns.values()];
  const lines = Array.from(timesMs, (timeMs, row) =>
    [
      new Date(timeMs).toISOString(),
      ...values.map((column) => (Number.isFinite(column[row]) ? column[row] : '')),
    ].join(),
  );
  return [['time', ...columns.keys()].join(), ...lines, ''].join('\n');
}

export function throughCommands(asset: object, table: Table, split: number): Promise<Replayed> {
  return inWorkspace({ gateway: 'evaluation', assets: { plant: asset } }, async (workspace) => {
    await workspace.run('import', workspace.write('earlier.csv', csvOf(rowsOf(table, 0, split))));
    const findings = await workspace.run('train');
    const messages = await workspace.replay(
      workspace.write('later.csv', csvOf(rowsOf(table, split))),
    );
    const guidance = payloadsOf(messages, '/guidance');
    if (guidance.length !== table.timesMs.length - split) throw new Error('replay left out frames');
    return { findings, guidance };
  });
}
