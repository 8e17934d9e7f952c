import { centred, correlation } from '../../analytics/features/correlation.js';
import { standardDeviation } from '../../numerics/summary-statistics.js';

const SMOOTH_VALUES = 30;

export interface TagAxis {
  readonly tag: string;
  readonly values: number[];
  readonly centres: number[];
}

/** The pairs of tags that best set the clusters apart, and that do not merely repeat each other. */
export function pairsOf(axes: readonly TagAxis[], most: number): [TagAxis, TagAxis][] {
  let left = axes
    .map((axis) => {
      const shape = centred(Float64Array.from(axis.values));
      const [spread, between] = [shape, axis.centres].map(standardDeviation);
      // A tag with a few values draws stripes, which hide the colours.
      const smoothness = Math.min(1, new Set(shape).size / SMOOTH_VALUES);
      return { ...axis, shape, parting: spread > 0 ? (smoothness * between) / spread : 0 };
    })
    .sort((a, b) => b.parting - a.parting);
  const pairs: [TagAxis, TagAxis][] = [];
  while (pairs.length < most && left.length >= 2) {
    const [x, ...others] = left;
    const merits = others.map(
      ({ shape, parting }) => parting * (1 - correlation(shape, x.shape) ** 2),
    );
    const y = others[merits.indexOf(Math.max(...merits))] ?? others[0];
    pairs.push([x, y]);
    left = others.filter((axis) => axis !== y);
  }
  return pairs;
}
