// Radial kernels, each exp(−gamma · gap). The Gaussian's gap is the squared distance, and gives
// smooth boundaries. The Laplacian's adds up each axis, and suits thresholds on single inputs.

export const KERNELS = ['gaussian', 'laplacian'] as const;
export type Kernel = (typeof KERNELS)[number];

/** Fills `gaps` with the gap from `point` to each of `points`, which lie one after another. */
export function kernelGaps(
  kernel: Kernel,
  point: Float32Array,
  points: Float32Array,
  gaps: Float32Array,
): void {
  if (kernel === 'gaussian') squaredGaps(point, points, gaps);
  else absoluteGaps(point, points, gaps);
}

function squaredGaps(point: Float32Array, points: Float32Array, gaps: Float32Array): void {
  const size = point.length;
  let index = 0;
  // Four at a time, so that the additions need not wait for each other.
  for (; index + 3 < gaps.length; index += 4) {
    let first = 0;
    let second = 0;
    let third = 0;
    let fourth = 0;
    for (let d = 0, at = index * size; d < size; d++, at++) {
      const value = point[d];
      const a = value - points[at];
      const b = value - points[at + size];
      const c = value - points[at + 2 * size];
      const e = value - points[at + 3 * size];
      first += a * a;
      second += b * b;
      third += c * c;
      fourth += e * e;
    }
    gaps[index] = first;
    gaps[index + 1] = second;
    gaps[index + 2] = third;
    gaps[index + 3] = fourth;
  }
  for (; index < gaps.length; index++) {
    let squares = 0;
    for (let d = 0; d < size; d++) squares += (point[d] - points[index * size + d]) ** 2;
    gaps[index] = squares;
  }
}

/** Scaled so that, where squared gaps are about 2, these are too. */
function absoluteGaps(point: Float32Array, points: Float32Array, gaps: Float32Array): void {
  const size = point.length;
  const scale = Math.sqrt(Math.PI / size);
  for (let index = 0; index < gaps.length; index += 2) {
    const next = Math.min(index + 1, gaps.length - 1);
    let first = 0;
    let second = 0;
    for (let d = 0, at = index * size, nextAt = next * size; d < size; d++) {
      first += Math.abs(point[d] - points[at + d]);
      second += Math.abs(point[d] - points[nextAt + d]);
    }
    gaps[index] = scale * first;
    gaps[next] = scale * second;
  }
}
