import type { AssetDefinition } from './definition.js';

const SHORTEST_HEARTBEAT_MS = 60_000;
const HEARTBEATS_VALID = 3;

/** What a topic shows for one frame. Topics are relative to `trimtab/<gateway>/`. */
export interface Display {
  readonly topic: string;
  /** The payload, less `time` and `validUntil`. */
  readonly shown: object;
}

export interface AssetEvent {
  readonly kind: string;
  readonly text: string;
  readonly [detail: string]: unknown;
}

/** All that an asset has to say about one frame. */
export interface FrameMessages {
  readonly timeMs: number;
  readonly validUntilMs: number;
  /** One for each retained topic. */
  readonly displays: readonly Display[];
  readonly events: readonly AssetEvent[];
}

export interface AssetTopics {
  readonly state: string;
  readonly guidance: string;
  readonly events: string;
  monitor(name: string): string;
}

export function assetTopics(asset: AssetDefinition): AssetTopics {
  const root = `assets/${asset.name}`;
  return {
    state: `${root}/state`,
    guidance: `${root}/guidance`,
    events: `${root}/events`,
    monitor: (name) => `${root}/monitors/${name}`,
  };
}

export function retainedTopics(asset: AssetDefinition): string[] {
  const topics = assetTopics(asset);
  return [
    topics.state,
    ...(asset.benchmark ? [topics.guidance] : []),
    ...asset.monitors.map(({ name }) => topics.monitor(name)),
  ];
}

export function heartbeatMs(asset: AssetDefinition): number {
  return Math.max(SHORTEST_HEARTBEAT_MS, asset.sampleMs);
}

export function validUntilMs(asset: AssetDefinition, timeMs: number): number {
  return timeMs + HEARTBEATS_VALID * heartbeatMs(asset);
}
