import type { MarginCalibration, Trial } from '../../../numerics/margin-calibration.js';
import type { Effort } from '../../../numerics/smo.js';
import { mean } from '../../../numerics/summary-statistics.js';
import { confidenceOf } from '../confidence.js';
import type { ConfidenceBand, SpaceKind } from '../model.js';
import { Predictor } from '../predictor.js';
import type { SpaceState } from '../space.js';
import { type Cases, readCase, thinned } from './cases.js';
import { fitPredictor, type Recipe } from './fit-predictor.js';
import { fitSpace } from './fit-space.js';
import { FOLDS } from './folds.js';

const BAND_EDGES = [0, 0.5, 0.7, 0.85, 0.95, 1];

export interface HeldOut extends Trial {
  readonly truth: number;
}

export interface Testing {
  readonly folds: Int32Array;
  /** The most cases that the SVMs of a fold learn from. Twice as many may be tested in all. */
  readonly mostCases: number;
  readonly effort: Effort;
}

/** For each recipe, its verdicts on the same cases. The space too is fitted without them. */
export function crossValidate(
  kind: SpaceKind,
  recipesFor: (space: SpaceState, learned: readonly number[]) => readonly Recipe[],
  cases: Cases,
  { folds, mostCases, effort }: Testing,
): HeldOut[][] {
  const { labels } = cases;
  const all = [...labels.keys()];
  const tested = thinned(all, labels, 2 * mostCases);
  const inputs = new Float64Array(cases.columns.length);
  const verdicts: HeldOut[][] = [];
  for (let fold = 0; fold < FOLDS; fold++) {
    const heldOut = tested.filter((index) => folds[index] === fold);
    const others = all.filter((index) => folds[index] !== fold);
    if (heldOut.length === 0) continue;
    const space = fitSpace(kind, cases, others);
    const learned = thinned(others, labels, mostCases);
    recipesFor(space, learned).forEach((recipe, at) => {
      verdicts[at] ??= [];
      const predictor = new Predictor(fitPredictor(space, recipe, cases, learned, effort));
      for (const index of heldOut) {
        const { label, margin } = predictor.predict(readCase(cases, index, inputs));
        verdicts[at].push({
          label,
          margin,
          truth: labels[index],
          isRight: label === labels[index],
        });
      }
    });
  }
  return verdicts;
}

export function accuracyOf(verdicts: readonly HeldOut[]): number {
  return verdicts.filter(({ isRight }) => isRight).length / verdicts.length;
}

export function confusionOf(verdicts: readonly HeldOut[], classCount: number): number[][] {
  const confusion = Array.from({ length: classCount }, () => new Array<number>(classCount).fill(0));
  for (const { truth, label } of verdicts) confusion[truth][label]++;
  return confusion;
}

export function reliabilityOf(
  verdicts: readonly HeldOut[],
  calibration: MarginCalibration,
): ConfidenceBand[] {
  const confidence = (verdict: HeldOut): number =>
    confidenceOf(calibration, verdicts.length, verdict);
  return BAND_EDGES.slice(1).flatMap((to, at) => {
    const from = BAND_EDGES[at];
    const own = verdicts.filter(
      (verdict) => confidence(verdict) >= from && confidence(verdict) < to,
    );
    if (own.length === 0) return [];
    return {
      from,
      to,
      cases: own.length,
      confidence: mean(own.map(confidence)),
      accuracy: accuracyOf(own),
    };
  });
}
