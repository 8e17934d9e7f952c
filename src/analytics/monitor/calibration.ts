import { Precision } from '../../numerics/precision.js';
import { quantileOfSorted, sortedValues } from '../../numerics/summary-statistics.js';
import { covarianceOf, type Scatter, type Slack, scatterOf } from './covariance.js';
import type { HeldOutBlock } from './held-out.js';
import type { Axis } from './scaling.js';
import { byStatistic, Scorer, type Statistics, type Yardstick } from './scorer.js';

export interface Calibration extends Yardstick {
  /** For each axis, the standard deviation of its residual's moving mean. */
  readonly spreads: number[];
}

/** A limit is the median, plus `spreads` times the way on to the 90th percentile, plus `margin`. */
const LIMIT_RULES: Record<keyof Statistics, { spreads: number; margin: number }> = {
  tag: { spreads: 2, margin: 1.5 },
  joint: { spreads: 2, margin: 3 },
  energy: { spreads: 5.5, margin: 0.3 },
  tagEnergy: { spreads: 4, margin: 1 },
};
/** Where nothing moved in training the statistics are zero, and say nothing of their spread. */
const LEAST_LIMIT = 3;
/** A shift's limit also clears what normal noise would reach in this many lengths of training. */
const CHANCE_SPANS = 10;
/** Every limit clears the largest value in training by this factor. */
const CLEARANCE = 1.1;
/** A tag with large transients, such as a lag behind load, gets its own room for larger ones. */
const TRANSIENT_CLEARANCE = 1.4;
/** What training saw past this many limits was a fault, unless this many blocks have the like. */
const FAULT_LIMITS = 2;
const RECURRING_BLOCKS = 4;
/** A fault's rise and fall, on either side of it. */
const FAULT_MARGIN_WINDOWS = 3;

/** The statistics of each frame of a block, and which axis gave `tag` and `tagEnergy`. */
interface Trace extends Record<keyof Statistics, Float64Array> {
  readonly tagAxis: Uint8Array;
  readonly tagEnergyAxis: Uint8Array;
}

/** Each block is scored against the covariance of the others, as a later frame will be. */
export function calibrate(
  blocks: readonly HeldOutBlock[],
  axes: readonly Axis[],
  windowFrames: number,
): Calibration {
  const wanders = axes.map(({ wander }) => wander ** 2);
  let slack: Slack = { instant: wanders, lasting: wanders };
  let scatters = blocks.map((block) => scatterOf(block, windowFrames));
  const yardstickOf = (from: readonly Scatter[]): Yardstick => ({
    instant: Precision.of(axes.length, covarianceOf(from, 'instant', slack, windowFrames)),
    lasting: Precision.of(axes.length, covarianceOf(from, 'lasting', slack, windowFrames)),
    windowFrames,
    limits: byStatistic(() => Infinity),
    usualEnergy: Math.sqrt(wanders.reduce((total, wander) => total + 1 - wander, 0)),
  });
  const trace = (faults?: Uint8Array[]): Trace[] =>
    blocks.map(({ fine }, held) =>
      traceOf(fine, yardstickOf(scatters.toSpliced(held, 1)), faults?.[held]),
    );

  let traces = trace();
  const faults = findFaults(traces, plainLimits(traces, axes.length), windowFrames);
  if (faults) {
    scatters = blocks.map((block, at) => scatterOf(block, windowFrames, faults[at]));
    traces = trace(faults);
  }
  const plain = plainLimits(traces, axes.length);
  const tight = yardstickOf(scatters);
  const roomFor = (name: 'tag' | 'tagEnergy', { diagonal }: Precision): number[] =>
    peaksByAxis(traces, name, axes.length).map((peak, axis) => {
      const excess = ((TRANSIENT_CLEARANCE * peak) / plain[name]) ** 2 - 1;
      return wanders[axis] + Math.max(0, excess) / diagonal[axis];
    });
  slack = { instant: roomFor('tagEnergy', tight.instant), lasting: roomFor('tag', tight.lasting) };
  traces = trace(faults);

  const lasting = covarianceOf(scatters, 'lasting', slack, windowFrames);
  return {
    ...yardstickOf(scatters),
    limits: byStatistic((name) =>
      Math.max(plain[name], CLEARANCE * quantileOfSorted(sortedOver(traces, name), 1)),
    ),
    usualEnergy: quantileOfSorted(sortedOver(traces, 'energy'), 0.5),
    spreads: axes.map((_, axis) => Math.sqrt(lasting(axis, axis))),
  };
}

