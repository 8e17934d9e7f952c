import { sum } from '../../numerics/summary-statistics.js';
import { WORDS_HINT } from '../estimator.js';
import type { ClassifierModel, FormResult, SpaceKind } from './model.js';
import type { ClassifierSettings } from './settings.js';

/** A class with fewer cases than there are folds. */
const FEW_CASES = 7;
/** Accuracy shows skill when it beats always giving the commonest class by this many standard errors. */
const SKILL_ERRORS = 2;

const KERNEL_TEXT = { gaussian: 'Gaussian', laplacian: 'Laplacian' };
const SCALE_TEXT: Record<SpaceKind['scale'], string> = {
  standard: 'standardised',
  ranked: 'ranked, to even out skew',
};
const MIX_TEXT: Record<SpaceKind['mix'], string> = {
  none: '',
  weighted: ', and weighted by what each tells',
  discriminant: ', and mixed into the directions in which the classes differ',
};

function percentText(share: number): string {
  return `${Number((100 * share).toFixed(1))} %`;
}

/** What `train` found, for an engineer to read. */
export function describeClassifier(settings: ClassifierSettings, model: ClassifierModel): string[] {
  return [
    casesText(model),
    accuracyText(model),
    ...model.validation.forms.map(
      (result) =>
        `${result.form === model.form ? 'Kept' : 'Tried'} ${formText(result)}: ${percentText(result.accuracy)} (${settingsText(result)})`,
    ),
    spaceText(model),
    ...cautions(settings, model),
  ];
}

export function casesText({ classes, cases }: ClassifierModel): string {
  const counts = classes.map((label, at) => `${label} (${cases.byClass[at]})`);
  return `Learned from ${sum(cases.byClass)} cases: ${counts.join(', ')}`;
}

export function accuracyText({ validation }: ClassifierModel): string {
  const { accuracy, baseline, confusion } = validation;
  return `Right in ${percentText(accuracy)} of ${sum(confusion.flat())} held-out cases; always giving the commonest class would be right in ${percentText(baseline)}`;
}

export function spaceText({ space }: ClassifierModel): string {
  return `Inputs are ${SCALE_TEXT[space.scale]}${MIX_TEXT[space.mix]}`;
}

export function formText({ form, parts, partitionCoefficient }: FormResult): string {
  if (form === 'single') return 'a single SVM';
  return `${parts.length} fuzzy clusters, partition coefficient ${partitionCoefficient?.toFixed(2)}`;
}

export function settingsText({ parts }: FormResult): string {
  return parts
    .map(({ cases, classes, kernel, cost, gamma }) => {
      const found =
        classes === 1
          ? 'one class'
          : `${KERNEL_TEXT[kernel]}, C ${cost}, g ${Number(gamma.toPrecision(2))}`;
      return parts.length === 1 ? found : `${cases} cases: ${found}`;
    })
    .join('; ');
}

/** What the accuracy does not say. */
export function cautions(settings: ClassifierSettings, model: ClassifierModel): string[] {
  const { classes, cases, inputs, validation } = model;
  const { accuracy, baseline, confusion, seenOnce } = validation;
  const listed = (heading: string, names: readonly (string | number)[]): string[] =>
    names.length > 0 ? [`${heading}: ${names.join(', ')}`] : [];
  const error = Math.sqrt((accuracy * (1 - accuracy)) / sum(confusion.flat()));
  const unused = settings.inputs.filter((tag) => inputs.every((input) => input.tag !== tag));
  return [
    ...(accuracy - baseline > SKILL_ERRORS * error
      ? []
      : [
          `That is not clearly better than guessing: it needs more cases, or inputs that tell more of ${settings.target}`,
        ]),
    ...listed(
      'Too few cases to learn or test well',
      classes.filter((_, at) => cases.byClass[at] < FEW_CASES),
    ),
    ...listed(
      'Seen mostly in one episode, so accuracy and confidence may be too high for the next',
      seenOnce.map((at) => classes[at]),
    ),
    ...listed('Not used, for too few numbers in history', unused),
    ...(unused.length > 0 ? [WORDS_HINT] : []),
    ...listed(
      'Constant in history, so they tell nothing',
      inputs.flatMap(({ tag, low, high }) => (low === high ? tag : [])),
    ),
    ...(cases.filled > 0
      ? [`Cases with a missing input filled in from similar ones: ${cases.filled}`]
      : []),
    ...(cases.dropped > 0 ? [`Results left out for missing inputs: ${cases.dropped}`] : []),
  ];
}
