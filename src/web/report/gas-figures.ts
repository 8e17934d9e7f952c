import { clusterMap } from '../../analytics/monitor/cluster-map.js';
import type { Layer } from '../charts/chart.js';
import { pairsOf } from '../charts/tag-pairs.js';
import { rowsWhere, someRows, usualRange } from '../charts/thinning.js';
import { type Content, figure, html, panels, paragraph } from './html.js';
import type { MonitorStudy } from './study.js';
import { counted, type View } from './view.js';

/** The data coloured by first-level cluster, with the gas's graph over it. */
export function gasFigures(view: View, { state, scores, episodes }: MonitorStudy): Content {
  const map = clusterMap(state);
  if (!map) return undefined;
  const scored = rowsWhere(scores.length, (row) => !Number.isNaN(scores[row]));
  const rows = someRows(scored, view.points);
  const axes = map.tags.map((tag, axis) => ({
    tag,
    values: view.valuesAt(tag, rows),
    centres: map.centres.map((centre) => centre[axis]),
  }));
  const inEpisode = new Uint8Array(scores.length);
  for (const { fromRow, toRow } of episodes) inEpisode.fill(1, fromRow, toRow + 1);
  const groups = rows.map((row, at) =>
    inEpisode[row] ? 'episode' : map.clusterOf(axes.map(({ values }) => values[at])),
  );
  const layers = (x: number[], y: number[]): Layer[] =>
    ['episode' as const, ...map.centres.keys()].map((group) => ({
      kind: 'dots',
      ...(group === 'episode' ? { label: 'in an episode', tone: 'plain' } : { tone: group }),
      x: x.filter((_, at) => groups[at] === group),
      y: y.filter((_, at) => groups[at] === group),
    }));
  const pairs = pairsOf(axes, view.isBrief ? 1 : 2);
  // The tag behind the longest episode shows how far from the clusters that went.
  const [longest] = episodes.toSorted((a, b) => b.frames - a.frames);
  const culprit = axes.find(({ tag }) => tag === longest?.contributors[0]?.tag);
  if (culprit && pairs.length > 0 && !pairs.flat().some(({ tag }) => tag === culprit.tag)) {
    pairs[pairs.length - 1][1] = culprit;
  }
  const figures = pairs.map(([x, y]) =>
    figure(`${y.tag} against ${x.tag}`, {
      x: { label: view.heading(x.tag), range: usualRange(x.values, x.centres) },
      y: { label: view.heading(y.tag), range: usualRange(y.values, y.centres) },
      layers: layers(x.values, y.values),
      graph: { x: x.centres, y: y.centres, edges: map.edges },
    }),
  );
  return [
    html`<h4>Normal operation</h4>`,
    paragraph(
      `The neural gas has ${counted(map.centres.length, 'cluster')} at its first level. Frames are `,
      'coloured by cluster, and lines join the clusters that the gas found to be neighbours.',
    ),
    figures.length > 0
      ? panels(figures)
      : figure(`${axes[0].tag} over time`, {
          x: view.timeAxis,
          y: { label: view.heading(axes[0].tag) },
          layers: layers(view.secondsAt(rows), axes[0].values),
        }),
  ];
}
