const MOST_BUCKETS = 480;

/** Equal steps of time that end on a grid from the epoch, so that a refreshed chart holds still. */
export class TimeGrid {
  readonly stepMs: number;
  readonly count: number;
  readonly #firstStep: number;
  readonly #sampleMs: number;

  constructor(fromMs: number, toMs: number, sampleMs: number) {
    this.stepMs = sampleMs * Math.ceil((toMs - fromMs) / sampleMs / MOST_BUCKETS);
    this.#sampleMs = sampleMs;
    this.#firstStep = Math.ceil(fromMs / this.stepMs);
    this.count = this.bucketOf(toMs) + 1;
  }

  bucketOf(timeMs: number): number {
    return Math.ceil(timeMs / this.stepMs) - this.#firstStep;
  }

  endMs(bucket: number): number {
    return (this.#firstStep + bucket) * this.stepMs;
  }

  /** The mean time of its frames. */
  middleMs(bucket: number): number {
    return this.endMs(bucket) - (this.stepMs - this.#sampleMs) / 2;
  }
}

/** Means of rows of values, by bucket. NaN is no value. */
export class BucketMeans {
  readonly #buckets: number;
  readonly #width: number;
  readonly #sums: Float64Array;
  readonly #counts: Uint32Array;

  constructor(buckets: number, width: number) {
    this.#buckets = buckets;
    this.#width = width;
    this.#sums = new Float64Array(buckets * width);
    this.#counts = new Uint32Array(buckets * width);
  }

  add(bucket: number, values: ArrayLike<number>): void {
    for (let column = 0, at = bucket * this.#width; column < this.#width; column++, at++) {
      if (Number.isNaN(values[column])) continue;
      this.#sums[at] += values[column];
      this.#counts[at]++;
    }
  }

  row(bucket: number): Float64Array {
    return Float64Array.from({ length: this.#width }, (_, column) => this.#mean(bucket, column));
  }

  column(column: number): number[] {
    return Array.from({ length: this.#buckets }, (_, bucket) =>
      forChart(this.#mean(bucket, column)),
    );
  }

  #mean(bucket: number, column: number): number {
    const at = bucket * this.#width + column;
    return this.#sums[at] / this.#counts[at];
  }
}

/** With no more digits than a chart can show. */
export const forChart = (value: number): number => Number(value.toPrecision(7));
