export const DEFAULT_WINDOW_MS = 600_000;
export const DEFAULT_WINDOW_FRAMES = 5;

export interface SteadyTag {
  readonly tag: string;
  readonly maxStdDev: number | 'auto';
  /** The width of one operating condition, where the tag is a condition. */
  readonly conditionWidth?: number;
}

export interface SteadySettings {
  readonly windowMs: number;
  /** The default window grows to hold five rows of a file that is sparser than `sample`. */
  readonly isDefaultWindow?: boolean;
  readonly tags: readonly SteadyTag[];
}

/** What a settled tag stays within, in the tag's unit. */
export interface Limits {
  readonly stdDev: number;
  /** The rise or fall of the fitted line over the window. */
  readonly drift: number;
  /** The newest value's distance from the window's mean. */
  readonly jump: number;
  /** The same for an average of the newest values. */
  readonly shift: number;
}

export interface SteadyModel {
  /** An `auto` tag that history said nothing about is left out, and is learned online. */
  readonly tags: readonly { readonly tag: string; readonly limits: Limits }[];
  /** The running frames in history, and how many of them were steady, or could not be judged. */
  readonly frames: { readonly running: number; readonly steady: number; readonly unknown: number };
  /** How far apart history's rows usually were, where that was more than `sample`. */
  readonly sparseRowsMs?: number;
}

/** A model fits any settings that have the same key. */
export function steadyFitKey({ windowMs, tags }: SteadySettings): string {
  const learned = tags.filter(({ maxStdDev }) => maxStdDev === 'auto').map(({ tag }) => tag);
  return JSON.stringify({ window: windowMs, tags: learned.sort() });
}
