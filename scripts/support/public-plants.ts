// The public plants' configurations, as their engineers would first write them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface PublicPlant {
  readonly name: string;
  readonly asset: object;
  readonly header: string;
  /** In time order. */
  readonly rows: readonly string[];
}

function csvFilesIn(folder: string): { header: string; rows: string[] } {
  const files = readdirSync(folder).filter((name) => /^(data_|Table|gt_).*\.csv$/.test(name));
  const texts = files
    .sort()
    .map((name) => readFileSync(join(folder, name), 'utf8').trim().split(/\r?\n/));
  return { header: texts[0][0], rows: texts.flatMap((lines) => lines.slice(1)) };
}

export function coalUnit(dataFolder: string): PublicPlant {
  const { header, rows } = csvFilesIn(join(dataFolder, 'coal-unit'));
  const timeMsOf = (row: string): number => Date.parse(`${row.split(',', 1)[0]} UTC`);
  const asset = {
    sample: '10m',
    tags: { load: { from: '1JT66801S', unit: 'MW' }, coal_rate: { formula: '1000 * DGS3 / load' } },
    benchmark: {
      minimize: 'coal_rate',
      conditions: { load: 10 },
      context: ['CW213A'],
      levers: ['S831', 'S634', 'BG3506A', 'BG3506B'],
      watch: ['S833', 'FW463'],
    },
    monitors: { process: { tags: ['load', 'DGS3', 'S831', 'S634', 'S833', 'BG3506A'] } },
  };
  return { name: 'coal unit', asset, header, rows: rows.sort((a, b) => timeMsOf(a) - timeMsOf(b)) };
}

export function chiller(dataFolder: string): PublicPlant {
  const benchmark = {
    minimize: 'kW_RT',
    conditions: { RT: 50 },
    context: ['WBT'],
    levers: ['CHWS', 'Hz_ CHP', 'Hz_CDS', 'Hz_CT'],
  };
  return {
    name: 'chiller',
    asset: { sample: '10m', benchmark },
    ...csvFilesIn(join(dataFolder, 'chiller')),
  };
}

/** Its rows are hourly means with no time column, so they are given one. */
export function gasTurbine(dataFolder: string): PublicPlant {
  const { header, rows } = csvFilesIn(join(dataFolder, 'gas-turbine'));
  const benchmark = {
    minimize: 'NOX',
    conditions: { TEY: 10, AT: 10 },
    context: ['AH', 'AP'],
    levers: ['TIT', 'TAT'],
  };
  return {
    name: 'gas turbine',
    asset: { sample: '1h', steady: false, benchmark },
    header: `time,${header}`,
    rows: rows.map((row, hour) => `${new Date(Date.UTC(2011, 0, 1, hour)).toISOString()},${row}`),
  };
}

export function configFor({ asset }: PublicPlant): object {
  return {
    gateway: 'eval',
    timezone: 'UTC',
    dateOrder: 'MDY',
    web: false,
    assets: { plant: asset },
  };
}

export function csvText(header: string, rows: readonly string[]): string {
  return `${[header, ...rows].join('\n')}\n`;
}
