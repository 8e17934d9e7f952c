import type { SoftSensorModel } from './model.js';
import type { SoftSensorSettings } from './settings.js';

export function describeSoftSensor(settings: SoftSensorSettings, model: SoftSensorModel): string[] {
  return [`A linear model of ${settings.target}, RMSE ${model.validation.rmse.toPrecision(3)}.`];
}
