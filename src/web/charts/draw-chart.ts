// Runs in the browser, after uPlot's own script. Pages inline its compiled text, so it imports
// only types.
import type UPlot from 'uplot';
import type { Axis, Chart, Layer, Tone } from './chart.js';

declare const uPlot: typeof UPlot;

const TONES = {
  faint: '#b4bac2',
  grey: '#7b858f',
  plain: '#3c444d',
  main: '#1769aa',
  other: '#e69f00',
  good: '#00876c',
  bad: '#cc4a00',
};
/** Okabe and Ito's colours, which stay apart for colour-blind readers, and a few more. */
const CLUSTER_COLOURS =
  '#0072b2 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #7f6bc4 #8c8c00 #8c564b #444444'.split(' ');
const FONT = 'px system-ui, sans-serif';
const DAY_S = 86_400;

const colourOf = (tone: Tone): string =>
  typeof tone === 'number' ? CLUSTER_COLOURS[tone % CLUSTER_COLOURS.length] : TONES[tone];

/** `element` is the one to draw in. Dragging zooms along x, and a double click zooms out. */
export function drawChart(element: never, chart: Chart, width: number, height: number): UPlot {
  const { x, y } = chart;
  const lines = chart.layers.flatMap((layer): Layer[] =>
    layer.kind === 'band' ? [layer, { ...layer, y: layer.low, label: undefined }] : [layer],
  );
  const data = aligned(lines);
  const timeText = x.timeZone === undefined ? undefined : timeWriter(x.timeZone, x.isRecent);
  const hasLongTicks = timeText !== undefined && !x.isRecent;
  const options: UPlot.Options = {
    width,
    height,
    padding: [12, hasLongTicks ? 40 : 18, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), x.timeZone ?? 'UTC'),
    legend: {
      live: false,
      markers: { width: 0, fill: (_: UPlot, at: number) => colourOf(lines[at - 1].tone) },
    },
    cursor: { points: { show: false } },
    scales: {
      x: { time: timeText !== undefined, range: xRange(x, data[0]) },
      y: { distr: y.isLog ? 3 : 1, range: y.range && [...y.range] },
    },
    axes: [
      {
        ...axisOf(x),
        size: 30,
        space: hasLongTicks ? 110 : 60,
        ...(timeText && {
          values: (_, ticks, __, ___, step) => ticks.map((s) => timeText(s, step)),
        }),
        ...(x.isWhole && { incrs: [1, 2, 5, 10, 20, 50, 100] }),
      },
      {
        ...axisOf(y),
        ...(y.names && { splits: [...y.names.keys()], values: () => [...(y.names ?? [])] }),
        size: (_, texts) => 22 + 7 * Math.max(2, ...(texts ?? []).map(lengthOf)),
      },
    ],
    series: [{}, ...lines.map(seriesOf)],
    bands: lines.flatMap((line, at): UPlot.Band[] =>
      line.kind === 'band' && line.y !== line.low
        ? [{ series: [at + 1, at + 2], fill: `${colourOf(line.tone)}38` }]
        : [],
    ),
    hooks: {
      drawClear: [(plot) => overlay(plot, () => drawSpans(plot, chart))],
      draw: [
        (plot) => overlay(plot, () => drawLevels(plot, chart)),
        (plot) => overlay(plot, () => drawGraph(plot, chart)),
        (plot) => overlay(plot, () => drawMarker(plot, chart)),
      ],
    },
  };
  return new uPlot(options, data, element);
}

const lengthOf = (text: string | null): number => text?.length ?? 0;

/** uPlot wants one rising x for all series, and passes over `undefined` in each. */
function aligned(layers: readonly Layer[]): UPlot.AlignedData {
  const points = layers
    .flatMap(({ x, y }, layer) => x.map((at, index) => ({ layer, x: at, y: y[index] })))
    .filter(({ x }) => Number.isFinite(x))
    .sort((a, b) => a.x - b.x);
  const columns = layers.map(() => new Array<number | null | undefined>(points.length));
  points.forEach(({ layer, y }, at) => {
    columns[layer][at] = Number.isFinite(y) ? y : null;
  });
  return [points.map(({ x }) => x), ...columns];
}

function xRange({ range }: Axis, all: ArrayLike<number>): UPlot.Range.Function {
  const [first, last] = [all[0], all[all.length - 1]];
  const margin = 0.02 * (last - first) || 1;
  const whole: UPlot.Range.MinMax = range ? [...range] : [first - margin, last + margin];
  return (_, from, to) => (first === last || (from <= first && to >= last) ? whole : [from, to]);
}

function axisOf({ label }: Axis): UPlot.Axis {
  return {
    label,
    labelSize: 20,
    font: `12${FONT}`,
    labelFont: `600 12${FONT}`,
    stroke: TONES.plain,
    grid: { stroke: '#e8eaed', width: 1 },
    ticks: { stroke: '#e8eaed', width: 1, size: 5 },
    values: (_, ticks) => ticks.map((tick) => (tick === null ? null : `${+tick.toPrecision(10)}`)),
  };
}

function timeWriter(
  timeZone: string,
  isRecent = false,
): (seconds: number, stepS: number) => string {
  // Swedish dates are ISO 8601's, which read the same in every country.
  const format = new Intl.DateTimeFormat('sv', {
    timeZone,
    dateStyle: 'short',
    timeStyle: 'medium',
  });
  return (seconds, stepS) => {
    const text = format.format(seconds * 1000);
    if (isRecent) return stepS >= DAY_S ? text.slice(5, 10) : text.slice(11, 16);
    if (stepS >= DAY_S) return text.slice(0, 10);
    return stepS >= 60 ? text.slice(5, 16) : text.slice(11);
  };
}

