import type { Precision } from '../../numerics/precision.js';

/** What is watched of the residual, each in standard deviations. */
export interface Statistics {
  /** The largest lasting shift of one tag, given the others. */
  tag: number;
  /** The lasting shift of all tags together. */
  joint: number;
  /** The recent size of single residuals, which catches oscillation and noise. */
  energy: number;
  /** The largest such size for one tag, given the others. */
  tagEnergy: number;
}

export function byStatistic<Value>(
  make: (name: keyof Statistics) => Value,
): Record<keyof Statistics, Value> {
  return {
    tag: make('tag'),
    joint: make('joint'),
    energy: make('energy'),
    tagEnergy: make('tagEnergy'),
  };
}

export interface Yardstick {
  /** Whitens one frame's residual. */
  readonly instant: Precision;
  /** Whitens the residual's moving mean. */
  readonly lasting: Precision;
  readonly windowFrames: number;
  readonly limits: Statistics;
  readonly usualEnergy: number;
  /** By axis, from 0 to 1: how far it moves with the load or the weather. */
  readonly onTrack?: readonly number[];
}

export interface ScorerState {
  readonly shift: number[];
  readonly tagEnergies: number[];
  readonly squaredEnergy: number;
}

/** Memory is held at this many limits, so that the end of a large fault shows as soon as any. */
const SHIFT_CEILING = 1.25;
/** Higher, to bridge the lulls of a fault that comes and goes. */
const ENERGY_CEILING = 1.5;

/** Smooths residuals, and scores them against their limits. */
export class Scorer {
  /** The residual's moving mean. */
  readonly shift: Float64Array;
  /** See `Precision.measure`; of `shift`. */
  readonly pull: Float64Array;
  /** For each axis, the moving mean square of its whitened residual. */
  readonly tagEnergies: Float64Array;
  readonly statistics: Statistics = byStatistic(() => 0);
  /** The axes that gave `tag` and `tagEnergy`. */
  tagAxis = 0;
  tagEnergyAxis = 0;
  /** Each is 1 at its limit. */
  shiftScore = 0;
  energyScore = 0;
  readonly yardstick: Yardstick;
  #squaredEnergy = 0;

  constructor(yardstick: Yardstick, state?: ScorerState) {
    const { size } = yardstick.instant;
    this.yardstick = yardstick;
    this.shift = new Float64Array(size);
    this.pull = new Float64Array(size);
    this.tagEnergies = new Float64Array(size);
    this.reset(state);
  }

  reset(state?: ScorerState): void {
    this.shift.fill(0).set(state?.shift ?? []);
    this.tagEnergies.fill(1).set(state?.tagEnergies ?? []);
    this.#squaredEnergy = state?.squaredEnergy ?? this.yardstick.usualEnergy ** 2;
  }

  /** Returns the score. `doubt` widens the limits, but not that of a lone tag off the tracks. */
  update(residual: Float64Array, doubt = 1): number {
    const { shift, pull, tagEnergies, statistics } = this;
    const { instant, lasting, limits, windowFrames, onTrack } = this.yardstick;
    const size = shift.length;
    const rate = 1 / windowFrames;
    this.#squaredEnergy += rate * (instant.measure(residual, pull) - this.#squaredEnergy);
    let noisiest = 0;
    for (let axis = 0; axis < size; axis++) {
      const energy = (pull[axis] * pull[axis]) / instant.diagonal[axis];
      tagEnergies[axis] += rate * (energy - tagEnergies[axis]);
      if (tagEnergies[axis] > tagEnergies[noisiest]) noisiest = axis;
      shift[axis] += rate * (residual[axis] - shift[axis]);
    }
    statistics.energy = Math.sqrt(this.#squaredEnergy);
    this.tagEnergyAxis = noisiest;
    statistics.tagEnergy = Math.sqrt(tagEnergies[noisiest]);
    statistics.joint = Math.sqrt(lasting.measure(shift, pull));
    let largest = 0;
    let doubted = 0;
    for (let axis = 0; axis < size; axis++) {
      const squared = (pull[axis] * pull[axis]) / lasting.diagonal[axis];
      const widening = 1 + (doubt - 1) * (onTrack?.[axis] ?? 0);
      doubted = Math.max(doubted, squared / (widening * widening));
      if (squared <= largest) continue;
      largest = squared;
      this.tagAxis = axis;
    }
    statistics.tag = Math.sqrt(largest);
    this.shiftScore = Math.max(
      Math.sqrt(doubted) / limits.tag,
      statistics.joint / limits.joint / doubt,
    );
    this.energyScore =
      Math.max(statistics.energy / limits.energy, statistics.tagEnergy / limits.tagEnergy) / doubt;
    if (this.shiftScore > SHIFT_CEILING) scale(shift, SHIFT_CEILING / this.shiftScore);
    if (this.energyScore > ENERGY_CEILING) {
      const factor = (ENERGY_CEILING / this.energyScore) ** 2;
      this.#squaredEnergy *= factor;
      scale(tagEnergies, factor);
    }
    return Math.max(this.shiftScore, this.energyScore);
  }

  save(): ScorerState {
    return {
      shift: Array.from(this.shift),
      tagEnergies: Array.from(this.tagEnergies),
      squaredEnergy: this.#squaredEnergy,
    };
  }
}

function scale(values: Float64Array, factor: number): void {
  for (let at = 0; at < values.length; at++) values[at] *= factor;
}
