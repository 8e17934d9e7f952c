// Lays history out for fitting: which frames count, and the variables of each spell.
import { curveColumn } from '../../../numerics/curve.js';
import type { Random } from '../../../numerics/random.js';
import { SmoothFit } from '../../../numerics/smooth-fit.js';
import {
  clamp,
  mean,
  middleRange,
  pick,
  robustDeviation,
  spreadIndices,
  standardDeviation,
} from '../../../numerics/summary-statistics.js';
import { columnOf } from '../../table.js';
import type { DiscreteInput, LeverScale, SmoothInput, Space } from '../advice/model.js';
import { Settling } from '../advice/settling.js';
import { standardised } from '../advice/space.js';
import { type CleanHistory, keepRows, sampleOf } from '../cleaning.js';
import type { BenchmarkSettings } from '../settings.js';
import { envelopeOf, slicesAlong } from './envelope.js';
import { newestRows, Spells } from './spells.js';
import { type Inputs, smoothTerms } from './terms.js';

export interface Study {
  readonly spells: Spells;
  readonly inputs: Inputs;
  readonly space: Space;
  /** For each variable of the space, its value in each spell. */
  readonly variables: readonly Float64Array[];
}

const MAX_LEVELS = 12;
/** Settings last for a shift or so, so a day holds about this many independent ones. */
const SETTINGS_A_DAY = 4;
const FITTED_SPELLS = 4000;

function frameNoise(column: Float64Array, rows: Uint32Array): number {
  const changes = spreadIndices(rows.length - 1, 5000).map(
    (at) => column[rows[at + 1]] - column[rows[at]],
  );
  return robustDeviation(changes) / Math.SQRT2 || 0;
}

function commonLevels(tag: string, sample: Float64Array): DiscreteInput {
  const counts = new Map<number, number>();
  for (const value of sample) counts.set(value + 0, (counts.get(value) ?? 0) + 1);
  const common = [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_LEVELS);
  return { tag, levels: common.map(([level]) => level) };
}

/**
 * The frames in which every tag has a believable value. Nothing is filled in for advice: where the
 * weather is missing, a lever that follows it would be credited with its effect.
 */
export function completeRows(settings: BenchmarkSettings, clean: CleanHistory): Uint32Array {
  const smooth = settings.conditions.filter(({ width }) => width !== null).map(({ tag }) => tag);
  const limited = clean.limits.flatMap(({ tags }) => tags);
  const tags = new Set([
    settings.objective,
    ...smooth,
    ...settings.context,
    ...clean.levers,
    ...limited,
  ]);
  let rows = newestRows(clean.table, clean.rows);
  for (const tag of tags) {
    const column = columnOf(clean.table, tag);
    const [low, high] = middleRange(sampleOf(column, rows), 0.01);
    const [least, most] = [low - (high - low), high + (high - low)];
    rows = keepRows(rows, (row) => column[row] >= least && column[row] <= most);
  }
  return rows;
}

function withoutSettling(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  rows: Uint32Array,
  space: Space,
) {
  const { table } = clean;
  const settling = new Uint8Array(table.timesMs.length);
  for (const lever of space.levers) {
    const settleMs = settings.levers.find(({ tag }) => tag === lever.tag)?.settleMs;
    if (settleMs === undefined) continue;
    const watch = new Settling(settleMs, lever);
    columnOf(table, lever.tag).forEach((value, row) => {
      if (watch.step(table.timesMs[row], value)) settling[row] = 1;
    });
  }
  return keepRows(rows, (row) => settling[row] === 0);
}

function inputsOf(
  settings: BenchmarkSettings,
  context: readonly string[],
  discrete: DiscreteInput[],
  spells: Spells,
): Inputs {
  const scaled = (tag: string): SmoothInput[] => {
    const values = spells.values(tag);
    const [low, high] = middleRange(values, 0.001);
    return low < high
      ? [{ tag, centre: mean(values), scale: standardDeviation(values), low, high }]
      : [];
  };
  const conditions = settings.conditions.flatMap(({ tag, width }) =>
    width === null ? [] : scaled(tag),
  );
  const smooth = [...conditions, ...context.flatMap(scaled)];
  const columns = [
    ...smooth.map((input) => spells.values(input.tag).map((value) => standardised(input, value))),
    ...discrete.flatMap(({ tag, levels }) =>
      levels.slice(1).map((level) => spells.values(tag).map((value) => Number(value === level))),
    ),
  ];
  const hourlyNoise = smooth.map(({ tag, scale }) => spells.hourlyNoise(tag) / scale);
  return { smooth, discrete, smoothConditions: conditions.length, columns, hourlyNoise };
}

function layOut(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  given: Uint32Array,
  leverTags: readonly string[],
  random: Random,
): Study {
  const { table } = clean;
  const discrete = settings.conditions
    .filter(({ width }) => width === null)
    .map(({ tag }) => commonLevels(tag, sampleOf(columnOf(table, tag), given)));
  const rows = keepRows(given, (row) =>
    discrete.every(({ tag, levels }) => levels.includes(columnOf(table, tag)[row])),
  );
  const spells = new Spells(
    table,
    rows,
    clean.sampleMs,
    discrete.map(({ tag }) => tag),
  );
  const inputs = inputsOf(settings, settings.context, discrete, spells);
  const fitted = spreadIndices(spells.count, FITTED_SPELLS);
  const fit = new SmoothFit(
    smoothTerms(inputs),
    inputs.columns.map((column) => pick(column, fitted)),
  );
  const slices = inputs.smooth.length > 0 ? slicesAlong(inputs.columns[0], spells.days) : [];
  const levers = leverTags.map((tag) => {
    const values = spells.values(tag);
    const usual = fit.curve(pick(values, fitted), SETTINGS_A_DAY * spells.days, random);
    const usuals = curveColumn(usual, inputs.columns, spells.count);
    const centre = mean(usuals);
    const scale = standardDeviation(values.map((value, at) => value - usuals[at])) || 1;
    const offsets = values.map((value, at) => (value - usuals[at]) / scale);
    const [least, most] = middleRange(offsets, 0.0005);
    const noise = frameNoise(columnOf(table, tag), rows);
    const reach = 0.25 + noise / scale;
    const lever: LeverScale = {
      tag,
      usual,
      centre,
      scale,
      offsets: [least - reach, most + reach],
      held: middleRange(values, 0.005),
      envelope: envelopeOf(values, inputs.columns[0], slices),
      noise,
    };
    return {
      lever,
      usuals: usuals.map((value) => (value - centre) / scale),
      offsets: offsets.map((offset) => clamp(offset, ...lever.offsets)),
    };
  });
  return {
    spells,
    inputs,
    space: { smooth: inputs.smooth, discrete, levers: levers.map(({ lever }) => lever) },
    variables: [
      ...inputs.columns,
      ...levers.map(({ usuals }) => usuals),
      ...levers.map(({ offsets }) => offsets),
    ],
  };
}

export function studyOf(
  settings: BenchmarkSettings,
  clean: CleanHistory,
  rows: Uint32Array,
  leverTags: readonly string[],
  random: Random,
): Study {
  // What counts as a move depends on a lever's spread, which takes a first look to know.
  const first = layOut(settings, clean, rows, leverTags, random);
  if (!settings.levers.some(({ tag, settleMs }) => settleMs && leverTags.includes(tag)))
    return first;
  return layOut(
    settings,
    clean,
    withoutSettling(settings, clean, rows, first.space),
    leverTags,
    random,
  );
}
