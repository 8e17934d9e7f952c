// A lever may roam at part load and rest on a stop at full load. Its spread over all of history
// would then allow settings at full load that nobody has ever held there.
import { mean, middleRange, pick } from '../../../numerics/summary-statistics.js';
import type { EnvelopePoint } from '../advice/model.js';

/** A slice needs some days' worth of settings, or its range would be that of one or two shifts. */
const SLICES = { most: 24, daysEach: 3 };
const RARE = 0.01;
/** A slice's range is widened by this share at each end, since a sample falls short of the whole. */
const MARGIN = 0.25;

/** Indices into `input`, in equal groups by its value. */
export function slicesAlong(input: Float64Array, days: number): number[][] {
  const order = [...input.keys()].sort((a, b) => input[a] - input[b]);
  const count = Math.min(SLICES.most, Math.ceil(days / SLICES.daysEach));
  const edge = (slice: number): number => Math.floor((slice * order.length) / count);
  return Array.from({ length: count }, (_, slice) => order.slice(edge(slice), edge(slice + 1)));
}

export function envelopeOf(
  values: Float64Array,
  input: Float64Array,
  slices: readonly number[][],
): EnvelopePoint[] {
  return slices.map((slice) => {
    const [low, high] = middleRange(pick(values, slice), RARE);
    const margin = MARGIN * (high - low);
    return { at: mean(pick(input, slice)), low: low - margin, high: high + margin };
  });
}
