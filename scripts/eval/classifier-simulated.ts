// Cases without end, so that accuracy and calibration can be measured closely.
import { gaussian, type Random, seededRandom } from '../../src/numerics/random.js';
import type { Figure } from '../figure.js';
import { type Case, clumpedCases, compareOn } from '../support/classifier-runs.js';

const SEEDS = [1, 2, 3, 4, 5];
const TESTED = 1000;
const RUN_FRAMES = 25;

/** Each run has an offset of its own, by which a model could know it and learn nothing. */
function inRuns(count: number, random: Random): Case[] {
  return clumpedCases(count / RUN_FRAMES, 8, random).flatMap(({ inputs, label }) =>
    Array.from({ length: RUN_FRAMES }, () => ({
      inputs: inputs.map((value) => value + 0.3 * gaussian(random)),
      label,
    })),
  );
}

const KINDS: readonly [
  name: string,
  learned: number,
  make: (count: number, random: Random) => Case[],
][] = [
  ['30 cases', 30, (count, random) => clumpedCases(count, 6, random)],
  ['300 cases', 300, (count, random) => clumpedCases(count, 12, random)],
  [
    '300 cases of skewed inputs',
    300,
    (count, random) =>
      clumpedCases(count, 12, random).map(({ inputs, label }) => ({
        inputs: inputs.map((value) => Math.exp(value / 2)),
        label,
      })),
  ],
  [`40 runs of ${RUN_FRAMES} frames`, 1000, inRuns],
];

export default async function measure(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, learnedCount, make] of KINDS) {
    const splits = SEEDS.map((seed) => {
      const cases = make(learnedCount + TESTED, seededRandom(seed));
      return { learned: cases.slice(0, learnedCount), tested: cases.slice(learnedCount) };
    });
    figures.push(...(await compareOn(name, splits, { isTarget: false })));
  }
  return figures;
}
