export type Better = 'low' | 'high';

/** The usual range of a tag. Past its `better` end is a discovery; past any other, a fault. */
export interface Band {
  readonly tag: string;
  readonly low?: number;
  readonly high?: number;
  readonly better?: Better;
}

export interface MonitorSettings {
  readonly tags: readonly string[];
  /** A band's tag need not be one of `tags`. */
  readonly bands: readonly Band[];
}

/** Each tag that the settings name, with the path of keys where it is written. */
export function monitorTags(
  settings: MonitorSettings,
): { tag: string; path: (string | number)[] }[] {
  return [
    ...settings.tags.map((tag, index) => ({ tag, path: ['tags', index] })),
    ...settings.bands.map(({ tag }) => ({ tag, path: ['bands', tag] })),
  ];
}

/** Learned state is valid for as long as this stays the same. Bands may change freely. */
export function monitorFitKey(settings: MonitorSettings): string {
  return JSON.stringify(settings.tags);
}
