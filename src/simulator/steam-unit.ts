// A coal-fired steam unit whose best settings are known. Everything random but a little jitter is
// drawn once a minute, so a seed gives the same plant however finely it is stepped.
import { gaussian, type Random, seededRandom } from '../numerics/random.js';

const MINUTE_MS = 60_000;
const DAY_MINUTES = 1440;
const SHIFT_MINUTES = 480;
const LOWEST_MW = 150;
const HIGHEST_MW = 330;

/** Each tag's unit, and the standard deviation of the noise in its one-minute mean. */
const SENSORS = {
  load: { unit: 'MW', noise: 0.3 },
  coal: { unit: 't/h', noise: 0.15 },
  ambient: { unit: '°C', noise: 0.1 },
  steam_temp: { unit: '°C', noise: 0.4 },
  steam_pressure: { unit: 'MPa', noise: 0.03 },
  o2: { unit: '%', noise: 0.05 },
  spray: { unit: 't/h', noise: 0.5 },
  nox: { unit: 'mg/Nm3', noise: 0.8 },
  flue_temp: { unit: '°C', noise: 0.4 },
  vacuum: { unit: 'kPa', noise: 0.04 },
  feedwater: { unit: 't/h', noise: 3 },
  vibration: { unit: 'mm/s', noise: 0.05 },
} as const;

export type SteamUnitTag = keyof typeof SENSORS;
export type SteamUnitFault = 'air-leak' | 'bearing';

export const STEAM_UNIT_TAGS: readonly { readonly name: SteamUnitTag; readonly unit: string }[] =
  Object.entries(SENSORS).map(([name, { unit }]) => ({ name: name as SteamUnitTag, unit }));

const SLOTS = new Map<string, number>(STEAM_UNIT_TAGS.map(({ name }, slot) => [name, slot]));
const NOISES = Object.values(SENSORS).map(({ noise }) => noise);
/** Noise from reading to reading, as a share of the noise from minute to minute. */
const JITTER = 0.25;

/**
 * O2, steam temperature and steam pressure: what each costs in g/kWh for its squared distance from
 * the best, how far one shift strays from its crew's habit, and how it wanders within a shift.
 */
const LEVERS = [
  { cost: 2, stray: 0.35, wander: 0.12 },
  { cost: 0.05, stray: 2, wander: 0.8 },
  { cost: 3, stray: 0.25, wander: 0.08 },
] as const;

/** How far from the best each crew likes to hold each lever. */
const CREW_HABITS = [
  [1.1, -5, -0.3],
  [0.3, -7, 0.5],
  [-0.5, 2, -0.8],
  [0.8, -1, 0.2],
] as const;

/** An Ornstein-Uhlenbeck process, stepped once a minute. */
class Wander {
  value: number;
  private readonly kept: number;
  private readonly kick: number;
  private readonly random: Random;

  constructor(random: Random, stdDev: number, memoryMinutes: number) {
    this.random = random;
    this.kept = Math.exp(-1 / memoryMinutes);
    this.kick = stdDev * Math.sqrt(1 - this.kept ** 2);
    this.value = stdDev * gaussian(random);
  }

  step(): void {
    this.value = this.kept * this.value + this.kick * gaussian(this.random);
  }
}

/** Holds and ramps, to higher loads by day. */
class Dispatch {
  private readonly random: Random;
  private fromMw: number;
  private toMw: number;
  private rampStartMs: number;
  private rampEndMs: number;
  private holdEndMs: number;

  constructor(random: Random, startMs: number) {
    this.random = random;
    this.fromMw = this.toMw = this.demandMw(startMs);
    this.rampStartMs = this.rampEndMs = startMs;
    this.holdEndMs = startMs + this.holdMs();
  }

