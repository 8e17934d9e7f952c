import { type Frame, type FrameLayout, frameTimeMs } from '../../asset/frame.js';
import { FrameAccumulator } from '../../asset/frame-accumulator.js';
import { VALUES_AT } from '../../files/record-sorter.js';
import { BOOLEAN_CODES, SET_ASIDE, WORD_UNIT, type Words } from '../../files/series.js';

export interface AssetFrame {
  /** An index into the layouts. */
  readonly asset: number;
  readonly frame: Frame;
}

/** Where the values of one kind of record go. */
export interface Route {
  readonly rank: number;
  /** Its file has tags other than lab tags, so a lab column in it shows the latest result. */
  readonly isTrend: boolean;
  /** Its file has no times, so each class in it is a case of its own. */
  readonly isTableOfCases: boolean;
  readonly targets: readonly Target[];
}

type Reading = number | boolean | string;

interface Target {
  readonly asset: number;
  /** `positions[i]` of the record goes to `slots[i]`. */
  readonly positions: readonly number[];
  readonly slots: readonly number[];
}

/** In a file of lab results alone, equal results this far apart are two results. */
const NEW_RESULT_AFTER_MS = 3_600_000;

/** Makes the raw frames of one asset from readings in time order. */
class AssetFramer {
  hasRow = false;
  readonly #layout: FrameLayout;
  readonly #words: Words;
  readonly #isText: readonly boolean[];
  readonly #isLab: readonly boolean[];
  readonly #accumulator: FrameAccumulator;
  readonly #heldSlots: readonly number[];
  /** By slot: the latest reading, its time, and the rank of its file. */
  readonly #latest: Float64Array;
  readonly #latestMs: Float64Array;
  readonly #latestRank: Int32Array;

  constructor(layout: FrameLayout, words: Words, isText: readonly boolean[]) {
    const { inputs } = layout;
    this.#layout = layout;
    this.#words = words;
    this.#isText = isText;
    this.#isLab = inputs.map(({ lab }) => lab);
    this.#accumulator = new FrameAccumulator(inputs);
    this.#heldSlots = inputs.flatMap(({ holdMs, lab }, slot) => (holdMs > 0 && !lab ? [slot] : []));
    this.#latest = new Float64Array(inputs.length).fill(Number.NaN);
    this.#latestMs = new Float64Array(inputs.length).fill(Number.NaN);
    this.#latestRank = new Int32Array(inputs.length);
  }

  /** Takes the values of the record at `data[at]`. */
  addRecord(data: Float64Array, at: number, route: Route, { positions, slots }: Target): void {
    const timeMs = data[at];
    this.hasRow = true;
    for (let i = 0; i < slots.length; i++) {
      const slot = slots[i];
      const code = data[at + VALUES_AT + positions[i]];
      // Nearly every value is a number, at a new time, of a tag that is no lab's.
      const isPlain = Math.abs(code) < WORD_UNIT && this.#latestMs[slot] !== timeMs;
      if (!isPlain || this.#isLab[slot]) {
        this.#add(slot, code, timeMs, route);
        continue;
      }
      this.#latest[slot] = code;
      this.#latestMs[slot] = timeMs;
      this.#latestRank[slot] = route.rank;
      this.#accumulator.add(slot, code);
    }
  }

