import { type Contrast, contrastPeriods, type Period } from '../../analytics/monitor/contrast.js';
import { shownValue } from '../../analytics/monitor/verdict.js';
import { tagsBySlot } from '../../asset/definition.js';
import { roughDurationText } from '../../asset/time-text.js';
import { quantile, sum } from '../../numerics/summary-statistics.js';
import { overTime, secondsOf } from '../charts/thinning.js';
import { gasFigures } from './gas-figures.js';
import { type Content, figure, html, notice, paragraph, section, table } from './html.js';
import type { MonitorEpisode, MonitorStudy } from './study.js';
import { counted, countText, numberText, percentText, type View } from './view.js';

const LISTED = { full: 15, brief: 5 };
const LEAST_SCORE = 0.1;
/** Usual time is cut into at most this many periods, since neighbours are not independent. */
const USUAL_PERIODS = 50;

export function monitorHeadlines({ study }: View): string[] {
  return study.asset.monitors.map(({ name }) => {
    const monitor = study.monitors.get(name);
    return `Monitor ${name}: ${monitor ? episodesText(monitor) : 'no model'}`;
  });
}

function episodesText({ episodes, scores }: MonitorStudy): string {
  const parts = (['anomalous', 'novel'] as const).flatMap((status) => {
    const own = episodes.filter((episode) => episode.status === status);
    const share = percentText(sum(own.map(({ frames }) => frames)) / scores.length);
    return own.length > 0 ? `${counted(own.length, `${status} episode`)} (${share} of frames)` : [];
  });
  return parts.join(' and ') || 'no episodes';
}

export function monitorSections(view: View): Content {
  return view.study.asset.monitors.map(({ name, settings }) => {
    const monitor = view.study.monitors.get(name);
    return section(
      `Monitor: ${name}`,
      monitor
        ? [
            html`<p class="source">${view.provenanceText(monitor.provenance)} It watches
              ${settings.tags.join(', ')}.</p>`,
            gasFigures(view, monitor),
            scoreFigure(view, monitor),
            episodeTable(view, monitor),
            contrasts(view, monitor, settings.tags),
          ]
        : notice(html`There is no model. <code>trimtab train</code> makes one, or says what history
            still lacks.`),
    );
  });
}

const longest = (episodes: readonly MonitorEpisode[], count: number): MonitorEpisode[] =>
  episodes
    .toSorted((a, b) => b.frames - a.frames)
    .slice(0, count)
    .sort((a, b) => a.fromRow - b.fromRow);

function scoreFigure(view: View, { scores, episodes, provenance }: MonitorStudy): Content {
  const { timesMs } = view;
  const { x, most } = overTime(timesMs, scores, view.points / 2, view.study.asset.sampleMs);
  const y = most.map((score) => Math.max(LEAST_SCORE, score));
  const highest = Math.max(2, ...y.filter(Number.isFinite));
  const hasUnseen = timesMs[timesMs.length - 1] > provenance.toMs;
  return [
    html`<h4>Score and episodes</h4>`,
    paragraph(
      'History is replayed through the model. A score above 1 is unfamiliar: novel if it is a ',
      'lasting improvement, and otherwise anomalous, as is a value past the bad end of a band. ',
      hasUnseen
        ? `The model had not seen the frames after ${view.timeText(provenance.toMs)}.`
        : 'The model was trained on these frames, so whatever lasted long in them counts as normal.',
    ),
    figure(
      'The highest score over time. Episodes are shaded: anomalous in orange, novel in green',
      {
        x: view.timeAxis,
        y: { label: 'score', isLog: true, range: [0.9 * LEAST_SCORE, 1.3 * highest] },
        layers: [{ kind: 'line', tone: 'main', x, y }],
        levels: [{ y: 1, label: 'threshold' }],
        spans: longest(episodes, view.points / 4).map(({ status, fromRow, toRow }) => ({
          from: secondsOf(timesMs[fromRow]),
          to: secondsOf(timesMs[toRow]),
          tone: status === 'novel' ? 'good' : 'bad',
        })),
      },
    ),
  ];
}

