// CPU time of the steady-state and frozen-sensor detectors, and of the simulated steam unit.
import { FrozenDetector, findFrozen } from '../../src/analytics/frozen/index.js';
import { SteadyDetector, trainSteady } from '../../src/analytics/steady/index.js';
import { seededRandom } from '../../src/numerics/random.js';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';
import type { Figure } from '../figure.js';

const ROWS = 165_016;
const MINUTE_MS = 60_000;

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export default async function benchmarkSteady(): Promise<Figure[]> {
  return [...trainingFigures(), ...[10, 600, 36_000].map(steadyFrameFigure), frozenFrameFigure()];
}

function trainingFigures(): Figure[] {
  const timesMs = Float64Array.from({ length: ROWS }, (_, row) => row * MINUTE_MS);
  const columns = new Map(STEAM_UNIT_TAGS.map(({ name }) => [name, new Float64Array(ROWS)]));
  const unit = new SteamUnit(1, 0);
  const simulateMs = cpuMs(() => {
    for (let row = 0; row < ROWS; row++) {
      unit.advanceTo(timesMs[row]);
      for (const [tag, column] of columns) column[row] = unit.read(tag);
    }
  });
  const usable = new Uint8Array(ROWS).fill(1);
  const history = { table: { timesMs, columns }, usable, sampleMs: MINUTE_MS };
  const tags = [{ tag: 'load', maxStdDev: 'auto' }] as const;
  const steadyMs = cpuMs(() => trainSteady({ windowMs: 10 * MINUTE_MS, tags }, history));
  const frozenMs = cpuMs(() => findFrozen([...columns.keys()], history));
  return [
    { name: `simulate ${ROWS} minutes`, value: simulateMs, unit: 'ms', atMost: 1000 },
    { name: 'train steady state on one of their tags', value: steadyMs, unit: 'ms' },
    { name: `find frozen stretches in their ${columns.size} tags`, value: frozenMs, unit: 'ms' },
  ];
}

function steadyFrameFigure(windowFrames: number): Figure {
  const frames = 1_000_000;
  const random = seededRandom(1);
  const detector = new SteadyDetector(
    { windowMs: windowFrames * 1000, tags: [{ tag: 'load', maxStdDev: 'auto' }] },
    undefined,
    { slotOf: () => 0, sampleMs: 1000 },
  );
  const values = new Float64Array(1);
  const spentMs = cpuMs(() => {
    for (let frame = 0; frame < frames; frame++) {
      values[0] = 200 + random();
      detector.step(frame * 1000, values);
    }
  });
  const name = `steady state learned online, a frame with a window of ${windowFrames}`;
  return { name, value: (1000 * spentMs) / frames, unit: 'µs' };
}

function frozenFrameFigure(): Figure {
  const frames = 2000;
  const random = seededRandom(1);
  const tags = Array.from({ length: 6000 }, (_, slot) => String(slot));
  const detector = new FrozenDetector(tags, undefined, { slotOf: Number, sampleMs: 1000 });
  const stream = Float64Array.from({ length: tags.length + frames }, () => 200 + random());
  const spentMs = cpuMs(() => {
    for (let frame = 0; frame < frames; frame++) {
      detector.step(frame * 1000, stream.subarray(frame, frame + tags.length));
    }
  });
  return {
    name: 'frozen sensors, a frame of 6,000 moving tags',
    value: spentMs / frames,
    unit: 'ms',
  };
}
