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
    const sampledAtMs = this.#timeOfNew(value, frame);
    if (sampledAtMs === undefined || Number.isNaN(value)) return own ?? NO_RESULTS;
    return [...(own ?? []), { sampledAtMs, value }];
  }

  /** Lab tags announce their own results. This dates those of other targets. */
  #timeOfNew(value: number | string, { timeMs, fresh, results }: DraftFrame): number | undefined {
    if (this.#isLab) {
      const operands = fresh[this.#slot]
        ? results?.filter(({ tag }) => this.#labOperands.includes(tag))
        : undefined;
      return operands?.length ? Math.max(...operands.map((each) => each.sampledAtMs)) : undefined;
    }
    // A number that stands still is being held. A class is expected to repeat.
    const isHeld = !this.#takesWords && value === this.#shownBefore;
    this.#shownBefore = value;
    return isHeld ? undefined : timeMs;
  }
}