  advanceTo(timeMs: number): void {
    while (timeMs > this.holdEndMs) {
      this.fromMw = this.toMw;
      this.rampStartMs = this.holdEndMs;
      while (Math.abs(this.toMw - this.fromMw) < 15) this.toMw = this.demandMw(this.rampStartMs);
      const mwPerMinute = 1 + 2 * this.random();
      const rampMs = (Math.abs(this.toMw - this.fromMw) / mwPerMinute) * MINUTE_MS;
      this.rampEndMs = this.rampStartMs + rampMs;
      this.holdEndMs = this.rampEndMs + this.holdMs();
    }
  }

  isRampingAt(timeMs: number): boolean {
    return timeMs < this.rampEndMs;
  }

  loadMwAt(timeMs: number): number {
    if (!this.isRampingAt(timeMs)) return this.toMw;
    const done = (timeMs - this.rampStartMs) / (this.rampEndMs - this.rampStartMs);
    return this.fromMw + done * (this.toMw - this.fromMw);
  }

  hold(nowMs: number, untilMs: number): void {
    this.toMw = this.loadMwAt(nowMs);
    this.rampEndMs = nowMs;
    this.holdEndMs = Math.max(nowMs, untilMs);
  }

  private demandMw(timeMs: number): number {
    const share = 0.15 * (1 + dailyWave(timeMs)) + 0.7 * this.random();
    const stretched = Math.min(1, Math.max(0, 1.2 * share - 0.1));
    return LOWEST_MW + stretched * (HIGHEST_MW - LOWEST_MW);
  }

  private holdMs(): number {
    return (20 + 60 * this.random()) * MINUTE_MS;
  }
}

/** 1 at 15:00 UTC, and −1 at 03:00. */
function dailyWave(timeMs: number): number {
  return Math.cos(2 * Math.PI * (timeMs / MINUTE_MS / DAY_MINUTES - 15 / 24));
}

export class SteamUnit {
  private timeMs: number;
  /** The minute that ends at or after the present time, counted from the epoch. */
  private minute: number;
  private readonly random: Random;
  private readonly jitter: Random;
  private readonly dispatch: Dispatch;
  private readonly weather: Wander;
  /** The share by which the coal is worse than usual. No tag measures it. */
  private readonly fuel: Wander;
  private readonly leverWanders: readonly Wander[];
  private readonly shiftAims = new Float64Array(LEVERS.length);
  private readonly setOffsets = new Float64Array(LEVERS.length);
  private readonly minuteNoise = new Float64Array(NOISES.length);
  private readonly readings = new Float64Array(NOISES.length);
  private fault: SteamUnitFault | undefined;
  /** How far each fault has developed, from 0 to 1. */
  private airLeak = 0;
  private bearingWear = 0;

  constructor(seed: number, startMs: number) {
    const seeds = seededRandom(seed);
    const stream = (): Random => seededRandom(seeds() * 2 ** 32);
    this.timeMs = startMs;
    this.minute = Math.ceil(startMs / MINUTE_MS);
    this.random = stream();
    this.jitter = stream();
    this.dispatch = new Dispatch(stream(), startMs);
    this.weather = new Wander(this.random, 4, 5 * DAY_MINUTES);
    this.fuel = new Wander(this.random, 0.004, 4 * DAY_MINUTES);
    this.leverWanders = LEVERS.map(({ wander }) => new Wander(this.random, wander, 60));
    this.changeShift();
    this.setOffsets.set(this.shiftAims);
    this.measure();
  }

  get isRamping(): boolean {
    return this.dispatch.isRampingAt(this.timeMs);
  }

  /** What moving all three levers to their best values would save now. */
  get attainableSavingGramsPerKwh(): number {
    let saving = 0;
    for (let i = 0; i < LEVERS.length; i++) saving += LEVERS[i].cost * this.leverOffset(i) ** 2;
    return saving;
  }

  /** Time does not go back: an earlier time changes nothing. */
  advanceTo(timeMs: number): void {
    if (!(timeMs > this.timeMs)) return;
    this.timeMs = timeMs;
    while (this.minute * MINUTE_MS < timeMs) this.stepMinute();
    this.dispatch.advanceTo(timeMs);
    this.measure();
  }

