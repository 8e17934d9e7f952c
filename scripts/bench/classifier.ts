// CPU time of `train` and `replay`, start-up included, beside scikit-learn's grid search alone.
import { seededRandom } from '../../src/numerics/random.js';
import type { Figure } from '../figure.js';
import {
  clumpedCases,
  percentRight,
  runClassifier,
  runGridSearch,
} from '../support/classifier-runs.js';

const TAGS = 27;
const TESTED = 5000;
const SIZES = [
  { rows: 30, mostSeconds: 1, hasPeer: true },
  { rows: 1500, mostSeconds: 30, hasPeer: true },
  { rows: 15_000, mostSeconds: 60, hasPeer: false },
];

export default async function measure(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const { rows, mostSeconds, hasPeer } of SIZES) {
    const cases = clumpedCases(rows + TESTED, TAGS, seededRandom(1));
    const split = { learned: cases.slice(0, rows), tested: cases.slice(rows) };
    const { training, replay, answers } = await runClassifier(split);
    const name = `${rows} rows of ${TAGS} tags`;
    figures.push(
      { name: `${name}: training`, value: training.cpuSeconds, unit: 's', atMost: mostSeconds },
      { name: `${name}: its memory`, value: training.peakMegabytes, unit: 'MB', atMost: 400 },
      {
        name: `${name}: a replayed estimate`,
        value: (1000 * replay.cpuSeconds) / TESTED,
        unit: 'ms',
        atMost: 1,
      },
      {
        name: `${name}: accuracy`,
        value: percentRight(
          answers.map((each) => each.class),
          split.tested,
        ),
        unit: '%',
      },
    );
    if (!hasPeer) continue;
    const [peer] = runGridSearch([split]);
    figures.push(
      { name: `${name}: the peer's training`, value: peer.cpuSeconds, unit: 's' },
      { name: `${name}: the peer's estimate`, value: peer.estimateMs, unit: 'ms' },
      {
        name: `${name}: the peer's accuracy`,
        value: percentRight(peer.labels, split.tested),
        unit: '%',
      },
    );
  }
  return figures;
}
