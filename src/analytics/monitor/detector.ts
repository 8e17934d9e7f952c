import { regimeFor } from './acceptance.js';
import { Episode, type EpisodeState } from './episode.js';
import type { NormalModel } from './normal-model.js';
import { NormalSpace } from './normal-space.js';
import { followFrames } from './pace.js';
import { Regime, type RegimeState } from './regime.js';
import { reachedAfter } from './tracks.js';

/** Learning resumes this many windows after an episode, so a fault at the limit is not learned. */
const CALM_WINDOWS = 2;
/** A gap of this many windows empties them. */
const GAP_WINDOWS = 10;
/** The gas is shown this many frames in each time constant, at this pace, to follow about as fast. */
const GAS_INPUTS = 180;
const GAS_PACE = 1 / 12;
const LAG_RATE = 0.015;
const MOST_ACCEPTED = 3;

/** What has been learned and seen since training. */
export interface DetectorState {
  readonly drift: number[];
  readonly lag: number[];
  readonly recent: number[];
  readonly before: number[];
  readonly jumps: number[];
  readonly regimes: RegimeState[];
  readonly nearest: number;
  readonly episode?: EpisodeState;
  readonly learnedFrames: number;
  readonly calmIn: number;
  readonly reached: number;
  readonly lastMs?: number;
}

/** Scores frames against normal operation, and learns from those that are familiar. */
export class Detector {
  readonly space: NormalSpace;
  /** What each axis has drifted by in every mode alike, in scales. */
  readonly drift: Float64Array;
  /** How far each axis moved as the last episode began, in standard deviations of its noise. */
  readonly jumps: Float64Array;
  /** The regime that fitted the last frame best. */
  nearest: Regime;
  /** How far `drift` is behind. The gas is not shown that part, or its units would drift apart. */
  readonly #lag: Float64Array;
  /** The residual's moving mean, with no ceiling. */
  readonly #recent: Float64Array;
  /** The moving mean of the points, up to the last frame. */
  readonly #before: Float64Array;
  readonly #point: Float64Array;
  readonly #scratch: Float64Array;
  #regimes: Regime[];
  #episode: Episode | undefined;
  #learnedFrames: number;
  #calmIn: number;
  /** See `reachedAfter`. */
  #reached: number;
  #lastMs: number | undefined;

  constructor(model: NormalModel, state?: DetectorState) {
    const size = model.axes.length;
    this.space = new NormalSpace(model);
    this.drift = Float64Array.from(state?.drift ?? new Float64Array(size));
    this.#lag = Float64Array.from(state?.lag ?? new Float64Array(size));
    this.#recent = Float64Array.from(state?.recent ?? new Float64Array(size));
    this.#before = Float64Array.from(state?.before ?? new Float64Array(size));
    this.jumps = Float64Array.from(state?.jumps ?? new Float64Array(size));
    this.#point = new Float64Array(size);
    this.#scratch = new Float64Array(size);
    this.#regimes = (state?.regimes ?? [undefined]).map((saved) => new Regime(this.space, saved));
    this.nearest = this.#regimes[state?.nearest ?? 0];
    this.#episode = state?.episode && new Episode(size, state.episode);
    this.#learnedFrames = state?.learnedFrames ?? 0;
    this.#calmIn = state?.calmIn ?? 0;
    this.#reached = state?.reached ?? 0;
    this.#lastMs = state?.lastMs;
  }

  get isUnfamiliar(): boolean {
    return this.#episode !== undefined;
  }

  /** How far an axis has lately been above what is expected, in standard deviations. */
  standingOf(axis: number): number {
    return this.#recent[axis] / this.space.axes[axis].spread;
  }