  read(tag: string): number {
    const slot = SLOTS.get(tag);
    if (slot === undefined) throw new Error(`The steam unit has no tag ${tag}`);
    return this.readings[slot];
  }

  /** Keeps the present load, cutting short any ramp. The next ramp starts at that time. */
  holdLoadUntil(timeMs: number): void {
    this.dispatch.hold(this.timeMs, timeMs);
  }

  /** A fault develops over about ten minutes, and fades as fast when it is taken away. */
  injectFault(kind: SteamUnitFault | undefined): void {
    this.fault = kind;
  }

  private leverOffset(lever: number): number {
    return this.setOffsets[lever] + this.leverWanders[lever].value;
  }

  private changeShift(): void {
    const shift = Math.floor(this.minute / SHIFT_MINUTES);
    // Four crews on three shifts a day, so that no crew keeps one time of day.
    const habits = CREW_HABITS[Math.abs(shift) % CREW_HABITS.length];
    LEVERS.forEach(({ stray }, i) => {
      this.shiftAims[i] = habits[i] + stray * gaussian(this.random);
    });
  }

  private stepMinute(): void {
    if (++this.minute % SHIFT_MINUTES === 0) this.changeShift();
    this.weather.step();
    this.fuel.step();
    for (let i = 0; i < LEVERS.length; i++) {
      this.leverWanders[i].step();
      this.setOffsets[i] += (this.shiftAims[i] - this.setOffsets[i]) / 10;
    }
    for (let i = 0; i < NOISES.length; i++) this.minuteNoise[i] = gaussian(this.random);
    this.airLeak += (Number(this.fault === 'air-leak') - this.airLeak) / 5;
    this.bearingWear += (Number(this.fault === 'bearing') - this.bearingWear) / 5;
  }

  private measure(): void {
    const truth = this.trueValues();
    for (let i = 0; i < truth.length; i++) {
      const jitter = JITTER * Math.sqrt(12) * (this.jitter() - 0.5);
      this.readings[i] = truth[i] + NOISES[i] * (this.minuteNoise[i] + jitter);
    }
  }

  /** In the order of STEAM_UNIT_TAGS. */
  private trueValues(): number[] {
    const load = this.dispatch.loadMwAt(this.timeMs);
    const share = (load - LOWEST_MW) / (HIGHEST_MW - LOWEST_MW);
    const ambient = 18 + 4 * dailyWave(this.timeMs) + this.weather.value;
    const extraO2 = this.leverOffset(0);
    const extraTemp = this.leverOffset(1);
    const backPressure = 4 + 1.8 * share + 0.13 * (ambient - 18) + 3 * this.airLeak;
    const bestRate = 299 + 12 * (1 - share) + 11 * (1 - share) ** 2 + 2.2 * (backPressure - 5);
    const rate = (bestRate + this.attainableSavingGramsPerKwh) * (1 + this.fuel.value);

    const coal = (rate * load) / 1000;
    const steamTemp = 540 + extraTemp;
    const steamPressure = 13 + 3.5 * share + this.leverOffset(2);
    const o2 = 5.2 - 2.2 * share + extraO2;
    const spray = 16 + 10 * share + 2 * extraO2 - 0.6 * extraTemp;
    const nox = 34 + 5 * share + 5 * extraO2;
    const flueTemp = 116 + 18 * share + 0.4 * (ambient - 18) + 2.5 * extraO2;
    const vacuum = 101.3 - backPressure;
    const feedwater = 3.05 * load * (1 + 0.007 * (backPressure - 5) - 0.001 * extraTemp) - spray;
    const vibration = 2.2 + 0.6 * share + 2.5 * this.bearingWear;
    // biome-ignore format: one row reads better than twelve
    return [load, coal, ambient, steamTemp, steamPressure, o2, spray, nox, flueTemp, vacuum, feedwater, vibration];
  }
}
