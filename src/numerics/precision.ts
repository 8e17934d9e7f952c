import { packFloats, unpackFloats } from './packed-floats.js';

/** Adds a vector's outer product to the lower triangle of a square matrix. */
export function addOuterProduct(matrix: Float64Array, vector: Float64Array): void {
  const size = vector.length;
  for (let row = 0; row < size; row++) {
    const factor = vector[row];
    for (let column = 0, at = row * size; column <= row; column++, at++) {
      matrix[at] += factor * vector[column];
    }
  }
}

export function unknownAxes(vector: Float64Array): number[] {
  const unknown: number[] = [];
  for (let axis = 0; axis < vector.length; axis++)
    if (Number.isNaN(vector[axis])) unknown.push(axis);
  return unknown;
}

/** Gauss-Jordan elimination in place. A positive definite matrix needs no pivoting. */
function invert(matrix: Float64Array, size: number): void {
  for (let pivot = 0; pivot < size; pivot++) {
    const pivotAt = pivot * size;
    const divisor = matrix[pivotAt + pivot];
    matrix[pivotAt + pivot] = 1;
    for (let column = 0; column < size; column++) matrix[pivotAt + column] /= divisor;
    for (let row = 0; row < size; row++) {
      if (row === pivot) continue;
      const factor = matrix[row * size + pivot];
      matrix[row * size + pivot] = 0;
      for (let column = 0; column < size; column++) {
        matrix[row * size + column] -= factor * matrix[pivotAt + column];
      }
    }
  }
}

export interface IsolateOptions {
  readonly most: number;
  /** It stops when what is left is under this part of the first drop. */
  readonly leastShare: number;
  /** These axes go before all others, and are not listed. */
  readonly unknown: readonly number[];
  /** The axis to list first, where other evidence says which it is. */
  readonly first?: number;
}

/** The inverse of a covariance: it whitens, and says what each axis should be given the others. */
export class Precision {
  readonly size: number;
  readonly diagonal: Float64Array;
  readonly #matrix: Float64Array;
  readonly #scratch: Float64Array[];

  private constructor(size: number, entry: (row: number, column: number) => number) {
    this.size = size;
    this.#scratch = [new Float64Array(size), new Float64Array(size)];
    this.#matrix = fromLowerTriangle(size, entry);
    this.diagonal = new Float64Array(size).map((_, axis) => this.#matrix[axis * (size + 1)]);
  }

  /** `covariance` is asked only for column ≤ row, and must be positive definite. */
  static of(size: number, covariance: (row: number, column: number) => number): Precision {
    const matrix = fromLowerTriangle(size, covariance);
    invert(matrix, size);
    return new Precision(size, (row, column) => matrix[row * size + column]);
  }

  static unpack(size: number, packed: string): Precision {
    const triangle = unpackFloats(packed);
    return new Precision(size, (row, column) => triangle[(row * (row + 1)) / 2 + column]);
  }

  pack(): string {
    const { size } = this;
    return packFloats(Float32Array.from(this.#matrix.filter((_, at) => at % size <= at / size)));
  }

  /**
   * Returns the squared Mahalanobis length. `pull[i] / diagonal[i]` is then how far axis i lies
   * from what the other axes predict, and `pull[i]² / diagonal[i]` is that in variances.
   */
  measure(vector: Float64Array, pull: Float64Array): number {
    const { size } = this;
    const matrix = this.#matrix;
    let length = 0;
    for (let row = 0, at = 0; row < size; row++) {
      let total = 0;
      for (let column = 0; column < size; column++, at++) total += matrix[at] * vector[column];
      pull[row] = total;
      length += total * vector[row];
    }
    return Math.max(0, length);
  }

  /** Replaces each NaN with what the other axes predict, which adds nothing to the length. */
  fillIn(vector: Float64Array): void {
    const { size } = this;
    const unknown = unknownAxes(vector);
    for (const axis of unknown) vector[axis] = 0;
    const count = unknown.length;
    if (count === 0) return;
    const pulls = unknown.map((row) => {
      let total = 0;
      for (let axis = 0; axis < size; axis++)
        total += this.#matrix[row * size + axis] * vector[axis];
      return total;
    });
    if (count === 1) {
      vector[unknown[0]] = -pulls[0] / this.diagonal[unknown[0]];
      return;
    }
    const block = fromLowerTriangle(count, (a, b) => this.#matrix[unknown[a] * size + unknown[b]]);
    invert(block, count);
    for (let a = 0; a < count; a++) {
      for (let b = 0; b < count; b++) vector[unknown[a]] -= block[a * count + b] * pulls[b];
    }
  }

  /**
   * Takes away, one at a time, the axis whose removal shortens the vector most, so that a fault in
   * one axis is not smeared over those that it is correlated with.
   */
  isolate(
    vector: Float64Array,
    { most, leastShare, unknown, first }: IsolateOptions,
  ): { axis: number; drop: number }[] {
    const { size } = this;
    const [pull, left] = this.#scratch;
    let length = this.measure(vector, pull);
    left.set(this.diagonal);
    const columns: number[][] = [];
    const taken: { axis: number; drop: number }[] = [];
    while (columns.length < size && taken.length < most) {
      let axis = 0;
      for (let other = 1; other < size; other++) {
        if (pull[other] ** 2 / left[other] > pull[axis] ** 2 / left[axis]) axis = other;
      }
      if (taken.length === 0) axis = unknown[columns.length] ?? first ?? axis;
      const root = Math.sqrt(left[axis]);
      const whitened = pull[axis] / root;
      if (!Number.isFinite(whitened)) break;
      length -= whitened ** 2;
      if (columns.length >= unknown.length) taken.push({ axis, drop: whitened ** 2 });
      if (taken.length > 0 && length < leastShare * taken[0].drop) break;
      // One more column of a pivoted Cholesky factor.
      const column: number[] = [];
      for (let other = 0; other < size; other++) {
        let entry = this.#matrix[axis * size + other];
        for (const earlier of columns) entry -= earlier[other] * earlier[axis];
        column.push(entry / root);
        pull[other] -= column[other] * whitened;
        left[other] -= column[other] ** 2;
      }
      left[axis] = Infinity;
      columns.push(column);
    }
    return taken;
  }
}

function fromLowerTriangle(
  size: number,
  entry: (row: number, column: number) => number,
): Float64Array {
  const matrix = new Float64Array(size * size);
  for (let row = 0; row < size; row++) {
    for (let column = 0; column <= row; column++) {
      matrix[row * size + column] = matrix[column * size + row] = entry(row, column);
    }
  }
  return matrix;
}
