import type { BiasModel } from './bias-tracker.js';
import type { PackedComparisons } from './comparisons.js';
import type { PackedPredictor } from './predictor.js';

/** The mean of a tag from `nearest` to `farthest` frames ago. The target's tag means its results. */
export interface Term {
  readonly tag: string;
  readonly nearest: number;
  readonly farthest: number;
  /** Not found by the search, but added to round off the lags that were. */
  readonly isMinor?: boolean;
}

/** Models work on (value − centre) / scale. */
export interface Scaling {
  readonly centre: number;
  readonly scale: number;
}

export type Range = readonly [low: number, high: number];

/** From the simplest. */
export const FORMS = ['linear', 'ls-svm', 'multi-model'] as const;
export type Form = (typeof FORMS)[number];

/** Errors on results later than any that the model had seen, in the target's unit. */
export interface Errors {
  readonly rmse: number;
  readonly largestError: number;
}

export interface FormErrors extends Errors {
  readonly form: Form;
  /** How many LS-SVMs it had when last validated. */
  readonly members: number;
}

export interface SoftSensorModel {
  readonly form: Form;
  readonly sampleMs: number;
  readonly terms: readonly (Term & Scaling)[];
  readonly target: Scaling;
  readonly predictor: PackedPredictor;
  /** The lower triangle of the scaled terms' covariance, packed. */
  readonly covariance: string;
  /** What training saw of each input. */
  readonly ranges: readonly Range[];
  /** Only with feedback, where results are too sparse to be terms. */
  readonly bias?: BiasModel;
  /** Half the 90 % interval, scaled, before anything widens it. */
  readonly halfWidth: number;
  readonly results: { readonly used: number; readonly strays: number };
  readonly validation: Errors & {
    readonly results: number;
    readonly forms: readonly FormErrors[];
    readonly shown: PackedComparisons;
  };
}

/** The share of results that the interval should hold. */
export const COVERAGE = 0.9;

/** A term has a value when at least this share of its frames have one. */
export const LEAST_KNOWN_SHARE = 0.5;

export function widthOf({ nearest, farthest }: Term): number {
  return farthest - nearest + 1;
}
