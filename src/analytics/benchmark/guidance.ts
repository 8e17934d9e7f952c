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
  readonly condition: Condition | null;
  readonly text: string;
}

export interface Reference {
  readonly status: 'reference';
  readonly condition: Condition;
  readonly objective: ObjectiveGuidance;
  readonly levers: Readonly<Record<string, LeverGuidance>>;
  readonly watch?: Readonly<Record<string, WatchGuidance>>;
  readonly text: string;
}

export type Guidance = NoGuidance | Reference;
