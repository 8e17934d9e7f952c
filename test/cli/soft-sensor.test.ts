import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { COLUMN_SENSOR, columnRows, csvOf } from '../../scripts/support/soft-sensor-runs.js';
import { inWorkspace } from '../../scripts/support/trimtab.js';

it('trains the example column, and reports on results that have come since', async () => {
  const rows = columnRows(2, 42);
  const cut = (30 * rows.length) / 42;
  await inWorkspace(readFileSync('config/column.yaml', 'utf8'), async (workspace) => {
    await workspace.run(
      'import',
      workspace.write('a.csv', csvOf(COLUMN_SENSOR, rows.slice(0, cut))),
    );
    expect(await workspace.run('train')).toMatch(/RMSE .*, largest error .* \(chosen\)/);
    await workspace.run('import', workspace.write('b.csv', csvOf(COLUMN_SENSOR, rows, cut)));
    expect(await workspace.run('report')).toContain('Soft sensor purity: RMSE');
    const page = readFileSync(join(workspace.folder, 'report.html'), 'utf8');
    expect(page).toContain('the 12 results that have come since training');
    expect(page).toContain('Estimate against lab');
  });
}, 60_000);
