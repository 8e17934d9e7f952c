import type { AssetDefinition } from './definition.js';
import type { Frame } from './frame.js';

export interface LabResult {
  readonly tag: string;
  readonly value: number | string;
  readonly sampledAtMs: number;
}

interface LabTag {
  readonly name: string;
  readonly slot: number;
  readonly maxAgeMs: number;
  latest?: LabResult;
  /** The last frame that carried `latest`, and whether it was the frame before this one. */
  shownAtMs: number;
  wasJustShown: boolean;
}

/** A frame that is still being filled in. */
export interface DraftFrame extends Frame {
  texts?: Map<number, string>;
  /** By slot: 1 where a lab tag, or a formula over lab tags, has a new result in this frame. */
  readonly fresh: Uint8Array;
}

/** Counts each lab result once, however long it is shown, and holds it until it is too old. */
export class LabResults {
  readonly #tags: LabTag[];
  readonly #processSlots: number[];
  readonly #sampleMs: number;

  constructor(asset: AssetDefinition, saved: readonly LabResult[] = []) {
    const inputs = asset.inputs.map((input, slot) => ({ ...input, slot }));
    this.#sampleMs = asset.sampleMs;
    this.#processSlots = inputs.filter((input) => !input.lab).map((input) => input.slot);
    this.#tags = inputs
      .filter((input) => input.lab)
      .map(({ name, slot, maxAgeMs }) => ({
        name,
        slot,
        maxAgeMs,
        latest: saved.find((result) => result.tag === name),
        shownAtMs: Number.NEGATIVE_INFINITY,
        wasJustShown: false,
      }));
  }

  apply(frame: DraftFrame): void {
    for (const tag of this.#tags) {
      const value = frame.texts?.get(tag.slot) ?? frame.values[tag.slot];
      const isShown = !Number.isNaN(value);
      if (isShown && !(value === tag.latest?.value && this.#isStillShown(tag, frame))) {
        tag.latest = { tag: tag.name, value, sampledAtMs: frame.timeMs };
        frame.fresh[tag.slot] = 1;
      }
      if (isShown) tag.shownAtMs = frame.timeMs;
      tag.wasJustShown = isShown;
      hold(tag, frame);
    }
  }

  save(): LabResult[] {
    return this.#tags.flatMap((tag) => tag.latest ?? []);
  }

  /**
   * A historian repeats the last result on every row. A lab's own file has a row only for a
   * result, so there an equal value after a pause is a second result.
   */
  #isStillShown(tag: LabTag, frame: Frame): boolean {
    if (!tag.wasJustShown) return false;
    return (
      frame.timeMs - tag.shownAtMs <= this.#sampleMs ||
      this.#processSlots.some((slot) => !Number.isNaN(frame.values[slot]))
    );
  }
}

function hold({ slot, latest, maxAgeMs }: LabTag, frame: DraftFrame): void {
  frame.values[slot] = Number.NaN;
  frame.texts?.delete(slot);
  if (!latest) return;
  const ageMs = frame.timeMs - latest.sampledAtMs;
  if (ageMs < 0 || ageMs > maxAgeMs) return;
  if (typeof latest.value === 'number') {
    frame.values[slot] = latest.value;
  } else {
    frame.texts ??= new Map();
    frame.texts.set(slot, latest.value);
  }
}
