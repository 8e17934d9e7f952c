import { pickPoints, pointAt } from '../../numerics/labelled-points.js';
import { mean, spreadIndices, standardDeviation } from '../../numerics/summary-statistics.js';
import { Svm } from '../../numerics/svm.js';
import { fitSvm } from '../../numerics/svm-fit.js';
import type { EstimatorHistory } from '../estimator.js';
import { columnOf, type OnProgress } from '../table.js';
import type { ClassifierModel } from './model.js';
import { type ClassifierSettings, type ClassLabel, isSameClass } from './settings.js';

export type { ClassifierModel };

export function trainClassifier(
  settings: ClassifierSettings,
  { table, results }: EstimatorHistory<ClassLabel>,
  _seed: number,
  onProgress: OnProgress,
): ClassifierModel | { waitingFor: string } {
  const columns = settings.inputs.map((tag) => columnOf(table, tag));
  const cases = spreadIndices(results.length, 2000)
    .map((at) => ({
      label: results[at].value,
      row: table.timesMs.indexOf(results[at].sampledAtMs),
    }))
    .filter(({ row }) => columns.every((column) => Number.isFinite(column[row])));
  const classes: ClassLabel[] = [];
  const labels = Int32Array.from(cases, ({ label }) => {
    const known = classes.findIndex((each) => isSameClass(each, label));
    return known >= 0 ? known : classes.push(label) - 1;
  });
  if (cases.length < 10 || classes.length < 2 || classes.length > 40) {
    return { waitingFor: `10 cases of ${settings.target}, in 2 to 40 classes` };
  }
  const axes = columns.map((column) => {
    const values = cases.map(({ row }) => column[row]);
    return { centre: mean(values), scale: standardDeviation(values) || 1 };
  });
  const values = Float32Array.from(
    cases.flatMap(({ row }) =>
      axes.map(({ centre, scale }, at) => (columns[at][row] - centre) / scale),
    ),
  );
  const points = { values, labels, dimensions: axes.length };
  const parameters = { cost: 10, gamma: 1 / axes.length };
  const all = [...cases.keys()];
  const trial = new Svm(
    fitSvm(
      pickPoints(
        points,
        all.filter((at) => at % 4 > 0),
      ),
      parameters,
    ),
  );
  const hits = all
    .filter((at) => at % 4 === 0)
    .map((at) => Number(trial.classify(pointAt(points, at)).label === labels[at]));
  onProgress(0.5);
  return { classes, axes, svm: fitSvm(points, parameters), validation: { accuracy: mean(hits) } };
}

export function describeClassifier(settings: ClassifierSettings, model: ClassifierModel): string[] {
  return [
    `${settings.target}: right in ${Math.round(100 * model.validation.accuracy)} % of held-out cases`,
  ];
}
