// History of the simulated steam unit, at the size of the published turbine case.
import { appendFileSync } from 'node:fs';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';
import type { Workspace } from './trimtab.js';

export const PUBLISHED_ROWS = 165_016;
const START_MS = Date.UTC(2023, 0, 1);
const TAGS = STEAM_UNIT_TAGS.map(({ name }) => name);

/** All twelve tags are used. The load's span at 5 MW gives 37 conditions. */
export const STEAM_ASSET = {
  tags: { coal_rate: { formula: '1000 * coal / load' } },
  running: 'load > 80',
  benchmark: {
    minimize: 'coal_rate',
    conditions: { load: 5 },
    context: ['ambient'],
    levers: ['steam_temp', 'steam_pressure', 'o2'],
    watch: ['spray', 'flue_temp', 'vacuum'],
    limits: ['nox <= 50'],
  },
  monitors: { process: { tags: TAGS } },
  training: { span: '3650d' },
};

export function writeSteamHistory(workspace: Workspace, rowCount: number): string {
  const unit = new SteamUnit(7, START_MS);
  const path = workspace.write(`steam-${rowCount}.csv`, `time,${TAGS}\n`);
  let text = '';
  for (let row = 1; row <= rowCount; row++) {
    const timeMs = START_MS + row * 60_000;
    unit.advanceTo(timeMs);
    text += `${new Date(timeMs).toISOString()},${TAGS.map((tag) => unit.read(tag).toFixed(3))}\n`;
    if (row % 10_000 === 0 || row === rowCount) {
      appendFileSync(path, text);
      text = '';
    }
  }
  return path;
}
