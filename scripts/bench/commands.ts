// The file commands at the published size, and training at ten times that, start-up included.
import type { Figure } from '../figure.js';
import { measureCommand, measureUnkept } from '../support/resource-use.js';
import { PUBLISHED_ROWS, STEAM_ASSET, writeSteamHistory } from '../support/steam-history.js';
import { inWorkspace } from '../support/trimtab.js';

const CONFIG = { gateway: 'bench', assets: { unit: STEAM_ASSET } };

export default async function measure(): Promise<Figure[]> {
  const usual = await inWorkspace(CONFIG, async (workspace) => {
    const file = writeSteamHistory(workspace, PUBLISHED_ROWS);
    return {
      help: await measureCommand(workspace, '--help'),
      check: await measureCommand(workspace, 'check'),
      imported: await measureCommand(workspace, 'import', file),
      trained: await measureCommand(workspace, 'train'),
      replayed: await measureUnkept(workspace, 'replay', file),
      exported: await measureCommand(workspace, 'export', 'unit'),
    };
  });
  const tenfold = await inWorkspace(CONFIG, async (workspace) => {
    await workspace.run('import', writeSteamHistory(workspace, 10 * PUBLISHED_ROWS));
    return measureCommand(workspace, 'train');
  });
  const { trained } = usual;
  return [
    { name: '--help', value: usual.help.wallSeconds, unit: 's', atMost: 0.3 },
    { name: 'check', value: usual.check.wallSeconds, unit: 's', atMost: 0.3 },
    {
      name: `import, ${PUBLISHED_ROWS} rows of 12 tags`,
      value: usual.imported.wallSeconds,
      unit: 's',
    },
    {
      name: 'Steady frames',
      value: Number(/(\d+) of \d+ running frames are steady/.exec(trained.stdout)?.[1]),
    },
    { name: 'Conditions', value: trained.stdout.match(/^ +\d+ to \d+ /gm)?.length ?? 0 },
    { name: 'train', value: trained.wallSeconds, unit: 's', atMost: 10 },
    { name: 'train, CPU', value: trained.cpuSeconds, unit: 's', atMost: 10 },
    { name: 'train, peak memory', value: trained.peakMegabytes, unit: 'MB', atMost: 300 },
    {
      name: 'train on ten times the rows',
      value: tenfold.cpuSeconds / trained.cpuSeconds,
      unit: 'times the CPU',
      atMost: 10,
    },
    {
      name: 'train on ten times the rows, peak memory',
      value: tenfold.peakMegabytes,
      unit: 'MB',
      atMost: 500,
    },
    {
      name: 'replay',
      value: Math.round(PUBLISHED_ROWS / usual.replayed.wallSeconds),
      unit: 'rows a second',
      atLeast: 40_000,
    },
    { name: 'export', value: usual.exported.wallSeconds, unit: 's' },
  ];
}
