import { GasBlend } from '../../numerics/gas-blend.js';
import {
  GasHierarchy,
  HIERARCHY_DEFAULTS,
  type HierarchyOptions,
  type HierarchyState,
} from '../../numerics/gas-hierarchy.js';
import { type Random, seededRandom } from '../../numerics/random.js';
import { clamp, mean, spreadIndices } from '../../numerics/summary-statistics.js';
import type { OnProgress } from '../table.js';
import { calibrate, type HeldOutBlock, LEAST_DEVIATION } from './calibration.js';
import { windowFrames } from './pace.js';
import { type Axis, fitAxes } from './scaling.js';
import type { Statistics } from './scorer.js';
import type { TrainingRows } from './training-rows.js';

const BLOCKS = 5;
const FRAMES_PER_UNIT = 50;
const LEAST_UNITS = 4;
/** The last part of training is at a lower pace, which lets the units come to rest. */
const SETTLING_SHARE = 0.3;
const SETTLING_PACE = 0.25;
/** A frame this many bandwidths from a gas is in a mode that the gas never saw. */
const OTHER_MODE_BANDWIDTHS = 10;

export interface TagAxis extends Axis {
  readonly tag: string;
  /** The standard deviation of its residual's moving mean, in scales. */
  readonly spread: number;
}

/** Normal operation, as plain JSON. Only `gas` changes after training. */
export interface NormalModel {
  /** The monitor's tags, less those that had too few values. */
  readonly axes: readonly TagAxis[];
  readonly stepMs: number;
  readonly frameCount: number;
  readonly gas: HierarchyState;
  /** The mean squared distance to the nearest unit. */
  readonly bandwidth: number;
  /** Packed precision matrices; see `Yardstick`. */
  readonly instant: string;
  readonly lasting: string;
  readonly limits: Statistics;
  readonly usualEnergy: number;
}

interface FittedGas {
  readonly gas: GasHierarchy;
  readonly blend: GasBlend;
  readonly bandwidth: number;
}

export function gasOptions(frameCount: number): HierarchyOptions {
  const { maxUnits, maxTopUnits } = HIERARCHY_DEFAULTS;
  const units = clamp(Math.floor(frameCount / FRAMES_PER_UNIT), LEAST_UNITS, maxUnits);
  return { ...HIERARCHY_DEFAULTS, maxUnits: units, maxTopUnits: Math.min(units, maxTopUnits) };
}

export function fitNormalModel(
  tags: readonly string[],
  { kept, columns, frameCount }: TrainingRows,
  { stepMs, seed, onProgress }: { stepMs: number; seed: number; onProgress?: OnProgress },
): NormalModel {
  const axes = fitAxes(columns, stepMs, frameCount);
  const points = pointsOf(columns, axes);
  const random = seededRandom(seed);
  const options = gasOptions(frameCount);
  const whole = fitGas(points, options, random);
  const blocks = Array.from({ length: BLOCKS }, (_, block) => {
    onProgress?.((block + 1) / (BLOCKS + 2));
    const [from, to] = [block, block + 1].map((at) => Math.floor((at * points.length) / BLOCKS));
    const others = fitGas(points.toSpliced(from, to - from), options, random);
    return residualsOf(points.slice(from, to), others, whole);
  });
  const calibration = calibrate(blocks, axes, windowFrames(stepMs));
  onProgress?.(1);
  return {
    axes: axes.map((axis, at) => ({
      tag: tags[kept[at]],
      ...axis,
      spread: calibration.spreads[at],
    })),
    stepMs,
    frameCount,
    gas: whole.gas.save(),
    bandwidth: whole.bandwidth,
    instant: calibration.instant.pack(),
    lasting: calibration.lasting.pack(),
    limits: calibration.limits,
    usualEnergy: calibration.usualEnergy,
  };
}

function pointsOf(columns: readonly Float64Array[], axes: readonly Axis[]): Float64Array[] {
  const size = axes.length;
  const values = new Float64Array(columns[0].length * size);
  axes.forEach(({ centre, scale }, axis) => {
    columns[axis].forEach((value, row) => {
      values[row * size + axis] = (value - centre) / scale;
    });
  });
  return Array.from(columns[0], (_, row) => values.subarray(row * size, (row + 1) * size));
}

/** Inputs are drawn at random, so a short history is passed over many times and a long one not. */
function fitGas(points: Float64Array[], options: HierarchyOptions, random: Random): FittedGas {
  const size = points[0].length;
  const gas = new GasHierarchy(size, options);
  const draws = options.growEvery * (20 + 1.5 * options.maxUnits);
  for (let draw = 0; draw < draws; draw++) {
    const pace = draw < (1 - SETTLING_SHARE) * draws ? 1 : SETTLING_PACE;
    gas.learn(points[Math.floor(random() * points.length)], pace);
  }
  const blend = new GasBlend(gas);
  const expected = new Float64Array(size);
  const distances = spreadIndices(points.length, 1000).map((row) => {
    blend.locate(points[row], 1, expected);
    return blend.nearestDistance;
  });
  return { gas, blend, bandwidth: Math.max(mean(distances), LEAST_DEVIATION ** 2) };
}

/** A mode that only this block has is still normal, so there the whole gas gives the residual. */
function residualsOf(points: Float64Array[], others: FittedGas, whole: FittedGas): HeldOutBlock {
  const size = points[0].length;
  const fine = new Float64Array(points.length * size);
  const coarse = new Float64Array(points.length * size);
  const expected = new Float64Array(size);
  points.forEach((point, row) => {
    others.blend.locate(point, others.bandwidth, expected);
    const isOtherMode = others.blend.nearestDistance > OTHER_MODE_BANDWIDTHS * whole.bandwidth;
    if (isOtherMode) whole.blend.locate(point, whole.bandwidth, expected);
    const { gas } = isOtherMode ? whole : others;
    const clusterAt = gas.clusterOf(point) * size;
    for (let axis = 0; axis < size; axis++) {
      fine[row * size + axis] = point[axis] - expected[axis];
      coarse[row * size + axis] = point[axis] - gas.top.weights[clusterAt + axis];
    }
  });
  return { fine, coarse };
}
