/**
 * One growing neural gas (Fritzke, 1995). With `adaptive` rates a unit's step is scaled by its
 * share of the accumulated error, so that units which fit their inputs stay where they are.
 */
import { packFloats, unpackFloats } from './packed-floats.js';

export interface GasOptions {
  readonly adaptive: boolean;
  /** α */
  readonly winnerRate: number;
  /** β */
  readonly neighbourRate: number;
  readonly maxEdgeAge: number;
  /** λ: inputs between insertions. */
  readonly growEvery: number;
  /** d */
  readonly errorDecay: number;
  /** τ: growth stops once the newest unit removes less than this part of the error. */
  readonly minImprovement: number;
  /**
   * Whether a unit with no edge left is removed, as published. On inputs in time order that
   * forgets every mode but the present one.
   */
  readonly dropsLoneUnits: boolean;
}

export interface GasState {
  readonly weights: string;
  readonly errors: string;
  readonly wins: number[];
  /** Unit, unit and age for each edge. */
  readonly edges: number[];
  readonly period: GrowthPeriod;
}

/** What has been seen since the gas last considered growing. */
interface GrowthPeriod {
  inputs: number;
  error: number;
  /** How much larger `error` would be without the newest unit. */
  errorSaved: number;
  /** The unit on trial, or NONE. */
  newest: number;
  /** A period's error when growth stopped, or NONE while it goes on. */
  settledError: number;
}

const NONE = -1;
/** A settled gas grows again when its error has risen by this factor. */
const REGROW_FACTOR = 2;

export class NeuralGas<Child = never> {
  readonly dimensions: number;
  readonly capacity: number;
  /** Unit after unit. Single precision halves the saved state. */
  readonly weights: Float32Array;
  /** Inputs won by each unit. */
  readonly wins: Float64Array;
  /** What the owner has hung on each unit. It moves, and is dropped, with its unit. */
  readonly children: (Child | undefined)[] = [];
  size = 0;
  /** These four are set by `findNearest`. Distances are squared. */
  winner = 0;
  runnerUp = 0;
  winnerDistance = 0;
  runnerUpDistance = 0;
  readonly #options: GasOptions;
  readonly #errors: Float32Array;
  /** For each pair of units, one more than their edge's age; 0 where there is no edge. */
  readonly #links: Uint16Array;
  #period: GrowthPeriod = { inputs: 0, error: 0, errorSaved: 0, newest: NONE, settledError: NONE };

  constructor(dimensions: number, capacity: number, options: GasOptions, state?: GasState) {
    this.dimensions = dimensions;
    this.capacity = capacity;
    this.#options = options;
    this.weights = new Float32Array(capacity * dimensions);
    this.wins = new Float64Array(capacity);
    this.#errors = new Float32Array(capacity);
    this.#links = new Uint16Array(capacity * capacity);
    if (!state) return;
    this.size = state.wins.length;
    this.weights.set(unpackFloats(state.weights));
    this.wins.set(state.wins);
    this.#errors.set(unpackFloats(state.errors));
    this.#period = { ...state.period };
    for (let at = 0; at < state.edges.length; at += 3) {
      this.#link(state.edges[at], state.edges[at + 1], state.edges[at + 2] + 1);
    }
  }

  get settled(): boolean {
    return this.#period.settledError !== NONE;
  }

  /** Whether no unit has won an input since the counts were last cleared. */
  get isIdle(): boolean {
    for (let unit = 0; unit < this.size; unit++) if (this.wins[unit] > 0) return false;
    return true;
  }

  positionOf(unit: number): Float32Array {
    return this.weights.subarray(unit * this.dimensions, (unit + 1) * this.dimensions);
  }

  joined(first: number, second: number): boolean {
    return this.#links[first * this.capacity + second] > 0;
  }

  edges(): [number, number][] {
    const edges: [number, number][] = [];
    for (let first = 0; first < this.size; first++) {
      for (let second = first + 1; second < this.size; second++) {
        if (this.joined(first, second)) edges.push([first, second]);
      }
    }
    return edges;
  }

  findNearest(input: Float64Array): void {
    const { weights, dimensions, size } = this;
    let winner = 0;
    let runnerUp = 0;
    let best = Infinity;
    let second = Infinity;
    for (let unit = 0, at = 0; unit < size; unit++) {
      let distance = 0;
      for (let axis = 0; axis < dimensions; axis++, at++) {
        const difference = input[axis] - weights[at];
        distance += difference * difference;
      }
      if (distance < best) {
        runnerUp = winner;
        second = best;
        winner = unit;
        best = distance;
      } else if (distance < second) {
        runnerUp = unit;
        second = distance;
      }
    }
    this.winner = winner;
    this.runnerUp = runnerUp;
    this.winnerDistance = best;
    this.runnerUpDistance = second;
  }

