import type { HierarchyState } from '../../numerics/gas-hierarchy.js';
import { seededRandom } from '../../numerics/random.js';
import type { OnProgress } from '../table.js';
import { calibrate } from './calibration.js';
import { fitGas, gasOptions, holdOut } from './held-out.js';
import { windowFrames } from './pace.js';
import { type Axis, fitAxis, pointsOf, withWander } from './scaling.js';
import type { Statistics } from './scorer.js';
import { findTracks, type Track } from './tracks.js';
import type { TrainingRows } from './training-rows.js';
import { estimateWander } from './wander.js';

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
  readonly tracks: readonly Track[];
  /** Packed precision matrices; see `Yardstick`. */
  readonly instant: string;
  readonly lasting: string;
  readonly limits: Statistics;
  readonly usualEnergy: number;
}

export interface FitOptions {
  readonly stepMs: number;
  /** The rows are one frame in this many. */
  readonly stride?: number;
  readonly seed: number;
  readonly onProgress?: OnProgress;
}

export function fitNormalModel(
  tags: readonly string[],
  { kept, columns, frameCount }: TrainingRows,
  { stepMs, stride = 1, seed, onProgress }: FitOptions,
): NormalModel {
  const random = seededRandom(seed);
  const options = gasOptions(frameCount);
  const plainAxes = columns.map(fitAxis);
  const plainPoints = pointsOf(columns, plainAxes);
  const wanders = estimateWander(plainPoints, { stepMs: stepMs * stride, frameCount }, () =>
    holdOut(plainPoints, options, random),
  );
  onProgress?.(0.3);
  const axes = plainAxes.map((axis, at) => withWander(axis, wanders[at]));
  const points = pointsOf(columns, axes);
  const whole = fitGas(points, options, random);
  const blocks = holdOut(points, options, random, whole);
  onProgress?.(0.7);
  // Frames that are not consecutive cannot show how far noise averages out, so none is assumed to.
  const calibration = calibrate(blocks, axes, stride > 1 ? 1 : windowFrames(stepMs));
  onProgress?.(1);
  return {
    axes: axes.map((axis, at) => ({
      tag: tags[kept[at]],
      ...axis,
      spread: calibration.spreads[at],
    })),
    stepMs,
    frameCount: frameCount * stride,
    gas: whole.gas.save(),
    bandwidth: whole.bandwidth,
    tracks: findTracks(points),
    instant: calibration.instant.pack(),
    lasting: calibration.lasting.pack(),
    limits: calibration.limits,
    usualEnergy: calibration.usualEnergy,
  };
}
