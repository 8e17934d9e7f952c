import type { Estimate } from '../../analytics/benchmark/guidance.js';
import { trialText } from '../../asset/ledger-stage.js';
import { durationText } from '../../asset/time-text.js';
import { secondsOf } from '../charts/thinning.js';
import { type Content, figure, html, panels, paragraph, section, table } from './html.js';
import type { LedgerStudy } from './study.js';
import { counted, countText, numberText, percentText, type View } from './view.js';

const BRIEF_MONTHS = 3;

const NO_LEDGER = paragraph(
  html`Operators have had no advice yet. Once <code>trimtab run</code> gives it, this section tells
    how much of the time it was followed, and what that gained each month.`,
);
const NO_TRIAL = paragraph(
  html`No trial has begun. To run one, give the asset <code>trial: { from: TIME }</code>. Advice is
    then on in some blocks of time and off in others, at random, so that what differs between them is
    caused by the advice.`,
);

const estimateText = ({ expected, low, high }: Estimate, text: (value: number) => string): string =>
  `${text(expected)} (${text(low)} to ${text(high)})`;

export function ledgerHeadlines(view: View): string[] {
  const { ledger } = view.study;
  if (!ledger) return [];
  const { objective, months, trial } = ledger;
  const ofMonth = months.slice(-1).map(({ period, followed, gained }) => {
    const amount = view.amountText(objective, gained.expected);
    return `In ${period} advice was followed ${percentText(followed)} of the time, and gained ${amount}`;
  });
  return [
    ...ofMonth,
    ...(trial?.result.gained ? [trialText(trial.result, view.unitOf(objective))] : []),
  ];
}

export function ledgerSection(view: View): Content {
  const { benchmark, ledger } = view.study;
  if (!ledger?.months.length && !ledger?.trial?.gains.length && (!benchmark || view.isBrief))
    return undefined;
  return section(
    'What advice has gained',
    ledger?.months.length ? [monthTable(view, ledger), shiftFigures(view, ledger)] : NO_LEDGER,
    html`<h4>Trial</h4>`,
    (ledger && trialPart(view, ledger)) ?? NO_TRIAL,
  );
}

function monthTable(view: View, { objective, currency, months }: LedgerStudy): Content {
  const isPriced = months.some(({ money }) => money);
  const inUnit = (name: string, unit?: string): string => (unit ? `${name}, ${unit}` : name);
  const headings = [
    ...['Month', 'Hours with advice', 'Followed'],
    ...['Gained', 'Still on offer'].map((name) => inUnit(name, view.unitOf(objective))),
    ...(isPriced ? ['Gained', 'Still on offer'] : []).map((name) =>
      inUnit(name, currency ?? 'money'),
    ),
  ];
  const rows = months
    .slice(view.isBrief ? -BRIEF_MONTHS : 0)
    .map(({ period, adviceHours, followed, offered, gained, money }) => [
      period,
      adviceHours,
      percentText(followed),
      estimateText(gained, (amount) => numberText(amount, 2)),
      numberText(offered, 2),
      ...(money
        ? [estimateText(money.gained, countText), countText(money.offered)]
        : isPriced
          ? ['–', '–']
          : []),
    ]);
  return [
    paragraph(
      "Gained is the model's value of the settings that were held, against those before advice ",
      'began, with a 90 % interval. Weather, fuel and wear do not enter it.',
    ),
    table(headings, rows),
  ];
}

function shiftFigures(view: View, { objective, shifts }: LedgerStudy): Content {
  if (view.isBrief) return undefined;
  const x = shifts.map(({ firstMs }) => secondsOf(firstMs));
  const line = (y: number[]) => ({ kind: 'line' as const, x, y });
  return panels(
    figure(`The last ${counted(shifts.length, 'shift')}`, {
      x: view.timeAxis,
      y: { label: view.heading(objective) },
      layers: [
        { ...line(shifts.map(({ gained }) => gained.expected)), label: 'gained', tone: 'main' },
        { ...line(shifts.map(({ offered }) => offered)), label: 'still on offer', tone: 'other' },
      ],
    }),
    figure('The time on target in each shift', {
      x: view.timeAxis,
      y: { label: '%', range: [0, 100] },
      layers: [{ kind: 'bars', tone: 'main', x, y: shifts.map(({ followed }) => 100 * followed) }],
    }),
  );
}

function trialPart(view: View, { objective, trial }: LedgerStudy): Content {
  if (!trial) return undefined;
  const { settings, gains, result } = trial;
  const { fromMs, blockMs, pairs } = settings;
  return [
    paragraph(
      `From ${view.spanText(fromMs, fromMs + 2 * pairs * blockMs)}, advice is on and off in blocks of `,
      `${durationText(blockMs)}, each pair in random order. `,
      html`<b>${trialText(result, view.unitOf(objective))}.</b>`,
    ),
    !view.isBrief &&
      figure('What the block with advice gained, in each pair', {
        x: { label: 'pair', isWhole: true, range: [0.5, gains.length + 0.5] },
        y: {
          label: view.heading(objective),
          range: [1.1 * Math.min(0, ...gains), 1.1 * Math.max(0, ...gains)],
        },
        layers: [{ kind: 'bars', tone: 'main', x: gains.map((_, at) => at + 1), y: gains }],
        levels: result.gained && [{ y: result.gained.expected, label: 'mean' }],
      }),
  ];
}
