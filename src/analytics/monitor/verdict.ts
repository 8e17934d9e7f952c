export type MonitorStatus = 'learning' | 'normal' | 'novel' | 'anomalous' | 'unknown';

export interface Contributor {
  readonly tag: string;
  /** Its part of the departure from normal, from 0 to 1. */
  readonly share: number;
  readonly actual: number | null;
  readonly expected: number | null;
}

/** A monitor's message, without its time. */
export interface Verdict {
  readonly status: MonitorStatus;
  /** The departure from normal operation; 1 is the threshold. */
  readonly score: number | null;
  /** Largest first. */
  readonly contributors: readonly Contributor[];
}
