// Smooth functions of several variables, as sums of products of truncated powers.

/** (variable − knot) to a power, and zero on the other side of the knot if `side` is not 0. */
export interface Factor {
  readonly variable: number;
  readonly power: 1 | 2 | 3;
  readonly knot: number;
  readonly side: -1 | 0 | 1;
}

export type Term = readonly [Factor] | readonly [Factor, Factor];

export interface Curve {
  readonly constant: number;
  readonly terms: readonly Term[];
  readonly coefficients: readonly number[];
}

/** A curve with the covariance of its coefficients: the lower triangle, row after row. */
export interface UncertainCurve extends Curve {
  readonly covariance: readonly number[];
}

export function factor(
  variable: number,
  power: Factor['power'] = 1,
  knot = 0,
  side: Factor['side'] = 0,
): Factor {
  return { variable, power, knot: knot + 0, side };
}

export function factorAt({ power, knot, side }: Factor, value: number): number {
  const past = value - knot;
  if (side * past < 0) return 0;
  return power === 1 ? past : power === 2 ? past * past : past * past * past;
}

export function termAt(term: Term, variables: Float64Array): number {
  const first = factorAt(term[0], variables[term[0].variable]);
  return term.length === 1 ? first : first * factorAt(term[1], variables[term[1].variable]);
}

export function curveAt({ constant, terms, coefficients }: Curve, variables: Float64Array): number {
  let total = constant;
  for (let at = 0; at < terms.length; at++)
    total += coefficients[at] * termAt(terms[at], variables);
  return total;
}

/** The term's value in each row, given a column for each variable. */
export function termColumn(term: Term, variables: readonly Float64Array[]): Float64Array {
  const column = new Float64Array(variables[term[0].variable].length).fill(1);
  for (const part of term) {
    const values = variables[part.variable];
    for (let i = 0; i < column.length; i++) column[i] *= factorAt(part, values[i]);
  }
  return column;
}

export function curveColumn(
  curve: Curve,
  variables: readonly Float64Array[],
  rows: number,
): Float64Array {
  const column = new Float64Array(rows).fill(curve.constant);
  curve.terms.forEach((term, at) => {
    const values = termColumn(term, variables);
    for (let i = 0; i < rows; i++) column[i] += curve.coefficients[at] * values[i];
  });
  return column;
}

/** Scratch space, as `changeDeviation` runs for every frame. */
let changes = new Float64Array(0);

/** The standard deviation of the curve's change between two points. */
export function changeDeviation(
  curve: UncertainCurve,
  from: Float64Array,
  to: Float64Array,
): number {
  const { terms, covariance } = curve;
  if (changes.length < terms.length) changes = new Float64Array(terms.length);
  let variance = 0;
  for (let i = 0; i < terms.length; i++) {
    const change = termAt(terms[i], to) - termAt(terms[i], from);
    changes[i] = change;
    if (change === 0) continue;
    const at = (i * (i + 1)) / 2;
    let row = 0;
    for (let j = 0; j < i; j++) row += covariance[at + j] * changes[j];
    variance += change * (2 * row + covariance[at + i] * change);
  }
  return Math.sqrt(Math.max(0, variance));
}

/** Splits the curve's change between two points among the variables, adding to `parts`. */
export function splitChange(
  curve: Curve,
  from: Float64Array,
  to: Float64Array,
  parts: Float64Array,
): void {
  for (let at = 0; at < curve.terms.length; at++) {
    const [first, second] = curve.terms[at];
    const coefficient = curve.coefficients[at];
    const firstFrom = factorAt(first, from[first.variable]);
    const firstTo = factorAt(first, to[first.variable]);
    const secondFrom = second ? factorAt(second, from[second.variable]) : 1;
    const secondTo = second ? factorAt(second, to[second.variable]) : 1;
    parts[first.variable] += (coefficient * (firstTo - firstFrom) * (secondFrom + secondTo)) / 2;
    if (second)
      parts[second.variable] += (coefficient * (secondTo - secondFrom) * (firstFrom + firstTo)) / 2;
  }
}
