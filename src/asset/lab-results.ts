import type { AssetDefinition, InputDefinition } from './definition.js';
import type { Frame } from './frame.js';

export interface LabResult {
  readonly tag: string;
  /** Null withdraws the result of that time. */
  readonly value: number | string | null;
  /** The frame in which the sample was taken. */
  readonly sampledAtMs: number;
}

/** For each tag: enough to fall back on after withdrawals, and to know a result when it comes again. */
const RESULTS_KEPT = 32;

interface LabTag extends Pick<InputDefinition, 'name' | 'from' | 'maxAgeMs'> {
  readonly slot: number;
  /** Oldest first. */
  readonly known: KnownResult[];
}

type KnownResult = readonly [sampledAtMs: number, value: number | string];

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
  /** By `from`, as in history, so that a tag may be renamed. */
  readonly known: readonly (readonly [from: string, results: readonly KnownResult[]])[];
  readonly arrived: readonly LabResult[];
}

/** Holds each lab result until the next, or until it is too old. A raw frame has it only once. */
export class LabResults {
  readonly #inputs: readonly InputDefinition[];
  readonly #tags: LabTag[];
  #arrived: LabResult[] = [];

  constructor({ inputs }: AssetDefinition, saved?: SavedLabResults) {
    const savedResults = new Map(saved?.known);
    this.#inputs = inputs;
    this.#tags = inputs.flatMap(({ name, from, lab, maxAgeMs, range }, slot) => {
      const known = savedResults.get(from)?.filter(([, value]) => isWithin(range, value)) ?? [];
      return lab ? { name, from, slot, maxAgeMs, known } : [];
    });
    for (const result of saved?.arrived ?? []) this.add(result);
  }

  /** For a result that comes apart from its frame. It takes effect with the next one. */
  add(result: LabResult): void {
    const input = this.#inputs.find(({ name }) => name === result.tag);
    if (input && isWithin(input.range, result.value)) this.#arrived.push(result);
  }

  /** Adds those of one tag's stored results, oldest first, that are news. */
  catchUp(stored: readonly LabResult[]): void {
    const tag = this.#tags.find(({ name }) => name === stored[0]?.tag);
    if (!tag) return;
    const values = new Map<number, LabResult['value']>(tag.known);
    for (const { tag: name, sampledAtMs, value } of this.#arrived)
      if (name === tag.name) values.set(sampledAtMs, value);
    const forgottenBeforeMs = tag.known.length < RESULTS_KEPT ? -Infinity : tag.known[0][0];
    for (const result of stored.slice(-RESULTS_KEPT)) {
      const { sampledAtMs, value } = result;
      if (sampledAtMs >= forgottenBeforeMs && (values.get(sampledAtMs) ?? null) !== value)
        this.add(result);
    }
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

  /** When the sample was taken whose result stands at `timeMs`, however old it is. */
  sampledAtMs(tag: string, timeMs: number): number | undefined {
    const known = this.#tags.find(({ name }) => name === tag)?.known ?? [];
    return known[lastUpTo(known, timeMs)]?.[0];
  }

  save(): SavedLabResults {
    return {
      known: this.#tags.map(({ from, known }) => [from, [...known]]),
      arrived: [...this.#arrived],
    };
  }

  #take(result: LabResult, frame: DraftFrame): void {
    const { sampledAtMs, value } = result;
    frame.results ??= [];
    frame.results.push(result);
    const tag = this.#tags.find(({ name }) => name === result.tag);
    if (!tag) return;
    const { known } = tag;
    const standingBefore = known[lastUpTo(known, frame.timeMs)];
    const at = lastUpTo(known, sampledAtMs);
    const replaced = known[at]?.[0] === sampledAtMs ? 1 : 0;
    const added: KnownResult[] = value === null ? [] : [[sampledAtMs, value]];
    known.splice(at + 1 - replaced, replaced, ...added);
    // Results dated after this frame are from before the clock was set back, and go first.
    if (known.length > RESULTS_KEPT)
      known.splice(known[RESULTS_KEPT][0] > frame.timeMs ? RESULTS_KEPT : 0, 1);
    if (known[lastUpTo(known, frame.timeMs)] !== standingBefore) frame.fresh[tag.slot] = 1;
  }
}

function isWithin(range: InputDefinition['range'], value: LabResult['value']): boolean {
  return !range || typeof value !== 'number' || (value >= range[0] && value <= range[1]);
}

function lastUpTo(known: readonly KnownResult[], timeMs: number): number {
  let at = known.length - 1;
  while (at >= 0 && known[at][0] > timeMs) at--;
  return at;
}

function hold({ slot, known, maxAgeMs }: LabTag, frame: DraftFrame): void {
  const at = lastUpTo(known, frame.timeMs);
  const value = at < 0 || frame.timeMs - known[at][0] > maxAgeMs ? null : known[at][1];
  frame.values[slot] = typeof value === 'number' ? value : Number.NaN;
  if (value === null) frame.fresh[slot] = 0;
  if (typeof value !== 'string') frame.texts?.delete(slot);
  else frame.texts = (frame.texts ?? new Map<number, string>()).set(slot, value);
}
