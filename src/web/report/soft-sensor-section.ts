import { validationComparisons } from '../../analytics/soft-sensor/comparisons.js';
import { feedbackText, formName, lagsOf } from '../../analytics/soft-sensor/describe.js';
import type { SoftSensorModel } from '../../analytics/soft-sensor/model.js';
import type { SoftSensorSettings } from '../../analytics/soft-sensor/settings.js';
import { roughDurationText } from '../../asset/time-text.js';
import { mean, spreadIndices } from '../../numerics/summary-statistics.js';
import { secondsOf } from '../charts/thinning.js';
import {
  type Content,
  figure,
  html,
  keyFigures,
  notice,
  panels,
  paragraph,
  section,
  table,
} from './html.js';
import type { TrainedSensor } from './study.js';
import { counted, countText, numberText, percentText, type View } from './view.js';

/** With this many results since training, they are shown in place of validation's. */
const LEAST_LATER = 10;

const rmseOf = ({ model, later }: TrainedSensor): number =>
  later.length < LEAST_LATER
    ? model.validation.rmse
    : Math.sqrt(mean(later.map(({ value, result }) => (value - result) ** 2)));

export function softSensorHeadlines(view: View): string[] {
  return (view.study.softSensors ?? []).map(({ name, settings, trained }) => {
    const finding = trained
      ? `RMSE ${view.amountText(settings.target, rmseOf(trained))}`
      : 'no model';
    return `Soft sensor ${name}: ${finding}`;
  });
}

export function softSensorSections(view: View): Content {
  return (view.study.softSensors ?? []).map(({ name, settings, trained }) =>
    section(
      `Soft sensor: ${name}`,
      trained
        ? [
            html`<p class="source">${view.provenanceText(trained.provenance)} It estimates
              ${settings.target}.</p>`,
            againstLab(view, settings.target, trained),
            formTable(trained.model),
            !view.isBrief && inputTable(view, settings, trained.model),
          ]
        : notice(html`There is no model. <code>trimtab train</code> makes one, or says what history
            still lacks.`),
    ),
  );
}

function againstLab(view: View, target: string, trained: TrainedSensor): Content {
  const { model, later } = trained;
  const isLater = later.length >= LEAST_LATER;
  const all = isLater ? later : validationComparisons(model);
  const shown = spreadIndices(all.length, view.points / 4).map((at) => all[at]);
  const x = shown.map(({ timeMs }) => secondsOf(timeMs));
  const [results, values] = [shown.map(({ result }) => result), shown.map(({ value }) => value)];
  const ends = [Math.min(...results), Math.max(...results)];
  const edge = (side: number): number[] => shown.map(({ value, reach }) => value + side * reach);
  const covered = mean(
    all.map(({ value, result, reach }) => Number(Math.abs(value - result) <= reach)),
  );
  return [
    keyFigures(
      [view.amountText(target, rmseOf(trained)), 'RMSE'],
      [
        view.amountText(target, model.target.scale),
        'standard deviation of the results in training',
      ],
      isLater && [percentText(covered), 'of results within the 90 % interval'],
    ),
    paragraph(
      isLater
        ? `These are the ${countText(later.length)} results that have come since training.`
        : `These are the last ${countText(model.validation.results)} results of training, each estimated by a fit to earlier ones.`,
    ),
    panels(
      figure('Estimate and lab result, at each time of sampling', {
        x: view.timeAxis,
        y: { label: view.heading(target) },
        layers: [
          { kind: 'band', label: '90 % interval', tone: 'faint', x, y: edge(1), low: edge(-1) },
          { kind: 'line', label: 'estimate', tone: 'main', x, y: values },
          { kind: 'dots', label: 'lab', tone: 'other', x, y: results, sizePx: 6 },
        ],
      }),
      !view.isBrief &&
        figure('Estimate against lab. On the line, they agree', {
          x: { label: view.heading(target) },
          y: { label: 'estimate' },
          layers: [
            { kind: 'line', tone: 'plain', x: ends, y: ends },
            { kind: 'dots', tone: 'main', x: results, y: values, sizePx: 6 },
          ],
        }),
    ),
  ];
}

function formTable({ form, validation, results }: SoftSensorModel): Content {
  const rows = validation.forms.map((each) => [
    each.form === form ? html`<b>${formName(each)} (chosen)</b>` : formName(each),
    numberText(each.rmse),
    numberText(each.largestError),
  ]);
  return [
    html`<h4>The forms compared</h4>`,
    paragraph(
      `It learned from ${counted(results.used, 'result')}`,
      results.strays > 0 && `, leaving out ${countText(results.strays)} far from any like them`,
      '. Of forms that validate about equally well, the simplest is chosen.',
    ),
    table(['Form', 'RMSE', 'Largest error'], rows),
  ];
}

function inputTable(view: View, settings: SoftSensorSettings, model: SoftSensorModel): Content {
  const agoText = (frames: number): string =>
    frames ? roughDurationText(frames * model.sampleMs) : 'now';
  const rows = settings.inputs.map((tag, at) => [
    view.heading(tag),
    lagsOf(model.terms, tag, agoText) || 'not used: it never moved',
    ...model.ranges[at].map((end) => numberText(end, 4)),
  ]);
  return [
    html`<h4>Inputs</h4>`,
    paragraph(feedbackText(settings, model, agoText)),
    table(['Input', 'How far back it is read', 'Lowest in training', 'Highest'], rows, 2),
  ];
}