function episodeTable(view: View, { episodes }: MonitorStudy): Content {
  if (episodes.length === 0) return paragraph('There were no episodes.');
  const { timesMs } = view;
  const rows = longest(episodes, view.isBrief ? LISTED.brief : LISTED.full).map((episode) => {
    const { status, fromRow, toRow, peak, contributors } = episode;
    const causes = contributors
      .slice(0, 2)
      .map(({ tag, actual, expected }) => `${tag} ${actual} (expected ${expected})`);
    return [
      view.timeText(timesMs[fromRow]),
      status,
      causes.join(', '),
      roughDurationText(timesMs[toRow] - timesMs[fromRow] + view.study.asset.sampleMs),
      peak > 0 ? numberText(peak) : '–',
    ];
  });
  return [
    rows.length < episodes.length &&
      paragraph(`These are the ${rows.length} longest of ${countText(episodes.length)} episodes.`),
    table(['Start', 'Kind', 'Main contributors at the peak', 'Length', 'Peak score'], rows, 3),
  ];
}

function contrasts(view: View, monitor: MonitorStudy, tags: readonly string[]): Content {
  const { history, asset } = view.study;
  const byBand = (monitor.state.contrasts ?? []).map(({ band, contrast }) =>
    contrastTable(view, `Judged by the band of ${band.tag}`, contrast),
  );
  // An episode of lab results starts at a sample, but its causes lie in the time before that.
  const isLabOnly = tagsBySlot(asset).every(({ name, lab }) => lab || !tags.includes(name));
  const byEpisode =
    !isLabOnly &&
    monitor.episodes.length > 0 &&
    contrastTable(
      view,
      'With novel episodes as good and anomalous ones as bad',
      contrastPeriods(history.table, periodsOf(monitor), history.running, asset.tagOrder),
    );
  if (byBand.length === 0 && !byEpisode) return undefined;
  return [html`<h4>How inputs differ between good and bad periods</h4>`, byBand, byEpisode];
}

/** The episodes, and the time between them in pieces of about their length. */
function periodsOf({ episodes, scores }: MonitorStudy): Period[] {
  const lengths = episodes.map(({ fromRow, toRow }) => toRow - fromRow + 1);
  const usualRows = scores.length - sum(lengths);
  const step = Math.ceil(
    Math.max(1, usualRows / USUAL_PERIODS, Math.min(quantile(lengths, 0.5), usualRows / 10)),
  );
  const periods: Period[] = [];
  const addUsual = (end: number): void => {
    for (let from = periods.at(-1)?.to ?? 0; from < end; from += step) {
      periods.push({ kind: 'usual', from, to: Math.min(end, from + step) });
    }
  };
  for (const { status, fromRow, toRow } of episodes) {
    addUsual(fromRow);
    periods.push({ kind: status === 'novel' ? 'good' : 'bad', from: fromRow, to: toRow + 1 });
  }
  addUsual(scores.length);
  return periods;
}

function contrastTable(view: View, basis: string, { periods, inputs }: Contrast): Content {
  const kinds = (['good', 'usual', 'bad'] as const).filter((kind) => periods[kind] > 0);
  const rows = inputs
    .slice(0, view.isBrief ? LISTED.brief : LISTED.full)
    .map(({ tag, means, spread, differsIn }) => [
      view.heading(tag),
      differsIn.length > 0 ? html`<b>when ${differsIn.join(' and when ')}</b>` : 'no',
      ...kinds.map((kind) => (means[kind] === null ? '–' : shownValue(means[kind], spread))),
    ]);
  return [
    paragraph(
      `${basis}, the periods are ${kinds.map((kind) => `${periods[kind]} ${kind}`).join(', ')}. `,
      rows.length > 0 ? 'A difference does not show cause.' : 'That is too few to compare.',
    ),
    rows.length > 0 &&
      table(['Input', 'Differs clearly', ...kinds.map((kind) => `Mean when ${kind}`)], rows, 2),
  ];
}
