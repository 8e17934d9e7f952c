// What training stores. It is plain JSON, so it holds no NaN, Map or typed array.
import type { Stability } from '../../numerics/cluster-stability.js';
import type { AdviceModel, Evidence, Response, Space } from './advice/model.js';
import type { ConditionSettings } from './settings.js';

export interface BenchmarkModel {
  readonly fromMs: number;
  readonly toMs: number;
  readonly frames: FrameCounts;
  /** Tags that fall to nearly nothing only when the plant stops, and the value that shows it. */
  readonly stoppedBelow: readonly (readonly [tag: string, floor: number])[];
  /** How many decimals of each tag are worth showing. */
  readonly decimals: readonly (readonly [tag: string, decimals: number])[];
  readonly conditionTags: readonly ConditionSettings[];
  readonly conditions: readonly ConditionBenchmark[];
  /** How the objective answers conditions and levers. It takes some days of history. */
  readonly surface?: Surface;
  /** Only where the evidence bears it out. */
  readonly advice?: AdviceModel;
  readonly evidence: Evidence;
  readonly warnings: readonly string[];
}

export interface Surface {
  readonly space: Space;
  readonly objective: Response;
}

/** What became of the frames of history. */
export interface FrameCounts {
  all: number;
  /** Running and steady. The counts below add up to this. */
  steady: number;
  excluded: number;
  incomplete: number;
  stopped: number;
  outsideLimits: number;
  used: number;
}

export interface ConditionBenchmark {
  /** For each condition tag, its value divided by its width and rounded down, or a discrete value. */
  readonly cell: readonly number[];
  readonly frames: number;
  /** The objective's usual value here. */
  readonly typical: number;
  readonly stability: readonly Stability[];
  /** The best comes first. */
  readonly clusters: readonly Cluster[];
  /** How the best cluster held each lever and each watched tag; null for one that had no values. */
  readonly levers: readonly (Held | null)[];
  readonly watch: readonly (Held | null)[];
}

export interface Cluster {
  readonly frames: number;
  /** With the differences in condition and context inside this condition taken out. */
  readonly objective: number;
  /** A value for each lever. */
  readonly centre: readonly (number | null)[];
}

export interface Held {
  readonly centre: number;
  readonly low: number;
  readonly high: number;
}
