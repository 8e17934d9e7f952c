// Simulated load changes whose every frame is known to be settled or ramping, and their scoring.
import { SteadyDetector, trainSteady } from '../../src/analytics/steady/index.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';

export interface LoadChanges {
  readonly sampleMs: number;
  readonly windowFrames: number;
  /** The standard deviations of independent noise and of correlated noise. */
  readonly white: number;
  readonly correlated: number;
  /** The correlated noise's correlation from one frame to the next. */
  readonly correlation: number;
  /** The step of the reading, or 0. */
  readonly quantum: number;
  /** The least and most that a ramp moves in one frame. */
  readonly rampPerFrame: readonly [number, number];
  /** The least and most that a ramp, and a hold, last, in windows. */
  readonly rampWindows: readonly [number, number];
  readonly holdWindows: readonly [number, number];
}

export interface LoadSeries {
  readonly timesMs: Float64Array;
  readonly load: Float64Array;
  /** Frames since the true load last moved: 0 while it ramps. */
  readonly framesAtRest: Int32Array;
}

export interface Shares {
  /** Of frames whose whole window lies in a hold, the share called steady. */
  readonly settled: number;
  /** Of frames in which the true load moved, from a ramp's first on, the share called steady. */
  readonly ramping: number;
}

export function simulateLoad(plant: LoadChanges, frames: number, seed: number): LoadSeries {
  const random = seededRandom(seed);
  const between = ([least, most]: readonly [number, number]): number =>
    least + (most - least) * random();
  const load = new Float64Array(frames);
  const framesAtRest = new Int32Array(frames);
  const kick = plant.correlated * Math.sqrt(1 - plant.correlation ** 2);
  let wander = plant.correlated * gaussian(random);
  let level = 1000;
  let atRest = 0;
  for (let frame = 0, isRamp = random() < 0.5; frame < frames; isRamp = !isRamp) {
    const windows = between(isRamp ? plant.rampWindows : plant.holdWindows);
    const end = Math.min(frames, frame + Math.round(windows * plant.windowFrames));
    const rate = isRamp ? between(plant.rampPerFrame) * (level > 1000 ? -1 : 1) : 0;
    for (; frame < end; frame++) {
      level += rate;
      wander = plant.correlation * wander + kick * gaussian(random);
      const value = level + wander + plant.white * gaussian(random);
      load[frame] = plant.quantum ? plant.quantum * Math.round(value / plant.quantum) : value;
      atRest = isRamp ? 0 : atRest + 1;
      framesAtRest[frame] = atRest;
    }
  }
  const timesMs = load.map((_, frame) => 1_800_000_000_000 + frame * plant.sampleMs);
  return { timesMs, load, framesAtRest };
}

/** Judges `windows` of load from a cold start; a model is trained on as much from another seed. */
export function scoreLoadChanges(
  plant: LoadChanges,
  { windows, seed, isTrained }: { windows: number; seed: number; isTrained: boolean },
): Shares {
  const { sampleMs, windowFrames } = plant;
  const frames = windows * windowFrames;
  const tags = [{ tag: 'load', maxStdDev: 'auto' }] as const;
  const settings = { windowMs: windowFrames * sampleMs, tags };
  const past = simulateLoad(plant, frames, seed + 1000);
  const table = { timesMs: past.timesMs, columns: new Map([['load', past.load]]) };
  const usable = new Uint8Array(frames).fill(1);
  const model = isTrained ? trainSteady(settings, { table, usable, sampleMs }) : undefined;

  const detector = new SteadyDetector(settings, model, { slotOf: () => 0, sampleMs });
  const { timesMs, load, framesAtRest } = simulateLoad(plant, frames, seed);
  const steady = Array.from(timesMs, (timeMs, i) => detector.step(timeMs, load.subarray(i, i + 1)));
  const shareSteady = (counts: (atRest: number) => boolean): number => {
    const counted = steady.filter((_, i) => counts(framesAtRest[i]));
    return counted.filter(Boolean).length / counted.length;
  };
  return {
    settled: shareSteady((atRest) => atRest >= windowFrames),
    ramping: shareSteady((atRest) => atRest === 0),
  };
}

const NONE = { white: 0, correlated: 0, correlation: 0, quantum: 0 };

/** Each has a standard deviation of about 1, or none. */
export const NOISES = {
  white: { ...NONE, white: 1 },
  'correlated 0.7': { ...NONE, correlated: 1, correlation: 0.7 },
  'correlated 0.95': { ...NONE, correlated: 1, correlation: 0.95 },
  'white on a slow wander': { ...NONE, white: 0.6, correlated: 0.8, correlation: 0.98 },
  quantised: { ...NONE, white: 0.9, quantum: 1.5 },
  'coarsely quantised': { ...NONE, white: 0.3, quantum: 2 },
  'noise-free': NONE,
} as const;

export const WINDOWS = [
  { windowFrames: 5, sampleMs: 600_000 },
  { windowFrames: 10, sampleMs: 60_000 },
  { windowFrames: 30, sampleMs: 10_000 },
  { windowFrames: 60, sampleMs: 1000 },
] as const;

/** Ramping for a quarter of the time, for two thirds, and with a corner in most windows. */
export const SCHEDULES = {
  'mostly holding': { rampWindows: [2, 6], holdWindows: [6, 18] },
  'mostly ramping': { rampWindows: [3, 9], holdWindows: [2, 4] },
  restless: { rampWindows: [1, 2], holdWindows: [1.5, 3] },
} as const;

/** How far a ramp moves in one window, in standard deviations of the noise. */
export const RAMP_RISES = { steep: [40, 120], moderate: [15, 40], gentle: [6, 15] } as const;

/** A plant for each kind of noise and each window. */
export function loadChangeFamily(
  [least, most]: readonly [number, number],
  schedule: Pick<LoadChanges, 'rampWindows' | 'holdWindows'>,
): { name: string; plant: LoadChanges }[] {
  return Object.entries(NOISES).flatMap(([noiseName, noise]) =>
    WINDOWS.map((window) => ({
      name: `${noiseName}, ${window.windowFrames} frames`,
      plant: {
        ...noise,
        ...schedule,
        ...window,
        rampPerFrame: [least / window.windowFrames, most / window.windowFrames] as const,
      },
    })),
  );
}
