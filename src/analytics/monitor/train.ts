import { columnOf, type OnProgress, type Table } from '../table.js';
import type { MonitorState } from './monitor.js';
import { fitNormalModel, MIN_FRAMES } from './normal-model.js';
import type { MonitorSettings } from './settings.js';

export interface MonitorHistory {
  /** Has a column for each of `monitorTags`. */
  readonly table: Table;
  /** 1 where the monitor would have stepped. */
  readonly usable: Uint8Array;
  readonly sampleMs: number;
}

export function trainMonitor(
  settings: MonitorSettings,
  { table, usable }: MonitorHistory,
  seed: number,
  onProgress: OnProgress,
): MonitorState | { waitingFor: string } {
  const columns = settings.tags.map((tag) => columnOf(table, tag));
  const rows: number[][] = [];
  for (let frame = 0; frame < usable.length; frame++) {
    const row = columns.map((column) => column[frame]);
    if (usable[frame] && row.every(Number.isFinite)) rows.push(row);
  }
  if (rows.length < MIN_FRAMES) return { waitingFor: `${MIN_FRAMES} frames; has ${rows.length}` };
  const model = fitNormalModel(rows, seed);
  onProgress(1);
  return { model, warmUp: [] };
}

export function describeMonitor(settings: MonitorSettings, state: MonitorState): string[] {
  return [`${state.model?.gas.wins.length ?? 0} clusters over ${settings.tags.length} tags`];
}
