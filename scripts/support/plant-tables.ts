// The public data sets as tables, a row a frame. Each file's layout is known, so none is detected.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { columnOf, type Table } from '../../src/analytics/table.js';

export interface PlantHistory {
  readonly table: Table;
  readonly usable: Uint8Array;
  readonly sampleMs: number;
}

/** With the asset that its engineer would first write: no `running`, and no ranges. */
export interface BenchmarkedPlant extends PlantHistory {
  readonly name: string;
  readonly asset: {
    readonly sample: string;
    readonly steady?: false;
    readonly benchmark: {
      readonly minimize: string;
      readonly conditions: Record<string, number>;
      readonly context: string[];
      readonly levers: string[];
      readonly watch?: string[];
    };
  };
}

function readRows(path: string, separator: string | RegExp): string[][] {
  const lines = readFileSync(path, 'utf8').trim().split('\n');
  return lines.map((line) => line.trim().split(separator));
}

function filesIn(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  return names.flatMap((name) => (name.endsWith('.csv') ? [join(folder, name)] : [])).sort();
}

function historyOf(
  names: string[],
  rows: string[][],
  sampleMs: number,
  isDated: boolean,
): PlantHistory {
  const frames = new Map(
    rows.map((row, i) => {
      const timeMs = isDated ? Date.parse(`${row[0].replace('T', ' ')} UTC`) : i * sampleMs;
      return [Math.ceil(timeMs / sampleMs) * sampleMs, row];
    }),
  );
  const inOrder = [...frames].sort(([a], [b]) => a - b);
  const columns = new Map(
    names.map((name, i) => [
      name,
      Float64Array.from(inOrder, ([, row]) => Number.parseFloat(row[i])),
    ]),
  );
  if (isDated) columns.delete(names[0]);
  const timesMs = Float64Array.from(inOrder, ([timeMs]) => timeMs);
  return { table: { timesMs, columns }, usable: new Uint8Array(timesMs.length).fill(1), sampleMs };
}

function csvHistory(paths: string[], sampleMs: number, isDated = true): PlantHistory {
  const files = paths.map((path) => readRows(path, /[,;]/));
  return historyOf(
    files[0][0],
    files.flatMap((rows) => rows.slice(1)),
    sampleMs,
    isDated,
  );
}

export function coalUnit(dataFolder: string): BenchmarkedPlant {
  const history = csvHistory([join(dataFolder, 'coal-unit/data_small.csv')], 600_000);
  const benchmark = {
    minimize: 'coal_rate',
    conditions: { '1JT66801S': 10 },
    context: ['CW213A'],
    levers: ['S831', 'S634', 'BG3506A', 'BG3506B'],
    watch: ['S833', 'FW463'],
  };
  return { ...history, name: 'coal unit', asset: { sample: '10m', benchmark } };
}

/** The coal unit's objective as a column, for where a formula will not do. */
export function withCoalRate(plant: BenchmarkedPlant): BenchmarkedPlant {
  const { table } = plant;
  const load = columnOf(table, '1JT66801S');
  const rate = columnOf(table, 'DGS3').map((fuel, row) => fuel / load[row]);
  return {
    ...plant,
    table: { ...table, columns: new Map([...table.columns, ['coal_rate', rate]]) },
  };
}

/** Running while it has a load. */
export function chiller(dataFolder: string): BenchmarkedPlant {
  const history = csvHistory(filesIn(join(dataFolder, 'chiller')), 600_000);
  const usable = Uint8Array.from(columnOf(history.table, 'RT'), (tons) => Number(tons > 0));
  const benchmark = {
    minimize: 'kW_RT',
    conditions: { RT: 50 },
    context: ['WBT'],
    levers: ['CHWS', 'Hz_ CHP', 'Hz_CHS', 'Hz_CDS', 'Hz_CT'],
  };
  return { ...history, usable, name: 'chiller', asset: { sample: '10m', benchmark } };
}

export function gasTurbine(dataFolder: string): BenchmarkedPlant {
  const history = csvHistory(filesIn(join(dataFolder, 'gas-turbine')), 3_600_000, false);
  const benchmark = {
    minimize: 'NOX',
    conditions: { TEY: 10, AT: 5 },
    context: ['AH', 'AP'],
    levers: ['TIT', 'TAT'],
  };
  return { ...history, name: 'gas turbine', asset: { sample: '1h', steady: false, benchmark } };
}

export function compressorPressure(dataFolder: string): PlantHistory {
  return csvHistory([join(dataFolder, 'compressor/suct_pressure_barg.csv')], 60_000);
}

export function compressorFlow(dataFolder: string): PlantHistory {
  return csvHistory([join(dataFolder, 'compressor/vol_flow_rate_m3h.csv')], 10_000);
}

export function skabRuns(dataFolder: string): PlantHistory[] {
  return filesIn(join(dataFolder, 'skab')).map((path) => csvHistory([path], 1000));
}

export function tennesseeEastmanNormal(dataFolder: string): PlantHistory {
  const rows = readRows(join(dataFolder, 'tennessee-eastman/d00_te.dat'), /\s+/);
  return historyOf(
    rows[0].map((_, i) => `x${i + 1}`),
    rows,
    180_000,
    false,
  );
}
