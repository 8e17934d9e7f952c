import { dot, type Numbers } from './summary-statistics.js';

/** A column is dropped when less than this share of its length is new. */
const INDEPENDENT = 1e-4;

/** `target` += `factor` × `column` */
export function addScaled(target: Float64Array, factor: number, column: Numbers): void {
  for (let i = 0; i < target.length; i++) target[i] += factor * column[i];
}

/**
 * Least squares of many targets on one set of columns, by modified Gram-Schmidt. A column that
 * earlier ones already explain gets a coefficient of 0, as plant tags often repeat each other.
 */
export class LeastSquares {
  readonly #width: number;
  readonly #units: Float64Array[] = [];
  /** For each unit vector, the column that it came from, and that column in terms of the units. */
  readonly #sources: { column: number; parts: number[] }[] = [];

  constructor(columns: readonly Float64Array[]) {
    this.#width = columns.length;
    columns.forEach((values, column) => {
      const rest = values.slice();
      const parts = this.#remove(rest);
      const length = Math.sqrt(dot(rest, rest));
      if (!(length > INDEPENDENT * Math.sqrt(dot(values, values)))) return;
      for (let i = 0; i < rest.length; i++) rest[i] /= length;
      this.#units.push(rest);
      this.#sources.push({ column, parts: [...parts, length] });
    });
  }

  get rank(): number {
    return this.#units.length;
  }

  /** What the columns do not explain of `target`. */
  residuals(target: Float64Array): Float64Array {
    const rest = target.slice();
    this.#remove(rest);
    return rest;
  }

  coefficients(target: Float64Array): number[] {
    const left = this.#remove(target.slice());
    const coefficients = new Array<number>(this.#width).fill(0);
    for (let unit = left.length - 1; unit >= 0; unit--) {
      const { column, parts } = this.#sources[unit];
      coefficients[column] = left[unit] / parts[unit];
      for (let earlier = 0; earlier < unit; earlier++) {
        left[earlier] -= coefficients[column] * parts[earlier];
      }
    }
    return coefficients;
  }

  #remove(rest: Float64Array): number[] {
    return this.#units.map((unit) => {
      const part = dot(unit, rest);
      addScaled(rest, -part, unit);
      return part;
    });
  }
}
