import type { SlotOf } from '../table.js';
import type { Better } from './settings.js';

export interface Objective {
  readonly tag: string;
  readonly better: Better;
  /** The benchmark's levers. Moving them can explain an improvement. */
  readonly levers: readonly string[];
  /** The benchmark's condition and context tags, which no lever moves. */
  readonly conditions?: readonly string[];
  /** All the tags behind its formula: empty if it is measured. */
  readonly computedFrom: readonly string[];
}

export interface MonitorContext {
  readonly slotOf: SlotOf;
  readonly sampleMs: number;
  /** The benchmark's objective, where the asset has one. */
  readonly objective?: Objective;
  /** The asset's lab tags. */
  readonly labTags?: ReadonlySet<string>;
}

/** What the pipeline knows of a frame besides its values. */
export interface FrameNotes {
  /** By slot: 1 where a lab tag has a new result in this frame. */
  readonly fresh?: Uint8Array;
  /** The asset's tags that have no value because they are frozen. */
  readonly frozen?: readonly string[];
  /** The best objective that history has in the present condition. */
  readonly benchmark?: number;
}
