// Count, two means and three centred sums of products.
const COUNT = 0;
const MEAN_X = 1;
const MEAN_Y = 2;
const XX = 3;
const XY = 4;
const YY = 5;
const WIDTH = 6;

/**
 * Mean, spread and least-squares line of the points in a sliding window, in constant amortised
 * time. Nothing is ever subtracted from a sum, so a point that has left leaves no rounding behind:
 * the window is two stacks, whose moments are merged by the formula of Chan, Golub and LeVeque.
 */
export class RollingLine {
  count = 0;
  mean = 0;
  /** The sample standard deviation of y. */
  stdDev = 0;
  slope = 0;
  /** The standard deviation of y about the line. */
  residual = 0;
  /** The standard error of the slope, for independent noise of standard deviation 1. */
  slopeErrorPerNoise = 0;

  private readonly newerXs: number[] = [];
  private readonly newerYs: number[] = [];
  private newerCount = 0;
  private readonly newerMoments = new Float64Array(WIDTH);
  /** Newest first. Entry i of the moments covers points 0 to i − 1, so entry 0 is empty. */
  private olderXs = new Float64Array(0);
  private olderMoments = new Float64Array(WIDTH);
  private olderCount = 0;

  clear(): void {
    this.newerCount = 0;
    this.olderCount = 0;
    this.newerMoments.fill(0);
  }

  /** Adds a point, whose x must be the largest yet, and drops those at or before x − span. */
  push(x: number, y: number, span: number): void {
    this.newerXs[this.newerCount] = x;
    this.newerYs[this.newerCount++] = y;
    addPoint(this.newerMoments, 0, 0, x, y);
    while (
      (this.olderCount > 0 ? this.olderXs[this.olderCount - 1] : this.newerXs[0]) <=
      x - span
    ) {
      if (this.olderCount === 0) this.turnOver();
      this.olderCount--;
    }
    this.summarise();
  }

  private turnOver(): void {
    const count = this.newerCount;
    if (this.olderXs.length < count) {
      this.olderXs = new Float64Array(count);
      this.olderMoments = new Float64Array((count + 1) * WIDTH);
    }
    for (let i = 0; i < count; i++) {
      const x = this.newerXs[count - 1 - i];
      this.olderXs[i] = x;
      addPoint(this.olderMoments, i * WIDTH, (i + 1) * WIDTH, x, this.newerYs[count - 1 - i]);
    }
    this.clear();
    this.olderCount = count;
  }

  private summarise(): void {
    const { olderMoments: older, newerMoments: newer } = this;
    const at = this.olderCount * WIDTH;
    const count = this.olderCount + this.newerCount;
    const newerShare = this.newerCount / count;
    const weight = this.olderCount * newerShare;
    const apartX = newer[MEAN_X] - older[at + MEAN_X];
    const apartY = newer[MEAN_Y] - older[at + MEAN_Y];
    const xx = older[at + XX] + newer[XX] + weight * apartX * apartX;
    const xy = older[at + XY] + newer[XY] + weight * apartX * apartY;
    const yy = older[at + YY] + newer[YY] + weight * apartY * apartY;
    this.count = count;
    this.mean = older[at + MEAN_Y] + newerShare * apartY;
    this.stdDev = count > 1 ? Math.sqrt(yy / (count - 1)) : 0;
    this.slope = count > 1 ? xy / xx : 0;
    this.residual = count > 2 ? Math.sqrt(Math.max(0, yy - this.slope * xy) / (count - 2)) : 0;
    this.slopeErrorPerNoise = count > 1 ? 1 / Math.sqrt(xx) : 0;
  }
}

/** Welford's update of the moments at `from`, written at `to`. */
function addPoint(moments: Float64Array, from: number, to: number, x: number, y: number): void {
  const count = moments[from + COUNT] + 1;
  const apartX = x - moments[from + MEAN_X];
  const apartY = y - moments[from + MEAN_Y];
  const weight = (count - 1) / count;
  moments[to + COUNT] = count;
  moments[to + MEAN_X] = moments[from + MEAN_X] + apartX / count;
  moments[to + MEAN_Y] = moments[from + MEAN_Y] + apartY / count;
  moments[to + XX] = moments[from + XX] + weight * apartX * apartX;
  moments[to + XY] = moments[from + XY] + weight * apartX * apartY;
  moments[to + YY] = moments[from + YY] + weight * apartY * apartY;
}
