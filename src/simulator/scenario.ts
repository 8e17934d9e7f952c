import type { Frame } from '../asset/frame.js';
import type { ReadPlantTag } from './served-tags.js';

/** What a demo serves, instant by instant. */
export interface Scenario {
  readonly startMs: number;
  readonly read: ReadPlantTag;
  /** Brings the plant to each instant at which it is scanned, and yields that instant. */
  instants(): Iterable<Instant>;
}

/** A simulated plant, which also has a past. */
export interface PlantScenario extends Scenario {
  /** For each asset, its frames up to `startMs`. Take them before the instants. */
  history(): Frame[][];
}

export interface Instant {
  readonly timeMs: number;
  /** The plant time that the demo should seem to take over it. 0 is as fast as it can. */
  readonly lastsMs: number;
  /** Something that the plant did, for whoever is watching. */
  readonly note?: string;
}
