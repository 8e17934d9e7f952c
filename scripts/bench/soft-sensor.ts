// Training through the command, start-up included, and one estimate by itself.
import type { SoftSensorModel } from '../../src/analytics/soft-sensor/model.js';
import type { SoftSensorSettings } from '../../src/analytics/soft-sensor/settings.js';
import { trainSoftSensor } from '../../src/analytics/soft-sensor/train.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import type { Figure } from '../figure.js';
import { measureCommand } from '../support/resource-use.js';
import {
  csvOf,
  estimateRows,
  historyOf,
  MINUTE_MS,
  sensorConfig,
  sensorOf,
} from '../support/soft-sensor-runs.js';
import { inWorkspace } from '../support/trimtab.js';

const settingsOf = (tags: number): SoftSensorSettings => ({
  target: 'y',
  inputs: Array.from({ length: tags }, (_, at) => `u${at + 1}`),
  feedbackMs: 4 * MINUTE_MS,
});

/** A result in every row, with a lag and enough bends that the costlier forms are chosen. */
function bentRows(count: number, tags: number): number[][] {
  const random = seededRandom(1);
  const rows: number[][] = [];
  for (let at = 0; at < count; at++) {
    const u = Array.from(
      { length: tags },
      (_, tag) => 0.8 * (rows[at - 1]?.[tag] ?? 0) + 0.6 * gaussian(random),
    );
    const y = Math.sin(2 * u[0]) + u[1] * u[2] + (rows[at - 6]?.[3] ?? 0) + Math.abs(u[4]);
    rows.push([...u, y + 0.1 * gaussian(random)].map((value) => Number(value.toFixed(5))));
  }
  return rows;
}

function training(
  count: number,
  tags: number,
  seconds?: number,
  megabytes?: number,
): Promise<Figure[]> {
  const settings = settingsOf(tags);
  return inWorkspace(sensorConfig(settings), async (workspace) => {
    await workspace.run(
      'import',
      workspace.write('rows.csv', csvOf(settings, bentRows(count, tags))),
    );
    const { cpuSeconds, peakMegabytes, stdout } = await measureCommand(workspace, 'train');
    if (!stdout.includes('(chosen)')) throw new Error(`No soft sensor was trained: ${stdout}`);
    const name = `Training on ${count} rows of ${tags} tags`;
    return [
      { name, value: cpuSeconds, unit: 'CPU s', atMost: seconds },
      { name: `${name}, peak memory`, value: peakMegabytes, unit: 'MB', atMost: megabytes },
    ];
  });
}

function estimating(): Figure[] {
  const [settings, rows, cut] = [settingsOf(5), bentRows(28_000, 5), 8000];
  const history = historyOf(settings, rows.slice(0, cut));
  const model = trainSoftSensor(settings, history, 1, () => {}) as SoftSensorModel;
  const before = process.cpuUsage();
  const { length } = estimateRows(sensorOf(settings, model), rows, cut);
  const { user, system } = process.cpuUsage(before);
  return [
    {
      name: `One estimate by a ${model.form}`,
      value: (user + system) / 1000 / length,
      unit: 'ms',
      atMost: 1,
    },
    { name: 'Size of that model', value: JSON.stringify(model).length / 1000, unit: 'kB' },
  ];
}

export default async function measure(): Promise<Figure[]> {
  return [
    ...(await training(100, 8)),
    ...(await training(8000, 5, 15)),
    ...(await training(100_000, 5, 120, 400)),
    ...(await training(20_000, 60)),
    ...estimating(),
  ];
}
