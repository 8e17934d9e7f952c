import { gaussian, type Random } from '../../src/numerics/random.js';

export interface MixtureShape {
  readonly clusters: number;
  readonly dimensions: number;
  readonly points: number;
  /** The least distance between two centres, in standard deviations of a cluster. */
  readonly separation: number;
}

/** Normal clusters whose sizes differ up to threefold, as points one after another. */
export function mixture(shape: MixtureShape, random: Random): Float64Array {
  const { clusters, dimensions, points, separation } = shape;
  const centres: number[][] = [];
  for (let reach = separation / Math.sqrt(dimensions); centres.length < clusters; reach *= 1.01) {
    const centre = Array.from({ length: dimensions }, () => reach * gaussian(random));
    const isApart = (other: number[]): boolean =>
      Math.hypot(...other.map((value, d) => value - centre[d])) >= separation;
    if (centres.every(isApart)) centres.push(centre);
  }
  const lots = centres.flatMap((centre) =>
    new Array<number[]>(4 + Math.floor(9 * random())).fill(centre),
  );
  return Float64Array.from(
    Array.from({ length: points }, () =>
      lots[Math.floor(random() * lots.length)].map((value) => value + gaussian(random)),
    ).flat(),
  );
}
