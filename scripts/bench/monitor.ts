// CPU time of a monitor by itself, and the size of what it saves.
import { Monitor, type MonitorState } from '../../src/analytics/monitor/monitor.js';
import type { MonitorSettings } from '../../src/analytics/monitor/settings.js';
import { trainMonitor } from '../../src/analytics/monitor/train.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import type { Figure } from '../figure.js';
import {
  DAY_MINUTES,
  MINUTE_MS,
  SENSORS,
  simulateNormalRunning,
} from '../support/monitor-plant.js';

const PUBLISHED_ROWS = 165_016;
const TRAINING_ROWS = 14 * DAY_MINUTES;
const CONTEXT = { slotOf: Number, sampleMs: MINUTE_MS };

export default async function measure(): Promise<Figure[]> {
  const plant = simulateNormalRunning(Math.ceil(PUBLISHED_ROWS / DAY_MINUTES), 1);
  const rowsOf = (tags: number, count: number): Float64Array[] =>
    widened(plant.slice(0, count), tags);
  const history = rowsOf(12, PUBLISHED_ROWS);
  return [
    {
      name: `Training on ${PUBLISHED_ROWS} rows of 12 tags`,
      value: train(history).cpuMs,
      unit: 'ms',
      atMost: 1500,
    },
    ...frameFigures(rowsOf(8, PUBLISHED_ROWS), 200_000),
    ...frameFigures(rowsOf(20, 3 * TRAINING_ROWS)),
    ...frameFigures(rowsOf(100, 2 * TRAINING_ROWS)),
    ...[8, 20, 100].map((tags) => warmUpFigure(rowsOf(tags, 7 * DAY_MINUTES))),
  ];
}

/** Past the plant's own tags come more sensors of the same things, with noise of their own. */
function widened(rows: readonly number[][], tags: number): Float64Array[] {
  const random = seededRandom(2);
  return rows.map((row) =>
    new Float64Array(tags).map((_, tag) => {
      const sensor = tag % SENSORS.length;
      return row[sensor] + (tag === sensor ? 0 : SENSORS[sensor].noise * gaussian(random));
    }),
  );
}

function settingsFor(rows: readonly Float64Array[]): MonitorSettings {
  return { tags: Array.from(rows[0], (_, tag) => String(tag)), bands: [] };
}

function cpuMsOf(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function train(rows: readonly Float64Array[]): { state: MonitorState; cpuMs: number } {
  const settings = settingsFor(rows);
  const columns = new Map(
    settings.tags.map((tag, at) => [tag, Float64Array.from(rows, (row) => row[at])]),
  );
  const table = { timesMs: Float64Array.from(rows, (_, row) => row * MINUTE_MS), columns };
  const history = { table, usable: new Uint8Array(rows.length).fill(1), sampleMs: MINUTE_MS };
  let state: MonitorState = {};
  const cpuMs = cpuMsOf(() => {
    const trained = trainMonitor(settings, history, 1, () => {});
    if ('waitingFor' in trained) throw new Error(`Not trained: ${trained.waitingFor}`);
    state = trained;
  });
  return { state, cpuMs };
}

function frameFigures(rows: readonly Float64Array[], atLeast?: number): Figure[] {
  const { state } = train(rows.slice(0, TRAINING_ROWS));
  const normal = rows.slice(TRAINING_ROWS);
  const faulty = normal.map((row) => row.with(1, row[1] + 20));
  const monitor = new Monitor(settingsFor(rows), state, CONTEXT);
  const rateOver = (frames: readonly Float64Array[]): number => {
    const cpuMs = cpuMsOf(() => {
      for (let row = 0; row < frames.length; row++) monitor.step(row * MINUTE_MS, frames[row]);
    });
    return Math.round((1000 * frames.length) / cpuMs);
  };
  const tags = `${rows[0].length} tags`;
  return [
    { name: `${tags}, normal running`, value: rateOver(normal), unit: 'frames/s', atLeast },
    { name: `${tags}, during a fault`, value: rateOver(faulty), unit: 'frames/s', atLeast },
    {
      name: `${tags}, saved state`,
      value: JSON.stringify(monitor.save()).length / 1000,
      unit: 'kB',
    },
  ];
}

function warmUpFigure(rows: readonly Float64Array[]): Figure {
  const monitor = new Monitor(settingsFor(rows), undefined, CONTEXT);
  const stepsMs = rows.map((row, at) => cpuMsOf(() => monitor.step(at * MINUTE_MS, row)));
  if (monitor.trainedMs === 0) throw new Error('The monitor did not warm up');
  return {
    name: `${rows[0].length} tags, the step that ends a warm-up`,
    value: Math.max(...stepsMs),
    unit: 'ms',
  };
}
