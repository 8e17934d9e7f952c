// Finds what a tag does when it is settled, from a sample in which ramps may be the majority.
// Each scale starts from what independent noise would give, which ramps cannot inflate, and grows
// only as far as the windows near it bear out, which is how correlated noise gets its room.
import { quantileOfSorted, sortedValues } from '../../numerics/summary-statistics.js';
import type { Limits } from './settings.js';

export interface FrameSample {
  readonly value: number;
  /** The size of the second difference, or NaN where the tag showed no noise. */
  readonly bend: number;
}

/** Sizes, without sign. */
export interface WindowSample extends Limits {
  readonly residual: number;
  /** Whether it drifted the other way from an earlier window. */
  readonly isReversal: boolean;
}

export interface Evidence {
  /** False for a tag that has moved only cleanly, if at all. */
  readonly isNoisy: boolean;
  readonly frames: readonly FrameSample[];
  readonly windows: readonly WindowSample[];
  /** How many windows that share no frame the sample is worth. */
  readonly separateWindows: number;
  /** The step of a quantised tag that has been seen to flicker between neighbours, or 0. */
  readonly flicker: number;
  readonly driftPerNoise: number;
  readonly shiftPerNoise: number;
  readonly autoTagCount: number;
}

/** Standard deviations allowed to each test of a lone tag. */
const DEVIATIONS = 2.7;
/** The tests of the newest values get less, since only they can see that a ramp has just begun. */
const ONSET_SHARE = 0.9;
/** A scale is judged by the sizes within this many of it. */
const REACH = 2.5;
/** The mean size of a standard normal draw that is within that reach. */
const MEAN_SIZE_IN_REACH = 0.7724;
/** The mean of a window's standard deviation, for noise of standard deviation 1. */
const MEAN_STD_DEV = 0.97;
/** A random walk drifts 4.2 times its residual. A tag that drifts much more is going somewhere. */
const MOST_DRIFT_PER_RESIDUAL = 6;
/** Movement under this share of a tag's usual span is nothing, even with no noise to hide it. */
const NEGLIGIBLE_SPAN = 0.001;
const NEGLIGIBLE_MAGNITUDE = 1e-11;
const NO_NOISE: Limits = { stdDev: 0, drift: 0, jump: 0, shift: 0 };

export function fitLimits(evidence: Evidence): Limits {
  const values = sorted(evidence.frames, (frame) => frame.value);
  const span = quantile(values, 0.9) - quantile(values, 0.1);
  const magnitude = Math.abs(quantile(values, 0.5));
  const negligible = Math.max(NEGLIGIBLE_SPAN * span, NEGLIGIBLE_MAGNITUDE * magnitude);
  // A switch that goes on and off also flickers, but its one step is all that it has.
  const count = evidence.flicker <= Math.max(span / 4, magnitude / 10) ? evidence.flicker : 0;
  const noise = evidence.isNoisy ? noiseLimits(evidence) : NO_NOISE;
  return {
    stdDev: Math.max(noise.stdDev, negligible, 0.75 * count),
    // One count in the middle of the window tilts the line by one and a half.
    drift: Math.max(noise.drift, 2 * negligible, 1.7 * count),
    jump: Math.max(noise.jump, negligible, 1.1 * count),
    shift: Math.max(noise.shift, negligible, 1.1 * count),
  };
}

function noiseLimits(evidence: Evidence): Limits {
  const { windows, separateWindows, driftPerNoise, shiftPerNoise } = evidence;
  const bends = sorted(evidence.frames, (frame) => frame.bend);
  // A second difference of independent noise has six times its variance.
  const white = grownScale(bends, quantile(bends.filter(Boolean), 0.25)) / Math.sqrt(6);

  const residuals = sorted(windows, (window) => window.residual);
  // The first few windows may all hold the corner of a ramp.
  const quietest = Math.min(quantile(residuals, 0.1), white * (1 + separateWindows));
  const residual = grownScale(residuals, Math.max(white, quietest), MEAN_STD_DEV);
  const straight = windows.filter((window) => window.residual <= REACH * residual);

  // A ramp keeps its direction from one window to the next, and noise does so half the time.
  const drifts = sorted(straight, (window) => (window.isReversal ? window.drift : Number.NaN));
  // Noise that is smoother than independent noise drifts more, which shows before reversals do.
  const smoothness = white > 0 ? (residual / white) ** 1.5 : 1;
  const drift = Math.min(
    grownScale(drifts, residual * driftPerNoise * smoothness),
    MOST_DRIFT_PER_RESIDUAL * residual,
  );

  const settled = straight.filter((window) => window.drift <= REACH * drift);
  const scaleOf = (
    measure: 'jump' | 'shift' | 'stdDev',
    least: number,
    meanSize?: number,
  ): number =>
    grownScale(
      sorted(settled, (window) => window[measure]),
      least,
      meanSize,
    );
  // More tags give more chances of a false alarm, and few windows give rough scales.
  const deviations =
    Math.sqrt(DEVIATIONS ** 2 + 2 * Math.log(evidence.autoTagCount)) *
    (1 + 0.5 / (1 + separateWindows / 4));
  // The more freely the line tilts, the more the standard deviation varies from window to window.
  const stdDev = scaleOf('stdDev', residual, MEAN_STD_DEV);
  const uncertainty = stdDev > 0 ? Math.max(0.2, (0.25 * drift) / stdDev) : 0;
  return {
    stdDev: stdDev * (1 + deviations * uncertainty),
    drift: deviations * drift,
    jump: ONSET_SHARE * deviations * scaleOf('jump', 0.9 * residual),
    shift: ONSET_SHARE * deviations * scaleOf('shift', residual * shiftPerNoise),
  };
}

/** The smallest scale, from `least` up, that agrees with the mean of the sizes in its reach. */
function grownScale(sizes: Float64Array, least: number, meanSize = MEAN_SIZE_IN_REACH): number {
  let scale = least;
  let inReach = 0;
  let total = 0;
  for (;;) {
    while (inReach < sizes.length && sizes[inReach] <= REACH * scale) total += sizes[inReach++];
    const next = total / inReach / meanSize;
    if (!(next > scale)) return scale;
    scale = next;
  }
}

/** The measures that are not NaN, in rising order. */
function sorted<Item>(items: readonly Item[], measure: (item: Item) => number): Float64Array {
  return sortedValues(items.map(measure));
}

/** 0 where there is nothing to go on. */
function quantile(rising: Float64Array, share: number): number {
  return quantileOfSorted(rising, share) || 0;
}
