// The public data sets as tables, a row a frame. Each file's layout is known, so none is detected.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Table } from '../../src/analytics/table.js';

export interface PlantHistory {
  readonly table: Table;
  readonly usable: Uint8Array;
  readonly sampleMs: number;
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

export function coalUnit(dataFolder: string): PlantHistory {
  return csvHistory([join(dataFolder, 'coal-unit/data_small.csv')], 600_000);
}

/** Running while it has a load. */
export function chiller(dataFolder: string): PlantHistory {
  const history = csvHistory(filesIn(join(dataFolder, 'chiller')), 600_000);
  const load = history.table.columns.get('RT') ?? [];
  return { ...history, usable: Uint8Array.from(load, (tons) => Number(tons > 0)) };
}

export function gasTurbine(dataFolder: string): PlantHistory {
  return csvHistory(filesIn(join(dataFolder, 'gas-turbine')), 3_600_000, false);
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
