// What the report is told of an asset. The gateway gathers it.
import type { BenchmarkModel } from '../../analytics/benchmark/model.js';
import type { BenchmarkSettings } from '../../analytics/benchmark/settings.js';
import type { ClassifierModel } from '../../analytics/classifier/model.js';
import type { Statement } from '../../analytics/ledger/ledger.js';
import type { TrialResult, TrialState } from '../../analytics/ledger/trial.js';
import type { MonitorState } from '../../analytics/monitor/monitor.js';
import type { Contributor } from '../../analytics/monitor/verdict.js';
import type { Comparison } from '../../analytics/soft-sensor/comparisons.js';
import type { SoftSensorModel } from '../../analytics/soft-sensor/model.js';
import type { SoftSensorSettings } from '../../analytics/soft-sensor/settings.js';
import type { AssetDefinition } from '../../asset/definition.js';
import type { TrainingTable } from '../../asset/training-table.js';

/** Arrays "by row" follow the rows of `history`. NaN is no value. */
export interface AssetStudy {
  readonly asset: AssetDefinition;
  readonly history: TrainingTable;
  /** What the reader must know first, such as why a stored model is not used. */
  readonly notices: readonly string[];
  /** By row: 1 if steady, 0 if not, and NaN if unknown. */
  readonly steady: Float32Array;
  readonly benchmark?: BenchmarkStudy;
  readonly ledger?: LedgerStudy;
  readonly softSensors?: readonly SoftSensorStudy[];
  /** By name, those that have a model. */
  readonly monitors: ReadonlyMap<string, MonitorStudy>;
  readonly classifiers: ReadonlyMap<string, { model: ClassifierModel; provenance: Provenance }>;
}

export interface Provenance {
  readonly version: number;
  readonly trainedAtMs: number;
  readonly fromMs: number;
  readonly toMs: number;
}

export interface BenchmarkStudy {
  readonly settings: BenchmarkSettings;
  readonly model: BenchmarkModel;
  readonly provenance: Provenance;
  /** Whether operators are given its advice. */
  readonly released: boolean;
  /** The rows that are fit to learn from, and within the limits. */
  readonly rows: Uint32Array;
  /** What the model says of all history, were it released. */
  readonly shown: ShownGuidance;
  /** Or why there is none. */
  readonly test: TestPeriod | string;
}

/** Days that a model had not seen, and what it said of them. */
export interface TestPeriod {
  readonly fromRow: number;
  /** The stored model, or one trained on the earlier days alone. */
  readonly model: BenchmarkModel;
  readonly shown: ShownGuidance;
}

export interface ShownGuidance {
  /** By row. Only advice has a saving. */
  readonly benchmark: Float64Array;
  readonly saving: Float64Array;
  /** Means over the frames of advice. */
  readonly meanSaving: {
    readonly frames: number;
    readonly expected: number;
    readonly low: number;
    readonly high: number;
    readonly perHour?: number;
  };
  readonly levers: ReadonlyMap<string, ShownLever>;
}

export interface ShownLever {
  /** Its part of the mean saving. */
  readonly worth: number;
  /** The mean target and band, in each step of the first condition tag. */
  readonly targets: readonly { at: number; target: number; low: number; high: number }[];
}

/** What the daemon recorded while operators had advice, oldest first. */
export interface LedgerStudy {
  readonly objective: string;
  readonly currency?: string;
  readonly months: readonly Statement[];
  readonly shifts: readonly (Statement & { readonly firstMs: number })[];
  readonly trial?: TrialState & { readonly result: TrialResult };
}

export interface SoftSensorStudy {
  readonly name: string;
  readonly settings: SoftSensorSettings;
  readonly trained?: TrainedSensor;
}

export interface TrainedSensor {
  readonly model: SoftSensorModel;
  readonly provenance: Provenance;
  /** The results that have come since it was trained. */
  readonly later: readonly Comparison[];
}

export interface MonitorStudy {
  readonly state: MonitorState;
  readonly provenance: Provenance;
  /** By row. */
  readonly scores: Float64Array;
  readonly episodes: readonly MonitorEpisode[];
}

export interface MonitorEpisode {
  readonly status: 'novel' | 'anomalous';
  readonly fromRow: number;
  /** Inclusive. */
  toRow: number;
  frames: number;
  peak: number;
  /** At the peak. */
  contributors: readonly Contributor[];
}
