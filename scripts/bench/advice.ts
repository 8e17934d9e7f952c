// Training and guiding on the heaviest simulated plant: eight levers, and a limit that they move.
import type { Figure } from '../figure.js';
import { guideThrough, trainOn, trialOf } from '../support/advice-score.js';
import { plantOf } from '../support/plant-family.js';

function timed<Result>(work: () => Result): { result: Result; cpuSeconds: number } {
  const began = process.cpuUsage();
  const result = work();
  const { user, system } = process.cpuUsage(began);
  return { result, cpuSeconds: (user + system) / 1e6 };
}

export default async function advice(): Promise<Figure[]> {
  let seed = 0;
  while (plantOf(seed).levers.length < 8 || !plantOf(seed).nox) seed++;
  const trial = trialOf(seed, 115);
  const usual = timed(() => trainOn(trial));
  const guiding = timed(() => guideThrough(trial, usual.result).length);
  const longTrial = trialOf(seed, 1150);
  const long = timed(() => trainOn(longTrial));
  return [
    { name: 'training on 115 days', value: usual.cpuSeconds, unit: 's of CPU', atMost: 10 },
    {
      name: 'on ten times the history',
      value: long.cpuSeconds / usual.cpuSeconds,
      unit: 'times as long',
      atMost: 10,
    },
    {
      name: 'guiding',
      value: Math.round(guiding.result / guiding.cpuSeconds),
      unit: 'frames a second of CPU',
    },
  ];
}
