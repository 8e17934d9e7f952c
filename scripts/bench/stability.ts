// The stability search at the published size, beside scikit-learn on the same points and settings.
import { stabilityByK, stableK } from '../../src/numerics/cluster-stability.js';
import { seededRandom } from '../../src/numerics/random.js';
import { mean } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { mixture } from '../support/mixtures.js';
import { askScikitLearn } from '../support/scikit-learn.js';

const CONDITIONS = 37;
const SHAPE = { dimensions: 12, points: 2160 };
const SEARCH = { maxK: 10, bootstraps: 10, starts: 1 };

interface PeerSearch {
  readonly cpuSeconds: number;
  readonly fitSeconds: number;
  readonly agreements: number[][];
  readonly inertias: number[];
}

export default async function stability(): Promise<Figure[]> {
  const random = seededRandom(1);
  // From clusters that overlap, where K-Means is slowest, to ones well apart.
  const shapes = Array.from({ length: CONDITIONS }, (_, at) => ({
    ...SHAPE,
    clusters: 3 + (at % 4),
    separation: 2 + (at % 5),
  }));
  const sets = shapes.map((shape) => mixture(shape, random));
  const began = process.cpuUsage();
  const ours = sets.map((values) => stabilityByK(values, SHAPE.dimensions, SEARCH, random));
  const { user, system } = process.cpuUsage(began);
  const cpuSeconds = (user + system) / 1e6;
  const [peer] = askScikitLearn<PeerSearch>('stability', [
    { sets, dimensions: SHAPE.dimensions, ...SEARCH },
  ]);
  const peerKs = peer.agreements.map((row) =>
    stableK(row.map((agreement, at) => ({ k: at + 2, agreement }))),
  );
  const rightOnes = (ks: number[]): number =>
    ks.filter((k, at) => k === shapes[at].clusters).length;
  const inertiaRatios = ours.flat().map(({ inertia }, at) => inertia / peer.inertias[at]);
  return [
    { name: 'stability search', value: cpuSeconds, unit: 's of CPU' },
    { name: 'scikit-learn', value: peer.cpuSeconds, unit: 's of CPU' },
    { name: 'scikit-learn, its K-Means alone', value: peer.fitSeconds, unit: 's of CPU' },
    { name: 'times less CPU than scikit-learn', value: peer.cpuSeconds / cpuSeconds, atLeast: 3 },
    { name: 'times less CPU than its K-Means alone', value: peer.fitSeconds / cpuSeconds },
    { name: "inertia over scikit-learn's", value: mean(inertiaRatios), atMost: 1.01 },
    { name: `true k found, of ${CONDITIONS}`, value: rightOnes(ours.map(stableK)) },
    { name: `true k found by scikit-learn, of ${CONDITIONS}`, value: rightOnes(peerKs) },
  ];
}
