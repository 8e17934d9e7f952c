import { GasBlend } from '../../numerics/gas-blend.js';
import {
  GasHierarchy,
  HIERARCHY_DEFAULTS,
  type HierarchyOptions,
} from '../../numerics/gas-hierarchy.js';
import type { Random } from '../../numerics/random.js';
import { clamp, mean, spreadIndices } from '../../numerics/summary-statistics.js';

const BLOCKS = 5;
const FRAMES_PER_UNIT = 50;
const LEAST_UNITS = 4;
const LEAST_BANDWIDTH = 0.0025;
/** The last part of training is at a lower pace, which lets the units come to rest. */
const SETTLING_SHARE = 0.3;
const SETTLING_PACE = 0.25;
/** A frame this many bandwidths from a gas is in a mode that the gas never saw. */
const OTHER_MODE_BANDWIDTHS = 10;

export interface FittedGas {
  readonly gas: GasHierarchy;
  readonly blend: GasBlend;
  /** The mean squared distance to the nearest unit. */
  readonly bandwidth: number;
}

/** Consecutive frames, and their residuals from a gas that was not trained on them, row by row. */
export interface HeldOutBlock {
  readonly points: readonly Float64Array[];
  /** From the blend of the finest units. */
  readonly fine: Float64Array;
  /** From the nearest first-level unit. */
  readonly coarse: Float64Array;
}

export function gasOptions(frameCount: number): HierarchyOptions {
  const { maxUnits, maxTopUnits } = HIERARCHY_DEFAULTS;
  const units = clamp(Math.floor(frameCount / FRAMES_PER_UNIT), LEAST_UNITS, maxUnits);
  return { ...HIERARCHY_DEFAULTS, maxUnits: units, maxTopUnits: Math.min(units, maxTopUnits) };
}

/** Inputs are drawn at random, so a short history is passed over many times and a long one not. */
export function fitGas(
  points: Float64Array[],
  options: HierarchyOptions,
  random: Random,
): FittedGas {
  const size = points[0].length;
  const gas = new GasHierarchy(size, options);
  const draws = options.growEvery * (20 + 1.5 * options.maxUnits);
  const teach = (count: number, pace: number): void => {
    for (let draw = 0; draw < count; draw++)
      gas.learn(points[Math.floor(random() * points.length)], pace);
  };
  teach((1 - SETTLING_SHARE) * draws, 1);
  gas.forgetWins();
  teach(SETTLING_SHARE * draws, SETTLING_PACE);
  const blend = new GasBlend(gas);
  const expected = new Float64Array(size);
  const distances = spreadIndices(points.length, 1000).map((row) => {
    blend.locate(points[row], 1, expected);
    return blend.nearestDistance;
  });
  return { gas, blend, bandwidth: Math.max(mean(distances), LEAST_BANDWIDTH) };
}

/**
 * Cuts the points into blocks in time, and trains a gas without each in turn. A mode that only one
 * block has is still normal, so there the residual is from `whole`, if that is given.
 */
export function holdOut(
  points: Float64Array[],
  options: HierarchyOptions,
  random: Random,
  whole?: FittedGas,
): HeldOutBlock[] {
  return Array.from({ length: BLOCKS }, (_, block) => {
    const [from, to] = [block, block + 1].map((at) => Math.floor((at * points.length) / BLOCKS));
    const others = fitGas(points.toSpliced(from, to - from), options, random);
    return residualsOf(points.slice(from, to), others, whole);
  });
}

function residualsOf(points: Float64Array[], others: FittedGas, whole?: FittedGas): HeldOutBlock {
  const size = points[0].length;
  const fine = new Float64Array(points.length * size);
  const coarse = new Float64Array(points.length * size);
  const expected = new Float64Array(size);
  points.forEach((point, row) => {
    let { gas } = others;
    others.blend.locate(point, others.bandwidth, expected);
    if (whole && others.blend.nearestDistance > OTHER_MODE_BANDWIDTHS * whole.bandwidth) {
      gas = whole.gas;
      whole.blend.locate(point, whole.bandwidth, expected);
    }
    const clusterAt = gas.clusterOf(point) * size;
    for (let axis = 0; axis < size; axis++) {
      fine[row * size + axis] = point[axis] - expected[axis];
      coarse[row * size + axis] = point[axis] - gas.top.weights[clusterAt + axis];
    }
  });
  return { points, fine, coarse };
}
