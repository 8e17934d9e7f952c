/** Fills `gaps` with the squared distance from `point` to each of the first of `points`. */
export function squaredGaps(point: Float32Array, points: Float32Array, gaps: Float32Array): void {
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
