/** `unkept` is telemetry that was shown on the embedded broker, and never meant to be stored. */
export type DropReason = 'full' | 'age' | 'disk' | 'corrupt' | 'unkept';

/** Messages `from` to `to` of a topic, both included, will not be delivered. */
export interface DroppedRange {
  readonly topic: string;
  readonly epoch: string;
  readonly from: number;
  readonly to: number;
  readonly reason: DropReason;
}

/** Counts are messages since the outbox was made: produced = delivered + buffered + dropped. */
export interface BufferStatus {
  readonly epoch: string;
  readonly produced: number;
  readonly delivered: number;
  readonly buffered: number;
  readonly dropped: number;
  readonly droppedBy: Readonly<Record<DropReason, number>>;
  /** By topic, in this epoch. A subscriber could not otherwise tell that it lacks the newest. */
  readonly lastSeq: Readonly<Record<string, number>>;
  /** The latest ranges, oldest first. */
  readonly droppedRanges: readonly DroppedRange[];
  readonly bytes: number;
  readonly maxBytes: number;
  /** From 0 to 1. */
  readonly fill: number;
  /** How long the oldest message has waited while the daemon ran; 0 with none. */
  readonly ageSeconds: number;
  /** Why commits fail, while they do. */
  readonly fault?: string;
  /** Where a corrupt file was put in this run. */
  readonly setAside?: string;
}
