// Rows for soft sensors, and two ways of training on the first of them and estimating the rest.
import type { EstimatorHistory } from '../../src/analytics/estimator.js';
import type { SoftSensorModel } from '../../src/analytics/soft-sensor/model.js';
import type { SoftSensorSettings } from '../../src/analytics/soft-sensor/settings.js';
import { type SoftEstimate, SoftSensor } from '../../src/analytics/soft-sensor/soft-sensor.js';
import { mean } from '../../src/numerics/summary-statistics.js';
import { COLUMN_TAGS, Column } from '../../src/simulator/column.js';
import { inWorkspace, payloadsOf } from './trimtab.js';

export const MINUTE_MS = 60_000;
export const START_MS = Date.UTC(2024, 0, 1);

/** A row a minute: the inputs, and last the result sampled in that minute. NaN is no value. */
export type Rows = readonly (readonly number[])[];

export const COLUMN_SENSOR: SoftSensorSettings = { target: 'lab_purity', inputs: COLUMN_TAGS };

export function columnRows(seed: number, results: number): number[][] {
  const column = new Column(seed, START_MS);
  const rows: number[][] = [];
  for (let left = results; left > 0; left -= Number.isNaN(column.sampled) ? 0 : 1) {
    column.stepMinute();
    rows.push([...column.readings.values(), column.sampled]);
  }
  return rows;
}

export const resultOf = (row: readonly number[]): number => row[row.length - 1];
const timeOf = (index: number): number => START_MS + (index + 1) * MINUTE_MS;

export function historyOf({ inputs }: SoftSensorSettings, rows: Rows): EstimatorHistory<number> {
  const timesMs = Float64Array.from(rows, (_, index) => timeOf(index));
  const columns = new Map(
    inputs.map((tag, at) => [tag, Float64Array.from(rows, (row) => row[at])]),
  );
  const results = rows
    .map((row, index) => ({ sampledAtMs: timesMs[index], value: resultOf(row) }))
    .filter(({ value }) => !Number.isNaN(value));
  const usable = new Uint8Array(rows.length).fill(1);
  return { table: { timesMs, columns }, usable, sampleMs: MINUTE_MS, results };
}

export function sensorOf(settings: SoftSensorSettings, model: SoftSensorModel, saved?: unknown) {
  const slotOf = (tag: string): number => settings.inputs.indexOf(tag);
  return new SoftSensor(settings, model, { sampleMs: MINUTE_MS, slotOf }, saved);
}

/** As `replay` does it, each result coming just before its own frame. */
export function estimateRows(sensor: SoftSensor, rows: Rows, from = 0): SoftEstimate[] {
  return rows.slice(from).map((row, at) => {
    const [sampledAtMs, value] = [timeOf(from + at), resultOf(row)];
    if (!Number.isNaN(value)) sensor.noteResult({ sampledAtMs, value });
    return sensor.step(sampledAtMs, Float64Array.from(row));
  });
}

export function sensorConfig({ target, inputs, feedbackMs }: SoftSensorSettings): object {
  const sensor = { target, inputs, feedback: feedbackMs && `${feedbackMs}ms` };
  const asset = { sample: '1m', tags: { [target]: { lab: true } }, softSensors: { sensor } };
  return { gateway: 'test', assets: { plant: asset } };
}

export function csvOf({ target, inputs }: SoftSensorSettings, rows: Rows, from = 0): string {
  const lines = rows.slice(from).map((row, at) => {
    const cells = row.map((value) => (Number.isNaN(value) ? '' : value));
    return [new Date(timeOf(from + at)).toISOString(), ...cells].join();
  });
  return [['time', ...inputs, target].join(), ...lines, ''].join('\n');
}

/** Imports the rows before `cut`, trains, and replays the others, from empty windows. */
export function estimateByCommands(
  settings: SoftSensorSettings,
  rows: Rows,
  cut: number,
): Promise<SoftEstimate[]> {
  return inWorkspace(sensorConfig(settings), async (workspace) => {
    await workspace.run('import', workspace.write('past.csv', csvOf(settings, rows.slice(0, cut))));
    await workspace.run('train');
    const messages = await workspace.replay(
      workspace.write('later.csv', csvOf(settings, rows, cut)),
    );
    return payloadsOf(messages, '/soft-sensors/sensor');
  });
}

export interface Score {
  readonly rmse: number;
  readonly largestError: number;
  readonly coveredPercent: number;
  /** Results for whose frame there was no estimate. */
  readonly unanswered: number;
}

/** `estimates` are those of the last rows. */
export function scoreOf(rows: Rows, estimates: readonly SoftEstimate[]): Score {
  const results = rows.slice(-estimates.length).map(resultOf);
  const sampled = [...results.keys()].filter((at) => !Number.isNaN(results[at]));
  const pairs = sampled.flatMap((at) => {
    const { value, low, high } = estimates[at];
    if (value === null || low === null || high === null) return [];
    return { error: value - results[at], isCovered: low <= results[at] && results[at] <= high };
  });
  return {
    rmse: Math.sqrt(mean(pairs.map(({ error }) => error ** 2))),
    largestError: Math.max(...pairs.map(({ error }) => Math.abs(error))),
    coveredPercent: 100 * mean(pairs.map(({ isCovered }) => Number(isCovered))),
    unanswered: sampled.length - pairs.length,
  };
}
