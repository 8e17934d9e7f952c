import type { Points } from './kernel-blend.js';
import { pick } from './summary-statistics.js';

/** Points, and the value to be predicted at each. */
export interface Examples {
  readonly points: Points;
  readonly targets: Float64Array;
}

export function pickExamples({ points, targets }: Examples, indices: readonly number[]): Examples {
  return { points: indices.map((at) => points[at]), targets: pick(targets, indices) };
}

export function sliceExamples({ points, targets }: Examples, from: number, to?: number): Examples {
  return { points: points.slice(from, to), targets: targets.subarray(from, to) };
}

/** Rows to columns, or columns to rows. */
export function transposed(lines: Points): Float64Array[] {
  return Array.from(lines[0] ?? [], (_, across) => {
    const line = new Float64Array(lines.length);
    for (let along = 0; along < line.length; along++) line[along] = lines[along][across];
    return line;
  });
}

export function flattened(points: Points): Float64Array {
  const values = new Float64Array(points.length * (points[0]?.length ?? 0));
  for (const [at, point] of points.entries()) values.set(point, at * point.length);
  return values;
}

export function unflattened(values: Float64Array, dimensions: number): Float64Array[] {
  return Array.from({ length: values.length / dimensions }, (_, at) =>
    values.subarray(at * dimensions, (at + 1) * dimensions),
  );
}
