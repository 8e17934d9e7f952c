import { isClearlyLower, marginLoss } from '../../../numerics/margin-loss.js';
import { ROUGH } from '../../../numerics/smo.js';
import { mean } from '../../../numerics/summary-statistics.js';
import type { SpaceKind } from '../model.js';
import type { Cases } from './cases.js';
import type { Recipe } from './fit-predictor.js';
import { crossValidate } from './held-out.js';

const MOST_CASES = 600;
/** A smooth SVM and a supple one. A space is judged by the better. */
const PROBES: readonly Recipe[] = [
  { parameters: [{ kernel: 'gaussian', cost: 8, gamma: 0.25 }] },
  { parameters: [{ kernel: 'laplacian', cost: 4, gamma: 1 }] },
];
/** A space replaces a plainer one only if it is better by this many standard errors. */
const LEAST_LEAD = 1.5;

interface Tried {
  readonly kind: SpaceKind;
  readonly losses: readonly number[];
}

export function chooseSpace(cases: Cases, folds: Int32Array): SpaceKind {
  const tried = (kind: SpaceKind): Tried => {
    const probes = crossValidate(kind, () => PROBES, cases, {
      folds,
      mostCases: MOST_CASES,
      effort: ROUGH,
    });
    const [losses] = probes
      .map((verdicts) =>
        verdicts.map(({ isRight, margin }) => marginLoss(isRight ? margin : -Math.abs(margin))),
      )
      .sort((a, b) => mean(a) - mean(b));
    return { kind, losses };
  };
  const better = (held: Tried, kind: SpaceKind): Tried => {
    const rival = tried(kind);
    return isClearlyLower(rival.losses, held.losses, LEAST_LEAD) ? rival : held;
  };
  let best = better(tried({ scale: 'standard', mix: 'none' }), { scale: 'ranked', mix: 'none' });
  if (cases.columns.length === 1) return best.kind;
  for (const mix of ['weighted', 'discriminant'] as const)
    best = better(best, { ...best.kind, mix });
  return best.kind;
}
