import { GasBlend } from '../../numerics/gas-blend.js';
import { GasHierarchy } from '../../numerics/gas-hierarchy.js';
import { Precision } from '../../numerics/precision.js';
import { clamp } from '../../numerics/summary-statistics.js';
import { gasOptions } from './held-out.js';
import type { NormalModel, TagAxis } from './normal-model.js';
import { windowFrames } from './pace.js';
import type { Yardstick } from './scorer.js';
import { extendAlong, partOnTracks } from './tracks.js';

/** In scales. Anything farther is as abnormal, and its square stays finite. */
const FARTHEST = 1e6;

/** A model of normal operation, unpacked for use. In a point, NaN is no value. */
export class NormalSpace {
  readonly axes: readonly TagAxis[];
  readonly gas: GasHierarchy;
  readonly yardstick: Yardstick;
  /** Where the gas expected the last point given to `residualOf`. */
  readonly expected: Float64Array;
  /** How far that point was past the loads and weather of training; see `extendAlong`. */
  beyond = 0;
  readonly #model: Omit<NormalModel, 'gas'>;
  readonly #blend: GasBlend;
  readonly #residual: Float64Array;

  constructor({ gas, ...model }: NormalModel) {
    const size = model.axes.length;
    const options = { ...gasOptions(model.frameCount), dropsLoneUnits: false };
    this.#model = model;
    this.axes = model.axes;
    this.gas = new GasHierarchy(size, options, gas);
    this.#blend = new GasBlend(this.gas);
    this.expected = new Float64Array(size);
    this.#residual = new Float64Array(size);
    this.yardstick = {
      instant: Precision.unpack(size, model.instant),
      lasting: Precision.unpack(size, model.lasting),
      windowFrames: windowFrames(model.stepMs),
      limits: model.limits,
      usualEnergy: model.usualEnergy,
      onTrack: model.axes.map((_, axis) => partOnTracks(model.tracks, axis)),
    };
  }

  get stepMs(): number {
    return this.#model.stepMs;
  }

  get trainedFrames(): number {
    return this.#model.frameCount;
  }

  scaled(axis: number, value: number): number {
    if (!Number.isFinite(value)) return Number.NaN;
    const { centre, scale } = this.axes[axis];
    return clamp((value - centre) / scale, -FARTHEST, FARTHEST);
  }

  unscaled(axis: number, position: number): number {
    return this.axes[axis].centre + position * this.axes[axis].scale;
  }

  /** An axis with no value gets the residual that the others predict for it. */
  residualOf(point: Float64Array, residual: Float64Array): void {
    this.#blend.locate(point, this.#model.bandwidth, this.expected);
    let total = 0;
    for (let axis = 0; axis < point.length; axis++) {
      residual[axis] = point[axis] - this.expected[axis];
      total += residual[axis];
    }
    if (Number.isNaN(total)) this.yardstick.lasting.fillIn(residual);
    this.beyond = extendAlong(this.#model.tracks, this.expected, residual);
  }

  /** The same, with some axes taken to have no value. The next call overwrites the result. */
  residualWithout(point: Float64Array, hidden: readonly number[]): Float64Array {
    const residual = this.#residual;
    residual.set(point);
    for (const axis of hidden) residual[axis] = Number.NaN;
    this.residualOf(residual, residual);
    return residual;
  }

  save(): NormalModel {
    return { ...this.#model, gas: this.gas.save() };
  }
}
