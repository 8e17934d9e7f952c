import { calibrateMargins } from '../../numerics/margin-calibration.js';
import { seededRandom } from '../../numerics/random.js';
import { FINE, ROUGH } from '../../numerics/smo.js';
import { sum } from '../../numerics/summary-statistics.js';
import type { EstimatorHistory } from '../estimator.js';
import type { OnProgress } from '../table.js';
import { gatherCases } from './learning/cases.js';
import { chooseSpace } from './learning/choose-space.js';
import { fitPredictor, type Recipe } from './learning/fit-predictor.js';
import { fitSpace, placeCases, rangeOf } from './learning/fit-space.js';
import { assignFolds, classesSeenOnce } from './learning/folds.js';
import { accuracyOf, confusionOf, crossValidate, reliabilityOf } from './learning/held-out.js';
import { isTuned, searchRecipes } from './learning/recipes.js';
import type { ClassifierModel } from './model.js';
import type { ClassifierSettings, ClassLabel } from './settings.js';
import type { SpaceState } from './space.js';

export type { ClassifierModel };

const MOST_VALIDATED_CASES = 2000;
/** With few cases what a search finds may be luck, so each fold is then given its own search. */
const MOST_NESTED_CASES = 250;

export function trainClassifier(
  settings: ClassifierSettings,
  history: EstimatorHistory<ClassLabel>,
  seed: number,
  onProgress: OnProgress,
): ClassifierModel | { waitingFor: string } {
  const cases = gatherCases(settings, history);
  if ('waitingFor' in cases) return cases;
  const { classes, columns } = cases;
  const all = [...cases.labels.keys()];
  const random = seededRandom(seed);
  const kind = chooseSpace(cases, assignFolds(cases, 0));
  onProgress(0.25);
  const space = fitSpace(kind, cases, all);
  const recipes = searchRecipes(space, cases, all, random);
  onProgress(0.6);

  const searchAgain = (foldSpace: SpaceState, learned: readonly number[]): Recipe[] => {
    const found = searchRecipes(foldSpace, cases, learned, random);
    return recipes.map((_, at) => found[at] ?? found[0]);
  };
  // Other cuts than the search's, so that less of its luck counts as accuracy.
  const testing = {
    folds: assignFolds(cases, 0.5),
    mostCases: MOST_VALIDATED_CASES,
    effort: ROUGH,
  };
  const isNested = all.length <= MOST_NESTED_CASES && recipes.some(isTuned);
  const verdicts = crossValidate(kind, isNested ? searchAgain : () => recipes, cases, testing);
  const accuracies = verdicts.map(accuracyOf);
  const chosen = accuracies.lastIndexOf(Math.max(...accuracies));
  const confusion = confusionOf(verdicts[chosen], classes.length);
  const calibration = calibrateMargins(verdicts[chosen], classes.length);
  onProgress(0.9);

  return {
    classes,
    cases: cases.counts,
    inputs: cases.tags.map((tag, at) => rangeOf(tag, columns[at])),
    space: kind,
    form: recipes[chosen].summary.form,
    predictor: fitPredictor(space, recipes[chosen], cases, all, FINE),
    calibration,
    validation: {
      accuracy: accuracies[chosen],
      baseline: Math.max(...confusion.map(sum)) / verdicts[chosen].length,
      confusion,
      reliability: reliabilityOf(verdicts[chosen], calibration),
      forms: recipes.map(({ summary }, at) => ({ ...summary, accuracy: accuracies[at] })),
      seenOnce: classesSeenOnce(placeCases(space, cases, all), cases.runs),
    },
  };
}
