import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { payloadsOf } from '../../scripts/support/trimtab.js';
import { testWorkspace } from '../config/written-config.js';

it('learns words from a table, and reports them as text in a confusion matrix', async () => {
  const names = ['Slight', '<i>严重</i>', 'Slight', '<i>严重</i>', ' slight ', '<I>严重</I>'];
  const rows = Array.from(
    { length: 30 },
    (_, at) => `${1400 - 200 * (at % 2) + at},${names[at % 6]}`,
  );
  const classifiers = { slagging: { target: 'grade', inputs: ['softening'] } };
  const workspace = testWorkspace({ gateway: 'g', assets: { boiler: { classifiers } } });
  const start = ['--start', '2026-01-01T00:00:00Z'];
  await workspace.run(
    'import',
    workspace.write('cases.csv', ['softening,grade', ...rows].join('\n')),
    ...start,
  );
  expect(await workspace.run('report')).toContain('Classifier slagging: no model');
  expect(await workspace.run('train')).toContain('30 cases: <i>严重</i> (15), Slight (15)');

  const messages = await workspace.replay(
    workspace.write('new.csv', 'softening\n1410\n1210\n'),
    ...start,
  );
  expect(payloadsOf(messages, '/slagging')).toMatchObject([
    { class: 'Slight' },
    { class: '<i>严重</i>' },
  ]);
  expect(await workspace.run('report')).toContain('right in 100 % of held-out cases, against 50 %');
  const page = readFileSync(join(workspace.folder, 'report.html'), 'utf8');
  expect(page).toContain('<td>Slight<td>0<td><b>15</b><td>100 %');
  expect(page).not.toContain('<i>严重');
});

it('grades the slagging of a simulated boiler as its coal and firing change', async () => {
  const words = ['demo', 'boiler', '--minutes', '330', '--speed', '6000'];
  const shown = await testWorkspace().run(...words);
  expect(shown).toMatch(
    /slight, .*medium, .*severe, .*no value for temp_ratio.*far outside training/s,
  );
});
