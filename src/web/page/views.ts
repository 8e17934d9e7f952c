// What the server tells the page. JSON turns NaN into null.
import type { Condition } from '../../analytics/benchmark/conditions.js';
import type { Guidance } from '../../analytics/benchmark/guidance.js';
import type { Statement } from '../../analytics/ledger/ledger.js';
import type { TrialResult } from '../../analytics/ledger/trial.js';
import type { Band } from '../../analytics/monitor/settings.js';
import type { Verdict } from '../../analytics/monitor/verdict.js';
import type { ShownAlerts } from '../../asset/alerts/alert-book.js';

export type Units = Readonly<Record<string, string | undefined>>;

/** Comes with every view. */
export interface Heading {
  readonly gateway: string;
  /** By the gateway's clock. */
  readonly nowMs: number;
  readonly startedMs: number;
  readonly timeZone?: string;
  readonly hasPassword: boolean;
  readonly assetCount: number;
  readonly alerts: { readonly active: number; readonly unacknowledged: number };
  readonly sourcesDown: readonly string[];
  readonly clockIsSet: boolean;
}

export interface Live<View> {
  readonly heading: Heading;
  readonly view: View;
}

/** The worst comes first. */
export const STANDINGS = [
  'alert',
  'stale',
  'no data',
  'acknowledged',
  'anomalous',
  'advice',
  'shelved',
  'novel',
  'waiting',
  'learning',
  'on target',
  'normal',
  'running',
  'stopped',
] as const;
export type Standing = (typeof STANDINGS)[number];

export interface State {
  readonly running: boolean | null;
  readonly steady: boolean | null;
  readonly condition: Condition | null;
  readonly frozen: readonly string[];
  readonly operation?: string;
}

export type ShownGuidance = Guidance & {
  readonly trial?: { readonly on: boolean; readonly until: string };
  readonly waitingFor?: string;
};

export interface TagValue {
  readonly tag: string;
  readonly value: number | string | null;
  /** A lab result, which may be hours old. */
  readonly isLab?: boolean;
  /** For a formula over lab tags, that of the oldest result in it. */
  readonly sampledMs?: number;
}

/** An asset or a group, as far as its alerts go. */
export interface Alerting {
  readonly name: string;
  /** Where its commands go, such as `assets/unit-1`. */
  readonly root: string;
  readonly units: Units;
  readonly alerts?: ShownAlerts;
}

export interface AssetSummary extends Alerting {
  readonly standing: Standing;
  readonly operation?: string;
  readonly guidance?: ShownGuidance;
  readonly goal?: 'minimize' | 'maximize';
  readonly values: readonly TagValue[];
  readonly estimates: readonly EstimateView[];
}

export interface Overview {
  readonly groups: readonly Alerting[];
  readonly assets: readonly AssetSummary[];
}

export interface Ledger {
  readonly objective: { readonly tag: string; readonly unit?: string };
  readonly currency?: string;
  readonly shifts: readonly Statement[];
  readonly months: readonly Statement[];
  readonly trial?: TrialResult;
}

interface Estimated<Value> {
  readonly name: string;
  readonly target: string;
  readonly reason?: string;
  readonly drifted?: boolean;
  readonly extrapolating?: readonly string[];
  readonly lastResult?: {
    readonly sampled: string;
    readonly value: Value;
    readonly estimate: Value | null;
  };
}

interface SoftSensorView extends Estimated<number> {
  readonly value: number | null;
  readonly low: number | null;
  readonly high: number | null;
  readonly liveError?: {
    readonly results: number;
    readonly rmse: number;
    readonly covered: number;
  };
}

interface ClassifierView extends Estimated<number | string> {
  readonly class: number | string | null;
  readonly confidence: number | null;
  readonly liveError?: { readonly results: number; readonly accuracy: number };
}

export type EstimateView = SoftSensorView | ClassifierView;

export interface MonitorView extends Verdict {
  readonly name: string;
}

/** What the last frame showed is left out once it is past its validity. */
export interface AssetView extends AssetSummary {
  readonly sampleMs: number;
  readonly judgesSteadiness: boolean;
  /** It has neither a benchmark nor an estimator. */
  readonly isOnlyMonitored: boolean;
  readonly frameMs?: number;
  readonly group?: Alerting;
  readonly state?: State;
  readonly ledger?: Ledger;
  readonly monitors: readonly MonitorView[];
  /** The tags that take a lab result, with the classes that a model knows of each. */
  readonly entered: readonly { readonly tag: string; readonly classes: readonly string[] }[];
}

export interface TagTrend {
  readonly tag: string;
  /** A mean for each of the trend's times; of a lab tag, the result that stood. May be empty. */
  readonly actual: readonly number[];
  /** The objective's benchmark, a lever's target, or a soft sensor's estimate. */
  readonly model?: {
    readonly kind: 'benchmark' | 'target' | 'reference' | 'estimate';
    readonly centre: readonly number[];
    readonly low?: readonly number[];
    readonly high?: readonly number[];
  };
  readonly results?: { readonly seconds: readonly number[]; readonly values: readonly number[] };
  /** Where these are given, the values are places among them. */
  readonly classes?: readonly string[];
  readonly band?: Band;
}

/** Times are in Unix seconds. */
export interface Trend {
  readonly range: readonly [number, number];
  readonly stepMs: number;
  readonly seconds: readonly number[];
  /** Set where estimates cover only this much of the end. */
  readonly estimatedMs?: number;
  readonly stops: readonly (readonly [number, number])[];
  readonly tags: readonly TagTrend[];
}

export interface ClusterAxis {
  readonly tag: string;
  readonly values: readonly number[];
  readonly centres: readonly number[];
  readonly range?: readonly [number, number];
}

/** Empty while the monitor warms up, or has one tag. */
export interface Clusters {
  readonly axes?: readonly [x: ClusterAxis, y: ClusterAxis];
  readonly edges?: readonly (readonly [number, number])[];
}

export interface SourceView {
  readonly name: string;
  readonly healthy: boolean;
  readonly fault?: string;
  readonly since?: string;
  readonly tags: number;
  readonly badTags: number;
  readonly scans: number;
  readonly missedScans: number;
}

export interface Upkeep {
  readonly broker: {
    readonly url: string;
    readonly embedded: boolean;
    readonly connected: boolean;
    readonly fault?: string;
  };
  readonly buffer: {
    readonly buffered: number;
    readonly dropped: number;
    readonly fill: number;
    readonly maxBytes: number;
    readonly heldHours: number;
    /** Until the oldest messages are dropped, at the rate so far. It takes a backlog to tell. */
    readonly hoursLeft?: number;
  };
  readonly history: { readonly bytes: number; readonly maxBytes: number };
  readonly faults: readonly string[];
  readonly models: readonly {
    readonly asset: string;
    readonly models: Readonly<Record<string, number>>;
    readonly waitingFor?: string;
    readonly awaitingApproval?: number;
  }[];
}

export interface SystemView extends Upkeep {
  readonly sources: readonly SourceView[];
  /** The first of those that match the search, the bad ones before the good. */
  readonly tags: readonly (TagValue & { readonly source: string; readonly quality?: string })[];
  readonly matchingTags: number;
}
