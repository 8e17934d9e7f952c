import type { KernelRow } from './smo.js';

/**
 * A radial kernel among `count` points. A row is worked out when first asked for, as most points
 * never become support vectors. `room` holds count² numbers, and only what is used is touched.
 */
export function kernelRows(
  count: number,
  gamma: number,
  room: Float32Array,
  fillGaps: (point: number, row: Float32Array) => void,
): KernelRow {
  const rows = new Array<Float32Array | undefined>(count).fill(undefined);
  let used = 0;
  const compute = (point: number): Float32Array => {
    const row = room.subarray(used, used + count);
    used += count;
    fillGaps(point, row);
    for (let at = 0; at < count; at++) row[at] = Math.exp(-gamma * row[at]);
    rows[point] = row;
    return row;
  };
  return (point) => rows[point] ?? compute(point);
}
