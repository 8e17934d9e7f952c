/** Takes each frame's value in time order, and gives the window's. NaN is no value. */
export type WindowStep = (timeMs: number, value: number) => number;

/** The last `length` intervals of the grid. One in which no frame came holds NaN. */
class GridRing {
  readonly values: Float64Array;
  #newestTick = Number.NEGATIVE_INFINITY;

  constructor(length: number) {
    this.values = new Float64Array(length).fill(Number.NaN);
  }

  /** Stores `value`, and tells `onLeave` of each value that it pushes out, oldest first. */
  put(tick: number, value: number, onLeave: (value: number) => void): void {
    const { length } = this.values;
    for (let each = Math.max(this.#newestTick + 1, tick - length + 1); each <= tick; each++) {
      const place = this.placeOf(each);
      onLeave(this.values[place]);
      this.values[place] = each === tick ? value : Number.NaN;
    }
    this.#newestTick = tick;
  }

  placeOf(tick: number): number {
    const { length } = this.values;
    return ((tick % length) + length) % length;
  }
}

export function laggedValue(spanMs: number, sampleMs: number): WindowStep {
  const frames = spanMs / sampleMs;
  const ring = new GridRing(frames + 1);
  return (timeMs, value) => {
    const tick = timeMs / sampleMs;
    ring.put(tick, value, () => {});
    return ring.values[ring.placeOf(tick - frames)];
  };
}

/** It has no value until values have come for a whole span, nor while its operand has none. */
export function rollingMean(spanMs: number, sampleMs: number): WindowStep {
  const frames = spanMs / sampleMs;
  const ring = new GridRing(frames);
  let [sum, count, fullFromTick, largestSinceSummed, stepsSinceSummed] = [0, 0, 0, 0, 0];
  const leave = (value: number): void => {
    if (Number.isNaN(value)) return;
    sum -= value;
    count--;
    largestSinceSummed = Math.max(largestSinceSummed, Math.abs(value));
  };
  return (timeMs, value) => {
    const tick = timeMs / sampleMs;
    const wasEmpty = count === 0;
    ring.put(tick, value, leave);
    if (Number.isNaN(value)) return value;
    if (wasEmpty || count === 0) fullFromTick = tick + frames - 1;
    sum += value;
    count++;
    // A running sum keeps the rounding error of all that has left it, a wild spike's above all.
    if (++stepsSinceSummed >= frames || largestSinceSummed > 1e6 * (Math.abs(sum) + 1)) {
      sum = ring.values.reduce((total, each) => (Number.isNaN(each) ? total : total + each), 0);
      [largestSinceSummed, stepsSinceSummed] = [0, 0];
    }
    return tick >= fullFromTick ? sum / count : Number.NaN;
  };
}
