// `init` and `report` at the published size, at ten times that, and with 300 assets.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Figure } from '../figure.js';
import { measureCommand, type ResourceUse } from '../support/resource-use.js';
import { PUBLISHED_ROWS, STEAM_ASSET, writeSteamHistory } from '../support/steam-history.js';
import { inWorkspace, type Workspace } from '../support/trimtab.js';

const MANY = { assets: 300, rows: 2000 };

async function report(workspace: Workspace): Promise<ResourceUse & { megabytes: number }> {
  await workspace.run('train');
  const use = await measureCommand(workspace, 'report');
  return { ...use, megabytes: statSync(join(workspace.folder, 'report.html')).size / 1e6 };
}

function oneAsset(rowCount: number) {
  return inWorkspace({ gateway: 'bench', assets: { unit: STEAM_ASSET } }, async (workspace) => {
    const file = writeSteamHistory(workspace, rowCount);
    const objective = ['--minimize', '1000 * coal / load'];
    const init = await measureCommand(workspace, '-c', 'new.yaml', 'init', file, ...objective);
    await workspace.run('import', file);
    return { init, report: await report(workspace) };
  });
}

function manyAssets() {
  const names = Array.from({ length: MANY.assets }, (_, at) => `unit-${at}`);
  const assets = Object.fromEntries(names.map((name) => [name, STEAM_ASSET]));
  return inWorkspace({ gateway: 'bench', assets }, async (workspace) => {
    const [header, ...rows] = readFileSync(writeSteamHistory(workspace, MANY.rows), 'utf8')
      .trim()
      .split('\n');
    const lines = rows.flatMap((row) => names.map((name) => `${row},${name}`));
    const file = workspace.write('all.csv', `${header},unit\n${lines.join('\n')}\n`);
    await workspace.run('import', file, '--asset-column', 'unit');
    return report(workspace);
  });
}

export default async function measure(): Promise<Figure[]> {
  const usual = await oneAsset(PUBLISHED_ROWS);
  const tenfold = await oneAsset(10 * PUBLISHED_ROWS);
  const many = await manyAssets();
  const manyName = `report, ${MANY.assets} assets of ${MANY.rows} rows`;
  return [
    ...(['init', 'report'] as const).flatMap((name): Figure[] => [
      {
        name: `${name}, ${PUBLISHED_ROWS} rows`,
        value: usual[name].cpuSeconds,
        unit: 's of CPU',
        atMost: 10,
      },
      {
        name: `${name} on ten times the rows`,
        value: tenfold[name].cpuSeconds / usual[name].cpuSeconds,
        unit: 'times as long',
        atMost: 10,
      },
      {
        name: `${name} on ten times the rows, peak memory`,
        value: tenfold[name].peakMegabytes,
        unit: 'MB',
      },
    ]),
    { name: 'report file', value: usual.report.megabytes, unit: 'MB', atMost: 3 },
    {
      name: 'report file on ten times the rows',
      value: tenfold.report.megabytes,
      unit: 'MB',
      atMost: 3,
    },
    { name: manyName, value: many.cpuSeconds, unit: 's of CPU' },
    { name: `${manyName}, file`, value: many.megabytes, unit: 'MB', atMost: 8 },
  ];
}
