/** In frames. */
export interface EpisodeTiming {
  readonly beginAfter: number;
  readonly endAfter: number;
}

export interface Episode {
  isOn: boolean;
  /** The frames that speak for a change. */
  count: number;
}

/** For what changes only with a lab result, where waiting would add nothing. */
export const AT_ONCE: EpisodeTiming = { beginAfter: 1, endAfter: 1 };

/** A delay and hysteresis. A frame that is not known either way changes nothing. */
export function stepEpisode(
  episode: Episode,
  holds: boolean | undefined,
  timing: EpisodeTiming,
): void {
  if (holds === undefined) return;
  if (holds !== episode.isOn) episode.count++;
  // One good frame does not undo the case for a beginning, but one bad frame undoes an ending.
  else episode.count = episode.isOn ? 0 : Math.max(0, episode.count - 1);
  if (episode.count < (episode.isOn ? timing.endAfter : timing.beginAfter)) return;
  episode.isOn = holds;
  episode.count = 0;
}
