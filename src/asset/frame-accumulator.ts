import type { Aggregate, Frame, InputTag } from './frame.js';
import { newFrameValues } from './frame-values.js';

/** Folds the good readings of one interval into a raw frame, for sources and files alike. */
export class FrameAccumulator {
  readonly #aggregates: readonly Aggregate[];
  readonly #counts: Uint32Array;
  readonly #results: Float64Array;
  readonly #squaredDeviations: Float64Array;
  #texts: Map<number, string> | undefined;

  constructor(inputs: readonly InputTag[]) {
    this.#aggregates = inputs.map((input) => input.aggregate);
    this.#counts = new Uint32Array(inputs.length);
    this.#results = new Float64Array(inputs.length).fill(Number.NaN);
    this.#squaredDeviations = new Float64Array(inputs.length);
  }

  /** Readings of one slot must come in time order, and numbers must be finite. */
  add(slot: number, reading: number | boolean | string): void {
    if (typeof reading === 'number') {
      this.#addNumber(slot, reading);
      return;
    }
    this.#counts[slot] = 0;
    if (typeof reading === 'boolean') {
      this.#results[slot] = reading ? 1 : 0;
      this.#texts?.delete(slot);
    } else {
      this.#results[slot] = Number.NaN;
      this.#texts ??= new Map();
      this.#texts.set(slot, reading);
    }
  }

  hasReading(slot: number): boolean {
    return !Number.isNaN(this.#results[slot]) || this.#texts?.has(slot) === true;
  }

  /** Returns the frame, and starts the next one empty. */
  close(timeMs: number): Frame {
    const values = newFrameValues(this.#results.length);
    values.set(this.#results);
    for (let slot = 0; slot < values.length; slot++) {
      if (this.#aggregates[slot] === 'std' && this.#counts[slot] > 0) {
        values[slot] = Math.sqrt(this.#squaredDeviations[slot] / this.#counts[slot]);
      }
    }
    const texts = this.#texts;
    this.#texts = undefined;
    this.#counts.fill(0);
    this.#results.fill(Number.NaN);
    return { timeMs, values, texts };
  }

  #addNumber(slot: number, reading: number): void {
    const count = ++this.#counts[slot];
    const sofar = this.#results[slot];
    const aggregate = this.#aggregates[slot];
    this.#texts?.delete(slot);
    if (count === 1 || aggregate === 'last') {
      this.#results[slot] = reading;
      this.#squaredDeviations[slot] = 0;
    } else if (aggregate === 'min') {
      this.#results[slot] = Math.min(sofar, reading);
    } else if (aggregate === 'max') {
      this.#results[slot] = Math.max(sofar, reading);
    } else {
      // Welford's form gives a constant its exact value, which frozen-sensor detection relies on.
      const mean = sofar + (reading - sofar) / count;
      this.#results[slot] = mean;
      this.#squaredDeviations[slot] += (reading - sofar) * (reading - mean);
    }
  }
}
