// The forms compared on the simulated column, trained on 100 results and tested on the next 100.
import type { Form, SoftSensorModel } from '../../src/analytics/soft-sensor/model.js';
import { packPredictor } from '../../src/analytics/soft-sensor/predictor.js';
import { trainSoftSensor } from '../../src/analytics/soft-sensor/train.js';
import { FormFitter } from '../../src/analytics/soft-sensor/training/forms.js';
import { prepareStudy, type Study } from '../../src/analytics/soft-sensor/training/study.js';
import { kMeans, unweighted } from '../../src/numerics/k-means.js';
import type { Clusterer } from '../../src/numerics/multi-model.js';
import { flattened } from '../../src/numerics/points.js';
import { seededRandom } from '../../src/numerics/random.js';
import { mean } from '../../src/numerics/summary-statistics.js';
import { LAB, REGIME_NAMES } from '../../src/simulator/column.js';
import type { Figure } from '../figure.js';
import {
  COLUMN_SENSOR,
  columnRows,
  estimateByCommands,
  estimateRows,
  historyOf,
  MINUTE_MS,
  type Rows,
  type Score,
  scoreOf,
  sensorOf,
} from '../support/soft-sensor-runs.js';

const SEEDS = 20;
const RESULTS = 100;
const CUT = (RESULTS * LAB.everyMs) / MINUTE_MS;

/** It is told the true number of regimes, which spectral clustering has to find. */
const byKMeans: Clusterer = (points, _, random) =>
  kMeans(unweighted(flattened(points), points[0].length), REGIME_NAMES.length, random).labels;

const RIVALS: readonly [name: string, form: Form, clusterer?: Clusterer][] = [
  ['linear model', 'linear'],
  ['single LS-SVM', 'ls-svm'],
  ['K-Means multi-model', 'multi-model', byKMeans],
  ['spectral multi-model', 'multi-model'],
];

/** No command forces a form, so these run in this process, on the same lags. */
function rivalScores(rows: Rows): Score[] {
  const history = historyOf(COLUMN_SENSOR, rows.slice(0, CUT));
  const model = trainSoftSensor(COLUMN_SENSOR, history, 1, () => {}) as SoftSensorModel;
  const study = prepareStudy(COLUMN_SENSOR, history, seededRandom(1)) as Study;
  return RIVALS.map(([, form, clusterer]) => {
    const fitted = new FormFitter(study.terms, seededRandom(1), clusterer).fit(form, study);
    const sensor = sensorOf(COLUMN_SENSOR, { ...model, predictor: packPredictor(fitted) });
    return scoreOf(rows, estimateRows(sensor, rows, CUT));
  });
}

export default async function softSensorColumn(): Promise<Figure[]> {
  const runs: Score[][] = [];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const rows = columnRows(seed, 2 * RESULTS);
    const chosen = scoreOf(rows, await estimateByCommands(COLUMN_SENSOR, rows, CUT));
    runs.push([...rivalScores(rows), chosen]);
  }
  const meanOf = (at: number, key: keyof Score): number => mean(runs.map((run) => run[at][key]));
  const chosen = RIVALS.length;
  const best = Math.min(...RIVALS.map((_, at) => meanOf(at, 'rmse')));
  return [
    ...[...RIVALS.map(([name]) => name), 'form chosen'].flatMap((name, at) => [
      { name: `Column, ${name}: RMSE`, value: meanOf(at, 'rmse'), unit: '% propylene' },
      {
        name: `Column, ${name}: largest error`,
        value: meanOf(at, 'largestError'),
        unit: '% propylene',
      },
    ]),
    {
      name: 'Column: RMSE of the form chosen over the best',
      value: meanOf(chosen, 'rmse') / best,
      atMost: 1.05,
    },
    {
      name: 'Column: results within the interval',
      value: meanOf(chosen, 'coveredPercent'),
      unit: '%',
      atLeast: 85,
      atMost: 95,
    },
    {
      name: 'Column: results with no estimate, of 100',
      value: meanOf(chosen, 'unanswered'),
      atMost: 1,
    },
  ];
}
