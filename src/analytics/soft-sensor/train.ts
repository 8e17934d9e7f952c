import { LeastSquares } from '../../numerics/least-squares.js';
import { dot, mean, pick, standardDeviation } from '../../numerics/summary-statistics.js';
import type { EstimatorHistory } from '../estimator.js';
import { columnOf, type OnProgress } from '../table.js';
import type { SoftSensorModel } from './model.js';
import type { SoftSensorSettings } from './settings.js';

export { describeSoftSensor } from './describe.js';
export type { SoftSensorModel } from './model.js';

const LEAST_RESULTS = 20;

export function trainSoftSensor(
  settings: SoftSensorSettings,
  { table, results }: EstimatorHistory<number>,
  _seed: number,
  onProgress: OnProgress,
): SoftSensorModel | { waitingFor: string } {
  const rowAt = new Map([...table.timesMs].map((timeMs, row) => [timeMs, row]));
  const inputs = settings.inputs.map((tag) => columnOf(table, tag));
  const joined = results
    .map(({ sampledAtMs, value }) => ({ row: rowAt.get(sampledAtMs) ?? -1, value }))
    .filter(({ row }) => inputs.every((input) => Number.isFinite(input[row])));
  if (joined.length < LEAST_RESULTS) {
    return { waitingFor: `${LEAST_RESULTS} results of ${settings.target}` };
  }
  const rows = joined.map(({ row }) => row);
  const columns = inputs.map((input) => pick(input, rows));
  const means = columns.map(mean);
  const target = Float64Array.from(joined, ({ value }) => value);
  const fit = new LeastSquares(columns.map((column, at) => column.map((x) => x - means[at])));
  const slopes = fit.coefficients(target);
  onProgress(1);
  return {
    constant: mean(target) - dot(slopes, means),
    slopes,
    validation: { rmse: standardDeviation(fit.residuals(target)) },
  };
}
