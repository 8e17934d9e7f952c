import type { Random } from '../../../numerics/random.js';
import {
  mean,
  pick,
  spreadIndices,
  standardDeviation,
} from '../../../numerics/summary-statistics.js';
import { type EstimatorHistory, WORDS_HINT } from '../../estimator.js';
import type { Range, Term } from '../model.js';
import type { SoftSensorSettings } from '../settings.js';
import { Casebook, presentTerm } from './casebook.js';
import { shiftByKernel } from './kernel-lags.js';
import { findTerms } from './lags.js';
import { type ScaledCases, tabulate } from './scaled-cases.js';
import { closestResiduals, findStrays } from './strays.js';

/** What every form learns from, in time order. */
export interface Study extends ScaledCases {
  /** In which each result was sampled. */
  readonly frames: Float64Array;
  readonly ranges: readonly Range[];
  readonly strays: number;
}

const LEAST_CASES = 20;
/** More add time, and no accuracy that a model of this size could hold. */
const MOST_CASES = 20_000;
/** With this many complete cases, those that lack a lagged input can be done without. */
const PLENTY = 200;

function moves(values: Float64Array): boolean {
  return standardDeviation(values) > 1e-10 * Math.abs(mean(values));
}

function withoutStrays(book: Casebook, terms: readonly Term[], cases: readonly number[]): number[] {
  const examples = tabulate(book, terms, cases);
  book.forget(findStrays(examples, closestResiduals(examples)).map((at) => cases[at]));
  return cases.filter((row) => !Number.isNaN(book.results[row]));
}

function usableFor(book: Casebook, terms: readonly Term[], cases: readonly number[]): number[] {
  const complete = book.complete(terms, cases);
  if (complete.length >= Math.min(PLENTY, Math.max(LEAST_CASES, 0.9 * cases.length)))
    return complete;
  // Nothing can stand in for a past result.
  return book.complete(
    terms.filter(({ tag }) => tag === book.settings.target),
    cases,
  );
}

function shortfall(book: Casebook, joined: number): string {
  const { target, inputs } = book.settings;
  const wanted = `${LEAST_CASES} results of ${target}`;
  const results = book.cases([]).length;
  if (results === 1) return `${wanted} (there is 1: a value that repeats is one result)`;
  if (results === 0) return `${wanted} that are numbers (there are 0)`;
  if (results === joined || results < LEAST_CASES) return `${wanted} (there are ${results})`;
  const counts = inputs.map((tag) => book.cases([tag]).length);
  const fewest = Math.min(...counts);
  const tag = inputs[counts.indexOf(fewest)];
  if (fewest === 0) return `a number in ${tag} at the results of ${target}. ${WORDS_HINT}`;
  const scarcest = `${tag} has one at ${fewest} of the ${results}`;
  return `${wanted} at which every input has a value (there are ${joined}: ${scarcest})`;
}

export function prepareStudy(
  settings: SoftSensorSettings,
  history: EstimatorHistory<number>,
  random: Random,
): Study | { waitingFor: string } {
  const book = new Casebook(settings, history);
  const joined = book.cases(settings.inputs);
  if (joined.length < LEAST_CASES) return { waitingFor: shortfall(book, joined.length) };
  const some = spreadIndices(joined.length, MOST_CASES).map((at) => joined[at]);
  if (!moves(pick(book.results, some))) {
    return { waitingFor: `results of ${settings.target} that are not all the same` };
  }
  const tags = settings.inputs.filter((tag) => moves(book.column(presentTerm(tag), some)));
  if (tags.length === 0) return { waitingFor: 'an input that differs from one result to another' };

  // Gross strays would mislead the search for lags, and lesser ones show only once lags are known.
  const screened = withoutStrays(book, tags.map(presentTerm), some);
  const terms = shiftByKernel(book, findTerms(book, tags, screened), screened, random);
  const cases = usableFor(
    book,
    terms,
    withoutStrays(book, terms, usableFor(book, terms, screened)),
  );
  return {
    ...tabulate(book, terms, cases),
    frames: pick(book.frames, cases),
    ranges: settings.inputs.map((tag) => book.range(tag, terms, cases)),
    strays: some.filter((row) => Number.isNaN(book.results[row])).length,
  };
}
