// A trained RBF SVM for any number of classes: one decision for each pair of them.
import { unpackFloats } from './packed-floats.js';
import { type Kernel, kernelGaps } from './radial-kernels.js';

export interface SvmState {
  readonly kernel: Kernel;
  readonly gamma: number;
  readonly classes: readonly number[];
  /** How many support vectors each class has. They are stored class by class. */
  readonly counts: readonly number[];
  readonly vectors: string;
  /** For each vector, its weight against each other class. None is negative. */
  readonly weights: string;
  /** For the pairs (0, 1), (0, 2), ... (1, 2), ..., in favour of the first. */
  readonly biases: readonly number[];
}

export interface Verdict {
  readonly label: number;
  /** How clearly it beat all other classes: 0 on a boundary, and about 1 on the margin. */
  readonly margin: number;
}

/** How closely the margin follows the nearest rival alone. Several near rivals lower it. */
const RIVAL_SHARPNESS = 4;

export class Svm {
  readonly #state: SvmState;
  readonly #vectors: Float32Array;
  readonly #weights: Float32Array;
  readonly #gaps: Float32Array;
  readonly #decisions: Float64Array;

  constructor(state: SvmState) {
    this.#state = state;
    this.#vectors = unpackFloats(state.vectors);
    this.#weights = unpackFloats(state.weights);
    this.#gaps = new Float32Array(state.counts.reduce((total, count) => total + count, 0));
    this.#decisions = new Float64Array(state.classes.length ** 2);
  }

  /** Row a, column b is the decision for class a against class b. The next call overwrites it. */
  decisions(point: Float32Array): Float64Array {
    const { gamma, counts, biases } = this.#state;
    const size = counts.length;
    const gaps = this.#gaps;
    const weights = this.#weights;
    const decisions = this.#decisions.fill(0);
    kernelGaps(this.#state.kernel, point, this.#vectors, gaps);
    for (let own = 0, vector = 0, at = 0; own < size; own++) {
      for (const end = vector + counts[own]; vector < end; vector++) {
        const kernel = Math.exp(-gamma * gaps[vector]);
        for (let rival = 0; rival < size; rival++) {
          if (rival !== own) decisions[own * size + rival] += kernel * weights[at++];
        }
      }
    }
    for (let a = 0, pair = 0; a < size; a++) {
      for (let b = a + 1; b < size; b++) {
        decisions[a * size + b] += biases[pair++] - decisions[b * size + a];
        decisions[b * size + a] = -decisions[a * size + b];
      }
    }
    return decisions;
  }

  /** The class whose worst decision is best: the one that beats all others, if any does. */
  classify(point: Float32Array): Verdict {
    const { classes } = this.#state;
    const size = classes.length;
    const decisions = this.decisions(point);
    let winner = 0;
    let best = -Infinity;
    for (let own = 0; own < size; own++) {
      let worst = Infinity;
      for (let rival = 0; rival < size; rival++) {
        if (rival !== own) worst = Math.min(worst, decisions[own * size + rival]);
      }
      if (worst > best) [winner, best] = [own, worst];
    }
    let rivalry = 0;
    for (let rival = 0; rival < size; rival++) {
      if (rival !== winner)
        rivalry += Math.exp(-RIVAL_SHARPNESS * decisions[winner * size + rival]);
    }
    return { label: classes[winner], margin: -Math.log(rivalry) / RIVAL_SHARPNESS };
  }
}
