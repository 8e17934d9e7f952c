import { type Frame, type FrameLayout, frameTimeMs } from '../../asset/frame.js';
import { FrameAccumulator } from '../../asset/frame-accumulator.js';
import type { ReadingValue, Scan } from '../../sources/source.js';

type FrameValue = number | boolean | string;

/** Which tag of a source feeds which slot of a frame. */
export interface Wire {
  readonly tagIndex: number;
  readonly slot: number;
}

/** Makes one asset's raw frames from the scans of its sources. */
export class LiveFrames {
  readonly #layout: FrameLayout;
  readonly #onFrame: (frame: Frame) => void;
  readonly #accumulator: FrameAccumulator;
  /** By slot, the newest reading. It holds until its source next reports. */
  readonly #held: (FrameValue | null)[];
  /** By slot, the last lab result, which a source goes on showing. At first, any that may be. */
  readonly #lastResults: (readonly (number | string)[])[];
  #openFrameMs?: number;
  #closedFrameMs = Number.NEGATIVE_INFINITY;

  constructor(
    layout: FrameLayout,
    lastLabResults: (slot: number) => readonly (number | string)[],
    onFrame: (frame: Frame) => void,
  ) {
    this.#layout = layout;
    this.#onFrame = onFrame;
    this.#accumulator = new FrameAccumulator(layout.inputs);
    this.#held = layout.inputs.map(() => null);
    this.#lastResults = layout.inputs.map(({ lab }, slot) => (lab ? lastLabResults(slot) : []));
  }

  /** For new wiring. Only what these scans show is held, and nothing of a source that has gone. */
  holdOnly(latest: readonly { scan: Scan; wires: readonly Wire[] }[]): void {
    this.#held.fill(null);
    for (const { scan, wires } of latest) {
      for (const { tagIndex, slot } of wires)
        if (!this.#layout.inputs[slot].lab) this.#held[slot] = frameValue(scan.values[tagIndex]);
    }
  }

  /** A scan that comes after its frame has closed counts in the next. */
  addScan(timeMs: number, scan: Scan, wires: readonly Wire[]): void {
    const { sampleMs, inputs } = this.#layout;
    const frameMs = Math.max(frameTimeMs(timeMs, sampleMs), this.#closedFrameMs + sampleMs);
    if (this.#openFrameMs !== undefined && frameMs > this.#openFrameMs)
      this.close(this.#openFrameMs);
    this.#openFrameMs ??= frameMs;
    for (const { tagIndex, slot } of wires) {
      const value = frameValue(scan.values[tagIndex]);
      if (!inputs[slot].lab) this.#held[slot] = value;
      if (value !== null && (!inputs[slot].lab || this.#isNewResult(slot, value))) {
        this.#accumulator.add(slot, value);
      }
    }
  }

  /** Gives out the frame for `timeMs`, unless a later scan has already closed it. */
  close(timeMs: number): void {
    if (this.#openFrameMs !== undefined && this.#openFrameMs < timeMs)
      this.close(this.#openFrameMs);
    if (timeMs <= this.#closedFrameMs || timeMs < (this.#openFrameMs ?? timeMs)) return;
    this.#held.forEach((value, slot) => {
      if (value !== null && !this.#accumulator.hasReading(slot)) this.#accumulator.add(slot, value);
    });
    this.#openFrameMs = undefined;
    this.#closedFrameMs = timeMs;
    this.#onFrame(this.#accumulator.close(timeMs));
  }

  #isNewResult(slot: number, value: FrameValue): boolean {
    const result = typeof value === 'boolean' ? Number(value) : value;
    const last = this.#lastResults[slot];
    const isNew = !last.includes(result);
    if (isNew || last.length > 1) this.#lastResults[slot] = [result];
    return isNew;
  }
}

function frameValue(reading: ReadingValue | null): FrameValue | null {
  return typeof reading === 'bigint' ? Number(reading) : reading;
}
