const MOST_ENTRIES = 2048;
const [BUCKET, VALUE, LOW, HIGH, FIELDS] = [0, 1, 2, 3, 4];

/** A soft sensor's value with its interval, or a classifier's class. */
export interface Guess {
  readonly value: number | string;
  readonly low?: number;
  readonly high?: number;
}

/** What was estimated lately, for a late result to be held against. Quick frames are thinned. */
export class EstimateLog {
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
