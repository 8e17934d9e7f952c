import type { MarginCalibration } from '../../numerics/margin-calibration.js';
import type { SvmParameters } from '../../numerics/svm-fit.js';
import type { PredictorState } from './predictor.js';
import type { ClassLabel } from './settings.js';

/** `single` is one SVM; `clustered` is one for each fuzzy cluster. */
export type Form = 'single' | 'clustered';

/** How inputs are prepared: see `fitSpace`. */
export interface SpaceKind {
  readonly scale: 'standard' | 'ranked';
  readonly mix: 'none' | 'weighted' | 'discriminant';
}

/** What training saw of an input. */
export interface InputRange {
  readonly tag: string;
  readonly low: number;
  readonly high: number;
  /** The width of the range without its stray values. */
  readonly span: number;
}

export interface FormResult {
  readonly form: Form;
  readonly accuracy: number;
  /** One for each cluster. With one class it needs no SVM, and its parameters mean nothing. */
  readonly parts: readonly (SvmParameters & { cases: number; classes: number })[];
  readonly partitionCoefficient?: number;
}

/** The cases whose confidence lay in a band. */
export interface ConfidenceBand {
  readonly from: number;
  readonly to: number;
  readonly cases: number;
  readonly confidence: number;
  readonly accuracy: number;
}

/** All from cases that the model which classified them had not seen. */
export interface Validation {
  readonly accuracy: number;
  /** The accuracy of always giving the commonest class. */
  readonly baseline: number;
  /** By true class, and then by the class given. */
  readonly confusion: readonly (readonly number[])[];
  readonly reliability: readonly ConfidenceBand[];
  readonly forms: readonly FormResult[];
  /** Classes, by number, whose cases are mostly one stretch of frames that resemble each other. */
  readonly seenOnce: readonly number[];
}

export interface CaseCounts {
  readonly byClass: readonly number[];
  /** Cases in which a missing input was filled in. */
  readonly filled: number;
  /** Results left out for missing inputs. */
  readonly dropped: number;
}

export interface ClassifierModel {
  readonly classes: readonly ClassLabel[];
  readonly cases: CaseCounts;
  /** In the order in which the predictor takes them. One with too few values is not here. */
  readonly inputs: readonly InputRange[];
  readonly space: SpaceKind;
  readonly form: Form;
  readonly predictor: PredictorState;
  readonly calibration: MarginCalibration;
  readonly validation: Validation;
}
