// Finds what a tag does when it is settled, from a sample in which ramps may be the majority.
// Each scale starts from what independent noise would give, which ramps cannot inflate, and grows
// only as far as the windows near it bear out, which is how correlated noise gets its room.
import type { Limits } from './settings.js';

export interface FrameSample {
  readonly value: number;
  /** The size of the second difference, or NaN where the tag showed no noise. */
  readonly bend: number;
}

/** Sizes, without sign. */
export interface WindowSample extends Limits {
  readonly residual: number;
  /** How far the drift was from that of an earlier window; NaN if there was none. */
  readonly driftChange: number;
}

export interface Evidence {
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
const DEVIATIONS = 2.9;
/** The median size of a standard normal draw. */
const MEDIAN_SIZE = 0.6745;
/** A scale is judged by the sizes within this many of it. */
const REACH = 2.5;
/** The median size of a standard normal draw that is within that reach. */
const MEDIAN_SIZE_IN_REACH = 0.6647;
/** A random walk drifts 4.2 times its residual. A tag that drifts much more is going somewhere. */
const MOST_DRIFT_PER_RESIDUAL = 6;
/** Movement under this share of a tag's usual span is nothing, even with no noise to hide it. */
const NEGLIGIBLE_SPAN = 0.001;
const NEGLIGIBLE_MAGNITUDE = 1e-11;

export function fitLimits(evidence: Evidence): Limits {
  const values = sorted(evidence.frames, (frame) => frame.value);
  const span = quantile(values, 0.9) - quantile(values, 0.1);
  const magnitude = Math.abs(quantile(values, 0.5));
  const negligible = Math.max(NEGLIGIBLE_SPAN * span, NEGLIGIBLE_MAGNITUDE * magnitude);
  // A switch that goes on and off also flickers, but its one step is all that it has.
  const count = evidence.flicker <= Math.max(span / 4, magnitude / 10) ? evidence.flicker : 0;
  const noise = noiseLimits(evidence);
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
  const white = quantile(bends, 0.5) / (MEDIAN_SIZE * Math.sqrt(6));

  const residuals = sorted(windows, (window) => window.residual);
  // The first few windows may all hold the corner of a ramp.
  const quietest = Math.min(quantile(residuals, 0.1), white * (1 + separateWindows));
  const residual = grownScale(residuals, Math.max(white, quietest), 0.95);
  const straight = windows.filter((window) => window.residual <= REACH * residual);

  // A ramp keeps its drift from one window to the next, and noise does not.
  const driftChanges = sorted(windows, (window) => window.driftChange);
  const unsustained = (1.25 * quantile(driftChanges, 0.5)) / (MEDIAN_SIZE * Math.SQRT2);
  const leastDrift = residual * driftPerNoise;
  const mostDrift = Math.min(MOST_DRIFT_PER_RESIDUAL * residual, unsustained || 2 * leastDrift);
  const drifts = sorted(straight, (window) => window.drift);
  const drift = Math.max(leastDrift, Math.min(mostDrift, grownScale(drifts, leastDrift)));

  const settled = straight.filter((window) => window.drift <= 3 * drift);
  const scaleOf = (measure: 'jump' | 'shift' | 'stdDev', least: number, median?: number): number =>
    grownScale(
      sorted(settled, (window) => window[measure]),
      least,
      median,
    );
  // More tags give more chances of a false alarm, and few windows give rough scales.
  const deviations =
    Math.sqrt(DEVIATIONS ** 2 + 2 * Math.log(evidence.autoTagCount)) *
    (1 + 0.5 / (1 + separateWindows / 4));
  // A standard deviation is about as uncertain as the window's mean is, and at least as 1/√2n.
  const stdDev = scaleOf('stdDev', residual, 0.95);
  const uncertainty = stdDev > 0 ? Math.max(0.2, (0.25 * drift) / stdDev) : 0;
  return {
    stdDev: stdDev * (1 + deviations * uncertainty),
    drift: deviations * drift,
    jump: deviations * scaleOf('jump', 0.9 * residual),
    shift: deviations * scaleOf('shift', residual * shiftPerNoise),
  };
}

/** The smallest scale, from `least` up, that agrees with the median of the sizes in its reach. */
function grownScale(sizes: Float64Array, least: number, median = MEDIAN_SIZE_IN_REACH): number {
  let scale = least;
  let inReach = 0;
  for (;;) {
    while (inReach < sizes.length && sizes[inReach] <= REACH * scale) inReach++;
    const next = inReach > 0 ? sizes[inReach >> 1] / median : 0;
    if (!(next > scale)) return scale;
    scale = next;
  }
}

/** The finite measures, in rising order. */
function sorted<Item>(items: readonly Item[], measure: (item: Item) => number): Float64Array {
  const measures = new Float64Array(items.length);
  let count = 0;
  for (const item of items) {
    measures[count] = measure(item);
    if (Number.isFinite(measures[count])) count++;
  }
  return measures.subarray(0, count).sort();
}

function quantile(rising: Float64Array, share: number): number {
  return rising.length > 0 ? rising[Math.floor(share * rising.length)] : 0;
}
