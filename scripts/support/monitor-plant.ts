import { gaussian, type Random, seededRandom } from '../../src/numerics/random.js';

export const MINUTE_MS = 60_000;
export const DAY_MINUTES = 1440;

interface Drivers {
  /** Part of full load. */
  readonly load: number;
  /** The load as temperatures feel it, a quarter of an hour late. */
  readonly heat: number;
  readonly ambientC: number;
  readonly waterC: number;
}

interface Sensor {
  readonly tag: string;
  /** Standard deviation of its noise, half of whose variance is slow. */
  readonly noise: number;
  readonly truth: (drivers: Drivers) => number;
}

/** A steam unit's sensors: curved in load, some lagging it, some following the weather. */
export const SENSORS: readonly Sensor[] = [
  { tag: 'load', noise: 1, truth: ({ load }) => 300 * load },
  {
    tag: 'coal',
    noise: 0.7,
    truth: ({ load, waterC }) => 14 + 80 * load + 12 * load ** 2 + 0.15 * waterC * load,
  },
  { tag: 'steam_flow', noise: 5, truth: ({ load }) => 40 + 820 * load + 90 * load ** 2 },
  { tag: 'steam_temp', noise: 1.2, truth: ({ heat }) => 540 - 60 * Math.max(0, 0.8 - heat) ** 2 },
  { tag: 'o2', noise: 0.12, truth: ({ load }) => 1.6 + 1.7 / load },
  { tag: 'flue_temp', noise: 0.8, truth: ({ heat, ambientC }) => 95 + 35 * heat + 0.6 * ambientC },
  {
    tag: 'backpressure',
    noise: 0.06,
    truth: ({ load, waterC }) => 2.2 * Math.exp(0.03 * waterC + 0.4 * load),
  },
  { tag: 'ambient', noise: 0.2, truth: ({ ambientC }) => ambientC },
  { tag: 'water_temp', noise: 0.15, truth: ({ waterC }) => waterC },
  { tag: 'vibration', noise: 1.5, truth: () => 45 },
];

/** Normal running, a row a minute: dispatch every few hours, days and nights, fronts, a season. */
export function simulateNormalRunning(days: number, seed: number): number[][] {
  const random = seededRandom(seed);
  const front = wanderer(random, 3 * DAY_MINUTES);
  const slowNoises = SENSORS.map(() => wanderer(random, 20));
  let [load, target, heat, waterC] = [0.8, 0.8, 0.8, 16];
  return Array.from({ length: days * DAY_MINUTES }, (_, minute) => {
    const day = minute / DAY_MINUTES;
    if (random() < 1 / 240) target = 0.45 + 0.55 * random();
    load += Math.max(-0.01, Math.min(0.01, target - load));
    heat += (load - heat) / 15;
    const ambientC = 12 + 0.15 * day + 5 * Math.sin(2 * Math.PI * day) + 3 * front();
    waterC += (6 + 0.8 * ambientC - waterC) / 360;
    return SENSORS.map(
      ({ noise, truth }, sensor) =>
        truth({ load, heat, ambientC, waterC }) +
        noise * Math.SQRT1_2 * (gaussian(random) + slowNoises[sensor]()),
    );
  });
}

/** A first-order random process with unit variance. */
function wanderer(random: Random, memorySteps: number): () => number {
  const kept = Math.exp(-1 / memorySteps);
  let value = gaussian(random);
  return () => {
    value = kept * value + Math.sqrt(1 - kept ** 2) * gaussian(random);
    return value;
  };
}
