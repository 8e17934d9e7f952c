import { quantile, spreadIndices } from '../../numerics/summary-statistics.js';
import { columnOf, type OnProgress, type Table } from '../table.js';
import { bandPeriods } from './band-periods.js';
import { bandSide } from './bands.js';
import { contrastPeriods } from './contrast.js';
import type { MonitorState } from './monitor.js';
import { fitNormalModel } from './normal-model.js';
import { leastFrames } from './pace.js';
import type { MonitorSettings } from './settings.js';
import { chooseTrainingRows } from './training-rows.js';

export { describeMonitor } from './describe.js';

export interface MonitorHistory {
  /** Has a column for each of `monitorTags`. The others are compared between good and bad periods. */
  readonly table: Table;
  /** 1 where the monitor would have stepped. */
  readonly usable: Uint8Array;
  /** 1 where the asset was running. Left out, it is `usable`. */
  readonly running?: Uint8Array;
  readonly sampleMs: number;
}

const MOST_CONTRASTED_INPUTS = 8;

export function trainMonitor(
  settings: MonitorSettings,
  history: MonitorHistory,
  seed: number,
  onProgress: OnProgress,
): MonitorState | { waitingFor: string } {
  const { table, usable, running = usable, sampleMs } = history;
  const usableRows: number[] = [];
  for (let row = 0; row < usable.length; row++) if (usable[row]) usableRows.push(row);
  const gapsMs = spreadIndices(Math.max(0, usableRows.length - 1), 1000).map(
    (at) => table.timesMs[usableRows[at + 1]] - table.timesMs[usableRows[at]],
  );
  const stepMs = Math.max(sampleMs, quantile(gapsMs, 0.5) || 0);
  const soundRows = settings.bands.reduce((rows, band) => {
    const column = columnOf(table, band.tag);
    return rows.filter((row) => bandSide(band, column[row]) !== 'bad');
  }, usableRows);
  const columns = settings.tags.map((tag) => columnOf(table, tag));
  const isEnough = soundRows.length >= leastFrames(stepMs, columns.length);
  const rows = chooseTrainingRows(columns, isEnough ? soundRows : usableRows, stepMs);
  if ('waitingFor' in rows) return rows;

  const inputs = [...table.columns.keys()].filter((tag) =>
    settings.bands.every((band) => band.tag !== tag),
  );
  const contrasts = settings.bands.map((band) => {
    const contrast = contrastPeriods(table, bandPeriods(table, usable, band), running, inputs);
    return {
      band,
      contrast: { ...contrast, inputs: contrast.inputs.slice(0, MOST_CONTRASTED_INPUTS) },
    };
  });
  return { model: fitNormalModel(settings.tags, rows, { stepMs, seed, onProgress }), contrasts };
}
