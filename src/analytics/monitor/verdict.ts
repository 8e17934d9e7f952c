export type MonitorStatus = 'learning' | 'normal' | 'novel' | 'anomalous' | 'unknown';

export interface Contributor {
  readonly tag: string;
  /** Its part among the listed tags, from 0 to 1. */
  readonly share: number;
  readonly actual: number;
  /** What it would be in normal operation, given the other tags; or the end of its band. */
  readonly expected: number;
}

/** A monitor's message, without its time. */
export interface Verdict {
  readonly status: MonitorStatus;
  /** The departure from normal operation; 1 is the limit. */
  readonly score: number | null;
  /** Largest first. Empty unless the status is `novel` or `anomalous`. */
  readonly contributors: readonly Contributor[];
  /** These two are present only when they name a tag. */
  readonly outOfBand?: readonly string[];
  readonly frozen?: readonly string[];
}

/** Coarse, because each change of it is a message. */
export function shownScore(score: number): number {
  return score < 10 ? Math.ceil(score * 10) / 10 : Math.round(score);
}

/** Rounds to a tenth of `resolution`'s leading digit. */
export function shownValue(value: number, resolution: number): number {
  const decimals = 1 - Math.floor(Math.log10(resolution));
  const factor = 10 ** Math.max(0, decimals);
  const rounded = Math.round(value * factor) / factor + 0;
  return Number.isFinite(rounded) ? rounded : value;
}

/** Rounded down, so that they never add up to more than 1. */
export function sharesOf(items: readonly { readonly weight: number }[]): number[] {
  const total = items.reduce((sum, { weight }) => sum + weight, 0);
  return items.map(({ weight }) => Math.floor(100 * (weight / total)) / 100);
}
