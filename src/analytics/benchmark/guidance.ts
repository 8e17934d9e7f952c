// The guidance message, but for its times.
import type { Condition } from './conditions.js';

export type NoGuidanceReason =
  'stopped' | 'unsteady' | 'bad data' | 'no history for this condition' | 'no model';

export interface ObjectiveGuidance {
  readonly tag: string;
  readonly unit?: string;
  readonly actual: number | null;
  readonly benchmark: number;
}

export interface LeverGuidance {
  readonly actual: number | null;
  readonly target: number;
  readonly low: number;
  readonly high: number;
  readonly unit?: string;
}

export interface WatchGuidance {
  readonly actual: number | null;
  readonly benchmark: number;
  readonly unit?: string;
}

export interface NoGuidance {
  readonly status: 'none';
  readonly reason: NoGuidanceReason;
  /** The tag that has no value, or the lever that is settling. */
  readonly tag?: string;
  readonly condition: Condition | null;
  readonly text: string;
}

/** What stands between a reference and advice. */
export interface Obstacle {
  readonly cause:
    | 'history'
    | 'unproven'
    | 'approval'
    | 'no value'
    | 'unfamiliar'
    | 'withdrawn'
    | 'limits'
    | 'already better'
    | 'trial';
  readonly tag?: string;
  readonly brokenLimit?: string;
  /** The same in English. */
  readonly missing: string;
}

export interface Reference extends Obstacle {
  readonly status: 'reference';
  readonly condition: Condition;
  readonly objective: ObjectiveGuidance;
  readonly levers: Readonly<Record<string, LeverGuidance>>;
  readonly watch?: Readonly<Record<string, WatchGuidance>>;
  readonly text: string;
}

export interface AdvisedLever extends LeverGuidance {
  readonly actual: number;
  /** Its part of the saving, from 0 to 1. */
  readonly share: number;
  /** Where it is headed, when `target` is only the largest step that way. */
  readonly goal?: number;
  readonly setpoint?: string;
}

/** `low` to `high` is a 90 % interval. */
export interface Estimate {
  readonly expected: number;
  readonly low: number;
  readonly high: number;
}

export interface Saving extends Estimate {
  readonly perHour?: Estimate & { readonly currency?: string };
}

export interface Advice {
  readonly status: 'advice';
  readonly condition: Condition;
  readonly objective: ObjectiveGuidance;
  readonly levers: Readonly<Record<string, AdvisedLever>>;
  readonly watch?: Readonly<Record<string, WatchGuidance>>;
  readonly saving: Saving;
  /** No move is worth making. */
  readonly onTarget: boolean;
  /** A limit that the present settings break, and that the targets restore. */
  readonly brokenLimit?: string;
  readonly text: string;
}

export type Guidance = NoGuidance | Reference | Advice;
