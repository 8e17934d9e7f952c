// Scores guidance on a simulated plant against what is true of it.
import type { Advice, Guidance } from '../../src/analytics/benchmark/guidance.js';
import { Guide } from '../../src/analytics/benchmark/guide.js';
import type { BenchmarkModel } from '../../src/analytics/benchmark/model.js';
import { type BenchmarkHistory, trainBenchmark } from '../../src/analytics/benchmark/train.js';
import { columnOf, type Table } from '../../src/analytics/table.js';
import { descend } from '../../src/numerics/local-search.js';
import { seededRandom } from '../../src/numerics/random.js';
import {
  clamp,
  mean,
  quantile,
  spreadIndices,
  sum,
} from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { type Plant, type PlantKind, plantOf } from './plant-family.js';
import {
  limitsOf,
  MINUTE_MS,
  type PlantRun,
  runPlant,
  settingsOf,
  type Truth,
  tagValue,
} from './plant-history.js';

export const TEST_DAYS = 20;
const SCORED_FRAMES = 500;

export interface Trial {
  readonly plant: Plant;
  readonly run: PlantRun;
  /** Rows before this are history, and the rest are the test. */
  readonly split: number;
}

export function trialOf(seed: number, days: number, kind: PlantKind = {}): Trial {
  const plant = plantOf(seed, kind);
  const split = days * 1440;
  return { plant, split, run: runPlant(plant, seed, split + TEST_DAYS * 1440, split) };
}

export function rowsOf({ timesMs, columns }: Table, from: number, to?: number): Table {
  const parts = [...columns].map(([tag, column]) => [tag, column.subarray(from, to)] as const);
  return { timesMs: timesMs.subarray(from, to), columns: new Map(parts) };
}

export function historyOf({ plant, run, split }: Trial): BenchmarkHistory {
  const table = rowsOf(run.table, 0, split);
  return { table, usable: run.steady, sampleMs: MINUTE_MS, limits: limitsOf(plant) };
}

export function trainOn(trial: Trial): BenchmarkModel {
  const model = trainBenchmark(settingsOf(trial.plant), historyOf(trial), 1);
  if ('waitingFor' in model) throw new Error(`No model: waiting for ${model.waitingFor}`);
  return model;
}

/** The guidance for each row of the test. */
export function guideThrough({ plant, run, split }: Trial, model: BenchmarkModel): Guidance[] {
  const columns = [...run.table.columns.values()];
  const slots = new Map([...run.table.columns.keys()].map((tag, slot) => [tag, slot]));
  const guide = new Guide(settingsOf(plant), model, {
    slotOf: (tag) => slots.get(tag) ?? -1,
    unitOf: () => undefined,
    limits: limitsOf(plant),
    sampleMs: MINUTE_MS,
    mayAdvise: true,
  });
  const values = new Float64Array(columns.length);
  return run.truths.map((_, at) => {
    const row = split + at;
    for (let slot = 0; slot < values.length; slot++) values[slot] = columns[slot][row];
    return guide.step(run.table.timesMs[row], values, {
      running: true,
      steady: run.steady[row] === 1,
    });
  });
}

/** How far the settings would truly break a limit; 0 if they hold. */
function breach({ plant, run, split }: Trial, at: number, settings: readonly number[]): number {
  const truth = run.truths[at];
  const valueOfTag = (tag: string): number => {
    if (tag === 'nox') return (plant.nox?.(settings, truth) ?? 0) + truth.noxDrift;
    return tag === 'lever1'
      ? tagValue(plant, 0, settings[0], truth)
      : columnOf(run.table, tag)[split + at];
  };
  return Math.max(0, ...limitsOf(plant).map((limit) => -limit.margin(valueOfTag) - 1e-9));
}

/** The least cost within the limits, with each lever anywhere in the middle 98 % of its settings. */
function leastCosts(trial: Trial, frames: readonly number[]): number[] {
  const { plant, run } = trial;
  const random = seededRandom(1);
  const ranges = [0.01, 0.99].map((share) =>
    plant.levers.map((_, lever) =>
      quantile(
        run.held.map((settings) => settings[lever]),
        share,
      ),
    ),
  );
  return frames.map((at) => {
    const measured = { ...run.truths[at], fuel: 0 };
    const [low, high] = ranges.map((ends) =>
      ends.map((end, lever) => end + plant.levers[lever].reaction(measured)),
    );
    const cost = (point: Float64Array): number =>
      plant.cost([...point], run.truths[at]) + 30 * breach(trial, at, [...point]) ** 2;
    const start = Float64Array.from(low, (least, lever) => clamp(0, least, high[lever]));
    return cost(
      descend({ cost, allows: () => true, low, high, tries: 100 * low.length }, start, random),
    );
  });
}

