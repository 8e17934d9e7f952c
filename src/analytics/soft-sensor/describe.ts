import { counted, significant } from '../benchmark/shown-numbers.js';
import type { FormErrors, SoftSensorModel, Term } from './model.js';
import type { SoftSensorSettings } from './settings.js';

export function formName({ form, members }: Pick<FormErrors, 'form' | 'members'>): string {
  if (form === 'multi-model') return `multi-model of ${counted(members, 'cluster')}`;
  return form === 'linear' ? 'linear model' : 'single LS-SVM';
}

type FramesText = (frames: number) => string;

/** Such as `0, 4 to 7`: how many frames back a tag was found to matter. Empty if it has none. */
export function lagsOf(terms: readonly Term[], tag: string, text: FramesText = String): string {
  return terms
    .filter((term) => term.tag === tag && !term.isMinor)
    .sort((a, b) => a.nearest - b.nearest || a.farthest - b.farthest)
    .map(({ nearest, farthest }) =>
      nearest === farthest ? text(nearest) : `${text(nearest)} to ${text(farthest)}`,
    )
    .join(', ');
}

export function feedbackText(
  settings: SoftSensorSettings,
  model: SoftSensorModel,
  text?: FramesText,
): string {
  const lags = lagsOf(model.terms, settings.target, text);
  if (lags) return `Past results are inputs, at lags ${lags}.`;
  return model.bias ? 'Past results correct its bias.' : 'Past results are not used.';
}

export function describeSoftSensor(settings: SoftSensorSettings, model: SoftSensorModel): string[] {
  const { terms, results, validation } = model;
  const lags = settings.inputs.map((tag) => ({ tag, text: lagsOf(terms, tag) }));
  const lagged = lags.filter(({ text }) => text !== '' && text !== '0');
  const constant = lags.filter(({ text }) => text === '').map(({ tag }) => tag);
  const strays = results.strays > 0 ? `, leaving out ${results.strays} far from any like them` : '';
  return [
    `Learned from ${counted(results.used, 'result')} of ${settings.target}${strays}.`,
    lagged.length > 0
      ? `Lags, in samples: ${lagged.map(({ tag, text }) => `${tag} ${text}`).join('; ')}.`
      : 'No input shows a lag.',
    ...(constant.length > 0 ? [`Not used, as they never moved: ${constant.join(', ')}.`] : []),
    feedbackText(settings, model),
    `On the last ${validation.results} results, each estimated from earlier ones:`,
    ...validation.forms.map(
      (each) =>
        `  ${formName(each)}: RMSE ${significant(each.rmse, 3)}, largest error ` +
        `${significant(each.largestError, 3)}${each.form === model.form ? ' (chosen)' : ''}`,
    ),
  ];
}
