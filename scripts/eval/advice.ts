// Advice on simulated plants, against their true responses. None of these seeds, and none of the
// shapes of the second half, was used while the method was made.
import type { Figure } from '../figure.js';
import {
  guideThrough,
  honestyFigures,
  percentAdvised,
  percentObtained,
  type Score,
  scoreOf,
  total,
  trainOn,
  trialOf,
} from '../support/advice-score.js';
import type { PlantKind } from '../support/plant-family.js';
import { publishedTargets } from '../support/published-method.js';

const FIRST_SEED = 5000;
const PLANTS = 24;
const FULL_DAYS = 115;

function scoresFor(days: number, { idle }: PlantKind = {}): Score[] {
  return Array.from({ length: PLANTS }, (_, at) => {
    const trial = trialOf(FIRST_SEED + at, days, { idle, unseen: at >= PLANTS / 2 });
    const published = days === FULL_DAYS && !idle ? publishedTargets(trial) : undefined;
    return scoreOf(trial, guideThrough(trial, trainOn(trial)), published);
  });
}

function fullHistory(scores: readonly Score[]): Figure[] {
  const published = percentObtained(scores, 'obtainedByPublished');
  const obtained = (some: readonly Score[]): number => percentObtained(some, 'obtained');
  const label = `${FULL_DAYS} days`;
  const atLeast = Math.max(85, Math.min(95, Math.ceil(2 * published)));
  return [
    { name: `${label}: attainable saving obtained`, value: obtained(scores), unit: '%', atLeast },
    {
      name: `${label}: the same, on unseen shapes`,
      value: obtained(scores.slice(PLANTS / 2)),
      unit: '%',
    },
    {
      name: `${label}: the same, on the worst plant`,
      value: Math.min(...scores.map((score) => obtained([score]))),
      unit: '%',
    },
    { name: `${label}: the same, by the published method`, value: published, unit: '%' },
    { name: `${label}: steady frames with advice`, value: percentAdvised(scores), unit: '%' },
    ...honestyFigures(label, scores),
  ];
}

function shortHistory(days: number, advisedInFull: number): Figure[] {
  const scores = scoresFor(days);
  const label = `${days} days`;
  const claimRatio = total(scores, 'claimed') / total(scores, 'gained');
  return [
    {
      name: `${label}: steady frames with advice`,
      value: percentAdvised(scores),
      unit: '%',
      atMost: Math.ceil(advisedInFull),
    },
    {
      name: `${label}: attainable saving obtained`,
      value: percentObtained(scores, 'obtained'),
      unit: '%',
      atLeast: 0,
    },
    { name: `${label}: saving claimed over true`, value: claimRatio },
    {
      name: `${label}: plants that lose by following`,
      value: scores.filter(({ gained }) => gained < 0).length,
      atMost: 0,
    },
  ];
}

export default async function advice(): Promise<Figure[]> {
  const scores = scoresFor(FULL_DAYS);
  return [
    ...fullHistory(scores),
    ...[30, 7].flatMap((days) => shortHistory(days, percentAdvised(scores))),
    ...[FULL_DAYS, 7].map((days) => ({
      name: `${days} days, levers that do nothing: steady frames with advice`,
      value: percentAdvised(scoresFor(days, { idle: true })),
      unit: '%',
      atMost: 2,
    })),
  ];
}
