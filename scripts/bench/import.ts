// Imports generated CSV files with the built command. TRIMTAB_IMPORT_MB sets the largest size.
import { appendFileSync, statSync } from 'node:fs';
import type { Figure } from '../figure.js';
import { measureCommand } from '../support/resource-use.js';
import { inWorkspace, type Workspace } from '../support/trimtab.js';

const MAIN_MB = Number(process.env.TRIMTAB_IMPORT_MB ?? 1000);
const OTHER_MB = 200;
const START_MS = Date.UTC(2024, 3, 1);
const CELLS = Array.from({ length: 300 }, (_, cell) => `cell-${cell + 1}`);

interface Workload {
  readonly name: string;
  readonly megabytes: number;
  readonly tags: number;
  /** A name or a template, what stands before its tags' names, and options of the command. */
  readonly asset?: string;
  readonly prefix?: string;
  readonly options?: readonly string[];
  readonly header: (tags: string[]) => string;
  readonly row: (index: number, tags: string[]) => string;
}

const isoTime = (second: number): string => new Date(START_MS + 1000 * second).toISOString();
const reading = (row: number, tag: number): string =>
  (40 * (tag % 25) + 30 * Math.sin(row / 5000 + tag) + (((row + tag) * 7919) % 1009) / 101).toFixed(
    3,
  );
const readings = (row: number, tags: string[]): string[] => tags.map((_, tag) => reading(row, tag));
const wideHeader = (tags: string[]): string => `time,${tags}`;

const WORKLOADS: Workload[] = [
  {
    name: '12 tags',
    megabytes: MAIN_MB,
    tags: 12,
    header: wideHeader,
    row: (index, tags) => `${isoTime(index)},${readings(index, tags)}`,
  },
  {
    name: '100 tags, shuffled',
    megabytes: OTHER_MB,
    tags: 100,
    header: wideHeader,
    row: (index, tags) => `${isoTime((index * 7919) % 1_000_003)},${readings(index, tags)}`,
  },
  {
    name: '30 tags, local times and decimal commas',
    megabytes: OTHER_MB,
    tags: 30,
    header: (tags) => `time;${tags.join(';')}`,
    row: (index, tags) =>
      isoTime(index).replace(/(\d+)-(\d+)-(\d+)T(.{8}).*/, '$3.$2.$1 $4;') +
      readings(index, tags).join(';').replaceAll('.', ','),
  },
  {
    name: 'a row for each reading',
    megabytes: OTHER_MB,
    tags: 20,
    header: () => 'TagName,TimeStamp,Value,Quality',
    row: (index, tags) =>
      `${tags[index % 20]},${isoTime(Math.floor(index / 20))},${reading(index, index % 20)},192`,
  },
  {
    name: '300 assets, named in a column',
    megabytes: OTHER_MB,
    tags: 6,
    asset: 'cell-{1..300}',
    options: ['--asset-column', 'cell'],
    header: (tags) => `cell,time,${tags}`,
    row: (index, tags) =>
      `${CELLS[index % 300]},${isoTime(Math.floor(index / 300))},${readings(index, tags)}`,
  },
  {
    name: '300 assets, side by side',
    megabytes: OTHER_MB,
    tags: 6,
    asset: 'cell-{1..300}',
    prefix: 'cell-{n}.',
    header: (tags) => wideHeader(CELLS.flatMap((cell) => tags.map((tag) => `${cell}.${tag}`))),
    row: (index, tags) =>
      `${isoTime(index)},${CELLS.map((_, cell) => readings(index + cell, tags))}`,
  },
];

export default async function measure(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const workload of WORKLOADS) {
    figures.push(...(await inWorkspace(undefined, (workspace) => importOnce(workload, workspace))));
  }
  return figures;
}

async function importOnce(workload: Workload, workspace: Workspace): Promise<Figure[]> {
  const { asset = 'unit', prefix = '', options = [] } = workload;
  const tags = Array.from({ length: workload.tags }, (_, tag) => `UNIT1.TT${100 + tag}.PV`);
  const listed = Object.fromEntries(tags.map((tag) => [tag, { from: prefix + tag }]));
  const assets = { [asset]: { sample: '1s', tags: listed } };
  workspace.configure({ gateway: 'bench', timezone: 'Europe/Berlin', dateOrder: 'DMY', assets });
  const path = workspace.write('export.csv', `${workload.header(tags)}\n`);
  let rows = 0;
  while (statSync(path).size < workload.megabytes * 1e6) {
    let text = '';
    while (text.length < 1e6) text += `${workload.row(rows++, tags)}\n`;
    appendFileSync(path, text);
  }
  const used = await measureCommand(workspace, 'import', path, ...options);
  if (!used.stdout.includes(`${rows.toLocaleString('en')} rows`))
    throw new Error(`Rows were lost:\n${used.stdout}`);
  const megabytes = statSync(path).size / 1e6;
  const name = `${Math.round(megabytes)} MB, ${workload.name}`;
  return [
    { name: `${name}: by CPU time`, value: megabytes / used.cpuSeconds, unit: 'MB/s', atLeast: 30 },
    { name: `${name}: by the clock`, value: megabytes / used.wallSeconds, unit: 'MB/s' },
    { name: `${name}: peak memory`, value: used.peakMegabytes, unit: 'MB', atMost: 300 },
  ];
}