/** From the bulk of each statistic, which a fault in history does not move. */
function plainLimits(traces: readonly Trace[], size: number): Statistics {
  return byStatistic((name) => {
    const sorted = sortedOver(traces, name);
    const { spreads, margin } = LIMIT_RULES[name];
    const median = quantileOfSorted(sorted, 0.5);
    const limit = median + spreads * (quantileOfSorted(sorted, 0.9) - median) + margin;
    const chance = Math.sqrt(2 * Math.log(CHANCE_SPANS * sorted.length * size));
    return Math.max(limit, name === 'tag' || name === 'joint' ? chance : LEAST_LIMIT);
  });
}

/** For each block, 1 on the rows of a fault. Undefined if there is none. */
function findFaults(
  traces: readonly Trace[],
  limits: Statistics,
  windowFrames: number,
): Uint8Array[] | undefined {
  const margin = FAULT_MARGIN_WINDOWS * windowFrames;
  const faults = traces.map(({ tag, energy }) => {
    const isFault = new Uint8Array(tag.length);
    for (let row = 0; row < tag.length; row++) {
      const score = Math.max(tag[row] / limits.tag, energy[row] / limits.energy);
      if (score > FAULT_LIMITS) isFault.fill(1, Math.max(0, row - margin), row + margin);
    }
    return isFault;
  });
  const faultyBlocks = faults.filter((isFault) => isFault.includes(1)).length;
  return faultyBlocks > 0 && faultyBlocks < RECURRING_BLOCKS ? faults : undefined;
}

function peaksByAxis(traces: readonly Trace[], name: 'tag' | 'tagEnergy', size: number): number[] {
  const peaks: number[] = new Array(size).fill(0);
  for (const trace of traces) {
    const axes = trace[`${name}Axis`];
    trace[name].forEach((value, row) => {
      if (value > peaks[axes[row]]) peaks[axes[row]] = value;
    });
  }
  return peaks;
}

function sortedOver(traces: readonly Trace[], name: keyof Statistics): Float64Array {
  const all = new Float64Array(traces.reduce((count, trace) => count + trace[name].length, 0));
  let at = 0;
  for (const trace of traces) {
    all.set(trace[name], at);
    at += trace[name].length;
  }
  return sortedValues(all);
}

/** The rows of a fault are left NaN. */
function traceOf(residuals: Float64Array, yardstick: Yardstick, isFault?: Uint8Array): Trace {
  const { size } = yardstick.instant;
  const count = residuals.length / size;
  const trace = {
    ...byStatistic(() => new Float64Array(count).fill(Number.NaN)),
    tagAxis: new Uint8Array(count),
    tagEnergyAxis: new Uint8Array(count),
  };
  const scorer = new Scorer(yardstick);
  const residual = new Float64Array(size);
  for (let row = 0; row < count; row++) {
    if (isFault?.[row]) continue;
    for (let axis = 0; axis < size; axis++) residual[axis] = residuals[row * size + axis];
    scorer.update(residual);
    trace.tag[row] = scorer.statistics.tag;
    trace.joint[row] = scorer.statistics.joint;
    trace.energy[row] = scorer.statistics.energy;
    trace.tagEnergy[row] = scorer.statistics.tagEnergy;
    trace.tagAxis[row] = scorer.tagAxis;
    trace.tagEnergyAxis[row] = scorer.tagEnergyAxis;
  }
  return trace;
}
