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
}

/** A frame that is still being filled in. */
export interface DraftFrame extends Frame {
  texts?: Map<number, string>;
  /** By slot: 1 where a lab tag, or a formula over lab tags, has a new result in this frame. */
  readonly fresh: Uint8Array;
}

/** Holds each lab result until the next, or until it is too old. A raw frame has it only once. */
export class LabResults {
  readonly #tags: LabTag[];

  constructor(asset: AssetDefinition, saved: readonly LabResult[] = []) {
    this.#tags = asset.inputs.flatMap(({ name, lab, maxAgeMs }, slot) =>
      lab ? { name, slot, maxAgeMs, latest: saved.find(({ tag }) => tag === name) } : [],
    );
  }

  apply(frame: DraftFrame): void {
    for (const tag of this.#tags) {
      const value = frame.texts?.get(tag.slot) ?? frame.values[tag.slot];
      if (Number.isNaN(value)) {
        hold(tag, frame);
      } else {
        tag.latest = { tag: tag.name, value, sampledAtMs: frame.timeMs };
        frame.fresh[tag.slot] = 1;
      }
    }
  }

  save(): LabResult[] {
    return this.#tags.flatMap((tag) => tag.latest ?? []);
  }
}

function hold({ slot, latest, maxAgeMs }: LabTag, frame: DraftFrame): void {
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
