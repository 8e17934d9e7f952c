export { describeSteady } from './describe.js';
export { SteadyDetector } from './detector.js';
export { type SteadyModel, type SteadySettings, steadyFitKey } from './settings.js';
export { trainSteady } from './train.js';
