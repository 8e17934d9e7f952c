// A line of aluminium cells that share one current. Each has its own build and its own wander.
import { gaussian, type Random, seededRandom } from '../numerics/random.js';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const RATED_KILOAMPS = 400;
const TAPPING_MS = 15 * MINUTE_MS;

/** What can be wrong with a cell. All are 0 in a healthy one. */
export interface CellFaults {
  /** The share of alumina that a blocked feeder holds back. */
  feedLost: number;
  /** From an ageing cathode. */
  extraVolts: number;
  /** From bath that has reached the anode's stubs. */
  extraIronPercent: number;
}

/** An Ornstein-Uhlenbeck step, exact for any length of time. */
function wandered(
  value: number,
  stdDev: number,
  elapsedInMemories: number,
  random: Random,
): number {
  const kept = Math.exp(-elapsedInMemories);
  return kept * value + stdDev * Math.sqrt(1 - kept ** 2) * gaussian(random);
}

export class Cell {
  readonly faults: CellFaults = { feedLost: 0, extraVolts: 0, extraIronPercent: 0 };
  readonly readings = new Map<string, number>();
  /** Whether the last step brought a lab result. */
  hasNewResult = false;
  readonly #random: Random;
  readonly #ownVolts: number;
  readonly #ownCelsius: number;
  /** The time of day at which it is tapped and sampled. */
  readonly #turnMs: number;
  #volts = 0;
  #fluoride = 0;
  #heat = 0;
  #sampledOnDay?: number;

  constructor(seed: number) {
    this.#random = seededRandom(seed);
    this.#ownVolts = 4.05 + 0.04 * gaussian(this.#random);
    this.#ownCelsius = 958 + 3 * gaussian(this.#random);
    this.#turnMs = this.#random() * DAY_MS;
  }

  step(timeMs: number, elapsedMs: number, kiloamps: number): void {
    const random = this.#random;
    const noise = (stdDev: number): number => stdDev * gaussian(random);
    const { feedLost, extraVolts } = this.faults;
    this.#volts = wandered(this.#volts, 0.01, elapsedMs / HOUR_MS, random);
    this.#fluoride = wandered(this.#fluoride, 0.1, elapsedMs / (2 * HOUR_MS), random);
    this.#heat = wandered(this.#heat, 1, elapsedMs / (2 * HOUR_MS), random);
    const isTapping = (timeMs - this.#turnMs) % DAY_MS < TAPPING_MS;
    const ohmicVolts = 0.006 * (kiloamps - RATED_KILOAMPS);
    const upsetVolts = extraVolts + 0.3 * feedLost + (isTapping ? 0.4 : 0);
    this.readings
      .set('tapping', Number(isTapping))
      .set('voltage', this.#ownVolts + this.#volts + ohmicVolts + upsetVolts + noise(0.006))
      .set('bath_temp', this.#ownCelsius + this.#warmthCelsius + noise(0.4))
      .set('feed', 0.6 * kiloamps * (1 - feedLost) + noise(2.5))
      .set('fluoride', 2.2 + this.#fluoride + noise(0.03));
    const day = Math.floor((timeMs - this.#turnMs) / DAY_MS);
    this.hasNewResult = false;
    if (day !== this.#sampledOnDay) this.takeSample();
    this.#sampledOnDay = day;
  }

  /** A warm bath melts the ledge, and so takes up iron and silicon. */
  takeSample(): void {
    const warmth = this.#warmthCelsius;
    const iron = 0.205 + 0.005 * warmth + 0.008 * gaussian(this.#random);
    const silicon = 0.065 + 0.0012 * warmth + 0.0025 * gaussian(this.#random);
    this.readings.set('fe', iron + this.faults.extraIronPercent).set('si', silicon);
    this.hasNewResult = true;
  }

  get #warmthCelsius(): number {
    return this.#heat + 60 * this.#volts - 8 * this.#fluoride;
  }
}

export class Potline {
  readonly cells: readonly Cell[];
  /** What a fault in the rectifier takes from the current. */
  lostKiloamps = 0;
  kiloamps = RATED_KILOAMPS;
  readonly #random: Random;
  #wander = 0;
  #timeMs: number;

  constructor(cellCount: number, seed: number, startMs: number) {
    const random = seededRandom(seed);
    this.#random = random;
    this.#timeMs = startMs;
    this.cells = Array.from({ length: cellCount }, () => new Cell(random() * 2 ** 32));
  }

  advanceTo(timeMs: number): void {
    const elapsedMs = timeMs - this.#timeMs;
    this.#timeMs = timeMs;
    this.#wander = wandered(this.#wander, 1.5, elapsedMs / HOUR_MS, this.#random);
    this.kiloamps = RATED_KILOAMPS + this.#wander - this.lostKiloamps;
    for (const cell of this.cells) cell.step(timeMs, elapsedMs, this.kiloamps);
  }
}
