// SKAB (Katser and Kozitsin, 2020): a model a file, trained on its first 400 rows. Every later row
// is pooled, with no point adjustment. Files keep their own times, gaps included.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from '../figure.js';
import { inWorkspace, payloadsOf } from '../support/trimtab.js';

const TRAINING_ROWS = 400;

interface Row {
  readonly isFault: boolean;
  readonly isFlagged: boolean;
}

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const folder = join(dataFolder, 'skab');
  const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.csv'),
  );
  const rows: Row[] = [];
  for (const file of files) rows.push(...(await judge(join(folder, file))));
  const count = (isFault: boolean, isFlagged: boolean): number =>
    rows.filter((row) => row.isFault === isFault && row.isFlagged === isFlagged).length;
  const [caught, missed] = [count(true, true), count(true, false)];
  const [falseAlarms, quiet] = [count(false, true), count(false, false)];
  return [
    { name: 'Files', value: files.length },
    { name: 'F1', value: (2 * caught) / (2 * caught + falseAlarms + missed), atLeast: 0.82 },
    {
      name: 'False alarms',
      value: (100 * falseAlarms) / (falseAlarms + quiet),
      unit: '%',
      atMost: 10,
    },
    { name: 'Missed alarms', value: (100 * missed) / (missed + caught), unit: '%' },
  ];
}

function judge(path: string): Promise<Row[]> {
  const [header, ...lines] = readFileSync(path, 'utf8').trim().split(/\r?\n/);
  const names = header.split(';');
  const label = names.indexOf('anomaly');
  const rig = { sample: '1s', monitors: { all: { tags: names.slice(1, label) } } };
  return inWorkspace({ gateway: 'eval', timezone: 'UTC', assets: { rig } }, async (workspace) => {
    const write = (name: string, rows: string[]): string =>
      workspace.write(name, [header, ...rows].join('\n'));
    const later = lines.slice(TRAINING_ROWS);
    await workspace.run('import', write('train.csv', lines.slice(0, TRAINING_ROWS)));
    await workspace.run('train');
    const verdicts = payloadsOf(await workspace.replay(write('test.csv', later)), '/monitors/all');
    const statuses = new Map(verdicts.map(({ time, status }) => [Date.parse(time), status]));
    return later.map((line) => {
      const cells = line.split(';');
      const status = statuses.get(Date.parse(`${cells[0]}Z`));
      if (!status) throw new Error(`${path}: no verdict for ${cells[0]}`);
      return { isFault: Number(cells[label]) === 1, isFlagged: status === 'anomalous' };
    });
  });
}