/** Sums over a sample of the test's steady frames. */
export interface Score {
  frames: number;
  advised: number;
  /** These three are over the frames that were within the limits. */
  attainable: number;
  obtained: number;
  obtainedByPublished: number;
  claimed: number;
  gained: number;
  covered: number;
  breaches: number;
}

export const noScore = (): Score => ({
  frames: 0,
  advised: 0,
  attainable: 0,
  obtained: 0,
  obtainedByPublished: 0,
  claimed: 0,
  gained: 0,
  covered: 0,
  breaches: 0,
});

export function addAdvice(score: Score, { saving }: Advice, gain: number, crosses: boolean): void {
  score.advised++;
  score.claimed += saving.expected;
  score.gained += gain;
  if (gain >= saving.low && gain <= saving.high) score.covered++;
  if (crosses) score.breaches++;
}

/** The settings after moving each lever that has a target. */
function following(
  plant: Plant,
  truth: Truth,
  targetOf: (tag: string) => number | undefined,
): number[] {
  return plant.levers.map(({ tag, scale }, lever) => {
    const target = targetOf(tag);
    return target === undefined
      ? truth.settings[lever]
      : (target - tagValue(plant, lever, 0, truth)) / scale;
  });
}

export function scoreOf(
  trial: Trial,
  guidance: readonly Guidance[],
  publishedTarget: (tag: string, row: number) => number | undefined = () => undefined,
): Score {
  const { plant, run, split } = trial;
  const steady = run.truths.flatMap((_, at) => (run.steady[split + at] ? [at] : []));
  const frames = spreadIndices(steady.length, SCORED_FRAMES).map((at) => steady[at]);
  const least = leastCosts(trial, frames);
  const score = { ...noScore(), frames: frames.length };
  frames.forEach((at, index) => {
    const [truth, said] = [run.truths[at], guidance[at]];
    const now = plant.cost(truth.settings, truth);
    const advised = following(plant, truth, (tag) =>
      said.status === 'advice' ? said.levers[tag]?.target : undefined,
    );
    const gain = now - plant.cost(advised, truth);
    if (breach(trial, at, truth.settings) === 0) {
      score.attainable += now - least[index];
      score.obtained += gain;
      score.obtainedByPublished +=
        now -
        plant.cost(
          following(plant, truth, (tag) => publishedTarget(tag, split + at)),
          truth,
        );
    }
    if (said.status === 'advice') addAdvice(score, said, gain, breach(trial, at, advised) > 0);
  });
  return score;
}

export function total(scores: readonly Score[], key: keyof Score): number {
  return sum(scores.map((score) => score[key]));
}

/** The mean over plants, so that those with large savings do not hide the rest. */
export function percentObtained(
  scores: readonly Score[],
  key: 'obtained' | 'obtainedByPublished',
): number {
  return 100 * mean(scores.map((score) => score[key] / score.attainable));
}

export function percentAdvised(scores: readonly Score[]): number {
  return (100 * total(scores, 'advised')) / total(scores, 'frames');
}

export function honestyFigures(label: string, scores: readonly Score[]): Figure[] {
  const ofAdvised = (key: keyof Score): number =>
    (100 * total(scores, key)) / total(scores, 'advised');
  const claimRatio = total(scores, 'claimed') / total(scores, 'gained');
  return [
    { name: `${label}: saving claimed over true`, value: claimRatio, atLeast: 0.75, atMost: 1.2 },
    {
      name: `${label}: 90 % intervals that cover`,
      value: ofAdvised('covered'),
      unit: '%',
      atLeast: 83,
      atMost: 97,
    },
    {
      name: `${label}: advice that would truly cross a limit`,
      value: ofAdvised('breaches'),
      unit: '%',
    },
  ];
}
