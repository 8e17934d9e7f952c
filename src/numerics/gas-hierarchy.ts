/**
 * The growing hierarchical neural gas (Palomo and López-Rubio, 2017). When a gas has stopped
 * growing, its units get child gases, each fed with the inputs that its unit wins.
 */
import { type GasOptions, type GasState, NeuralGas } from './neural-gas.js';

export interface HierarchyOptions extends GasOptions {
  readonly maxDepth: number;
  readonly maxTopUnits: number;
  readonly maxChildUnits: number;
  /** Over all levels. This is what bounds memory. */
  readonly maxUnits: number;
}

export const HIERARCHY_DEFAULTS: HierarchyOptions = {
  adaptive: true,
  winnerRate: 0.2,
  neighbourRate: 0.006,
  maxEdgeAge: 50,
  growEvery: 100,
  errorDecay: 0.995,
  minImprovement: 0.05,
  dropsLoneUnits: true,
  maxDepth: 4,
  maxTopUnits: 10,
  maxChildUnits: 6,
  maxUnits: 64,
};

const SEED_STEP = 0.1;

export interface HierarchyState extends GasState {
  readonly children: (HierarchyState | null)[];
}

export interface Gas extends NeuralGas<Gas> {}

export class GasHierarchy {
  readonly top: Gas;
  readonly #options: HierarchyOptions;
  #units: number;

  constructor(dimensions: number, options: HierarchyOptions, state?: HierarchyState) {
    this.#options = options;
    this.top = this.#restore(dimensions, options.maxTopUnits, state);
    this.#units = unitsUnder(this.top);
  }

  get units(): number {
    return this.#units;
  }

  get depth(): number {
    return depthUnder(this.top);
  }

  /** The first-level unit nearest to the input. */
  clusterOf(input: Float64Array): number {
    this.top.findNearest(input);
    return this.top.winner;
  }

  /** Follows winners down, and returns the gas whose `winner` is nearest to the input. */
  nearest(input: Float64Array): Gas {
    let best = this.top;
    for (let gas: Gas | undefined = best; gas; gas = gas.children[gas.winner]) {
      gas.findNearest(input);
      if (gas.winnerDistance < best.winnerDistance) best = gas;
    }
    return best;
  }

  /** `pace` scales the learning rates. */
  learn(input: Float64Array, pace = 1): void {
    const { maxUnits, maxDepth } = this.#options;
    let parent: Gas | undefined;
    let gas: Gas | undefined = this.top;
    for (let depth = 1; gas; depth++) {
      const sizeBefore = gas.size;
      gas.learn(input, this.#units < (parent ? this.#childBudget : maxUnits), pace);
      const stunted = parent !== undefined && gas.settled && gas.size <= 2;
      if (parent && stunted) {
        parent.children[parent.winner] = undefined;
        parent.wins[parent.winner] = 1;
      }
      if (stunted || gas.size !== sizeBefore) this.#units = unitsUnder(this.top);
      if (stunted) return;
      if (depth < maxDepth && this.#units < maxUnits) this.#considerChild(gas, input);
      parent = gas;
      gas = gas.children[gas.winner];
    }
  }

  /** Starts each unit's count of wins afresh, so that idle units show. */
  forgetWins(gas: Gas = this.top): void {
    gas.wins.fill(0);
    for (const child of gas.children) if (child) this.forgetWins(child);
  }

  save(): HierarchyState {
    return saveUnder(this.top);
  }

  /** Room is kept for the first level to grow into a new mode. */
  get #childBudget(): number {
    return this.#options.maxUnits - (this.top.capacity - this.top.size);
  }

  #considerChild(gas: Gas, input: Float64Array): void {
    const { winner, dimensions } = gas;
    const { growEvery, maxChildUnits } = this.#options;
    if (!gas.settled || gas.children[winner] || gas.winnerDistance === 0) return;
    if (gas.wins[winner] <= Math.max(dimensions, growEvery)) return;
    if (this.#units + maxChildUnits > this.#childBudget) return;
    const child = this.#restore(dimensions, maxChildUnits);
    const position = Float64Array.from(gas.positionOf(winner));
    child.learn(position, false);
    // Starting on the input itself would learn one frame outright.
    child.learn(
      position.map((at, axis) => at + SEED_STEP * (input[axis] - at)),
      false,
    );
    gas.children[winner] = child;
    this.#units += child.size;
  }

  #restore(dimensions: number, capacity: number, state?: HierarchyState): Gas {
    const gas = new NeuralGas<Gas>(dimensions, capacity, this.#options, state);
    state?.children.forEach((child, unit) => {
      if (child) gas.children[unit] = this.#restore(dimensions, this.#options.maxChildUnits, child);
    });
    return gas;
  }
}

function unitsUnder(gas: Gas): number {
  return gas.children.reduce((sum, child) => sum + (child ? unitsUnder(child) : 0), gas.size);
}

function depthUnder(gas: Gas): number {
  return 1 + gas.children.reduce((most, child) => Math.max(most, child ? depthUnder(child) : 0), 0);
}

function saveUnder(gas: Gas): HierarchyState {
  const children = Array.from({ length: gas.size }, (_, unit) => {
    const child = gas.children[unit];
    return child ? saveUnder(child) : null;
  });
  return { ...gas.save(), children };
}
