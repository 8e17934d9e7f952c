// Two simulated steam units, each trained on two weeks: a month of normal running, and then the
// same month with each tag in turn reading wrong for a day.
import type { Verdict } from '../../src/analytics/monitor/verdict.js';
import { standardDeviation } from '../../src/numerics/summary-statistics.js';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';
import type { Figure } from '../figure.js';
import {
  DAY_MINUTES,
  MINUTE_MS,
  SENSORS,
  simulateNormalRunning,
} from '../support/monitor-plant.js';
import { isAnomalous, percentOf, type Rows, runMonitor } from '../support/monitor-runs.js';

const SEEDS = [101, 102, 103];
const TRAINING_DAYS = 14;
const MONTH_DAYS = 30;
/** Flagged frames that are closer than this are one episode. One frame is enough to start one. */
const EPISODE_GAP_MINUTES = 30;
/** Each fault follows a day without one. */
const FAULT_CYCLE_MINUTES = 2 * DAY_MINUTES;
/** In standard deviations of the tag's history. Only the larger is always outside normal running. */
const [SMALL_FAULT, LARGE_FAULT] = [1, 8];

interface Plant {
  readonly name: string;
  readonly tags: string[];
  simulate(days: number, seed: number): Rows;
}

interface Fault {
  readonly tag: string;
  readonly verdicts: Verdict[];
}

const PLANTS: Plant[] = [
  {
    name: 'Unit with lags and a season',
    tags: SENSORS.map(({ tag }) => tag),
    simulate: simulateNormalRunning,
  },
  {
    name: "The demo's unit",
    tags: STEAM_UNIT_TAGS.map(({ name }) => name),
    simulate(days, seed) {
      const unit = new SteamUnit(seed, 0);
      return Array.from({ length: days * DAY_MINUTES }, (_, minute) => {
        unit.advanceTo(minute * MINUTE_MS);
        return STEAM_UNIT_TAGS.map(({ name }) => unit.read(name));
      });
    },
  },
];

export default async function measure(): Promise<Figure[]> {
  const figures: Figure[] = [];
  const smallFaults: Fault[] = [];
  for (const plant of PLANTS) {
    const runs = [];
    for (const seed of SEEDS) runs.push(await runPlant(plant, seed));
    smallFaults.push(...runs.flatMap(({ small }) => small));
    const worstWeek = (7 * Math.max(...runs.map(({ episodes }) => episodes))) / MONTH_DAYS;
    const named = [
      { name: 'episodes a week in the worst normal month', value: worstWeek, atMost: 1 },
      ...faultFigures(
        LARGE_FAULT,
        runs.flatMap(({ large }) => large),
      ),
      ...faultFigures(
        SMALL_FAULT,
        runs.flatMap(({ small }) => small),
      ),
    ];
    figures.push(...named.map((figure) => ({ ...figure, name: `${plant.name}, ${figure.name}` })));
  }
  return [
    ...figures,
    { ...blameFigure(`Both units, faults of ${SMALL_FAULT} σ`, smallFaults), atLeast: 90 },
  ];
}

async function runPlant(
  { tags, simulate }: Plant,
  seed: number,
): Promise<{ episodes: number; small: Fault[]; large: Fault[] }> {
  const rows = simulate(TRAINING_DAYS + MONTH_DAYS, seed);
  const training = rows.slice(0, TRAINING_DAYS * DAY_MINUTES);
  const month = rows.slice(training.length);
  const deviations = tags.map((_, tag) => standardDeviation(training.map((row) => row[tag])));
  const withFaults = (size: number): Rows =>
    month.slice(0, tags.length * FAULT_CYCLE_MINUTES).map((row, minute) => {
      if (minute % FAULT_CYCLE_MINUTES < DAY_MINUTES) return row;
      const tag = Math.floor(minute / FAULT_CYCLE_MINUTES);
      return row.with(tag, row[tag] + ((tag + seed) % 2 ? size : -size) * deviations[tag]);
    });
  const replays = [month, withFaults(SMALL_FAULT), withFaults(LARGE_FAULT)];
  const [normal, ...faulty] = await runMonitor({ tags, sampleMs: MINUTE_MS, training, replays });
  const flagged = normal.flatMap((verdict, minute) => (isAnomalous(verdict) ? minute : []));
  const starts = flagged.filter((minute, at) => !(minute - flagged[at - 1] < EPISODE_GAP_MINUTES));
  const [small, large] = faulty.map((verdicts) =>
    tags.map((tag, at) => {
      const end = (at + 1) * FAULT_CYCLE_MINUTES;
      return { tag, verdicts: verdicts.slice(end - DAY_MINUTES, end) };
    }),
  );
  return { episodes: starts.length, small, large };
}

function blameFigure(subject: string, faults: readonly Fault[]): Figure {
  const blamed = faults.flatMap(({ tag, verdicts }) =>
    verdicts.filter(isAnomalous).map(({ contributors }) => contributors[0].tag === tag),
  );
  const name = `${subject}: flagged frames whose first contributor is right`;
  return { name, value: percentOf(blamed, (isRight) => isRight), unit: '%' };
}

function faultFigures(size: number, faults: readonly Fault[]): Figure[] {
  return [
    {
      name: `faults of ${size} σ flagged within an hour`,
      value: percentOf(faults, ({ verdicts }) => verdicts.slice(0, 60).some(isAnomalous)),
      unit: '%',
    },
    {
      name: `faults of ${size} σ flagged at the end of their day`,
      value: percentOf(faults, ({ verdicts }) => isAnomalous(verdicts[DAY_MINUTES - 1])),
      unit: '%',
      atLeast: size === LARGE_FAULT ? 100 : undefined,
    },
    {
      ...blameFigure(`faults of ${size} σ`, faults),
      atLeast: size === LARGE_FAULT ? 90 : undefined,
    },
  ];
}
