import { setImmediate as letOthersRun } from 'node:timers/promises';
import type { Guess } from '../../analytics/estimate-log.js';
import {
  type AssetDefinition,
  type EstimatorDefinition,
  feedbackMsOf,
  tagsBehind,
} from '../../asset/definition.js';
import { Estimating, guessOf } from '../../asset/estimating.js';
import { partsOf, tagsIn } from '../../asset/formula/expression.js';
import type { Frame } from '../../asset/frame.js';
import { type DerivedFrame, FrameDeriver } from '../../asset/frame-deriver.js';
import type { DraftFrame } from '../../asset/lab-results.js';
import { type AssetModels, estimatorPart } from '../../asset/model-parts.js';
import { TargetResults } from '../../asset/target-results.js';
import type { PlantView } from './plant-view.js';

const SLICE_MS = 4;
const LONGEST_HOLD_MS = 31 * 86_400_000;
const FRAMES_BETWEEN_LOOKS_AT_THE_TIME = 64;
/** A chart has a few hundred points, and this many frames settle each of them. */
const MOST_FRAMES_DERIVED = 50_000;
/** An estimator needs every frame, and some before the first that is shown to fill its lags. */
export const ESTIMATED_FRAMES = { most: 12_000, lead: 300 };

/** Cuts long work into slices, between which scans go on. */
export class Pacer {
  readonly #isAbandoned: () => boolean;
  #sliceEndsMs = performance.now() + SLICE_MS;

  constructor(isAbandoned: () => boolean) {
    this.#isAbandoned = isAbandoned;
  }

  get isDue(): boolean {
    return performance.now() >= this.#sliceEndsMs;
  }

  /** Throws when nobody waits for the result any more. */
  async pause(): Promise<void> {
    await letOthersRun();
    if (this.#isAbandoned()) throw new Error('The browser has gone.');
    this.#sliceEndsMs = performance.now() + SLICE_MS;
  }
}

/** The asset with those tags alone, so that history decodes no other column. */
export function narrowed(asset: AssetDefinition, tags: readonly string[]): AssetDefinition {
  const needed = tagsBehind(asset, [...tags, ...(asset.running ? tagsIn(asset.running) : [])]);
  const estimators = asset.estimators.filter(
    ({ name, settings }) =>
      tags.includes(settings.target) || needed.some((tag) => tag.name === name),
  );
  const theirs = estimators.flatMap(({ settings }) => [settings.target, ...settings.inputs]);
  const kept = new Set([...needed, ...tagsBehind(asset, theirs)]);
  return {
    ...asset,
    inputs: asset.inputs.filter((input) => kept.has(input)),
    formulas: asset.formulas.filter((formula) => kept.has(formula)),
    estimates: asset.estimates.filter((estimate) => kept.has(estimate)),
    estimators,
    operations: [],
  };
}

/** How far back the asset's `mean` and `lag` reach, at most. */
function memoryMs({ formulas, running }: AssetDefinition): number {
  return [...formulas.map(({ expression }) => expression), ...(running ? [running] : [])]
    .flatMap(partsOf)
    .reduce((sum, part) => sum + ('spanMs' in part ? part.spanMs : 0), 0);
}

export interface Walk {
  readonly plant: PlantView;
  readonly models: AssetModels;
  readonly pacer: Pacer;
  readonly fromMs: number;
  readonly toMs: number;
}

export interface Visitor {
  frame(frame: DerivedFrame): void;
  guess?(estimator: EstimatorDefinition, timeMs: number, guess: Guess): void;
}

/** Runs the estimators as the pipeline would, over the newest frames of the walk. */
function estimation(
  { models, fromMs, toMs }: Walk,
  asset: AssetDefinition,
  visitor: Visitor,
): { startMs: number; estimate(frame: DraftFrame): void } {
  const { estimators, sampleMs } = asset;
  const atWork = estimators.map((definition) => ({
    definition,
    results: new TargetResults(asset, definition),
    estimating: new Estimating(asset, definition, models.get(estimatorPart(definition))?.body),
  }));
  const shownFromMs = Math.max(fromMs, toMs - ESTIMATED_FRAMES.most * sampleMs);
  const feedbackMs = Math.min(
    ESTIMATED_FRAMES.most * sampleMs,
    3 * Math.max(0, ...estimators.map(feedbackMsOf)),
  );
  const startMs =
    atWork.length === 0
      ? Number.POSITIVE_INFINITY
      : shownFromMs - ESTIMATED_FRAMES.lead * sampleMs - feedbackMs;
  const estimate = (frame: DraftFrame): void => {
    if (frame.timeMs < startMs) return;
    for (const { definition, results, estimating } of atWork) {
      estimating.noteResults(results.in(frame));
      const guess = guessOf(estimating.step(frame));
      if (guess && frame.timeMs >= shownFromMs) visitor.guess?.(definition, frame.timeMs, guess);
    }
  };
  return { startMs, estimate };
}

/** Visits history with its formulas: of very many frames an even sample, and every lab result. */
export async function walkFrames(
  walk: Walk,
  asset: AssetDefinition,
  visitor: Visitor,
): Promise<void> {
  const { plant, pacer, fromMs, toMs } = walk;
  const leadMs = memoryMs(asset);
  // A formula with a window needs every frame.
  const strideMs = leadMs > 0 ? 0 : (toMs - fromMs) / MOST_FRAMES_DERIVED;
  const labSlots = asset.inputs.flatMap(({ lab }, slot) => (lab ? slot : []));
  const hasResult = ({ values, texts }: Frame): boolean =>
    labSlots.some((slot) => !Number.isNaN(values[slot]) || texts?.has(slot));
  const { startMs, estimate } = estimation(walk, asset, visitor);
  const deriver = new FrameDeriver(asset, { estimate });
  let nextMs = Math.min(fromMs, startMs) - leadMs;
  // Before that, only the lab results that may still stand are of interest.
  const heldMs = Math.min(
    LONGEST_HOLD_MS,
    Math.max(0, ...labSlots.map((slot) => asset.inputs[slot].maxAgeMs)),
  );
  const canSkip =
    labSlots.length === 0 && asset.estimators.length === 0 && strideMs > asset.sampleMs;
  const gapMs = canSkip ? strideMs : 0;
  let count = 0;
  for (const raw of plant.frames(asset, { fromMs: nextMs - heldMs, toMs, gapMs })) {
    if (++count % FRAMES_BETWEEN_LOOKS_AT_THE_TIME === 0 && pacer.isDue) await pacer.pause();
    if (raw.timeMs < nextMs && (labSlots.length === 0 || !hasResult(raw))) continue;
    nextMs = Math.max(nextMs, Math.min(startMs, raw.timeMs + strideMs));
    const frame = deriver.derive(raw);
    if (frame.timeMs >= fromMs) visitor.frame(frame);
  }
}
