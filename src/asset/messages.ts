const SHORTEST_HEARTBEAT_MS = 60_000;
const HEARTBEATS_VALID = 3;

/** An asset or a group. Topics are relative to `trimtab/<gateway>/`. */
export interface Speaker {
  /** Such as `assets/unit-1`. */
  readonly root: string;
  readonly sampleMs: number;
}

/** What a retained topic shows for one frame. */
export interface Display {
  /** The topic under the speaker's root, such as `state`. */
  readonly subtopic: string;
  /** The payload, less `time` and `validUntil`. */
  readonly shown: object;
  /** Set for a slow topic between its refreshes. It is kept alive, but not worth printing. */
  readonly isRepeat?: boolean;
}

export interface AssetEvent {
  readonly kind: string;
  readonly text: string;
  readonly [detail: string]: unknown;
}

/** What an asset or a group has to say at one instant. */
export interface Messages {
  readonly speaker: Speaker;
  readonly timeMs: number;
  readonly displays: Display[];
  readonly events: AssetEvent[];
}

export function assetSpeaker({ name, sampleMs }: { name: string; sampleMs: number }): Speaker {
  return { root: `assets/${name}`, sampleMs };
}

export function noMessages(speaker: Speaker, timeMs: number): Messages {
  return { speaker, timeMs, displays: [], events: [] };
}

export function heartbeatMs({ sampleMs }: Speaker): number {
  return Math.max(SHORTEST_HEARTBEAT_MS, sampleMs);
}

export function validUntilMs({ speaker, timeMs }: Messages): number {
  return timeMs + HEARTBEATS_VALID * heartbeatMs(speaker);
}
