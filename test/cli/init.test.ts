import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { Workspace } from '../../scripts/support/trimtab.js';
import { comment, yamlList } from '../../src/cli/init/yaml-text.js';
import { boilerCsv } from '../daemon/small-boiler.js';

function folderWith(csv) {
  const workspace = new Workspace();
  onTestFinished(() => workspace.remove());
  workspace.write('plant.csv', csv);
  const path = join(workspace.folder, 'trimtab.yaml');
  const init = (...words) => workspace.attempt('init', 'plant.csv', ...words);
  return { workspace, path, init, written: () => readFileSync(path, 'utf8') };
}

const RATE = ['--minimize', '1000 * coal / load'];

test('an export leads to a report in four commands and one edit', async () => {
  const { workspace, init, written } = folderWith(boilerCsv(0, 2000, 600_000));
  const { stdout } = await init('--minimize', '1000 * COAL / load');
  expect(stdout).toContain('merely restate COAL_per_load: coal.');
  // A lever with so clear an effect cannot be told from a restatement, so it is left open.
  expect(stdout).toContain('only if it is truly set): o2.');
  expect(parse(written()).assets['unit-1']).toMatchObject({
    sample: '10m',
    tags: { COAL: { from: 'coal' }, COAL_per_load: { formula: '1000 * COAL / load' } },
    benchmark: { minimize: 'COAL_per_load', conditions: { load: 5 }, levers: [] },
  });
  await workspace.run('check');
  workspace.configure(written().replace('levers: []', 'levers: [o2]'));
  await workspace.run('import', 'plant.csv');
  await workspace.run('train');
  expect(await workspace.run('report')).toContain('Advice on o2 would lower COAL_per_load');
});

test('an existing file is replaced only with --force', async () => {
  const { workspace, init, written } = folderWith(boilerCsv(0, 500));
  workspace.configure('gateway: mine\n');
  expect(await init(...RATE)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--force'),
  });
  expect(written()).toBe('gateway: mine\n');
  await init(...RATE, '--force');
  expect(parse(written()).gateway).toBe('plant');
});

test('what a file cannot show is asked for by its option, and then kept', async () => {
  const local = boilerCsv(0, 500).replace(/2026-01-01T(.{5}).*Z/g, '02/03/2026 $1');
  const { init, path, written } = folderWith(local);
  expect((await init(...RATE)).stderr).toMatch(
    /plant.csv:2: .* --date-order DMY or --date-order MDY/,
  );
  expect((await init(...RATE, '--date-order', 'dmy')).stderr).toContain('Set --timezone to');
  expect((await init(...RATE, '--timezone', 'Mars')).stderr).toContain('--timezone: must be');
  expect(existsSync(path)).toBe(false);
  await init(...RATE, '--date-order', 'dmy', '--timezone', 'Asia/Shanghai');
  expect(parse(written())).toMatchObject({ dateOrder: 'DMY', timezone: 'Asia/Shanghai' });
});

test('a file with no times needs a start and a sample, and hourly rows count as steady', async () => {
  const { init, written } = folderWith(boilerCsv(0, 500).replace(/^[^,\n]*,/gm, ''));
  expect((await init(...RATE)).stderr).toMatch(/--start .* --sample/);
  const { stdout } = await init(...RATE, '--start', '2026-01-01T00:00Z', '--sample', '1h');
  expect(stdout).toContain('trimtab import plant.csv --start 2026-01-01T00:00Z');
  expect(parse(written()).assets['unit-1']).toMatchObject({ sample: '1h', steady: false });
});

test('a row for each reading gives the configuration that a column for each tag does', async () => {
  const wide = boilerCsv(0, 500);
  const rows = wide.trim().split('\n').slice(1);
  const long = rows.flatMap((row) => {
    const [time, ...values] = row.split(',');
    return ['load', 'coal', 'o2'].map((tag, at) => `${time},${tag},${values[at]}`);
  });
  const folders = [wide, `time,tag,value\n${long.join('\n')}\n`].map(folderWith);
  for (const { init } of folders) await init(...RATE);
  expect(folders[1].written()).toBe(folders[0].written());
});

test.each([
  [[], 'either --minimize TAG or --maximize TAG'],
  [
    ['--maximize', 'lod'],
    '--maximize: no column of numbers is called "lod". The files have "load"',
  ],
  [['--minimize', 'coal / / load'], 'is not a column, and is not a formula'],
  [['--minimize', 'coal', '--condition', 'coal'], 'not the objective'],
  [['--minimize', 'coal', '--sample', '1d'], 'Only 2 frames'],
])('%j is refused with the cause', async (words, cause) => {
  const { code, stderr } = await folderWith(boilerCsv(0, 500)).init(...words);
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)]);
});

test('column names stay text, and never read the environment', async () => {
  const names = ['a: [b] # 负荷', 'null', '007', `$\{HOME}`];
  const rows = boilerCsv(0, 500).trim().split('\n').slice(1);
  const lines = rows.map((row, at) => `${at < 20 ? row.replace(/Z,[^,]*/, 'Z,0') : row},${at}`);
  const { workspace, init, written } = folderWith(`time,${names}\n${lines.join('\n')}\n`);
  const { stdout } = await init('--minimize', 'null', '--condition', names[0]);
  expect(stdout).toContain('cannot hold their names');
  expect(parse(written()).assets['unit-1']).toMatchObject({
    running: `\`${names[0]}\` > 100`,
    benchmark: { minimize: 'null', conditions: { [names[0]]: 20 } },
  });
  expect(stdout).toContain('"007"');
  await workspace.run('import', 'plant.csv');
});

test('any names come back from a list, and none escapes from a comment', () => {
  const name = fc.oneof(
    fc.string({ unit: 'binary', minLength: 1 }),
    fc.string({ unit: fc.constantFrom(...'a1.-e_ "\'\\#:\n\r\u0085\u2028'), minLength: 1 }),
  );
  fc.assert(
    fc.property(fc.array(name, { maxLength: 20 }), (names) => {
      const text = [...comment(yamlList(names)), `tags: ${yamlList(names)}`].join('\n');
      expect(parse(text)).toEqual({ tags: names });
    }),
    { seed: 1, numRuns: 300 },
  );
});
