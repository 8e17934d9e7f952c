import { tagsBySlot } from '../../asset/definition.js';
import { durationText, roughDurationText } from '../../asset/time-text.js';
import type { Layer, Tone } from '../charts/chart.js';
import { rowsWhere, someRows, usualRange } from '../charts/thinning.js';
import { type Content, figure, panels, paragraph, section, table } from './html.js';
import { counted, countText, numberText, percentText, type View } from './view.js';

const STRETCHES_LISTED = 10;
const NOTABLE_MISSING_SHARE = 0.02;
const CLOSE_UP_FRAMES = 400;

export function historySection(view: View): Content {
  const { timesMs, study } = view;
  const { asset, history } = study;
  const count = timesMs.length;
  const lastMs = timesMs[count - 1];
  const filled = count / ((lastMs - timesMs[0]) / asset.sampleMs + 1);
  const stopped = count - history.running.reduce((sum, each) => sum + each, 0);
  const { stretches } = history.frozen;
  const lacking = tagsBySlot(asset).flatMap(({ name, lab }) => {
    const share = view.column(name).reduce((sum, value) => sum + +Number.isNaN(value), 0) / count;
    return !lab && share >= NOTABLE_MISSING_SHARE ? `${name} in ${percentText(share)}` : [];
  });
  const longest = stretches
    .toSorted((a, b) => b.frameCount - a.frameCount)
    .slice(0, STRETCHES_LISTED)
    .map(({ tag, value, fromMs, toMs, frameCount }) => [
      tag,
      view.spanText(fromMs, toMs),
      numberText(value, 7),
      countText(frameCount),
    ]);
  return section(
    'History',
    paragraph(
      `${counted(count, 'frame')} of ${durationText(asset.sampleMs)}, from `,
      view.spanText(timesMs[0], lastMs),
      filled < 0.99 ? `; they fill ${percentText(filled)} of that time. ` : '. ',
      stopped > 0 && `The asset was not running in ${countText(stopped)} of them. `,
      lacking.length > 0 && `Frames with no believable value: ${lacking.join(', ')}. `,
      stretches.length === 0
        ? 'No measurement was frozen.'
        : `Frozen stretches, which are not believed: ${countText(stretches.length)}` +
            (stretches.length > longest.length ? '. These are the longest.' : '.'),
    ),
    longest.length > 0 && table(['Tag', 'Frozen', 'At', 'Frames'], longest, 2),
  );
}

export function steadySection(view: View): Content {
  const { asset, steady, history } = view.study;
  const title = 'Steady against all data';
  if (!asset.steady) {
    return asset.benchmark && section(title, paragraph('Every running frame counts as steady.'));
  }
  const tags = asset.steady.tags.map(({ tag }) => tag);
  if (tags.length === 0) return undefined;
  const all = rowsWhere(steady.length, () => true);
  const count = (state: number): number => steady.reduce((sum, each) => sum + +(each === state), 0);
  const running = history.running.reduce((sum, each) => sum + each, 0);
  const sample = someRows(all, view.points);
  const overTime = (rows: number[], tag: string) => ({
    x: view.timeAxis,
    y: { label: view.heading(tag) },
    layers: bySteadiness(view, rows, (some) => view.secondsAt(some), tag),
  });
  return section(
    title,
    paragraph(
      `Only steady operation is learned from. A frame is steady when ${tags.join(' and ')} held `,
      `still over the last ${roughDurationText(asset.steady.windowMs)}. Of `,
      `${counted(running, 'running frame')}, ${countText(count(1))} are steady `,
      `(${percentText(count(1) / running || 0)}), ${countText(count(0))} are not, and `,
      `${countText(running - count(1) - count(0))} have a gap or a bad value in their window.`,
    ),
    figure('All of history', overTime(sample, tags[0])),
    !view.isBrief &&
      panels(
        all.length > 2 * CLOSE_UP_FRAMES &&
          figure('Close up, frame by frame', overTime(closeUpRows(view), tags[0])),
        objectiveFigure(view, sample),
      ),
  );
}

function objectiveFigure(view: View, rows: number[]): Content {
  const { benchmark } = view.study.asset;
  if (!benchmark) return undefined;
  const { objective } = benchmark;
  const [{ tag }] = benchmark.conditions;
  const running = rows.filter((row) => view.study.history.running[row]);
  return figure(`${objective} against ${tag}`, {
    x: { label: view.heading(tag) },
    y: { label: view.heading(objective), range: usualRange(view.valuesAt(objective, running)) },
    layers: bySteadiness(view, running, (some) => view.valuesAt(tag, some), objective),
  });
}

function bySteadiness(
  view: View,
  rows: number[],
  xOf: (rows: number[]) => number[],
  tag: string,
): Layer[] {
  const kinds: [label: string, state: number, tone: Tone][] = [
    ['stopped or unknown', Number.NaN, 'faint'],
    ['steady', 1, 'main'],
    ['unsteady', 0, 'other'],
  ];
  return kinds.map(([label, state, tone]) => {
    const own = rows.filter((row) => Object.is(view.study.steady[row], state));
    return { kind: 'dots', label, tone, x: xOf(own), y: view.valuesAt(tag, own) };
  });
}

/** The stretch that best shows both kinds of frame, with few gaps. */
function closeUpRows({ study: { steady, asset }, timesMs }: View): number[] {
  let best = { from: 0, merit: -1 };
  for (let from = 0; from + CLOSE_UP_FRAMES <= steady.length; from += CLOSE_UP_FRAMES / 2) {
    const states = steady.subarray(from, from + CLOSE_UP_FRAMES);
    const count = (state: number): number => states.filter((each) => each === state).length;
    const spanMs = timesMs[from + CLOSE_UP_FRAMES - 1] - timesMs[from];
    const merit = (count(1) ** 2 * count(0) * asset.sampleMs) / spanMs;
    if (merit > best.merit) best = { from, merit };
  }
  return Array.from({ length: CLOSE_UP_FRAMES }, (_, at) => best.from + at);
}
