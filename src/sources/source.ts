/** A bigint is used only for an integer that a number cannot hold exactly. Numbers are finite. */
export type ReadingValue = number | bigint | boolean | string;

/** One poll of every tag of a source. */
export interface Scan {
  /** In the order of `tagNames`; null where the tag has no good value. */
  readonly values: readonly (ReadingValue | null)[];
  /** By tag index, a short and stable reason for each null. */
  readonly quality: ReadonlyMap<number, string>;
  /** Set when the link or the whole device failed: the cause, and the remedy where one is known. */
  readonly fault?: string;
  /** How far the device's clock is ahead of the gateway's, where the protocol tells. */
  readonly clockSkewMs?: number;
}

/** Turns wire traffic into readings. It keeps no schedule: the gateway calls `scan`. */
export interface Source {
  readonly tagNames: readonly string[];
  /**
   * Connects if need be, and reads every tag once. It never rejects, and settles in a time that
   * the source's `timeout` bounds. It is not called again before it settles.
   */
  scan(): Promise<Scan>;
  /** Once this settles, no socket or timer is left. A scan in flight settles with a fault. */
  close(): Promise<void>;
}
