// Plants of another build than plant-family.ts, in their own units: operators type round set-points
// and leave them, the load goes from step to step, and nothing says which frames are steady.
import type { Table } from '../../src/analytics/table.js';
import { gaussian, type Random, seededRandom } from '../../src/numerics/random.js';
import { clamp } from '../../src/numerics/summary-statistics.js';

/** By tag. `fuel` is not measured. */
export type Values = Record<string, number>;

interface Lever {
  readonly usual: (now: Values) => number;
  readonly spread: number;
  /** Operators type multiples of this. */
  readonly notch: number;
}

export interface Design {
  readonly name: string;
  readonly benchmark: object;
  readonly objective: string;
  /** 1 if the objective is minimised. */
  readonly sign: 1 | -1;
  readonly levers: Record<string, Lever>;
  readonly baseline: (now: Values) => number;
  readonly cost: (now: Values) => number;
  readonly noise: number;
  readonly outputs?: (now: Values) => Values;
  readonly isAllowed?: (now: Values) => boolean;
}

export interface Habits {
  readonly name: string;
  /** Settings are chosen anew this often. */
  readonly hours: (random: Random) => number;
  /** Of each lever's spread, the part that is a crew's own, the part that is new, and slow wander. */
  readonly crew: number;
  readonly fresh: number;
  readonly wander: number;
}

export const HABITS: readonly Habits[] = [
  { name: 'crews with firm habits', hours: () => 8, crew: 0.95, fresh: 0.25, wander: 0.15 },
  { name: 'a change most days', hours: (r) => 12 + 36 * r(), crew: 0, fresh: 1, wander: 0 },
  { name: 'long shifts', hours: () => 12, crew: 0.6, fresh: 0.8, wander: 0 },
  { name: 'loose control', hours: () => 8, crew: 0.4, fresh: 0, wander: 0.9 },
];

const BOILER: Design = {
  name: 'boiler',
  objective: 'heat_rate',
  sign: 1,
  benchmark: {
    minimize: 'heat_rate',
    conditions: { load: 10 },
    context: ['ambient'],
    levers: ['o2', 'steam_temp', 'pressure', 'tilt'],
    limits: ['steam_temp <= 541', 'o2 >= 5 - load / 100'],
  },
  levers: {
    o2: { usual: ({ load }) => 6.4 - load / 100, spread: 0.5, notch: 0.1 },
    steam_temp: { usual: () => 536, spread: 3, notch: 1 },
    pressure: { usual: ({ load }) => 11 + load / 60, spread: 0.4, notch: 0.1 },
    tilt: { usual: ({ ambient }) => ambient / 2, spread: 4, notch: 1 },
  },
  baseline: ({ load, ambient, fuel }) => 280 + 9000 / load + 0.35 * ambient + 2.5 * fuel,
  cost: ({ load, o2, steam_temp, pressure }) =>
    2.5 * (o2 - 6.4 + load / 80) ** 2 -
    0.25 * (steam_temp - 536) +
    3 * (pressure - 11.3 - load / 60) ** 2,
  noise: 1.5,
  isAllowed: ({ load, o2, steam_temp }) => steam_temp <= 541 && o2 >= 5 - load / 100,
};

const wallOf = ({ load, bed_temp }: Values): number => 0.8 * bed_temp + load / 25 + 100;

const REACTOR: Design = {
  name: 'reactor',
  objective: 'yield',
  sign: -1,
  benchmark: {
    maximize: 'yield',
    conditions: { load: 20, trains: 'discrete' },
    context: ['ambient'],
    levers: ['bed_temp', 'recycle', 'purge'],
    limits: ['wall <= 434'],
  },
  levers: {
    bed_temp: { usual: () => 400, spread: 5, notch: 1 },
    recycle: { usual: () => 30, spread: 3, notch: 0.5 },
    purge: { usual: ({ load }) => load / 50, spread: 0.5, notch: 0.1 },
  },
  baseline: ({ load, ambient, trains, fuel }) =>
    40 - load / 60 - 0.03 * ambient + 1.5 * trains + 0.5 * fuel,
  cost: ({ bed_temp, recycle, trains }) =>
    -0.1 * bed_temp + 0.03 * (recycle - 24 - 4 * trains) ** 2,
  noise: 0.5,
  outputs: (now) => ({ wall: wallOf(now) }),
  isAllowed: (now) => wallOf(now) <= 434,
};

export const DESIGNS: readonly Design[] = [BOILER, REACTOR];

const CREWS = 4;
const OUTPUT_NOISE = 0.4;

/** One-minute history, and what was true in each row. */
export function runStepped(
  design: Design,
  habits: Habits,
  seed: number,
  days: number,
): { table: Table; truths: Values[] } {
  const random = seededRandom(seed);
  const drifting = (minutes: number) => {
    let value = gaussian(random);
    return (): number => {
      value += -value / minutes + Math.sqrt(2 / minutes) * gaussian(random);
      return value;
    };
  };
  const [front, fuel] = [drifting(4000), drifting(7000)];
  const levers = Object.entries(design.levers).map(([tag, lever]) => ({
    ...lever,
    tag,
    ofCrew: Array.from({ length: CREWS }, () => gaussian(random)),
    wander: drifting(180),
    typed: 0,
    held: 0,
  }));
  const timesMs = Float64Array.from(
    { length: days * 1440 },
    (_, row) => Date.UTC(2025, 2, 1) + row * 60_000,
  );
  const columns = new Map<string, Float64Array>();
  let [load, demand, trains, nextDemand, nextChoice, turn] = [220, 220, 1, 0, 0, 0];
  const truths = Array.from(timesMs, (_, row) => {
    const record = (tag: string, value: number, noise: number): void => {
      const column = columns.get(tag) ?? new Float64Array(timesMs.length);
      column[row] = Math.round(1000 * (value + noise * gaussian(random))) / 1000;
      columns.set(tag, column);
    };
    if (row >= nextDemand) {
      demand = 150 + 150 * random();
      nextDemand = row + 90 + 300 * random();
      if (random() < 0.1) trains = 3 - trains;
    }
    load += clamp(demand - load, -2, 2);
    const ambient = 8 + row / 14_400 + 5 * Math.sin((2 * Math.PI * row) / 1440) + 3 * front();
    const now: Values = { load, ambient, trains, fuel: fuel() };
    if (row >= nextChoice) {
      nextChoice = row + 60 * habits.hours(random);
      turn++;
      for (const lever of levers) {
        const own = habits.crew * lever.ofCrew[turn % CREWS] + habits.fresh * gaussian(random);
        lever.typed = lever.notch * Math.round((lever.spread * own) / lever.notch);
      }
    }
    for (const lever of levers) {
      lever.held += (lever.typed - lever.held) / 4;
      now[lever.tag] =
        lever.usual(now) + lever.held + habits.wander * lever.spread * lever.wander();
      record(lever.tag, now[lever.tag], 0.05 * lever.spread);
    }
    record('load', load, 0.6);
    record('ambient', ambient, 0.1);
    record('trains', trains, 0);
    record(design.objective, design.baseline(now) + design.sign * design.cost(now), design.noise);
    for (const [tag, value] of Object.entries(design.outputs?.(now) ?? {}))
      record(tag, value, OUTPUT_NOISE);
    return now;
  });
  return { table: { timesMs, columns }, truths };
}
