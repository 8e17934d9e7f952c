import { quantileOfSorted } from '../../numerics/summary-statistics.js';

/** With fewer, a median and a spread say little. */
const FEWEST_PEERS = 5;
/** The frames over which a member's usual place among its peers is learned. */
const SETTLING_FRAMES = 60;
const SMOOTHING_FRAMES = 10;
const SPREAD_SMOOTHING_FRAMES = 100;
const DEVIATIONS_PER_MEDIAN_DISTANCE = 1.4826;

/** One tag of one member: its usual distance from the group's median, and its move since. */
interface Place {
  /** The last value. One that is held, as a lab result is, counts once. */
  last: number | null;
  frames: number;
  usual: number;
  moved: number;
}

/** Plain JSON. */
export interface PeerState {
  /** By member, and then in the order of the tags. */
  readonly places: Record<string, Place[]>;
  readonly spreads: { frames: number; deviation: number }[];
}

export interface PeerReading {
  readonly member: string;
  /** In the order of the tags; NaN for no value. */
  readonly values: Float64Array;
}

export interface Departure {
  readonly tagIndex: number;
  /** How far the member has moved from its usual place, in the tag's unit. */
  readonly moved: number;
  /** The same, unsigned, in standard deviations of how its peers have moved. */
  readonly deviations: number;
}

/** Returns whether the value is a new one. */
function follow(place: Place, value: number, median: number): boolean {
  if (value === place.last) return false;
  const move = value - median - place.usual;
  place.last = value;
  if (place.frames < SETTLING_FRAMES) place.usual += move / ++place.frames;
  else place.moved += (move - place.moved) / SMOOTHING_FRAMES;
  return true;
}

/**
 * Tells how far each member of a group has moved from its usual place among the others. What moves
 * them all cancels out, so it finds a drift too slow for a monitor that learns online.
 */
export class PeerComparison {
  readonly #tagCount: number;
  readonly #places: Map<string, Place[]>;
  readonly #spreads: PeerState['spreads'];

  constructor(tagCount: number, saved?: PeerState) {
    const state = saved && structuredClone(saved);
    this.#tagCount = tagCount;
    this.#places = new Map(Object.entries(state?.places ?? {}));
    this.#spreads =
      state?.spreads ?? Array.from({ length: tagCount }, () => ({ frames: 0, deviation: 0 }));
  }

  /** Returns false, having learned nothing, when there are too few members to compare. */
  step(readings: readonly PeerReading[]): boolean {
    if (readings.length < FEWEST_PEERS) return false;
    const places = readings.map(({ member }) => this.#placesOf(member));
    const scratch = new Float64Array(readings.length);
    const medianOf = (count: number): number =>
      quantileOfSorted(scratch.subarray(0, count).sort(), 0.5);
    for (let tag = 0; tag < this.#tagCount; tag++) {
      let count = 0;
      // Less each member's usual place, so that the median stays put when one drops out.
      readings.forEach(({ values }, member) => {
        if (!Number.isNaN(values[tag])) scratch[count++] = values[tag] - places[member][tag].usual;
      });
      if (count < FEWEST_PEERS) continue;
      const median = medianOf(count);
      let hasMoved = false;
      count = 0;
      readings.forEach(({ values }, member) => {
        const place = places[member][tag];
        if (Number.isNaN(values[tag])) return;
        hasMoved = follow(place, values[tag], median) || hasMoved;
        if (place.frames === SETTLING_FRAMES) scratch[count++] = Math.abs(place.moved);
      });
      if (hasMoved && count >= FEWEST_PEERS)
        this.#learnSpread(tag, DEVIATIONS_PER_MEDIAN_DISTANCE * medianOf(count));
    }
    return true;
  }

  /** Undefined until the member's place and the group's spread are known. */
  departure(member: string, tagIndex: number): Departure | undefined {
    const place = this.#places.get(member)?.[tagIndex];
    const { frames, deviation } = this.#spreads[tagIndex];
    if (!place || place.frames < SETTLING_FRAMES || frames < SETTLING_FRAMES) return undefined;
    // A tag that the members share gives nothing to measure by.
    const deviations = deviation > 0 ? Math.abs(place.moved) / deviation : 0;
    return { tagIndex, moved: place.moved, deviations };
  }

  largestDeparture({ member, values }: PeerReading): Departure | undefined {
    let largest: Departure | undefined;
    for (let tag = 0; tag < this.#tagCount; tag++) {
      const departure = Number.isNaN(values[tag]) ? undefined : this.departure(member, tag);
      if (departure && departure.deviations > (largest?.deviations ?? -1)) largest = departure;
    }
    return largest;
  }

  /** The member's usual place is learned anew. */
  forget(member: string): void {
    this.#places.delete(member);
  }

  save(): PeerState {
    return structuredClone({ places: Object.fromEntries(this.#places), spreads: this.#spreads });
  }

  #placesOf(member: string): Place[] {
    let places = this.#places.get(member);
    if (!places) {
      places = Array.from({ length: this.#tagCount }, () => ({
        last: null,
        frames: 0,
        usual: 0,
        moved: 0,
      }));
      this.#places.set(member, places);
    }
    return places;
  }

  /** It widens quickly and narrows slowly, since too narrow a spread would name the innocent. */
  #learnSpread(tag: number, deviation: number): void {
    const spread = this.#spreads[tag];
    spread.frames = Math.min(spread.frames + 1, SPREAD_SMOOTHING_FRAMES);
    const frames =
      deviation > spread.deviation ? Math.min(spread.frames, SMOOTHING_FRAMES) : spread.frames;
    spread.deviation += (deviation - spread.deviation) / frames;
  }
}
