import { addScaled } from '../../numerics/least-squares.js';
import { addOuterProduct, Precision } from '../../numerics/precision.js';
import { quantileOfSorted, sortedValues } from '../../numerics/summary-statistics.js';
import type { HeldOutBlock } from './held-out.js';
import type { Axis } from './scaling.js';
import { byStatistic, Scorer, type Statistics, type Yardstick } from './scorer.js';

export interface Calibration extends Yardstick {
  /** For each axis, the standard deviation of its residual's moving mean. */
  readonly spreads: number[];
}

/**
 * Coarse residuals lie along the plant's usual movements. Their part in the covariance lets
 * weather and load go somewhat past what was seen, while the relations between tags stay tight.
 */
const COARSE_SHARE = 0.4;
/** A gas over few tags follows even their noise, and would find its tails unfamiliar. */
const NOISE_SHARE = 0.25;
/** In scales. It keeps constant, binary and computed tags from having no variance. */
export const LEAST_DEVIATION = 0.05;
const RIDGE = 1e-4;

/** A limit is the median, plus `spreads` times the way on to the 90th percentile, plus `margin`. */
const LIMIT_RULES: Record<keyof Statistics, { spreads: number; margin: number }> = {
  tag: { spreads: 2, margin: 1.5 },
  joint: { spreads: 2, margin: 3 },
  energy: { spreads: 5.5, margin: 0.3 },
  tagEnergy: { spreads: 4, margin: 1 },
};
/** It also clears by a tenth what training saw once in 10,000 frames, such as its largest ramps. */
const RARE_QUANTILE = 0.9999;
const RARE_CLEARANCE = 1.1;
/** And it clears what normal noise would reach in this many times the length of training. */
const CHANCE_SPANS = 10;
/** Past this many plain limits, what training saw was a fault, and is not allowed for. */
const FAULT_LIMITS = 2;

interface Scatter {
  readonly instant: Float64Array;
  readonly lasting: Float64Array;
  count: number;
}

/** Each block is scored against the covariance of the others, as a later frame will be. */
export function calibrate(
  blocks: readonly HeldOutBlock[],
  axes: readonly Axis[],
  windowFrames: number,
): Calibration {
  const size = axes.length;
  const judge = (scatters: Scatter[]): Record<keyof Statistics, Float64Array[]> => {
    const scored = blocks.map(({ fine }, held) =>
      statisticsOf(fine, yardstickOf(scatters.toSpliced(held, 1), axes, windowFrames)),
    );
    return byStatistic((name) => scored.map((block) => block[name]));
  };
  let scatters = blocks.map((block) => scatterOf(block, size, windowFrames));
  let seen = judge(scatters);
  const faultEnergy = FAULT_LIMITS * plainLimit('energy', sortedOver(seen.energy));
  if (seen.energy.some((energies) => energies.some((energy) => energy > faultEnergy))) {
    const { energy } = seen;
    scatters = blocks.map((block, at) =>
      scatterOf(block, size, windowFrames, (row) => energy[at][row] > faultEnergy),
    );
    seen = judge(scatters);
  }
  const limitOf = (name: keyof Statistics): number => {
    const sorted = sortedOver(seen[name]);
    const plain = plainLimit(name, sorted);
    const faultless = sorted.filter((value) => value <= FAULT_LIMITS * plain);
    const rare = RARE_CLEARANCE * quantileOfSorted(faultless, RARE_QUANTILE);
    const chance =
      name === 'energy' || name === 'tagEnergy'
        ? 0
        : Math.sqrt(2 * Math.log(CHANCE_SPANS * sorted.length * size));
    return Math.max(plain, rare, chance);
  };
  const lasting = covarianceOf(scatters, 'lasting', axes, windowFrames);
  return {
    ...yardstickOf(scatters, axes, windowFrames),
    limits: byStatistic(limitOf),
    usualEnergy: quantileOfSorted(sortedOver(seen.energy), 0.5),
    spreads: axes.map((_, axis) => Math.sqrt(lasting(axis, axis))),
  };
}

