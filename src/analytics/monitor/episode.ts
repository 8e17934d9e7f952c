/** Accepting an episode takes its level over about this many of its latest frames. */
const MEMORY_FRAMES = 30;

export interface EpisodeState {
  readonly frames: number;
  readonly level: number[];
  readonly last: number[];
  readonly jitter: number[];
}

/** Where the plant has lately been during a spell of unfamiliar operation, and how noisily. */
export class Episode {
  readonly level: number[];
  /** Half the mean squared step of each axis, which estimates the variance of its noise. */
  readonly jitter: number[];
  readonly #last: number[];
  #frames: number;

  constructor(size: number, state?: EpisodeState) {
    const copy = (saved?: number[]): number[] => saved?.slice() ?? new Array(size).fill(0);
    this.#frames = state?.frames ?? 0;
    this.level = copy(state?.level);
    this.jitter = copy(state?.jitter);
    this.#last = copy(state?.last);
  }

  /** Returns how many frames it has lasted. */
  add(point: Float64Array): number {
    const frames = Math.min(MEMORY_FRAMES, ++this.#frames);
    for (let axis = 0; axis < point.length; axis++) {
      this.level[axis] += (point[axis] - this.level[axis]) / frames;
      const halfStep = (point[axis] - this.#last[axis]) ** 2 / 2;
      if (frames > 1) this.jitter[axis] += (halfStep - this.jitter[axis]) / (frames - 1);
      this.#last[axis] = point[axis];
    }
    return this.#frames;
  }

  save(): EpisodeState {
    const [level, last, jitter] = [this.level, this.#last, this.jitter].map((all) => all.slice());
    return { frames: this.#frames, level, last, jitter };
  }
}
