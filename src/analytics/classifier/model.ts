import type { SvmState } from '../../numerics/svm.js';
import type { ClassLabel } from './settings.js';

export interface ClassifierModel {
  readonly classes: readonly ClassLabel[];
  readonly axes: readonly { centre: number; scale: number }[];
  readonly svm: SvmState;
  readonly validation: { readonly accuracy: number };
}
