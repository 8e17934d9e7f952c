import { type AssetDefinition, tagContext } from './definition.js';
import { compileFormula, type Evaluate } from './formula/compile.js';
import type { Frame } from './frame.js';

/** Tracks known operations, such as tapping, during and after which monitors look away. */
export class KnownOperations {
  readonly #operations: { name: string; isOn: Evaluate; settleMs: number }[];
  readonly #lastSeenMs: Map<string, number>;

  constructor(asset: AssetDefinition, saved: Readonly<Record<string, number>> = {}) {
    const { slotOf, sampleMs } = tagContext(asset);
    this.#lastSeenMs = new Map(Object.entries(saved));
    this.#operations = asset.operations.map(({ name, when, settleMs }) => ({
      name,
      settleMs,
      isOn: compileFormula(when, slotOf, sampleMs),
    }));
  }

  /** The name of one that is under way or settling. One that cannot be told is not. */
  step(frame: Frame): string | undefined {
    let current: string | undefined;
    for (const { name, isOn, settleMs } of this.#operations) {
      if (isOn(frame)) this.#lastSeenMs.set(name, frame.timeMs);
      const sinceMs = frame.timeMs - (this.#lastSeenMs.get(name) ?? Number.NaN);
      if (sinceMs >= 0 && sinceMs <= settleMs) current ??= name;
    }
    return current;
  }

  save(): Record<string, number> {
    return Object.fromEntries(this.#lastSeenMs);
  }
}
