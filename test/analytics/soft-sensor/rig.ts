import { historyOf, MINUTE_MS } from '../../../scripts/support/soft-sensor-runs.js';
import { trainSoftSensor } from '../../../src/analytics/soft-sensor/train.js';
import { gaussian, seededRandom } from '../../../src/numerics/random.js';

export const plain = { target: 'y', inputs: ['a', 'b', 'c'] };
export const late = (frames) => ({ ...plain, feedbackMs: frames * MINUTE_MS });

/** Three white inputs. `result` is given a reader of their past, the row's number, and noise. */
export function rowsOf(count, result, seed = 1) {
  const random = seededRandom(seed);
  const noise = () => gaussian(random);
  const rows = [];
  for (let at = 0; at < count; at++) {
    rows.push([noise(), noise(), noise()]);
    const ago = (input, lag = 0) => rows[at - lag]?.[input] ?? 0;
    rows[at].push(result(ago, at, noise));
  }
  return rows;
}

/** Through JSON, as the store keeps it. */
export function train(settings, rows) {
  return JSON.parse(
    JSON.stringify(trainSoftSensor(settings, historyOf(settings, rows), 1, () => {})),
  );
}

export const withCell = (rows, at, column, value) => rows.with(at, rows[at].with(column, value));