  /** Returns the score, or undefined if most tags have no value. `slots` is by axis. */
  step(timeMs: number, values: Float64Array, slots: readonly number[]): number | undefined {
    const { space, drift } = this;
    const point = this.#point;
    const { windowFrames } = space.yardstick;
    let missing = 0;
    for (let axis = 0; axis < point.length; axis++) {
      point[axis] = space.scaled(axis, values[slots[axis]]) - drift[axis];
      if (Number.isNaN(point[axis])) missing++;
    }
    if (missing > point.length / 2) return undefined;
    const sinceMs = timeMs - (this.#lastMs ?? Infinity);
    const isAfterGap = sinceMs < 0 || sinceMs > GAP_WINDOWS * windowFrames * space.stepMs;
    if (isAfterGap) this.#emptyWindows();
    this.#lastMs = timeMs;

    let score = Infinity;
    for (const regime of this.#regimes) {
      const candidate = regime.score(point, this.#reached);
      if (candidate >= score) continue;
      score = candidate;
      this.nearest = regime;
    }
    const { residual } = this.nearest;
    for (let axis = 0; axis < point.length; axis++) {
      this.#recent[axis] += (residual[axis] - this.#recent[axis]) / windowFrames;
    }
    if (missing > 0) this.#fillInPoint();
    if (isAfterGap) this.#before.set(point);
    if (score > 1) {
      this.#episode ??= new Episode(point.length);
      this.#noteJumps(this.#episode.add(point));
      this.#calmIn = CALM_WINDOWS * windowFrames;
    } else {
      this.#episode = undefined;
    }
    for (let axis = 0; axis < point.length; axis++) {
      this.#before[axis] += (point[axis] - this.#before[axis]) / windowFrames;
    }
    return score;
  }

  /** Learns the last frame, unless it was unfamiliar or closely follows one that was. */
  learn(): void {
    if (this.#episode) return;
    if (this.#calmIn > 0) {
      this.#calmIn--;
      return;
    }
    const { space, drift, nearest } = this;
    const follow = followFrames(space.stepMs, space.trainedFrames + this.#learnedFrames++);
    this.#reached = reachedAfter(this.#reached, nearest.beyond, space.stepMs);
    // Only what the other tags do not explain is drift: a change of load leaves it alone.
    const { diagonal } = space.yardstick.lasting;
    for (let axis = 0; axis < drift.length; axis++) {
      drift[axis] += nearest.scorer.pull[axis] / diagonal[axis] / follow;
    }
    const lessons = Math.max(1, GAS_INPUTS / follow);
    if (this.#learnedFrames % Math.round((lessons * follow) / GAS_INPUTS) === 0) {
      this.#teachGas(lessons);
    }
  }

  /** Makes the present episode one more kind of normal. The oldest accepted one gives way. */
  accept(): boolean {
    if (!this.#episode) return false;
    this.nearest = regimeFor(this.#episode, this.jumps, this.nearest, this.space);
    const [trained, ...accepted] = this.#regimes;
    this.#regimes = [trained, ...[...accepted, this.nearest].slice(-MOST_ACCEPTED)];
    this.#episode = undefined;
    this.#recent.fill(0);
    return true;
  }

  save(): DetectorState {
    return {
      drift: Array.from(this.drift),
      lag: Array.from(this.#lag),
      recent: Array.from(this.#recent),
      before: Array.from(this.#before),
      jumps: Array.from(this.jumps),
      regimes: this.#regimes.map((regime) => regime.save()),
      nearest: this.#regimes.indexOf(this.nearest),
      episode: this.#episode?.save(),
      learnedFrames: this.#learnedFrames,
      calmIn: this.#calmIn,
      reached: this.#reached,
      lastMs: this.#lastMs,
    };
  }

  /** A fault may take a few frames to show its size, and one near the limit comes and goes. */
  #noteJumps(frames: number): void {
    const { jumps, space } = this;
    if (frames === 1 && this.#calmIn === 0) jumps.fill(0);
    if (frames > space.yardstick.windowFrames) return;
    space.axes.forEach(({ noise, spread }, axis) => {
      const jump = (this.#point[axis] - this.#before[axis]) / (noise || spread);
      if (Math.abs(jump) > Math.abs(jumps[axis])) jumps[axis] = jump;
    });
  }

  /** `lessons` is above 1 where frames are too rare for the gas to be shown enough of them. */
  #teachGas(lessons: number): void {
    const { offset, scorer, point: judged } = this.nearest;
    const { lasting } = this.space.yardstick;
    const [point, lag, lagPull] = [this.#point, this.#lag, this.#scratch];
    lasting.measure(lag, lagPull);
    for (let axis = 0; axis < point.length; axis++) {
      lag[axis] +=
        (lessons * LAG_RATE * (scorer.pull[axis] - lagPull[axis])) / lasting.diagonal[axis];
      const position = Number.isNaN(judged[axis]) ? point[axis] - offset[axis] : judged[axis];
      point[axis] = position - lag[axis];
    }
    this.space.gas.learn(point, lessons * GAS_PACE);
  }

  #fillInPoint(): void {
    const { point, residual, offset } = this.nearest;
    // The space holds what the last regime expected.
    if (this.nearest !== this.#regimes.at(-1)) this.space.residualOf(point, residual);
    for (let axis = 0; axis < point.length; axis++) {
      if (!Number.isNaN(point[axis])) continue;
      this.#point[axis] = this.space.expected[axis] + residual[axis] + offset[axis];
    }
  }

  #emptyWindows(): void {
    for (const { scorer } of this.#regimes) scorer.reset();
    this.#recent.fill(0);
    this.#episode = undefined;
  }
}