function plainLimit(name: keyof Statistics, sorted: Float64Array): number {
  const { spreads, margin } = LIMIT_RULES[name];
  const median = quantileOfSorted(sorted, 0.5);
  // Where nothing moved in training the statistics are zero, and say nothing of their spread.
  return Math.max(3, median + spreads * (quantileOfSorted(sorted, 0.9) - median) + margin);
}

function sortedOver(blocks: readonly Float64Array[]): Float64Array {
  const all = new Float64Array(blocks.reduce((count, block) => count + block.length, 0));
  let at = 0;
  for (const block of blocks) {
    all.set(block, at);
    at += block.length;
  }
  return sortedValues(all);
}

function scatterOf(
  { points, fine, coarse }: HeldOutBlock,
  size: number,
  windowFrames: number,
  isFault?: (row: number) => boolean,
): Scatter {
  const scatter = {
    instant: new Float64Array(size * size),
    lasting: new Float64Array(size * size),
    count: 0,
  };
  const residual = new Float64Array(size);
  for (const residuals of [fine, coarse]) {
    const weight = Math.sqrt(residuals === coarse ? COARSE_SHARE : 1 - COARSE_SHARE);
    const shift = new Float64Array(size);
    for (let row = 0; row * size < residuals.length; row++) {
      if (isFault?.(row)) continue;
      for (let axis = 0; axis < size; axis++) {
        residual[axis] = weight * residuals[row * size + axis];
        shift[axis] += (residual[axis] - shift[axis]) / windowFrames;
      }
      addOuterProduct(scatter.instant, residual);
      addOuterProduct(scatter.lasting, shift);
      if (residuals === fine) scatter.count++;
    }
  }
  const noise = new Float64Array(size * size);
  for (let row = 1; row < points.length; row++) {
    if (isFault?.(row) || isFault?.(row - 1)) continue;
    for (let axis = 0; axis < size; axis++)
      residual[axis] = points[row][axis] - points[row - 1][axis];
    addOuterProduct(noise, residual);
  }
  addScaled(scatter.instant, NOISE_SHARE / 2, noise);
  addScaled(scatter.lasting, NOISE_SHARE / 2 / (2 * windowFrames - 1), noise);
  return scatter;
}

function covarianceOf(
  scatters: readonly Scatter[],
  kind: 'instant' | 'lasting',
  axes: readonly Axis[],
  windowFrames: number,
): (row: number, column: number) => number {
  const count = scatters.reduce((total, scatter) => total + scatter.count, 0) || 1;
  const floor = LEAST_DEVIATION ** 2 / (kind === 'lasting' ? windowFrames : 1);
  return (row, column) => {
    const at = row * axes.length + column;
    const seen = scatters.reduce((total, scatter) => total + scatter[kind][at], 0) / count;
    return row === column ? seen * (1 + RIDGE) + floor + axes[row].wander ** 2 : seen;
  };
}

/** With no limits yet. */
function yardstickOf(scatters: Scatter[], axes: readonly Axis[], windowFrames: number): Yardstick {
  return {
    instant: Precision.of(axes.length, covarianceOf(scatters, 'instant', axes, windowFrames)),
    lasting: Precision.of(axes.length, covarianceOf(scatters, 'lasting', axes, windowFrames)),
    windowFrames,
    limits: byStatistic(() => Infinity),
    usualEnergy: Math.sqrt(axes.reduce((total, { wander }) => total + 1 - wander ** 2, 0)),
  };
}

function statisticsOf(
  residuals: Float64Array,
  yardstick: Yardstick,
): Record<keyof Statistics, Float64Array> {
  const { size } = yardstick.instant;
  const count = residuals.length / size;
  const series = byStatistic(() => new Float64Array(count));
  const scorer = new Scorer(yardstick);
  const residual = new Float64Array(size);
  for (let row = 0; row < count; row++) {
    for (let axis = 0; axis < size; axis++) residual[axis] = residuals[row * size + axis];
    scorer.update(residual);
    const { tag, joint, energy, tagEnergy } = scorer.statistics;
    series.tag[row] = tag;
    series.joint[row] = joint;
    series.energy[row] = energy;
    series.tagEnergy[row] = tagEnergy;
  }
  return series;
}
