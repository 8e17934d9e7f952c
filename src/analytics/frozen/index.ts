export { FrozenDetector, type FrozenModel } from './detector.js';
export { type FrozenStretch, findFrozen } from './find.js';
