// Whitens series whose noise is the sum of a random walk, a wander that fades, and white noise.
// The innovations of a Kalman filter are uncorrelated, so least squares on them is generalised
// least squares. Times may be uneven, and in any one unit.

/** Variances are multiples of the white noise of an observation of weight 1. */
export interface DriftNoise {
  /** The random walk's variance per unit of time. */
  readonly walk: number;
  readonly wander: number;
  /** The time in which the wander fades to 1/e. */
  readonly fade: number;
}

/** Plain data, so that a filter can be saved. */
export interface DriftState {
  time: number | null;
  walkVariance: number;
  wanderVariance: number;
  covariance: number;
  /** For each series, the estimate of its walk and of its wander. */
  readonly walks: number[];
  readonly wanders: number[];
}

export function newDriftState(series: number): DriftState {
  const zeros = (): number[] => new Array(series).fill(0);
  return {
    time: null,
    walkVariance: 0,
    wanderVariance: 0,
    covariance: 0,
    walks: zeros(),
    wanders: zeros(),
  };
}

/**
 * Replaces one observation of each series with its standardised innovation, and returns the
 * innovations' variance. The first observation only sets the level, and gives zeros.
 */
export function whitenNext(
  noise: DriftNoise,
  state: DriftState,
  time: number,
  weight: number,
  observed: Float64Array,
): number {
  const { walks, wanders } = state;
  const elapsed = state.time === null ? undefined : Math.max(0, time - state.time);
  state.time = time;
  if (elapsed === undefined) {
    for (let at = 0; at < observed.length; at++) walks[at] = observed[at];
    state.walkVariance = noise.wander + 1 / weight;
    state.wanderVariance = noise.wander;
    state.covariance = -noise.wander;
    observed.fill(0);
    return 1;
  }
  const kept = Math.exp(-elapsed / noise.fade);
  const walk = state.walkVariance + noise.walk * elapsed;
  const wander = kept * kept * state.wanderVariance + (1 - kept * kept) * noise.wander;
  const covariance = kept * state.covariance;
  const variance = walk + wander + 2 * covariance + 1 / weight;
  const walkGain = (walk + covariance) / variance;
  const wanderGain = (wander + covariance) / variance;
  state.walkVariance = walk - walkGain * walkGain * variance;
  state.wanderVariance = wander - wanderGain * wanderGain * variance;
  state.covariance = covariance - walkGain * wanderGain * variance;
  const scale = 1 / Math.sqrt(variance);
  for (let at = 0; at < observed.length; at++) {
    const innovation = observed[at] - walks[at] - kept * wanders[at];
    walks[at] += walkGain * innovation;
    wanders[at] = kept * wanders[at] + wanderGain * innovation;
    observed[at] = innovation * scale;
  }
  return variance;
}

export interface Observations {
  readonly times: Float64Array;
  readonly weights: Float64Array;
}

export function whiten(
  noise: DriftNoise,
  { times, weights }: Observations,
  columns: readonly Float64Array[],
): { columns: Float64Array[]; logVariances: number } {
  const state = newDriftState(columns.length);
  const whitened = columns.map(() => new Float64Array(times.length));
  const row = new Float64Array(columns.length);
  let logVariances = 0;
  for (let i = 0; i < times.length; i++) {
    for (let at = 0; at < row.length; at++) row[at] = columns[at][i];
    logVariances += Math.log(whitenNext(noise, state, times[i], weights[i], row));
    for (let at = 0; at < row.length; at++) whitened[at][i] = row[at];
  }
  return { columns: whitened, logVariances };
}

/** The noise of greatest likelihood between `least` and `most`, by a pattern search. */
export function fitDriftNoise(
  observations: Observations,
  values: Float64Array,
  { start, least, most }: Record<'start' | 'least' | 'most', DriftNoise>,
): DriftNoise {
  const deviance = (noise: DriftNoise): number => {
    const { columns, logVariances } = whiten(noise, observations, [values]);
    const squares = columns[0].reduce((sum, innovation) => sum + innovation * innovation, 0);
    return (values.length - 1) * Math.log(squares) + logVariances;
  };
  let best = { noise: start, deviance: deviance(start) };
  for (const factor of [4, 2, 1.4]) {
    for (let before = Infinity; best.deviance < before - 0.5; ) {
      before = best.deviance;
      for (const keys of [
        ['walk'],
        ['wander'],
        ['fade'],
        ['walk', 'wander'],
        ['wander', 'fade'],
      ] as const) {
        for (const by of [factor, 1 / factor]) {
          const noise = { ...best.noise };
          for (const key of keys)
            noise[key] = Math.min(most[key], Math.max(least[key], noise[key] * by));
          const tried = { noise, deviance: deviance(noise) };
          if (tried.deviance < best.deviance) best = tried;
        }
      }
    }
  }
  return best.noise;
}