function seriesOf(layer: Layer): UPlot.Series {
  const colour = colourOf(layer.tone);
  const named = {
    label: layer.label ?? '',
    class: layer.label ? undefined : 'unlisted',
    stroke: colour,
  };
  switch (layer.kind) {
    case 'dots': {
      const { sizePx = 4 } = layer;
      const fill = sizePx > 4 ? colour : `${colour}b0`;
      return { ...named, paths: () => null, points: { show: true, size: sizePx, width: 0, fill } };
    }
    case 'bars': {
      const paths = uPlot.paths.bars?.({ size: [0.85, 60] });
      return { ...named, paths, width: 0, fill: colour, points: { show: false } };
    }
    case 'band':
      return { ...named, gaps, stroke: `${colour}20`, points: { show: false } };
    default: {
      const points = { show: true, size: 4, width: 0, fill: colour, filter: lonePoints };
      return { ...named, gaps, width: 1.6, points };
    }
  }
}

const ownIndices = (values: ArrayLike<unknown>): number[] =>
  Array.from(values, (_, at) => at).filter((at) => values[at] !== undefined);

/** uPlot's own gaps end at the next x of any series, and not at the next of this one. */
function gaps(plot: UPlot, series: number): [number, number][] {
  const own = ownIndices(plot.data[series]);
  const pixelOf = (at: number): number => plot.valToPos(plot.data[0][at], 'x', true);
  return own.flatMap((at, place): [number, number][] =>
    plot.data[series][at] === null
      ? [[pixelOf(own[place - 1] ?? at), pixelOf(own[place + 1] ?? at)]]
      : [],
  );
}

/** A value between two gaps makes no line, so it needs a dot. */
function lonePoints(plot: UPlot, series: number): number[] {
  const values = plot.data[series];
  const own = ownIndices(values);
  const isKnown = (place: number): boolean => typeof values[own[place]] === 'number';
  return own.filter((_, place) => isKnown(place) && !isKnown(place - 1) && !isKnown(place + 1));
}

function overlay({ ctx, bbox }: UPlot, draw: () => void): void {
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.font = `600 ${11 * uPlot.pxRatio}${FONT}`;
  ctx.lineWidth = 1.3 * uPlot.pxRatio;
  ctx.strokeStyle = TONES.plain;
  draw();
  ctx.restore();
}

function drawSpans(plot: UPlot, { spans = [] }: Chart): void {
  for (const { from, to, tone } of spans) {
    const [left, right] = [from, to].map((x) => plot.valToPos(x, 'x', true));
    plot.ctx.fillStyle = `${colourOf(tone)}30`;
    plot.ctx.fillRect(left, plot.bbox.top, Math.max(uPlot.pxRatio, right - left), plot.bbox.height);
  }
}

function drawLevels(plot: UPlot, { levels = [] }: Chart): void {
  const { ctx, bbox } = plot;
  ctx.setLineDash([5 * uPlot.pxRatio, 4 * uPlot.pxRatio]);
  Object.assign(ctx, { fillStyle: TONES.plain, textAlign: 'left', textBaseline: 'bottom' });
  for (const { y, label } of levels) {
    const top = plot.valToPos(y, 'y', true);
    ctx.beginPath();
    ctx.moveTo(bbox.left, top);
    ctx.lineTo(bbox.left + bbox.width, top);
    ctx.stroke();
    ctx.fillText(label, bbox.left + 4 * uPlot.pxRatio, top - 2 * uPlot.pxRatio);
  }
}

function drawMarker(plot: UPlot, { marker }: Chart): void {
  if (!marker) return;
  const { ctx, bbox } = plot;
  const [left, top] = [plot.valToPos(marker.x, 'x', true), plot.valToPos(marker.y, 'y', true)];
  const size = 10 * uPlot.pxRatio;
  Object.assign(ctx, {
    fillStyle: colourOf(marker.tone),
    strokeStyle: 'white',
    lineWidth: size / 3,
  });
  ctx.beginPath();
  ctx.moveTo(left, top - size);
  ctx.lineTo(left + size, top);
  ctx.lineTo(left, top + size);
  ctx.lineTo(left - size, top);
  ctx.closePath();
  ctx.stroke();
  ctx.fill();
  const side = left > bbox.left + bbox.width / 2 ? -1 : 1;
  Object.assign(ctx, { textAlign: side < 0 ? 'right' : 'left', textBaseline: 'middle' });
  ctx.font = `700 ${14 * uPlot.pxRatio}${FONT}`;
  ctx.strokeText(marker.label, left + 1.4 * side * size, top);
  ctx.fillText(marker.label, left + 1.4 * side * size, top);
}

function drawGraph(plot: UPlot, { graph }: Chart): void {
  if (!graph) return;
  const { ctx } = plot;
  const places = graph.x.map((x, at): [number, number] => [
    plot.valToPos(x, 'x', true),
    plot.valToPos(graph.y[at], 'y', true),
  ]);
  ctx.beginPath();
  for (const [from, to] of graph.edges) {
    ctx.moveTo(...places[from]);
    ctx.lineTo(...places[to]);
  }
  ctx.stroke();
  Object.assign(ctx, { textAlign: 'center', textBaseline: 'middle', strokeStyle: 'white' });
  places.forEach(([left, top], node) => {
    ctx.beginPath();
    ctx.arc(left, top, 9 * uPlot.pxRatio, 0, 2 * Math.PI);
    ctx.fillStyle = colourOf(graph.tone ?? node);
    ctx.fill();
    ctx.stroke();
    ctx.fillStyle = 'white';
    ctx.fillText(`${node + 1}`, left, top + uPlot.pxRatio);
  });
}
