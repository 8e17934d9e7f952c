import type { LabSample } from '../analytics/estimator.js';
import {
  type AssetDefinition,
  type EstimatorDefinition,
  tagContext,
  tagsBehind,
  tagsBySlot,
} from './definition.js';
import type { DraftFrame } from './lab-results.js';

export type TargetResult = LabSample<number | string | null>;

const NO_RESULTS: readonly TargetResult[] = [];

/** Finds the results of an estimator's target in each frame, for training and live alike. */
export class TargetResults {
  readonly #target: string;
  readonly #slot: number;
  readonly #takesWords: boolean;
  readonly #isLab: boolean;
  /** For a formula over lab tags, those tags. */
  readonly #labOperands: readonly string[];
  #shownBefore?: number | string;

  constructor(asset: AssetDefinition, { kind, settings: { target } }: EstimatorDefinition) {
    this.#target = target;
    this.#slot = tagContext(asset).slotOf(target);
    this.#takesWords = kind === 'classifiers';
    this.#isLab = tagsBySlot(asset)[this.#slot].lab;
    const behind = this.#isLab ? tagsBehind(asset, [target]) : [];
    this.#labOperands = behind.map(({ name }) => name).filter((name) => name !== target);
  }

  in(frame: DraftFrame): readonly TargetResult[] {
    const own = frame.results?.filter(
      ({ tag, value }) => tag === this.#target && (this.#takesWords || typeof value !== 'string'),
    );
    const value = (this.#takesWords && frame.texts?.get(this.#slot)) || frame.values[this.#slot];
    const found = this.#isLab ? this.#ofFormula(value, frame) : this.#ofMeasured(value, frame);
    return found.length > 0 ? [...(own ?? []), ...found] : (own ?? NO_RESULTS);
  }

  /** A formula over lab tags has a result with its operands' newest, and loses it with them. */
  #ofFormula(value: number | string, { fresh, results }: DraftFrame): readonly TargetResult[] {
    const operands = results?.filter(({ tag }) => this.#labOperands.includes(tag));
    if (!operands?.length) return NO_RESULTS;
    const withdrawn = operands.filter((each) => each.value === null);
    const timesMs = operands.flatMap((each) => (each.value === null ? [] : each.sampledAtMs));
    if (timesMs.length === 0 || !fresh[this.#slot] || Number.isNaN(value)) return withdrawn;
    return [...withdrawn, { sampledAtMs: Math.max(...timesMs), value }];
  }

  #ofMeasured(value: number | string, { timeMs }: DraftFrame): readonly TargetResult[] {
    // A number that stands still is being held. A class is expected to repeat.
    const isHeld = !this.#takesWords && value === this.#shownBefore;
    this.#shownBefore = value;
    return isHeld || Number.isNaN(value) ? NO_RESULTS : [{ sampledAtMs: timeMs, value }];
  }
}
