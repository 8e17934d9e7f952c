import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { type ImportOptions, importCommand } from '../../src/cli/import.js';
import { loadConfig } from '../../src/config/load-config.js';
import { History } from '../../src/store/history.js';
import { testWorkspace } from '../config/written-config.js';
import { scratchFolder } from '../files/scratch-files.js';

const CONFIG = `
gateway: plant
timezone: Asia/Shanghai
sources:
  plc:
    url: modbus-tcp://127.0.0.1:502
    tags:
      spray: { address: 400001, type: float32 }
assets:
  unit:
    sample: 1m
    tags:
      load: { from: JT1 }
      coal: { unit: t/h }
      oxygen: { unit: '%' }
      ambient: { unit: K }
      steam: { unit: K }
      spray: { unit: t/h }
      ash: { lab: true }
`;

function plant() {
  const folder = scratchFolder();
  const config = join(folder, 'trimtab.yaml');
  writeFileSync(config, CONFIG);
  const output = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  onTestFinished(() => output.mockRestore());
  return {
    hasData: () => existsSync(join(folder, 'data')),
    /** Each header becomes a file with one row of these cells. */
    async run(files: Record<string, string>, options: Partial<ImportOptions> = {}) {
      const paths = Object.entries(files).map(([header, cells], index) => {
        const path = join(folder, `${index}.csv`);
        writeFileSync(path, `time,${header}\n2024-01-31 08:00,${cells}\n`);
        return path;
      });
      output.mockClear();
      await importCommand(paths, { config, ...options });
      return output.mock.calls.map(([text]) => text).join('');
    },
    async stored() {
      const { assets, dataFolder } = await loadConfig(config);
      const history = History.read(dataFolder);
      const [frame] = history.frames(assets[0]);
      history.close();
      const entries = assets[0].inputs.map(({ name }, slot) => [name, frame.values[slot]] as const);
      return Object.fromEntries(entries.filter(([, value]) => !Number.isNaN(value)));
    },
  };
}
const WHOLE = { 'JT1,coal,oxygen,ambient,steam,remark': '1,2,Bad Input,4,5,fine' };

test('imports a file, and says what it read', async () => {
  const { run, stored } = plant();
  const text = await run(WHOLE);
  expect(text).toContain('0.csv: 1 row, 2024-01-31T00:00:00.000Z to 2024-01-31T00:00:00.000Z');
  expect(text).toContain('zone Asia/Shanghai');
  expect(text).toContain('unmatched: "remark"');
  expect(text).toContain('values set aside: 1 "Bad Input"');
  expect(text).toMatch(/unit: 1 frame of 1m.*\n {2}not in these files: "spray", "ash"/);
  expect(await stored()).toEqual({ load: 1, coal: 2, ambient: 4, steam: 5 });
  expect(await run(WHOLE)).toContain('imported before');
});

test('a file that nearly fits is refused, until the rest is supplied or waived', async () => {
  const { run, hasData, stored } = plant();
  const most = { 'JT1,coal,oxygen,steam': '1,2,3,5' };
  await expect(run(most)).rejects.toThrow(/0.csv:1: there is no column "ambient".*--partial/);
  expect(hasData()).toBe(false);
  await run(most, { partial: true });
  await run({ ...most, ambient: '4' });
  await run({ 'JT1,coal,oxygen,steam': '9,,3,5' });
  expect(await stored()).toEqual({ load: 9, coal: 2, oxygen: 3, ambient: 4, steam: 5 });
});

test('a small part is accepted, unless a header is a near miss', async () => {
  const { run, stored } = plant();
  await expect(run({ 'coal,ambeint': '2,4' })).rejects.toThrow(/"ambient".*If "ambeint" is meant/);
  await run({ 'coal,JT2': '2,4' });
  expect(await stored()).toEqual({ coal: 2 });
});

test('an unreadable row in any file changes nothing, nor does a word where history has numbers', async () => {
  const { run, stored } = plant();
  await run(WHOLE);
  await expect(run({ coal: '7', steam: '1,2' })).rejects.toThrow(/1.csv:2: the row has 3 cells/);
  await expect(run({ coal: 'seven' })).rejects.toThrow(
    /0.csv:2: "seven" in "coal" is not a number/,
  );
  expect((await stored()).coal).toBe(2);
});

test("a frame takes the last of a file's booleans, as it does of a source's", async () => {
  const workspace = testWorkspace({ gateway: 'g', assets: { pump: { tags: { on: null } } } });
  const rows = ['00:20Z,TRUE', '01:00Z,FALSE', '01:20Z,false', '02:00Z,true'];
  const csv = ['time,on', ...rows.map((row) => `2026-01-01T00:${row}`)].join('\n');
  await workspace.run('import', workspace.write('pump.csv', csv));
  expect((await workspace.run('export', 'pump')).match(/(?<=Z,)\S+/g)).toEqual(['0', '1']);
});
