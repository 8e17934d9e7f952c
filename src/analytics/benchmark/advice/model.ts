// The part of a model that advice comes from. Its curves share one array of variables: the inputs,
// then each lever's usual value, then each lever's offset from that value; all standardised.
import type { Curve, UncertainCurve } from '../../../numerics/curve.js';
import type { DriftNoise } from '../../../numerics/drift-filter.js';

/** A condition or context tag. It counts as no lower than `low` and no higher than `high`. */
export interface SmoothInput {
  readonly tag: string;
  readonly centre: number;
  readonly scale: number;
  readonly low: number;
  readonly high: number;
}

/** A discrete condition. Each of its levels but the first has a variable, which is 0 or 1. */
export interface DiscreteInput {
  readonly tag: string;
  readonly levels: readonly number[];
}

export interface EnvelopePoint {
  /** A value of the first input, standardised. */
  readonly at: number;
  readonly low: number;
  readonly high: number;
}

export interface LeverScale {
  readonly tag: string;
  /** Where operators usually hold it, given the inputs. */
  readonly usual: Curve;
  readonly centre: number;
  /** The standard deviation around `usual`. */
  readonly scale: number;
  /** The least and greatest offsets seen, in `scale`s. */
  readonly offsets: readonly [number, number];
  /** The least and greatest values held. */
  readonly held: readonly [number, number];
  /** The values held along the first smooth input, in its order. Empty if there is none. */
  readonly envelope: readonly EnvelopePoint[];
  /** The standard deviation of its change from frame to frame while it rests, over √2. */
  readonly noise: number;
}

export interface Space {
  readonly smooth: readonly SmoothInput[];
  readonly discrete: readonly DiscreteInput[];
  readonly levers: readonly LeverScale[];
}

/** A tag is `baseline` + `effect` + noise. */
export interface Response {
  readonly tag: string;
  /** What conditions and context explain. */
  readonly baseline: Curve;
  /** What the levers' offsets add. */
  readonly effect: UncertainCurve;
  /** The mean of `effect` over history. */
  readonly meanEffect: number;
  /** The noise of hourly means, with time in hours, in multiples of `noiseVariance`. */
  readonly noise: DriftNoise;
  readonly noiseVariance: number;
}

export interface LimitResponse extends Response {
  /** The standard error of the next ten minutes' value, given the recent ones. */
  readonly forecastError: number;
}

export interface LeverTarget {
  /** Its place in `Space.levers`. */
  readonly lever: number;
  /** The best offset. With limits, it presumes on their tags being at their most favourable. */
  readonly bold: Curve;
  /** The best offset that keeps well clear of the limits. */
  readonly safe: Curve;
  /** How far the band reaches below and above the target, in the lever's unit. */
  readonly band: readonly [number, number];
  /** Its part in what advice changes of the objective, from 0 to 1. */
  readonly share: number;
  /** How far its offset usually lies above the target's. */
  readonly gap: number;
}

export interface AdviceModel {
  readonly targets: readonly LeverTarget[];
  readonly limitResponses: readonly LimitResponse[];
  /** How far from `bold` towards `safe` the limits drew targets over history, from 0 to 1. */
  readonly usualCaution: number;
  /** The mean saving on offer over history. */
  readonly typicalSaving: number;
  /** The share of a predicted effect that later days bore out, at most 1. */
  readonly trust: number;
  /** How many times the variance between days exceeded what the noise model expects, at least 1. */
  readonly excessVariance: number;
  /** The standard deviation of the part of the levers' effect that is not quadratic. */
  readonly irregularity: number;
}

/** How predictions made on earlier days fared on later ones. */
export interface Finding {
  /** The effect seen over the effect predicted. */
  readonly slope: number;
  readonly slopeError: number;
  /** The chance of a slope as convincing where there is no effect. */
  readonly chance: number;
}

export type LeverVerdict =
  | 'advised'
  | 'too few values'
  | 'never moved'
  | 'restates the objective'
  | 'restates the conditions'
  | 'not shown'
  | 'too small';

export interface LeverEvidence {
  readonly tag: string;
  readonly verdict: LeverVerdict;
  readonly finding?: Finding;
}

export interface DayEvidence {
  readonly dayMs: number;
  /** The effect seen that day over the effect predicted. */
  readonly slope: number;
  /** The day's share of all the evidence. */
  readonly weight: number;
}

export interface Evidence {
  /** Days of history with steady operation. */
  readonly days: number;
  readonly overall?: Finding;
  readonly laterDays: readonly DayEvidence[];
  readonly levers: readonly LeverEvidence[];
  /** What advice still lacks, if there is none. */
  readonly missing?: string;
}
