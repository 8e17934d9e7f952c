import type { SlotOf } from '../table.js';
import {
  isFrozen,
  type Movement,
  newMovement,
  observe,
  type RunLimits,
  runLimitsAt,
} from './movement.js';

/** Plain JSON, from training or from `save`. */
export interface FrozenModel {
  /** Runs are counted in frames, so a model made at another `sample` is not used. */
  readonly sampleMs: number;
  readonly tags: readonly { readonly tag: string; readonly movement: Readonly<Movement> }[];
}

/** Takes the value from each measurement that has gone flat, for as long as it stays flat. */
export class FrozenDetector {
  private readonly tags: readonly string[];
  private readonly sampleMs: number;
  private readonly limits: RunLimits;
  private readonly slots: Int32Array;
  private readonly movements: readonly Movement[];
  private frozenTags: readonly string[];

  constructor(
    tags: readonly string[],
    model: FrozenModel | undefined,
    { slotOf, sampleMs }: { readonly slotOf: SlotOf; readonly sampleMs: number },
  ) {
    const saved = model?.sampleMs === sampleMs ? model.tags : [];
    const known = new Map(saved.map(({ tag, movement }) => [tag, movement]));
    this.tags = tags;
    this.sampleMs = sampleMs;
    this.limits = runLimitsAt(sampleMs);
    this.slots = Int32Array.from(tags, (tag) => slotOf(tag));
    this.movements = tags.map((tag) => Object.assign(newMovement(), known.get(tag)));
    this.frozenTags = this.listFrozen();
  }

  /**
   * Sets frozen slots to NaN, and names their tags: the same array until the set changes. Only
   * frames with a value count, so a gap neither freezes a tag nor mends it.
   */
  step(_timeMs: number, values: Float64Array): readonly string[] {
    const { slots, movements, limits } = this;
    let hasChanged = false;
    for (let i = 0; i < slots.length; i++) {
      const value = values[slots[i]];
      if (!Number.isFinite(value)) continue;
      const movement = movements[i];
      const wasFrozen = isFrozen(movement);
      observe(movement, value, limits);
      if (isFrozen(movement)) values[slots[i]] = Number.NaN;
      if (isFrozen(movement) !== wasFrozen) hasChanged = true;
    }
    if (hasChanged) this.frozenTags = this.listFrozen();
    return this.frozenTags;
  }

  save(): FrozenModel {
    return {
      sampleMs: this.sampleMs,
      tags: this.tags.map((tag, i) => ({ tag, movement: { ...this.movements[i] } })),
    };
  }

  private listFrozen(): string[] {
    return this.tags.filter((_, i) => isFrozen(this.movements[i]));
  }
}
