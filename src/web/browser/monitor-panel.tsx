import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { MonitorStatus } from '../../analytics/monitor/verdict.js';
import type { Axis, Chart } from '../charts/chart.js';
import type { AssetView, ClusterAxis, Clusters, MonitorView, Standing } from '../page/views.js';
import { apiPath, useHistory } from './asking.js';
import { ChartView } from './chart-view.js';
import { Badge } from './mark.js';
import { useScreen } from './screen.js';
import { contributorIn, percent, unitIn } from './words/sentences.js';

const FRAMES_BETWEEN_PICTURES = 30;
/** The score's bar ends at this many times the limit. */
const SCORE_BAR_END = 3;

interface MonitorProps {
  readonly asset: AssetView;
  readonly monitor: MonitorView;
}

const standingOf = (status: MonitorStatus): Standing => (status === 'unknown' ? 'waiting' : status);

function ClusterPicture({ asset, monitor }: MonitorProps): JSX.Element | null {
  const { words } = useScreen();
  const { name, status, contributors } = monitor;
  const age = Math.floor((asset.frameMs ?? 0) / asset.sampleMs / FRAMES_BETWEEN_PICTURES);
  const { view } = useHistory<Clusters>(
    apiPath('clusters', { asset: asset.name, monitor: name }),
    [age, status, contributors[0]?.tag].join(),
  );
  const [nowX, nowY] = (view?.axes ?? []).map((axis) => {
    const value = asset.values.find(({ tag }) => tag === axis.tag)?.value;
    return typeof value === 'number' ? value : undefined;
  });
  const chart = useMemo((): Chart | undefined => {
    if (!view?.axes) return undefined;
    const [x, y] = view.axes;
    const axisOf = ({ tag, range }: ClusterAxis, now?: number): Axis => {
      const unit = unitIn(asset.units, tag);
      const label = unit ? `${tag} (${unit})` : tag;
      if (!range || now === undefined) return { label, range };
      const margin = 0.1 * (Math.max(range[1], now) - Math.min(range[0], now));
      return { label, range: [Math.min(range[0], now - margin), Math.max(range[1], now + margin)] };
    };
    const tone = status === 'anomalous' ? 'bad' : 'plain';
    const hasPlace = nowX !== undefined && nowY !== undefined;
    return {
      x: axisOf(x, nowX),
      y: axisOf(y, nowY),
      // The centres are drawn over by the graph, and keep the chart from being empty.
      layers: [
        {
          kind: 'dots',
          tone: 'faint',
          label: words.monitor.recent,
          x: [...x.values, ...x.centres],
          y: [...y.values, ...y.centres],
        },
      ],
      graph: { x: x.centres, y: y.centres, edges: view.edges ?? [], tone: 'grey' },
      marker: hasPlace ? { x: nowX, y: nowY, label: words.guidance.now, tone } : undefined,
    };
  }, [view, nowX, nowY, status, words]);
  if (!chart) return null;
  return (
    <figure>
      <ChartView chart={chart} label={words.monitor.clusters} />
      <figcaption class="aside">{words.monitor.clusters}</figcaption>
    </figure>
  );
}

export function Meter({ share, limit }: { share: number; limit?: string }): JSX.Element {
  return (
    <span class="meter">
      <span class="filled" style={{ width: `${Math.min(100, 100 * share)}%` }} />
      {limit && (
        <span class="limit" style={{ left: `${100 / SCORE_BAR_END}%` }}>
          {limit}
        </span>
      )}
    </span>
  );
}

export function MonitorPanel({ asset, monitor }: MonitorProps): JSX.Element {
  const { words } = useScreen();
  const said = words.monitor;
  const { name, status, score, contributors, outOfBand } = monitor;
  return (
    <section class="panel monitor" data-standing={standingOf(status)} aria-label={said.title(name)}>
      <div class="title">
        <h2>{said.title(name)}</h2>
        <Badge standing={standingOf(status)} text={said.status[status]} />
      </div>
      <div class="halves">
        <div>
          {status === 'learning' && <p>{said.learning}</p>}
          {score !== null && (
            <p class="measure score">
              <span>{said.score}</span>
              <b>{score.toFixed(score < 10 ? 1 : 0)}</b>
              <Meter share={score / SCORE_BAR_END} limit={`${said.limit} 1`} />
            </p>
          )}
          {status === 'normal' && <p class="aside">{said.nothing}</p>}
          {contributors.length > 0 && <h3>{said.contributors}</h3>}
          {contributors.map((contributor) => (
            <p key={contributor.tag} class="measure">
              <span>{contributorIn(words, contributor, asset.units, outOfBand)}</span>
              <b>{percent(contributor.share)}&nbsp;%</b>
              <Meter share={contributor.share} />
            </p>
          ))}
        </div>
        <ClusterPicture asset={asset} monitor={monitor} />
      </div>
    </section>
  );
}
