import {
  accuracyText,
  casesText,
  cautions,
  formText,
  settingsText,
  spaceText,
} from '../../analytics/classifier/describe.js';
import type { ClassifierModel } from '../../analytics/classifier/model.js';
import { sum } from '../../numerics/summary-statistics.js';
import { type Content, html, notice, paragraph, section, table } from './html.js';
import { counted, countText, percentText, type View } from './view.js';

const classifiersOf = ({ study }: View) =>
  study.asset.estimators.flatMap(({ kind, name, settings }) =>
    kind === 'classifiers' ? { name, settings, trained: study.classifiers.get(name) } : [],
  );

export function classifierHeadlines(view: View): string[] {
  return classifiersOf(view).map(({ name, trained }) => {
    if (!trained) return `Classifier ${name}: no model`;
    const { accuracy, baseline } = trained.model.validation;
    return `Classifier ${name}: right in ${percentText(accuracy)} of held-out cases, against ${percentText(baseline)} by guessing`;
  });
}

export function classifierSections(view: View): Content {
  return classifiersOf(view).map(({ name, settings, trained }) =>
    section(
      `Classifier: ${name}`,
      trained
        ? [
            html`<p class="source">${view.provenanceText(trained.provenance)} It tells
              ${settings.target} from ${settings.inputs.join(', ')}.</p>`,
            paragraph(`${casesText(trained.model)}. ${accuracyText(trained.model)}.`),
            cautions(settings, trained.model).map((text) => notice(`${text}.`)),
            confusionMatrix(trained.model),
            confidenceTable(trained.model),
            formTable(trained.model),
          ]
        : notice(html`There is no model. <code>trimtab train</code> makes one, or says what history
            still lacks.`),
    ),
  );
}

const shareText = (part: number, whole: number): string =>
  whole > 0 ? percentText(part / whole) : '–';

function confusionMatrix({ classes, validation: { confusion } }: ClassifierModel): Content {
  const rows = confusion.map((counts, truth) => [
    classes[truth],
    ...counts.map((count, given) =>
      given === truth ? html`<b>${countText(count)}</b>` : countText(count),
    ),
    shareText(counts[truth], sum(counts)),
  ]);
  const whenGiven = classes.map((_, given) =>
    shareText(confusion[given][given], sum(confusion.map((counts) => counts[given]))),
  );
  return [
    html`<h4>Confusion matrix</h4>`,
    paragraph(
      'Each case was classified by a model that had not learned from it. Right answers are in bold.',
    ),
    table(
      ['True class', ...classes.map((label) => `Called ${label}`), 'Found'],
      [...rows, ['Right when called', ...whenGiven, '']],
    ),
  ];
}

function confidenceTable({ validation: { reliability } }: ClassifierModel): Content {
  return [
    html`<h4>What confidence is worth</h4>`,
    paragraph('The same cases, by the confidence that they would be given. It was fitted to them.'),
    table(
      ['Confidence', 'Cases', 'Mean confidence', 'Right'],
      reliability.map(({ from, to, cases, confidence, accuracy }) => [
        `${from} to ${to}`,
        countText(cases),
        percentText(confidence),
        percentText(accuracy),
      ]),
    ),
  ];
}

function formTable(model: ClassifierModel): Content {
  const { forms, confusion } = model.validation;
  return [
    html`<h4>Forms compared</h4>`,
    paragraph(
      `Tested on the same ${counted(sum(confusion.flat()), 'case')}. Clusters, each with an SVM of `,
      `its own, are kept where they do at least as well as a single SVM. ${spaceText(model)}.`,
    ),
    table(
      ['Form', 'Settings found', 'Outcome', 'Right'],
      forms.map((result) => [
        formText(result),
        settingsText(result),
        result.form === model.form ? 'Kept' : 'Not kept',
        `${(100 * result.accuracy).toFixed(1)} %`,
      ]),
      3,
    ),
  ];
}
