import { packFloats, unpackFloats } from '../../numerics/packed-floats.js';

export interface SavedRing {
  readonly newest: number | null;
  readonly values: string;
}

/** One value for each of the last frames. Frames are numbered from the epoch; NaN is no value. */
export class FrameRing {
  readonly #values: Float32Array;
  #newest: number;

  constructor(length: number, saved?: SavedRing) {
    this.#values = saved ? unpackFloats(saved.values) : new Float32Array(length).fill(Number.NaN);
    this.#newest = saved?.newest ?? -Infinity;
  }

  put(frame: number, value: number): void {
    const { length } = this.#values;
    if (frame < this.#newest || frame - this.#newest > length) this.#values.fill(Number.NaN);
    else
      for (let at = this.#newest + 1; at < frame; at++) this.#values[this.#slot(at)] = Number.NaN;
    this.#values[this.#slot(frame)] = Number.isFinite(Math.fround(value)) ? value : Number.NaN;
    this.#newest = frame;
  }

  /** Takes as many of another's values as both hold, each raised by `shift`. */
  copy(other: FrameRing, shift: number): void {
    if (other.#newest === -Infinity) return;
    for (let ago = this.#values.length - 1; ago >= 0; ago--)
      this.put(other.#newest - ago, other.at(other.#newest - ago) + shift);
  }

  at(frame: number): number {
    const isHeld = frame <= this.#newest && frame > this.#newest - this.#values.length;
    return isHeld ? this.#values[this.#slot(frame)] : Number.NaN;
  }

  /** NaN unless `leastKnown` of the frames have a value. */
  mean(first: number, last: number, leastKnown: number): number {
    let total = 0;
    let known = 0;
    for (let frame = first; frame <= last; frame++) {
      const value = this.at(frame);
      if (Number.isNaN(value)) continue;
      total += value;
      known++;
    }
    return known >= leastKnown ? total / known : Number.NaN;
  }

  save(): SavedRing {
    const newest = Number.isFinite(this.#newest) ? this.#newest : null;
    return { newest, values: packFloats(this.#values) };
  }

  #slot(frame: number): number {
    const { length } = this.#values;
    return frame - length * Math.floor(frame / length);
  }
}
