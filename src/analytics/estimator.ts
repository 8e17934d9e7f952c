import type { SlotOf, Table } from './table.js';

// What soft sensors and classifiers share: each predicts a lab's answer from other tags.

export interface EstimatorSettings {
  readonly target: string;
  readonly inputs: readonly string[];
}

/** One result, dated by the frame in which its sample was taken. */
export interface LabSample<Value> {
  readonly sampledAtMs: number;
  readonly value: Value;
}

export interface EstimatorHistory<Value> {
  readonly table: Table;
  /** By row, 1 where the asset was running. */
  readonly usable: Uint8Array;
  readonly sampleMs: number;
  /** In time order, each once, and each at the time of a usable row. */
  readonly results: readonly LabSample<Value>[];
}

export interface EstimatorContext {
  readonly sampleMs: number;
  readonly slotOf: SlotOf;
}

export interface Estimator<Value, Estimate> {
  /** Frames come in time order, with gaps, and only while the asset runs. NaN is no value. */
  step(timeMs: number, values: Float64Array): Estimate;
  /**
   * From a file a result comes just before the step of its own frame, which is too soon to use it.
   * Live it comes late, and in any order. A second for the same time corrects; null withdraws.
   */
  noteResult?(result: LabSample<Value | null>): void;
  /** Plain JSON, given back after a restart. */
  save?(): unknown;
}

/** Training sees only numbers, so it cannot tell an input of words from an empty one. */
export const WORDS_HINT = 'An input of words needs a formula, such as mode == "on"';