  /** Learns one input, and leaves its unit in `winner`. `pace` scales both rates. */
  learn(input: Float64Array, mayGrow: boolean, pace = 1): void {
    this.findNearest(input);
    if (this.size < 2) {
      if (this.winnerDistance > 0) this.winner = this.#addUnit(input);
      if (this.size === 2) this.#link(0, 1, 1);
      this.wins[this.winner]++;
      return;
    }
    const { winner } = this;
    const period = this.#period;
    this.wins[winner]++;
    this.#errors[winner] += this.winnerDistance;
    period.error += this.winnerDistance;
    if (winner === period.newest) period.errorSaved += this.runnerUpDistance - this.winnerDistance;
    this.#moveTowards(input, pace);
    this.#renewEdges();
    if (++period.inputs >= this.#options.growEvery) this.#considerGrowing(mayGrow);
    for (let unit = 0; unit < this.size; unit++) this.#errors[unit] *= this.#options.errorDecay;
  }

  save(): GasState {
    return {
      weights: packFloats(this.weights.subarray(0, this.size * this.dimensions)),
      errors: packFloats(this.#errors.subarray(0, this.size)),
      wins: Array.from(this.wins.subarray(0, this.size)),
      edges: this.edges().flatMap(([a, b]) => [a, b, this.#links[a * this.capacity + b] - 1]),
      period: { ...this.#period },
    };
  }

  #moveTowards(input: Float64Array, pace: number): void {
    const { weights, dimensions, winner } = this;
    const { adaptive, winnerRate, neighbourRate } = this.#options;
    let totalError = 0;
    for (let unit = 0; unit < this.size; unit++) totalError += this.#errors[unit];
    if (totalError === 0) return;
    for (let unit = 0; unit < this.size; unit++) {
      if (unit !== winner && !this.joined(winner, unit)) continue;
      const share = adaptive ? this.#errors[unit] / totalError : 1;
      const rate = pace * share * (unit === winner ? winnerRate : neighbourRate);
      for (let axis = 0, at = unit * dimensions; axis < dimensions; axis++, at++) {
        weights[at] += rate * (input[axis] - weights[at]);
      }
    }
  }

  #renewEdges(): void {
    this.#link(this.winner, this.runnerUp, 1);
    for (let unit = this.size - 1; unit >= 0; unit--) {
      const link = this.#links[this.winner * this.capacity + unit];
      if (link === 0 || unit === this.runnerUp) continue;
      const expired = link > this.#options.maxEdgeAge;
      this.#link(this.winner, unit, expired ? 0 : link + 1);
      if (!expired || !this.#options.dropsLoneUnits) continue;
      if (this.#worstNeighbour(unit) === NONE) this.#removeUnit(unit);
    }
  }

  /** The newest unit is judged on the same inputs with and without it, which cancels their luck. */
  #considerGrowing(mayGrow: boolean): void {
    const { error, errorSaved, newest, settledError } = this.#period;
    // A unit left between two modes has won nothing, which says nothing of the need for more.
    const isUntried = newest === NONE || this.wins[newest] === 0;
    const wanted = this.settled
      ? error > REGROW_FACTOR * settledError
      : isUntried || errorSaved >= this.#options.minImprovement * (error + errorSaved);
    const inserted = wanted && mayGrow && error > 0 ? this.#insertUnit() : NONE;
    this.#period = {
      inputs: 0,
      error: 0,
      errorSaved: 0,
      newest: inserted,
      settledError: inserted !== NONE ? NONE : this.settled ? settledError : error,
    };
  }

  #insertUnit(): number {
    if (this.size === this.capacity) return NONE;
    const { weights, dimensions } = this;
    const errors = this.#errors;
    let worst = 0;
    for (let unit = 1; unit < this.size; unit++) if (errors[unit] > errors[worst]) worst = unit;
    const neighbour = this.#worstNeighbour(worst);
    if (neighbour === NONE) return NONE;
    const unit = this.#addUnit(
      Float64Array.from(
        { length: dimensions },
        (_, axis) =>
          (weights[worst * dimensions + axis] + weights[neighbour * dimensions + axis]) / 2,
      ),
    );
    this.#link(worst, neighbour, 0);
    this.#link(worst, unit, 1);
    this.#link(neighbour, unit, 1);
    errors[worst] /= 2;
    errors[neighbour] /= 2;
    errors[unit] = errors[worst];
    return unit;
  }

  #worstNeighbour(of: number): number {
    let worst = NONE;
    for (let unit = 0; unit < this.size; unit++) {
      if (!this.joined(of, unit)) continue;
      if (worst === NONE || this.#errors[unit] > this.#errors[worst]) worst = unit;
    }
    return worst;
  }

  #addUnit(position: Float64Array): number {
    const unit = this.size++;
    this.weights.set(position, unit * this.dimensions);
    this.#errors[unit] = 0;
    this.wins[unit] = 0;
    return unit;
  }

  /** The last unit takes the place of the removed one, which has no edges. */
  #removeUnit(unit: number): void {
    const last = --this.size;
    const { dimensions } = this;
    this.weights.copyWithin(unit * dimensions, last * dimensions, (last + 1) * dimensions);
    this.#errors[unit] = this.#errors[last];
    this.wins[unit] = this.wins[last];
    this.children[unit] = this.children[last];
    this.children[last] = undefined;
    for (let other = 0; other < last; other++) {
      this.#link(unit, other, this.#links[last * this.capacity + other]);
      this.#link(last, other, 0);
    }
    if (this.winner === last) this.winner = unit;
    if (this.runnerUp === last) this.runnerUp = unit;
    if (this.#period.newest === unit) this.#period.newest = NONE;
    if (this.#period.newest === last) this.#period.newest = unit;
  }

  #link(first: number, second: number, link: number): void {
    this.#links[first * this.capacity + second] = link;
    this.#links[second * this.capacity + first] = link;
  }
}
