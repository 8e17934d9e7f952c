import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { parseDurationMs } from '../../asset/time-text.js';
import type { Chart, Layer } from '../charts/chart.js';
import type { AssetView, TagTrend, Trend } from '../page/views.js';
import { apiPath, useHistory } from './asking.js';
import { ChartView } from './chart-view.js';
import { useRemembered, useScreen } from './screen.js';
import type { Words } from './words/english.js';
import { durationIn, unitIn } from './words/sentences.js';

const SPANS = ['1h', '8h', '1d', '7d', '30d'];
/** About one pixel of a chart. */
const REFRESHES_PER_SPAN = 480;

function chartOf(words: Words, timeZone: string, trend: Trend, shown: TagTrend): Chart | undefined {
  const { actual, model, results, band, classes } = shown;
  const x = trend.seconds;
  const layers: Layer[] = [];
  const label = model && words.trend[model.kind];
  if (model?.low && model.high)
    layers.push({ kind: 'band', tone: 'main', x, low: model.low, y: model.high });
  const own = model && words.trend.actual;
  // Beside lab results, the line is the result that stood at each time.
  const tone = results && model?.kind !== 'estimate' ? 'faint' : 'plain';
  if (actual.length > 0) layers.push({ kind: 'line', tone, label: own, x, y: actual });
  if (model && !classes) layers.push({ kind: 'line', tone: 'main', label, x, y: model.centre });
  if (model && classes) {
    // Just above the lab's row, which would hide them.
    const y = model.centre.map((place) => (place ?? Number.NaN) + 0.25);
    layers.push({ kind: 'dots', tone: 'main', label, x, y });
  }
  if (results) {
    const { seconds, values } = results;
    const sizePx = values.length > 100 ? 4 : 8;
    layers.push({
      kind: 'dots',
      tone: 'plain',
      label: words.trend.results,
      sizePx,
      x: seconds,
      y: values,
    });
  }
  const drawn = layers.filter(({ y }) => y.some(Number.isFinite));
  if (drawn.length === 0) return undefined;
  const levels = (['low', 'high'] as const).flatMap((end) =>
    band?.[end] === undefined ? [] : { y: band[end], label: words.trend[end] },
  );
  const all = [
    ...drawn.flatMap(({ y }) => y),
    ...(model?.low ?? []),
    ...levels.map(({ y }) => y),
  ].filter(Number.isFinite);
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const margin = 0.12 * (most - least || Math.abs(most) || 1);
  return {
    x: { timeZone, range: trend.range, isRecent: true },
    y: classes
      ? { range: [-0.5, classes.length - 0.5], names: classes }
      : { range: [least - margin, most + (levels.length > 0 ? 2 : 1) * margin] },
    layers: drawn,
    levels,
    spans: trend.stops.map(([from, to]) => ({ from, to, tone: 'plain' })),
  };
}

function TagChart({
  trend,
  shown,
  unit,
}: {
  trend: Trend;
  shown: TagTrend;
  unit?: string;
}): JSX.Element {
  const { words, time } = useScreen();
  const chart = useMemo(() => chartOf(words, time.zone, trend, shown), [words, time, trend]);
  return (
    <figure>
      <figcaption>
        {shown.tag} <span class="aside">{unit}</span>
      </figcaption>
      {chart ? (
        <ChartView chart={chart} label={shown.tag} />
      ) : (
        <p class="chart empty">{words.trend.empty}</p>
      )}
    </figure>
  );
}

/** `entries` counts the lab results entered here, each of which changes the past. */
export function TrendsPanel({
  asset,
  entries,
}: {
  asset: AssetView;
  entries: number;
}): JSX.Element {
  const { words } = useScreen();
  const [span, setSpan] = useRemembered('span', '8h');
  const msOf = (text: string): number => parseDurationMs(text) as number;
  const everyMs = Math.max(asset.sampleMs, msOf(span) / REFRESHES_PER_SPAN);
  const version = [
    Math.floor((asset.frameMs ?? 0) / everyMs),
    entries,
    asset.standing,
    asset.guidance?.trial?.on,
  ].join();
  const { view: trend, hasFailed } = useHistory<Trend>(
    apiPath('trend', { asset: asset.name, span }),
    version,
  );
  const notes = trend && [
    words.trend.means(durationIn(words, trend.stepMs)),
    trend.tags.some(({ model }) => model) && words.trend.hindsight,
    trend.estimatedMs && words.trend.estimated(durationIn(words, trend.estimatedMs)),
    trend.stops.length > 0 && words.trend.stops,
  ];
  return (
    <section class="panel trends" aria-label={words.trend.title}>
      <div class="title">
        <h2>{words.trend.title}</h2>
        <div class="spans">
          {SPANS.map((each) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === span}
              onClick={() => setSpan(each)}
            >
              {durationIn(words, msOf(each))}
            </button>
          ))}
        </div>
      </div>
      <div class="charts">
        {trend?.tags.map((shown) => (
          <TagChart
            key={shown.tag}
            trend={trend}
            shown={shown}
            unit={unitIn(asset.units, shown.tag)}
          />
        ))}
        {!trend && <p class="chart empty">{hasFailed && words.trend.unread}</p>}
      </div>
      <p class="aside">{notes?.filter(Boolean).join(' ')}</p>
    </section>
  );
}
