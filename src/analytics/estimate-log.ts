const MOST_ENTRIES = 2048;
const EXACT_FRAMES = 1024;
const [BUCKET, VALUE, LOW, HIGH, FIELDS] = [0, 1, 2, 3, 4];

/** A soft sensor's value with its interval, or a classifier's class. */
export interface Guess {
  readonly value: number | string;
  readonly low?: number;
  readonly high?: number;
}

/** What was estimated lately, for a late result to be held against. Older quick frames are thinned. */
export class EstimateLog {
  readonly #sampleMs: number;
  /** The exact one first. */
  readonly #rings: readonly GuessRing[];
  #newestMs = Number.NEGATIVE_INFINITY;

  constructor(sampleMs: number, spanMs: number) {
    const spansMs = spanMs / sampleMs < MOST_ENTRIES ? [spanMs] : [EXACT_FRAMES * sampleMs, spanMs];
    this.#sampleMs = sampleMs;
    this.#rings = spansMs.map((each) => new GuessRing(sampleMs, each));
  }

  add(timeMs: number, guess: Guess): void {
    this.#newestMs = timeMs;
    for (const ring of this.#rings) ring.add(timeMs, guess);
  }

  at(timeMs: number): Guess | undefined {
    const isRecent = this.#newestMs - timeMs <= EXACT_FRAMES * this.#sampleMs;
    return this.#rings.at(isRecent ? 0 : -1)?.at(timeMs);
  }
}

class GuessRing {
  readonly #bucketMs: number;
  readonly #entries: Float64Array;
  readonly #words: string[] = [];

  constructor(sampleMs: number, spanMs: number) {
    this.#bucketMs = sampleMs * Math.ceil(spanMs / sampleMs / (MOST_ENTRIES - 1));
    const entryCount = Math.ceil(spanMs / this.#bucketMs) + 1;
    this.#entries = new Float64Array(FIELDS * entryCount).fill(Number.NaN);
  }

  add(timeMs: number, { value, low = Number.NaN, high = Number.NaN }: Guess): void {
    const bucket = Math.ceil(timeMs / this.#bucketMs);
    const at = this.#placeOf(bucket);
    const isWord = typeof value === 'string';
    if (isWord && !this.#words.includes(value)) this.#words.push(value);
    this.#entries[at + BUCKET] = bucket;
    // A word is kept as its index, in the place of the interval that it lacks.
    this.#entries[at + VALUE] = isWord ? Number.NaN : value;
    this.#entries[at + LOW] = isWord ? this.#words.indexOf(value) : low;
    this.#entries[at + HIGH] = high;
  }

  at(timeMs: number): Guess | undefined {
    const bucket = Math.ceil(timeMs / this.#bucketMs);
    const at = this.#placeOf(bucket);
    const [stored, value, low, high] = this.#entries.subarray(at, at + FIELDS);
    if (stored !== bucket) return undefined;
    if (Number.isNaN(value)) return { value: this.#words[low] };
    return Number.isNaN(high) ? { value } : { value, low, high };
  }

  #placeOf(bucket: number): number {
    const entryCount = this.#entries.length / FIELDS;
    return FIELDS * (((bucket % entryCount) + entryCount) % entryCount);
  }
}