  #add(slot: number, code: number, timeMs: number, route: Route): void {
    const { lab: isLab, isClass } = this.#layout.inputs[slot];
    if (Number.isNaN(code)) {
      if (isLab && this.#latestRank[slot] === route.rank) this.#latest[slot] = Number.NaN;
      return;
    }
    const sinceMs = timeMs - this.#latestMs[slot];
    // Where files overlap, the later one's reading came first, and stands alone.
    if (sinceMs === 0 && this.#latestRank[slot] !== route.rank) return;
    const reading = this.#readingOf(slot, code);
    if (reading === undefined) {
      if (!isLab) this.#latest[slot] = Number.NaN;
      return;
    }
    const isShownAgain =
      isLab &&
      !(isClass && route.isTableOfCases) &&
      code === this.#latest[slot] &&
      (route.isTrend || sinceMs < NEW_RESULT_AFTER_MS);
    this.#latest[slot] = code;
    this.#latestMs[slot] = timeMs;
    this.#latestRank[slot] = route.rank;
    if (!isShownAgain) this.#accumulator.add(slot, reading);
  }

  /** Undefined if the interval has no row and nothing is held. */
  close(timeMs: number): Frame | undefined {
    let isFilled = this.hasRow;
    for (const slot of this.#heldSlots) {
      const isHeld = timeMs - this.#latestMs[slot] <= this.#layout.inputs[slot].holdMs;
      if (!isHeld || Number.isNaN(this.#latest[slot]) || this.#accumulator.hasReading(slot))
        continue;
      this.#accumulator.add(slot, this.#readingOf(slot, this.#latest[slot]) as Reading);
      isFilled = true;
    }
    this.hasRow = false;
    return isFilled ? this.#accumulator.close(timeMs) : undefined;
  }

  get canHold(): boolean {
    return this.#heldSlots.length > 0;
  }

  #readingOf(slot: number, code: number): Reading | undefined {
    if (code >= WORD_UNIT) return this.#words.textOf(code, this.#isText[slot]);
    if (code === SET_ASIDE) return undefined;
    return code <= -WORD_UNIT ? code === BOOLEAN_CODES.true : code;
  }
}

/** The assets of one `sample`, whose frames close together. */
interface Grid {
  readonly sampleMs: number;
  /** Those with a row or perhaps a held value in the open frame, in the order of the layouts. */
  open: number[];
  /** Infinite while none is open. */
  frameMs: number;
}

/** Turns records in time order into the frames of all assets, in time order. */
export class Framing {
  /** Finished frames. The caller takes them away. */
  frames: AssetFrame[] = [];
  readonly #framers: readonly AssetFramer[];
  readonly #grids: readonly Grid[];
  readonly #gridOf: readonly Grid[];
  readonly #isOpen: boolean[];

  /** `isText[asset][slot]` says which inputs hold text. */
  constructor(layouts: readonly FrameLayout[], words: Words, isText: readonly boolean[][]) {
    this.#framers = layouts.map((layout, asset) => new AssetFramer(layout, words, isText[asset]));
    const grids = new Map<number, Grid>(
      layouts.map(({ sampleMs }) => [sampleMs, { sampleMs, open: [], frameMs: Infinity }]),
    );
    this.#grids = [...grids.values()];
    this.#gridOf = layouts.map(({ sampleMs }) => grids.get(sampleMs) as Grid);
    this.#isOpen = layouts.map(() => false);
  }

  /** Every frame before the record's time must have been closed. */
  add(data: Float64Array, at: number, route: Route): void {
    const timeMs = data[at];
    for (const target of route.targets) {
      const { asset } = target;
      if (!this.#isOpen[asset]) {
        const grid = this.#gridOf[asset];
        grid.open.push(asset);
        grid.frameMs = frameTimeMs(timeMs, grid.sampleMs);
        this.#isOpen[asset] = true;
      }
      this.#framers[asset].addRecord(data, at, route, target);
    }
  }

  /** Closes the earliest open frames if they end before `timeMs`, and says whether it did. */
  closeOneBefore(timeMs: number, carriesOn = true): boolean {
    let grid = this.#grids[0];
    for (const other of this.#grids) if (other.frameMs < grid.frameMs) grid = other;
    if (!(grid.frameMs < timeMs)) return false;
    if (grid.open.length > 1) grid.open.sort((a, b) => a - b);
    const stillOpen: number[] = [];
    for (const asset of grid.open) {
      const framer = this.#framers[asset];
      const frame = framer.close(grid.frameMs);
      if (frame) this.frames.push({ asset, frame });
      if (frame && carriesOn && framer.canHold) stillOpen.push(asset);
      else this.#isOpen[asset] = false;
    }
    grid.open = stillOpen;
    grid.frameMs = stillOpen.length > 0 ? grid.frameMs + grid.sampleMs : Infinity;
    return true;
  }

  /** Nothing is held past the last row of the files, which say nothing of what came later. */
  closeLast(): void {
    while (this.closeOneBefore(Infinity, false));
  }
}
