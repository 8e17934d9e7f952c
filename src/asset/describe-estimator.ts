import { describeClassifier } from '../analytics/classifier/describe.js';
import { describeSoftSensor } from '../analytics/soft-sensor/describe.js';
import type { EstimatorDefinition } from './definition.js';

export function describeEstimator(
  { kind, settings }: EstimatorDefinition,
  model: unknown,
): string[] {
  return kind === 'classifiers'
    ? describeClassifier(settings, model as Parameters<typeof describeClassifier>[1])
    : describeSoftSensor(settings, model as Parameters<typeof describeSoftSensor>[1]);
}
