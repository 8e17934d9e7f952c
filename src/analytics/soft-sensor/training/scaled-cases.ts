import { type Examples, transposed } from '../../../numerics/points.js';
import { mean, pick, standardDeviation } from '../../../numerics/summary-statistics.js';
import type { Scaling, Term } from '../model.js';
import type { Casebook } from './casebook.js';

/** Terms and results, each with a mean of 0 and a variance of 1. */
export interface ScaledCases extends Examples {
  readonly terms: readonly (Term & Scaling)[];
  readonly target: Scaling;
}

function scalingOf(values: Float64Array): Scaling {
  return { centre: mean(values), scale: standardDeviation(values) || 1 };
}

export function tabulate(
  book: Casebook,
  terms: readonly Term[],
  cases: readonly number[],
): ScaledCases {
  const columns = [
    ...terms.map((term) => book.filledColumn(term, cases)),
    pick(book.results, cases),
  ];
  const scalings = columns.map(scalingOf);
  const scaled = columns.map((column, at) =>
    column.map((value) => (value - scalings[at].centre) / scalings[at].scale),
  );
  return {
    terms: terms.map((term, at) => ({ ...term, ...scalings[at] })),
    target: scalings[terms.length],
    points: transposed(scaled.slice(0, -1)),
    targets: scaled[terms.length],
  };
}
