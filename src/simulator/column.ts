// A propylene splitter that takes three feeds in turn. Each has its own operating point and its own
// gains, the top answers after a dead time, and fouling trays drift in a way that no tag shows.
import { gaussian, type Random, seededRandom } from '../numerics/random.js';

const MINUTE_MS = 60_000;

interface TagPhysics {
  /** For each regime. */
  readonly levels: readonly number[];
  /** The standard deviation of its wander about the level. */
  readonly swing: number;
  /** For each regime, what one swing does to the logarithm of the impurity. */
  readonly gains: readonly number[];
  readonly deadMinutes: number;
}

const TAGS: Readonly<Record<string, TagPhysics>> = {
  feed_flow: { levels: [22, 27, 31], swing: 0.7, gains: [0.03, 0.07, 0.14], deadMinutes: 40 },
  feed_temp: { levels: [48, 54, 50], swing: 0.8, gains: [0.02, 0.02, 0.04], deadMinutes: 30 },
  reflux: { levels: [290, 335, 350], swing: 6, gains: [-0.18, -0.1, -0.02], deadMinutes: 15 },
  steam: { levels: [30, 36, 38], swing: 0.7, gains: [-0.04, 0.02, 0.1], deadMinutes: 20 },
  top_temp: { levels: [44.2, 45.8, 44.9], swing: 0.2, gains: [0.08, 0.15, 0.08], deadMinutes: 0 },
  top_pressure: {
    levels: [1780, 1850, 1800],
    swing: 9,
    gains: [-0.05, -0.1, -0.04],
    deadMinutes: 0,
  },
  bottom_temp: { levels: [55, 56, 58.5], swing: 0.4, gains: [0.02, 0.04, 0.02], deadMinutes: 10 },
  drum_level: { levels: [50, 50, 50], swing: 3, gains: [0, 0, 0], deadMinutes: 0 },
};

export const COLUMN_TAGS = Object.keys(TAGS);
export const REGIME_NAMES = ['a lean feed', 'the usual feed', 'a heavy feed at full rate'];
export const LAB = { everyMs: 240 * MINUTE_MS, delayMs: 120 * MINUTE_MS, noisePercent: 0.01 };

const IMPURITY_PERCENT = [0.4, 0.5, 0.7];
const MINUTES = { wander: 240, changeover: 15, mixing: 10, fouling: 3000, campaign: [600, 1500] };
const SENSOR_NOISE_SWINGS = 0.05;
const FOULING_SWING = 0.015;

export class Column {
  timeMs: number;
  regime = 0;
  /** What a perfect analyser would read, in per cent. */
  purity = 100 - IMPURITY_PERCENT[0];
  /** Raises the logarithm of the impurity, unseen by any tag. */
  damage = 0;
  readonly readings = new Map<string, number>();
  /** The result of the sample taken in this minute, or NaN. The lab reports it later. */
  sampled = Number.NaN;
  readonly #random: Random;
  /** How much of each feed is in the column. */
  readonly #shares = [1, 0, 0];
  /** For each tag, its wander in swings, from now back to its dead time. */
  readonly #wanders: number[][];
  #fouling = 0;
  #minutesLeft = 0;

  constructor(seed: number, startMs: number) {
    this.#random = seededRandom(seed);
    this.timeMs = startMs;
    this.#wanders = Object.values(TAGS).map(({ deadMinutes }) =>
      new Array(deadMinutes + 1).fill(gaussian(this.#random)),
    );
  }

  changeFeed(): void {
    const [shortest, longest] = MINUTES.campaign;
    this.regime = (this.regime + (this.#random() < 0.7 ? 1 : 2)) % this.#shares.length;
    this.#minutesLeft = shortest + this.#random() * (longest - shortest);
  }

  stepMinute(): void {
    this.timeMs += MINUTE_MS;
    if (--this.#minutesLeft < 0) this.changeFeed();
    this.#shares.forEach((share, regime) => {
      this.#shares[regime] += (Number(regime === this.regime) - share) / MINUTES.changeover;
    });
    this.#fouling = this.#wander(this.#fouling, MINUTES.fouling);
    let logImpurity = this.damage + FOULING_SWING * this.#fouling;
    Object.entries(TAGS).forEach(([tag, { levels, swing, gains }], at) => {
      const wander = this.#wanders[at];
      wander.unshift(this.#wander(wander[0], MINUTES.wander));
      wander.pop();
      const noise = SENSOR_NOISE_SWINGS * gaussian(this.#random);
      this.readings.set(tag, this.#mixed(levels) + swing * (wander[0] + noise));
      logImpurity += this.#mixed(gains) * wander[wander.length - 1];
    });
    const settled = 100 - this.#mixed(IMPURITY_PERCENT) * Math.exp(logImpurity);
    this.purity += (settled - this.purity) / MINUTES.mixing;
    const result = this.purity + LAB.noisePercent * gaussian(this.#random);
    this.sampled = this.timeMs % LAB.everyMs === 0 ? Number(result.toFixed(4)) : Number.NaN;
  }

  #mixed(byRegime: readonly number[]): number {
    return byRegime.reduce((total, value, regime) => total + value * this.#shares[regime], 0);
  }

  /** One minute of a wander of unit variance. */
  #wander(from: number, fadeMinutes: number): number {
    const kept = Math.exp(-1 / fadeMinutes);
    return kept * from + Math.sqrt(1 - kept * kept) * gaussian(this.#random);
  }
}
