import type { Verdict } from '../../src/analytics/monitor/verdict.js';
import { inWorkspace, payloadsOf } from './trimtab.js';

export type Rows = readonly (readonly number[])[];

export interface MonitorRun {
  readonly tags: readonly string[];
  readonly sampleMs: number;
  readonly training: Rows;
  /** Each follows straight on from `training`, and starts from the trained model. */
  readonly replays: readonly Rows[];
}

const START_MS = Date.UTC(2024, 0, 1);

export const isAnomalous = ({ status }: Verdict): boolean => status === 'anomalous';

export function percentOf<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  return (100 * items.filter(test).length) / items.length;
}

/** Imports, trains and replays with the built command and its defaults. Gives a verdict a row. */
export function runMonitor({
  tags,
  sampleMs,
  training,
  replays,
}: MonitorRun): Promise<Verdict[][]> {
  const asset = { sample: `${sampleMs}ms`, monitors: { all: { tags } } };
  const csv = (rows: Rows): string => [tags, ...rows].map((row) => row.join()).join('\n');
  const startAt = (row: number): string => new Date(START_MS + row * sampleMs).toISOString();
  return inWorkspace({ gateway: 'eval', assets: { plant: asset } }, async (workspace) => {
    await workspace.run(
      'import',
      workspace.write('train.csv', csv(training)),
      '--start',
      startAt(0),
    );
    await workspace.run('train');
    const verdicts: Verdict[][] = [];
    for (const rows of replays) {
      const file = workspace.write('replay.csv', csv(rows));
      const messages = await workspace.replay(file, '--start', startAt(training.length));
      const replayed = payloadsOf(messages, '/monitors/all');
      if (replayed.length !== rows.length) throw new Error('The replay did not judge every row');
      verdicts.push(replayed);
    }
    return verdicts;
  });
}
