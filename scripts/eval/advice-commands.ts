// A few of the simulated plants again, through import, train and replay, so with steady-state detection.
import type { Figure } from '../figure.js';
import { throughCommands } from '../support/advice-commands.js';
import {
  honestyFigures,
  percentAdvised,
  percentObtained,
  type Score,
  scoreOf,
  trialOf,
} from '../support/advice-score.js';
import type { PlantKind } from '../support/plant-family.js';
import { writtenBenchmark } from '../support/plant-history.js';

const SEEDS = [7001, 7002, 7003, 7004, 7005, 7007];

async function scoresFor(seeds: readonly number[], kind: PlantKind): Promise<Score[]> {
  const scores: Score[] = [];
  for (const seed of seeds) {
    const trial = trialOf(seed, 115, kind);
    const asset = { sample: '1m', benchmark: writtenBenchmark(trial.plant) };
    const { guidance } = await throughCommands(asset, trial.run.table, trial.split);
    scores.push(scoreOf(trial, guidance));
  }
  return scores;
}

export default async function adviceCommands(): Promise<Figure[]> {
  const scores = await scoresFor(SEEDS, {});
  const idle = await scoresFor(SEEDS.slice(0, 3), { idle: true });
  return [
    {
      name: 'attainable saving obtained',
      value: percentObtained(scores, 'obtained'),
      unit: '%',
      atLeast: 85,
    },
    { name: 'steady frames with advice', value: percentAdvised(scores), unit: '%' },
    ...honestyFigures('through the commands', scores),
    {
      name: 'levers that do nothing: steady frames with advice',
      value: percentAdvised(idle),
      unit: '%',
      atMost: 2,
    },
  ];
}
