// Imports each public export, and compares every cell that `export` prints with the raw file.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfig } from '../../src/config/load-config.js';
import type { Figure } from '../figure.js';
import { RAW_EXPORTS, type RawExport, type Reading } from '../support/raw-exports.js';
import { inWorkspace } from '../support/trimtab.js';

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const figures: Figure[] = [];
  const folder = join(dataFolder, 'exports');
  for (const name of readdirSync(folder).filter((each) => /\.(csv|xlsx)$/.test(each))) {
    if (!RAW_EXPORTS[name]) throw new Error(`There is no independent reading of ${name}`);
    const { right, wrong } = await compare(join(folder, name), RAW_EXPORTS[name]);
    figures.push(
      { name: `${name}: values right`, value: right, atLeast: 1 },
      { name: `${name}: values wrong, missing or made up`, value: wrong, atMost: 0 },
    );
  }
  return [...figures, ...(await tagListFigures(join(dataFolder, 'tag-lists')))];
}

async function compare(path: string, raw: RawExport): Promise<{ right: number; wrong: number }> {
  const readings = raw.read(path).filter(([, , value]) => !Number.isNaN(value));
  const columns = [...new Set(readings.map(([column]) => column))];
  const hold = raw.holdMs && `${raw.holdMs}ms`;
  const tags = Object.fromEntries(columns.map((from, at) => [`t${at}`, { from, hold }]));
  const assets = { unit: { sample: `${raw.sampleMs}ms`, tags } };
  const csv = await inWorkspace({ gateway: 'g', ...raw.settings, assets }, async (workspace) => {
    await workspace.run('import', path);
    return workspace.run('export', 'unit');
  });
  const expected = framesOf(readings, raw);
  const [[, ...names], ...rows] = csv
    .trim()
    .split('\n')
    .map((line) => line.split(','));
  let [right, wrong] = [0, 0];
  for (const [time, ...cells] of rows) {
    for (const [at, cell] of cells.entries()) {
      if (cell === '') continue;
      const key = `${Date.parse(time)} ${tags[names[at]].from}`;
      const value = expected.get(key) ?? Number.NaN;
      expected.delete(key);
      if (Math.abs(Number(cell) - value) <= 1e-12 * Math.abs(value)) right++;
      else wrong++;
    }
  }
  return { right, wrong: wrong + expected.size };
}

/** By frame and column, the mean of the good readings, or else the last one while it is held. */
function framesOf(readings: Reading[], { sampleMs, holdMs = 0 }: RawExport): Map<string, number> {
  const endOf = (timeMs: number): number => Math.ceil(timeMs / sampleMs) * sampleMs;
  const lastMs = endOf(readings.reduce((latest, [, timeMs]) => Math.max(latest, timeMs), 0));
  const frames = new Map<string, number>();
  const inFrame = new Map<string, number[]>();
  for (const [column, timeMs, value] of readings.toSorted((a, b) => a[1] - b[1])) {
    if (value === null) continue;
    const key = `${endOf(timeMs)} ${column}`;
    const values = [...(inFrame.get(key) ?? []), value];
    inFrame.set(key, values);
    frames.set(key, values.reduce((sum, each) => sum + each) / values.length);
    for (
      let ms = endOf(timeMs) + sampleMs;
      ms <= Math.min(timeMs + holdMs, lastMs);
      ms += sampleMs
    ) {
      frames.set(`${ms} ${column}`, value);
    }
  }
  return frames;
}

/** The Kepware list repeats a name, and has a simulator's addresses. It is also tried mended. */
function tagListFigures(folder: string): Promise<Figure[]> {
  const configOf = (tags: string): object => ({
    gateway: 'g',
    sources: { plc: { url: 'modbus-tcp://127.0.0.1', order: 'CDAB', tags } },
  });
  return inWorkspace(undefined, async (workspace) => {
    const refusals = {
      'catalyst371.csv': /csv:1: .*lacks name and address/,
      'kepware-export.csv': /csv:35: Power_Factor_Total is already on line 18/,
    };
    const figures: Figure[] = [];
    for (const [name, cause] of Object.entries(refusals)) {
      workspace.configure(configOf(join(folder, name)));
      const { code, stderr } = await workspace.attempt('check');
      const value = Number(code === 1 && cause.test(stderr));
      figures.push({ name: `${name}: refused, with its line and cause`, value, atLeast: 1 });
    }
    const kepware = readFileSync(join(folder, 'kepware-export.csv'), 'utf8').replace(
      /Total,K(\d+)/g,
      'Total-$1,K$1',
    );
    workspace.configure(configOf(workspace.write('tags.csv', kepware.replaceAll(',K', ',40'))));
    await workspace.run('check');
    const { sources } = await loadConfig(join(workspace.folder, 'trimtab.yaml'));
    const read = [...sources.values()].flatMap((source) =>
      source.protocol === 'modbus' ? source.tags : [],
    );
    const listed = [...kepware.matchAll(/^(.+?),K(\d+),Float/gm)];
    const value = listed.filter(
      ([, name, number], at) =>
        read[at]?.name === name &&
        read[at].address === Number(number) - 1 &&
        read[at].type === 'float32',
    ).length;
    const name = 'kepware-export.csv, mended: tags right';
    return [...figures, { name, value, atLeast: kepware.trim().split('\n').length - 1 }];
  });
}
