// Imports generated CSV files in a process of its own. TRIMTAB_IMPORT_MB sets the largest size.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Figure } from '../figure.js';

const MAIN_MB = Number(process.env.TRIMTAB_IMPORT_MB ?? 200);
const OTHER_MB = 100;
const START_MS = Date.UTC(2024, 3, 1);
const IMPORT_MODULE = new URL('../../dist/cli/import.js', import.meta.url).href;

interface Workload {
  readonly name: string;
  readonly megabytes: number;
  readonly tags: number;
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
];

export default async function measure(): Promise<Figure[]> {
  return WORKLOADS.flatMap((workload) => {
    const folder = mkdtempSync(join(tmpdir(), 'trimtab-bench-'));
    try {
      return importOnce(workload, folder);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
}

function importOnce(workload: Workload, folder: string): Figure[] {
  const tags = Array.from({ length: workload.tags }, (_, tag) => `UNIT1.TT${100 + tag}.PV`);
  const [path, config] = [join(folder, 'export.csv'), join(folder, 'trimtab.yaml')];
  const assets = { unit: { sample: '1s', tags: Object.fromEntries(tags.map((tag) => [tag, {}])) } };
  writeFileSync(
    config,
    JSON.stringify({ gateway: 'bench', timezone: 'Europe/Berlin', dateOrder: 'DMY', assets }),
  );
  writeFileSync(path, `${workload.header(tags)}\n`);
  let rows = 0;
  while (statSync(path).size < workload.megabytes * 1e6) {
    appendFileSync(
      path,
      Array.from({ length: 2000 }, () => `${workload.row(rows++, tags)}\n`).join(''),
    );
  }
  const script = `
    const { importCommand } = await import(${JSON.stringify(IMPORT_MODULE)});
    await importCommand([${JSON.stringify(path)}], ${JSON.stringify({ config })});
    console.log(JSON.stringify(process.resourceUsage()));`;
  const startMs = performance.now();
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script], {
    encoding: 'utf8',
    stdio: 'pipe',
  });
  const wallSeconds = (performance.now() - startMs) / 1000;
  if (!output.includes(`${rows.toLocaleString('en')} rows`))
    throw new Error(`Rows were lost:\n${output}`);
  const usage: NodeJS.ResourceUsage = JSON.parse(output.trim().split('\n').at(-1) as string);
  const cpuSeconds = (usage.userCPUTime + usage.systemCPUTime) / 1e6;
  const megabytes = statSync(path).size / 1e6;
  const name = `${Math.round(megabytes)} MB, ${workload.name}`;
  return [
    { name: `${name}: by CPU time`, value: megabytes / cpuSeconds, unit: 'MB/s', atLeast: 30 },
    { name: `${name}: by the clock`, value: megabytes / wallSeconds, unit: 'MB/s' },
    { name: `${name}: peak memory`, value: (usage.maxRSS * 1024) / 1e6, unit: 'MB', atMost: 300 },
  ];
}
