import type { AssetDefinition } from './definition.js';
import type { Frame } from './frame.js';

export interface LabResult {
  readonly tag: string;
  /** Null withdraws the result of that time. */
  readonly value: number | string | null;
  /** The frame in which the sample was taken. */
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
  /** Null while a tag that `running` reads has no value. */
  running: boolean | null;
  /** The results that became known with this frame, whenever they were sampled. */
  results?: LabResult[];
}

export interface SavedLabResults {
  readonly latest: readonly LabResult[];
  readonly arrived: readonly LabResult[];
}

/** Holds each lab result until the next, or until it is too old. A raw frame has it only once. */
export class LabResults {
  readonly #tags: LabTag[];
  #arrived: LabResult[];

  constructor(asset: AssetDefinition, saved?: SavedLabResults) {
    this.#tags = asset.inputs.flatMap(({ name, lab, maxAgeMs }, slot) =>
      lab ? { name, slot, maxAgeMs, latest: saved?.latest.find(({ tag }) => tag === name) } : [],
    );
    this.#arrived = [...(saved?.arrived ?? [])];
  }

  /** For a result that comes apart from its frame. It takes effect with the next one. */
  add(result: LabResult): void {
    this.#arrived.push(result);
  }

  apply(frame: DraftFrame): void {
    const { timeMs } = frame;
    for (const { name, slot } of this.#tags) {
      const value = frame.texts?.get(slot) ?? frame.values[slot];
      if (!Number.isNaN(value)) this.#take({ tag: name, value, sampledAtMs: timeMs }, frame);
    }
    if (this.#arrived.length > 0) {
      const due = this.#arrived.filter(({ sampledAtMs }) => sampledAtMs <= timeMs);
      this.#arrived = this.#arrived.filter(({ sampledAtMs }) => sampledAtMs > timeMs);
      for (const result of due) this.#take(result, frame);
    }
    for (const tag of this.#tags) hold(tag, frame);
  }

  save(): SavedLabResults {
    return { latest: this.#tags.flatMap((tag) => tag.latest ?? []), arrived: [...this.#arrived] };
  }

  #take(result: LabResult, frame: DraftFrame): void {
    frame.results ??= [];
    frame.results.push(result);
    const tag = this.#tags.find(({ name }) => name === result.tag);
    const latestMs = tag?.latest?.sampledAtMs ?? Number.NEGATIVE_INFINITY;
    // A result dated after this frame is from before the clock was set back.
    if (!tag || (result.sampledAtMs < latestMs && latestMs <= frame.timeMs)) return;
    if (result.value === null && result.sampledAtMs !== latestMs) return;
    tag.latest = result;
    frame.fresh[tag.slot] = 1;
  }
}

function hold({ slot, latest, maxAgeMs }: LabTag, frame: DraftFrame): void {
  if (!latest) return;
  const ageMs = frame.timeMs - latest.sampledAtMs;
  const value = ageMs < 0 || ageMs > maxAgeMs ? null : latest.value;
  frame.values[slot] = typeof value === 'number' ? value : Number.NaN;
  if (value === null) frame.fresh[slot] = 0;
  if (typeof value !== 'string') frame.texts?.delete(slot);
  else frame.texts = (frame.texts ?? new Map<number, string>()).set(slot, value);
}
