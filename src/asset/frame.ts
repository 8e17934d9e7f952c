/** One value or none for each tag, over (timeMs − sample, timeMs]. Booleans are 0 and 1. */
export interface Frame {
  readonly timeMs: number;
  /** By slot. NaN where the tag has text, or no value. */
  readonly values: Float64Array;
  /** By slot, for the tags that have text. */
  readonly texts?: ReadonlyMap<number, string>;
}

export const AGGREGATES = ['mean', 'min', 'max', 'std', 'last'] as const;
export type Aggregate = (typeof AGGREGATES)[number];

/** A tag that is read from a source or a file, not computed. */
export interface InputTag {
  readonly name: string;
  /** The source tag or file column. */
  readonly from: string;
  /** Always `last` for a lab tag. */
  readonly aggregate: Aggregate;
  readonly lab: boolean;
  /** How long a file's value carries forward. */
  readonly holdMs: number;
  /** For a lab tag, how long after sampling its source shows a result. A whole number of frames. */
  readonly delayMs?: number;
  /** A classifier's target. */
  readonly isClass?: boolean;
}

/** What frames are made from. In a raw frame, slot i holds `inputs[i]`. */
export interface FrameLayout {
  /** The asset's name. */
  readonly name: string;
  readonly sampleMs: number;
  readonly inputs: readonly InputTag[];
}

/** The time of the frame that covers `timeMs`, on a grid from the Unix epoch. */
export function frameTimeMs(timeMs: number, sampleMs: number): number {
  return Math.ceil(timeMs / sampleMs) * sampleMs;
}
