// Runs a simulated plant, a frame a minute.
import type { BenchmarkSettings, Limit } from '../../src/analytics/benchmark/settings.js';
import type { Table } from '../../src/analytics/table.js';
import { benchmarkSchema } from '../../src/config/benchmark-schema.js';
import { gaussian, type Random, seededRandom } from '../../src/numerics/random.js';
import { MIDDLING, type Plant, type Situation } from './plant-family.js';

export const MINUTE_MS = 60_000;
export const START_MS = Date.UTC(2026, 0, 1);

export interface Truth extends Situation {
  /** Each lever's setting, without its sensor's noise. */
  readonly settings: readonly number[];
  /** What moves NOx apart from levers and load. */
  readonly noxDrift: number;
}

export interface PlantRun {
  readonly table: Table;
  readonly steady: Uint8Array;
  /** For each row from `truthFrom`. */
  readonly truths: readonly Truth[];
  /** The settings at each full hour, without operators' reactions. */
  readonly held: readonly (readonly number[])[];
}

/** A first-order random process of unit variance. */
function wandering(hours: number, random: Random): () => number {
  const kept = Math.exp(-1 / (60 * hours));
  const fresh = Math.sqrt(1 - kept * kept);
  let value = gaussian(random);
  return () => {
    value = kept * value + fresh * gaussian(random);
    return value;
  };
}

/** Holds for hours, higher by day, with ramps between. */
function dispatch(random: Random): (minute: number) => { load: number; steady: boolean } {
  let [load, goal, holdUntil, settledAt] = [0, 0, 0, 0];
  return (minute) => {
    if (minute >= holdUntil) {
      goal = 0.3 * Math.sin((2 * Math.PI * minute) / 1440 - 2) + 1.4 * (random() - 0.5);
      holdUntil = minute + 60 + 300 * random();
    }
    if (load !== goal) settledAt = minute + 10;
    load = Math.abs(goal - load) < 0.02 ? goal : load + 0.02 * Math.sign(goal - load);
    return { load, steady: minute >= settledAt };
  };
}

export function tagValue(
  plant: Plant,
  lever: number,
  setting: number,
  situation: Situation,
): number {
  const { centre, scale, usual } = plant.levers[lever];
  return centre + scale * (usual(situation) + setting);
}

export function runPlant(plant: Plant, seed: number, minutes: number, truthFrom: number): PlantRun {
  const random = seededRandom(seed + 1e6);
  const { levers, habits, noise } = plant;
  const tags = ['load', 'ambient', 'mode', 'rate', 'nox', ...levers.map(({ tag }) => tag)];
  const columns = tags.map(() => new Float64Array(minutes));
  const steady = new Uint8Array(minutes);
  const truths: Truth[] = [];
  const nextLoad = dispatch(random);
  const [front, slow, fuel, noxWander] = [60, noise.slowHours, 200, 48].map((hours) =>
    wandering(hours, random),
  );
  const wanders = levers.map(() => wandering(habits.wanderHours, random));
  let [mode, delivery, answered, pond] = [0, 0, 0, 0];
  const held: number[][] = [];
  let ofShift: number[] = [];
  for (let minute = 0; minute < minutes; minute++) {
    if (minute % 480 === 0) {
      const crew = (minute / 480 + Math.floor(minute / 10_080)) % levers[0].crewHabits.length;
      ofShift = levers.map(({ crewHabits }) => crewHabits[crew] + habits.shift * gaussian(random));
    }
    if (plant.hasMode && random() < 1 / 2000) mode = 1 - mode;
    if (random() < 1 / 6000) delivery = 0.5 * gaussian(random);
    const { load, steady: isSteady } = nextLoad(minute);
    const day = minute / 1440;
    const weather =
      0.35 * Math.sin(2 * Math.PI * day - 2.5) +
      0.3 * front() +
      0.6 * Math.sin((2 * Math.PI * day) / 365 + seed);
    pond += (weather - pond) / (minute === 0 ? 1 : 60 + 60 * (seed % 5));
    const situation = { load, weather, mode, pond, fuel: fuel() + delivery };
    const settings = ofShift.map(
      (habit, at) => habit + habits.wander * wanders[at]() + levers[at].reaction(situation),
    );
    answered += (plant.cost(settings, situation) - answered) / Math.max(1, plant.answerMinutes);
    const unmeasured =
      noise.fuel * situation.fuel + noise.slow * slow() + noise.white * gaussian(random);
    const noxDrift = noxWander();
    const row = [
      225 + 100 * load + 0.4 * gaussian(random),
      15 + 12 * weather + 0.2 * gaussian(random),
      mode,
      300 + plant.sign * (plant.baseline(situation) + answered + unmeasured),
      (plant.nox?.(settings, situation) ?? 40) + noxDrift + 0.7 * gaussian(random),
      ...settings.map((setting, at) =>
        tagValue(plant, at, setting + levers[at].sensorNoise * gaussian(random), situation),
      ),
    ];
    for (let at = 0; at < row.length; at++) columns[at][minute] = row[at];
    steady[minute] = Number(isSteady);
    if (minute % 60 === 0)
      held.push(settings.map((setting, at) => setting - levers[at].reaction(situation)));
    if (minute >= truthFrom) truths.push({ ...situation, settings, noxDrift });
  }
  const timesMs = new Float64Array(minutes).map((_, minute) => START_MS + minute * MINUTE_MS);
  return {
    table: { timesMs, columns: new Map(tags.map((tag, at) => [tag, columns[at]])) },
    steady,
    truths,
    held,
  };
}

export function limitsOf(plant: Plant): Limit[] {
  if (plant.nox)
    return [{ text: 'nox <= 50', tags: ['nox'], margin: (value) => 50 - value('nox') }];
  if (!plant.floor) return [];
  const { at, slope } = plant.floor;
  const [low, high] = [-1, 1].map((load) =>
    tagValue(plant, 0, at + slope * load, { ...MIDDLING, load }),
  );
  const perLoad = (high - low) / 200;
  const text = `lever1 >= ${low} + ${perLoad} * (load - 125)`;
  return [
    {
      text,
      tags: ['lever1', 'load'],
      margin: (value) => value('lever1') - low - perLoad * (value('load') - 125),
    },
  ];
}

export function settingsOf(plant: Plant): BenchmarkSettings {
  return benchmarkSchema.parse({
    [plant.sign > 0 ? 'minimize' : 'maximize']: 'rate',
    conditions: { load: 10, ...(plant.hasMode ? { mode: 'discrete' } : {}) },
    context: ['ambient'],
    levers: plant.levers.map(({ tag }) => tag),
    limits: limitsOf(plant).map(({ text }) => text),
    release: 'auto',
  });
}
