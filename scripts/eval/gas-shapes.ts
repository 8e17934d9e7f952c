// The adaptive gas, the classic gas and DBSCAN on the published shapes and on a stream that drifts.
// Each is judged on fresh points: by its distance to them, and by how many points off the shape lie
// farther than 99 % of those do. DBSCAN's model is its core points.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { GasHierarchy, HIERARCHY_DEFAULTS } from '../../src/numerics/gas-hierarchy.js';
import { gaussian, type Random, seededRandom } from '../../src/numerics/random.js';
import { mean, quantile } from '../../src/numerics/summary-statistics.js';
import type { Figure } from '../figure.js';
import { percentOf } from '../support/monitor-runs.js';

const SEEDS = [1, 2, 3, 4, 5];
const NOISE = 0.05;
const INPUTS = 20_000;
const TEST_POINTS = 1000;
/** Points off the shape are drawn evenly from the box that reaches this far around one on it. */
const OFF_SHAPE = 1;

interface Shape {
  readonly name: string;
  readonly count: number;
  /** Both arguments are from 0 to 1. */
  at(along: number, time: number): number[];
}

interface Sample {
  readonly training: number[][];
  readonly on: number[][];
  readonly off: number[][];
}

interface Model {
  readonly size: number;
  readonly cpuMs: number;
  distanceTo(point: number[]): number;
}

const cosine = (x: number, lift: number): number[] => [x, Math.cos(x) + lift];
const helix = (z: number): number[] => [2 * Math.sin(z), 2 * Math.cos(z), z];
const SHAPES: Shape[] = [
  { name: 'Cosine', count: 2000, at: (along) => cosine(3 * Math.PI * along, 0) },
  { name: 'Helix', count: 10_000, at: (along) => helix(4 * Math.PI * along) },
  {
    name: 'Drifting cosine',
    count: INPUTS,
    at: (along, time) => cosine(3 * Math.PI * along, 2 * time),
  },
];

export default async function measure(): Promise<Figure[]> {
  return SHAPES.flatMap((shape) => {
    const samples = SEEDS.map((seed) => sampleOf(shape, seededRandom(seed)));
    return [
      ...figuresOf(
        `${shape.name}, adaptive gas`,
        samples,
        samples.map((sample) => gasOf(sample, true)),
      ),
      ...figuresOf(
        `${shape.name}, classic gas`,
        samples,
        samples.map((sample) => gasOf(sample, false)),
      ),
      ...figuresOf(`${shape.name}, DBSCAN`, samples, dbscansOf(samples)),
    ];
  });
}

function sampleOf({ count, at }: Shape, random: Random): Sample {
  const draw = (time: number): number[] =>
    at(random(), time).map((value) => value + NOISE * gaussian(random));
  const on = Array.from({ length: TEST_POINTS }, () => draw(1));
  return {
    training: Array.from({ length: count }, (_, row) => draw(row / count)),
    on,
    off: on.map((point) => point.map((value) => value + OFF_SHAPE * (2 * random() - 1))),
  };
}

function gasOf({ training }: Sample, adaptive: boolean): Model {
  const points = training.map((point) => Float64Array.from(point));
  const before = process.cpuUsage();
  const gas = new GasHierarchy(points[0].length, { ...HIERARCHY_DEFAULTS, adaptive });
  for (let input = 0; input < INPUTS; input++) gas.learn(points[input % points.length]);
  const { user, system } = process.cpuUsage(before);
  return {
    size: gas.units,
    cpuMs: (user + system) / 1000,
    distanceTo: (point) => Math.sqrt(gas.nearest(Float64Array.from(point)).winnerDistance),
  };
}

function dbscansOf(samples: readonly Sample[]): Model[] {
  const python = process.env.TRIMTAB_PYTHON;
  if (!python) throw new Error('Set TRIMTAB_PYTHON to a Python that has scikit-learn');
  const script = fileURLToPath(new URL('../support/gas-dbscan.py', import.meta.url));
  const input = JSON.stringify(samples.map(({ training }) => training));
  const env = { ...process.env, OMP_NUM_THREADS: '1' };
  const printed = execFileSync(python, [script], { input, env, encoding: 'utf8', maxBuffer: 1e8 });
  const fits: { cores: number[][]; cpuMs: number }[] = JSON.parse(printed);
  return fits.map(({ cores, cpuMs }) => ({
    size: cores.length,
    cpuMs,
    distanceTo(point) {
      let nearest = Infinity;
      for (const core of cores) {
        let squares = 0;
        for (let axis = 0; axis < core.length; axis++) squares += (core[axis] - point[axis]) ** 2;
        nearest = Math.min(nearest, squares);
      }
      return Math.sqrt(nearest);
    },
  }));
}

function figuresOf(name: string, samples: readonly Sample[], models: readonly Model[]): Figure[] {
  const distances = models.map((model, at) => samples[at].on.map(model.distanceTo));
  const caught = models.map((model, at) => {
    const limit = quantile(distances[at], 0.99);
    return percentOf(samples[at].off, (point) => model.distanceTo(point) > limit);
  });
  return [
    { name: `${name}: mean distance`, value: mean(distances.flat()) },
    { name: `${name}: points off the shape caught`, value: mean(caught), unit: '%' },
    { name: `${name}: points kept`, value: Math.round(mean(models.map(({ size }) => size))) },
    { name: `${name}: fitting`, value: mean(models.map(({ cpuMs }) => cpuMs)), unit: 'ms' },
  ];
}
