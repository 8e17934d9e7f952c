// Advice through import, train and replay, so with steady-state detection, on plants of another
// build than those that the method was made on.
import type { Figure } from '../figure.js';
import { throughCommands } from '../support/advice-commands.js';
import {
  honestyFigures,
  percentAdvised,
  percentObtained,
  type Score,
} from '../support/advice-score.js';
import { DESIGNS, type Design, HABITS, runStepped } from '../support/stepped-plants.js';
import { steppedScore } from '../support/stepped-score.js';

const FIRST_SEED = 900;
const TEST_DAYS = 10;

/** Each design under each kind of habit. */
async function scoresFor(designs: readonly Design[], days: number): Promise<Score[]> {
  const scores: Score[] = [];
  for (const design of designs) {
    for (const habits of HABITS) {
      const seed = FIRST_SEED + scores.length;
      const { table, truths } = runStepped(design, habits, seed, days + TEST_DAYS);
      const asset = { sample: '1m', benchmark: design.benchmark };
      const { guidance } = await throughCommands(asset, table, days * 1440);
      scores.push(steppedScore(design, truths, guidance));
    }
  }
  return scores;
}

export default async function adviceCommands(): Promise<Figure[]> {
  const [full, month] = [await scoresFor(DESIGNS, 115), await scoresFor(DESIGNS, 30)];
  const idle = await scoresFor(
    DESIGNS.map((design) => ({ ...design, cost: () => 0 })),
    115,
  );
  const obtained = (label: string, scores: readonly Score[], atLeast: number): Figure => ({
    name: `${label}: attainable saving obtained`,
    value: percentObtained(scores, 'obtained'),
    unit: '%',
    atLeast,
  });
  return [
    obtained('115 days', full, 85),
    { name: '115 days: steady frames with advice', value: percentAdvised(full), unit: '%' },
    ...honestyFigures('115 days', full),
    obtained('30 days', month, 0),
    {
      name: 'levers that do nothing: steady frames with advice',
      value: percentAdvised(idle),
      unit: '%',
      atMost: 2,
    },
  ];
}
