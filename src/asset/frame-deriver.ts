import {
  type AssetDefinition,
  type FormulaDefinition,
  type TagDefinition,
  tagContext,
  tagsBehind,
} from './definition.js';
import { compileFormula, type Evaluate } from './formula/compile.js';
import { tagsIn } from './formula/expression.js';
import type { Frame } from './frame.js';
import { newFrameValues } from './frame-values.js';
import { KnownOperations } from './known-operations.js';
import { type DraftFrame, LabResults, type SavedLabResults } from './lab-results.js';

/** A frame as the analytics see it, with a slot for every tag. */
export interface DerivedFrame extends Readonly<DraftFrame> {
  /** A known operation that is under way or settling. */
  readonly operation?: string;
}

export interface DeriverState {
  readonly labResults: SavedLabResults;
  readonly operations: Readonly<Record<string, number>>;
}

/** The steps of deriving that need a model. */
export interface ModelSteps {
  /** Sets the slots of frozen sensors to NaN. */
  readonly blankFrozen?: (timeMs: number, values: Float64Array) => void;
  /** Fills the slots of estimates. */
  readonly estimate?: (frame: DraftFrame) => void;
}

interface CompiledFormula {
  readonly slot: number;
  readonly evaluate: Evaluate;
  readonly range?: readonly [number, number];
  readonly labSlots: readonly number[];
}

/** Applies, in this order: ranges, lab results, `running`, frozen sensors, formulas, estimates. */
export class FrameDeriver {
  readonly labResults: LabResults;
  readonly #asset: AssetDefinition;
  readonly #steps: ModelSteps;
  readonly #operations: KnownOperations;
  readonly #formulas: CompiledFormula[];
  readonly #formulasOverEstimates: CompiledFormula[];
  readonly #running?: Evaluate;
  /** A stopped plant is flat, so `running` must be known before any sensor is called frozen. */
  readonly #formulasForRunning: CompiledFormula[];

  constructor(asset: AssetDefinition, steps: ModelSteps = {}, saved?: DeriverState) {
    const { running, sampleMs, formulas } = asset;
    this.#asset = asset;
    this.#steps = steps;
    this.labResults = new LabResults(asset, saved?.labResults);
    this.#operations = new KnownOperations(asset, saved?.operations);
    this.#formulas = compileAll(
      asset,
      formulas.filter((each) => !each.readsEstimate),
    );
    this.#formulasOverEstimates = compileAll(
      asset,
      formulas.filter((each) => each.readsEstimate),
    );
    this.#running = running && compileFormula(running, tagContext(asset).slotOf, sampleMs);
    this.#formulasForRunning = compileAll(asset, tagsBehind(asset, running ? tagsIn(running) : []));
  }

  derive(raw: Frame): DerivedFrame {
    const { inputs, formulas, estimates } = this.#asset;
    const slotCount = inputs.length + formulas.length + estimates.length;
    const frame: DraftFrame & { operation?: string } = {
      timeMs: raw.timeMs,
      values: newFrameValues(slotCount),
      texts: raw.texts && new Map(raw.texts),
      fresh: new Uint8Array(slotCount),
      running: true,
      results: undefined,
      operation: undefined,
    };
    if (estimates.length > 0) frame.values.fill(Number.NaN, inputs.length);
    for (let slot = 0; slot < inputs.length; slot++) {
      frame.values[slot] = believed(raw.values[slot], inputs[slot].range);
    }
    this.labResults.apply(frame);
    if (this.#running) {
      evaluateAll(this.#formulasForRunning, frame);
      const result = this.#running(frame);
      frame.running = Number.isNaN(result) ? null : result !== 0;
    }
    if (frame.running !== false) this.#steps.blankFrozen?.(frame.timeMs, frame.values);
    evaluateAll(this.#formulas, frame);
    this.#steps.estimate?.(frame);
    evaluateAll(this.#formulasOverEstimates, frame);
    frame.operation = this.#operations.step(frame);
    return frame;
  }

  save(): DeriverState {
    return { labResults: this.labResults.save(), operations: this.#operations.save() };
  }
}

function believed(value: number, range?: readonly [number, number]): number {
  return range && (value < range[0] || value > range[1]) ? Number.NaN : value;
}

function compileAll(asset: AssetDefinition, tags: readonly TagDefinition[]): CompiledFormula[] {
  const { slotOf } = tagContext(asset);
  return tags
    .filter((tag): tag is FormulaDefinition => 'expression' in tag)
    .map(({ name, expression, range, lab }) => ({
      slot: slotOf(name),
      evaluate: compileFormula(expression, slotOf, asset.sampleMs),
      range,
      labSlots: lab ? tagsIn(expression).map(slotOf) : [],
    }));
}

function evaluateAll(formulas: readonly CompiledFormula[], frame: DraftFrame): void {
  for (const { slot, evaluate, range, labSlots } of formulas) {
    frame.values[slot] = believed(evaluate(frame), range);
    for (const labSlot of labSlots) frame.fresh[slot] |= frame.fresh[labSlot];
  }
}
