import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Workspace } from '../../scripts/support/trimtab.js';
import { enter } from '../../src/analytics/ledger/ledger.js';
import { ModelStore } from '../../src/store/models.js';
import { boilerAsset, boilerCsv } from '../daemon/small-boiler.js';
import { laterCsvWithFault, MARKUP_ASSET, trainedBoiler } from '../web/reported-plant.js';

async function reportOf(workspace, ...words) {
  await workspace.run('report', ...words);
  const page = readFileSync(join(workspace.folder, 'report.html'), 'utf8');
  const figures = page.matchAll(/<figcaption>(.*?)<.*?application\/json">(.*?)<\/script>/g);
  const charts = [...figures].map(([, title, json]) => ({ title, ...JSON.parse(json) }));
  const text = page
    .replace(/<(script|style).*?<\/\1>/gs, '')
    .replace(/<t[dh]>/g, ' | ')
    .replace(/<[^>]*>/g, '');
  return { page, text, chart: (start) => charts.find(({ title }) => title.startsWith(start)) };
}

function removedLater(workspace) {
  onTestFinished(() => workspace.remove());
  return workspace;
}

test('the report gives the saving that the plant has, tested on later days', async () => {
  const workspace = removedLater(await trainedBoiler());
  const stored = () =>
    ['history.db', 'models.db'].map((name) => readFileSync(join(workspace.folder, 'data', name)));
  const before = stored();
  const { page, text, chart } = await reportOf(workspace);
  expect(stored().map((bytes, at) => bytes.equals(before[at]))).toEqual([true, true]);
  expect(text).toContain('2,000 frames of 10m, from 2026-01-01 08:00 to 2026-01-15 05:10');
  // Half of the time oxygen is 2 too high, which costs 4.
  expect(Number(/is worth ([\d.]+) g\/kWh on average/.exec(text)[1])).toBeCloseTo(2, 0);
  expect(text).toContain('Operators do not get this advice before');
  expect(text).toContain('History shows association, not cause.');
  expect(text).toContain('another was trained on the earlier frames alone');
  const seen = chart('Did the plant do worse').layers[1].y;
  expect(seen.at(-1) - seen[0]).toBeCloseTo(4, 0);
  expect(page).not.toContain('<img');
});

test('history that came after training is the test period, and shows its episode', async () => {
  const workspace = removedLater(await trainedBoiler());
  await workspace.run('import', workspace.write('b.csv', laterCsvWithFault()));
  const { text, chart } = await reportOf(workspace);
  expect(text).toMatch(/test period is 2026-01-15 \S+ to 2026-01-20 18:30. The stored model was/);
  expect(text).toMatch(/2026-01-17 07:\d0 \| anomalous \| (coal|load) /);
  expect(text).toContain(' | rate (g/kWh) | when bad | ');
  expect(chart('The highest score').spans).toHaveLength(1);
});

test('no history, no model and a model that no longer fits are each said', async () => {
  const config = (keys) => ({ gateway: 'plant', assets: { boiler: boilerAsset(keys) } });
  const workspace = removedLater(new Workspace(config()));
  expect((await reportOf(workspace)).text).toContain('There is no history.');
  expect(existsSync(join(workspace.folder, 'data'))).toBe(false);
  await workspace.run('import', workspace.write('a.csv', boilerCsv(0, 1000)));
  expect((await reportOf(workspace)).text).toMatch(/no benchmark model.*There is no model/s);
  await workspace.run('train');
  expect((await reportOf(workspace)).text).toContain('There is no advice. Advice needs steady');
  workspace.configure(config({ benchmark: { minimize: 'rate', conditions: { load: 20 } } }));
  expect((await reportOf(workspace)).text).toContain('The benchmark model of boiler is not used');
});

test('a trial that hides advice from operators hides none from the report', async () => {
  const workspace = removedLater(await trainedBoiler());
  const advised = async () =>
    /gives advice in (\S+) frames/.exec((await reportOf(workspace)).text)[1];
  const without = await advised();
  const config = readFileSync(join(workspace.folder, 'trimtab.yaml'), 'utf8');
  const trial = 'trial: { from: "2026-01-02T00:00Z" }';
  workspace.configure(config.replace(/( +)benchmark:/, `$1${trial}\n$&`));
  expect(await advised()).toBe(without);
});

test("the daemon's ledger and trial are shown", async () => {
  const workspace = removedLater(await trainedBoiler());
  expect((await reportOf(workspace)).text).toMatch(/no advice yet.*No trial has begun/s);
  const ledger = { shifts: [], months: [] };
  for (const [day, isFollowed] of [
    [1, true],
    [2, false],
  ]) {
    enter(
      ledger,
      { shifts: `2026-02-0${day} 08:00`, months: '2026-02' },
      {
        timeMs: Date.UTC(2026, 1, day),
        durationMs: 8 * 3_600_000,
        offered: day,
        isFollowed,
        gain: { expected: 3, error: 0.2 },
        rate: 100,
      },
    );
  }
  const settings = { fromMs: Date.UTC(2020, 0, 1), blockMs: 86_400_000, pairs: 3 };
  const records = { objective: 'rate', ledger, trial: { settings, gains: [1, 2, 3] } };
  const store = ModelStore.open(join(workspace.folder, 'data'));
  store.saveCheckpoints(new Map([[`assets/${MARKUP_ASSET}`, () => ({ records })]]));
  store.close();
  const { text, chart } = await reportOf(workspace);
  expect(text).toContain(
    '| 2026-02 | 16 | 50 % | 3 (2.7 to 3.3) | 1.5 | 4,800 (4,270 to 5,330) | 2,400',
  );
  expect(text).toContain('blocks with advice gained 2 g/kWh (0.314 to 3.69). The advice helps');
  expect(chart('The time on target').layers[0].y).toEqual([100, 0]);
  expect(chart('What the block with advice').layers[0].y).toEqual([1, 2, 3]);
});

test('the output never replaces a file of another kind', async () => {
  const workspace = removedLater(new Workspace({ gateway: 'a', assets: { b: boilerAsset() } }));
  const refusal = async (path) => (await workspace.attempt('report', '-o', path)).stderr;
  expect(await refusal('trimtab.yaml')).toContain('exists, and is not an HTML file');
  expect(await refusal('none/report.html')).toContain('there is no folder none');
  await workspace.run('check');
});
