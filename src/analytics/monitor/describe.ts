import type { Contrast, InputContrast } from './contrast.js';
import type { MonitorState } from './monitor.js';
import type { NormalModel } from './normal-model.js';
import { NormalSpace } from './normal-space.js';
import { DAY_MS, matureMs } from './pace.js';
import type { Band, MonitorSettings } from './settings.js';
import { shownValue } from './verdict.js';

/** A tag is said to wander when that is this part of its scale. */
const WANDERING = 0.9;

/** What `train` found, for an engineer to read. */
export function describeMonitor(settings: MonitorSettings, state: MonitorState): string[] {
  const { model, contrasts = [] } = state;
  if (!model) return ['Still warming up'];
  return [
    ...describeModel(settings, model),
    ...contrasts.flatMap(({ band, contrast }) => describeContrast(band, contrast)),
  ];
}

function describeModel({ tags }: MonitorSettings, model: NormalModel): string[] {
  const { axes, frameCount, stepMs, limits } = model;
  const { gas, yardstick } = new NormalSpace(model);
  const listed = (heading: string, names: readonly string[]): string[] =>
    names.length > 0 ? [`${heading}: ${names.join(', ')}`] : [];
  const noticed = axes.map(({ tag, scale }, axis) => {
    const shift = (limits.tag * scale) / Math.sqrt(yardstick.lasting.diagonal[axis]);
    return `${tag} ${Number(shift.toPrecision(2))}`;
  });
  const isShort = frameCount * stepMs < matureMs(stepMs);
  return [
    `Learned from ${frameCount} frames. Clusters: ${gas.top.size}; units: ${gas.units}; levels: ${gas.depth}`,
    ...(isShort
      ? [
          `That is under ${Math.round(matureMs(stepMs) / DAY_MS)} days of running: any load or setting that it lacks will be called anomalous`,
        ]
      : []),
    ...listed('Smallest lasting shift that it notices', noticed),
    ...listed(
      'Not watched, for too few values in history',
      tags.filter((tag) => axes.every((axis) => axis.tag !== tag)),
    ),
    ...listed(
      'Constant in history, so a change is unfamiliar',
      axes.flatMap(({ tag, noise }) => (noise === 0 ? tag : [])),
    ),
    ...listed(
      'Wandering by themselves, so watched loosely',
      axes.flatMap(({ tag, wander }) => (wander > WANDERING ? tag : [])),
    ),
  ];
}

function describeContrast(band: Band, { periods, inputs }: Contrast): string[] {
  const { good, usual, bad } = periods;
  const heading = `Periods by the band of ${band.tag}: ${good} good, ${usual} usual, ${bad} bad`;
  if (good + bad === 0) return [heading];
  const lines = inputs.filter(({ differsIn }) => differsIn.length > 0).map(contrastText);
  if (lines.length === 0) return [`${heading}. No other tag differs clearly between them`];
  return [`${heading}. These differ between them, which does not show cause:`, ...lines];
}

function contrastText({ tag, means, spread }: InputContrast): string {
  const parts = Object.entries(means).flatMap(([kind, level]) =>
    level === null ? [] : `${shownValue(level, spread)} when ${kind}`,
  );
  return `  ${tag}: ${parts.join(', ')}`;
}
