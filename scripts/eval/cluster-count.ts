// How often the stability search, with its defaults, finds the true number of clusters.
import { DEFAULT_SEARCH, stabilityByK, stableK } from '../../src/numerics/cluster-stability.js';
import { seededRandom } from '../../src/numerics/random.js';
import type { Figure } from '../figure.js';
import { mixture } from '../support/mixtures.js';

const MIXTURES = 200;

export default async function clusterCount(): Promise<Figure[]> {
  let found = 0;
  let foundByHighest = 0;
  for (let seed = 0; seed < MIXTURES; seed++) {
    const random = seededRandom(seed);
    const clusters = 3 + (seed % 4);
    const dimensions = 2 + (seed % 7);
    const separation = 4 + 4 * random();
    const values = mixture({ clusters, dimensions, points: 400, separation }, random);
    const stability = stabilityByK(values, dimensions, DEFAULT_SEARCH, random);
    const highest = stability.reduce((a, b) => (b.agreement > a.agreement ? b : a));
    if (stableK(stability) === clusters) found++;
    if (highest.k === clusters) foundByHighest++;
  }
  return [
    { name: 'true k found', value: (100 * found) / MIXTURES, unit: '%', atLeast: 85 },
    { name: 'by the highest index alone', value: (100 * foundByHighest) / MIXTURES, unit: '%' },
  ];
}
