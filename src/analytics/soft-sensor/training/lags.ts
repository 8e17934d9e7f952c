// Finds how far back to look in each input, and in the results. Every input starts at its present
// value, and windows of the past are added for as long as they explain more than chance would.
import { ForwardSelection } from '../../../numerics/forward-selection.js';
import { pick, spreadIndices } from '../../../numerics/summary-statistics.js';
import { type Term, widthOf } from '../model.js';
import { feedbackFrames } from '../settings.js';
import { type Casebook, presentTerm } from './casebook.js';

const HORIZON = { leastFrames: 32, mostFrames: 2048, ms: 6 * 3_600_000, shareOfHistory: 0.1 };
/** Tried before the whole horizon, as a long window easily stands in for a slow drift. */
const SHORT_HORIZONS = [8, 32];
const SINGLE_LAGS = 16;
const RESULT_LAG_COUNTS = [16, 8, 4, 2];
const MOST_ADDED = 40;
const SEARCH = { mostCases: 3000, mostCells: 2_000_000 };
/** From this many cases on, the later ones judge what the earlier ones chose. */
const JUDGED = { leastCases: 200, earlierShare: 0.7, leastGain: 0.02 };
const LEAST_AVAILABLE = { window: 0.7, results: 0.5, resultCases: 40 };

/** Single lags, then windows that widen with age: behind a dead time, or reaching to the present. */
function windowsOf(tag: string, horizon: number): Term[] {
  const edges = [0, 1];
  for (let edge = 2; edge <= horizon + 1; edge *= 2) edges.push(edge, 1.5 * edge);
  const spans = edges.flatMap((from, at) =>
    [edges[at + 1], edges[at + 3], 0].map((to) => [Math.min(from, to), Math.max(from, to) - 1]),
  );
  const singles = Array.from({ length: SINGLE_LAGS }, (_, at) => [at + 1, at + 1]);
  return [...singles, ...spans.filter(([nearest, farthest]) => farthest > nearest)]
    .filter(([, farthest]) => farthest <= horizon)
    .map(([nearest, farthest]) => ({ tag, nearest, farthest }));
}

/** Results are terms only where nearly every frame has one, so that every age is seen in training. */
function resultTerms(book: Casebook, cases: readonly number[], sampleMs: number): Term[] {
  const { target, feedbackMs } = book.settings;
  if (feedbackMs === undefined) return [];
  const delay = feedbackFrames(book.settings, sampleMs);
  const least = Math.max(LEAST_AVAILABLE.results * cases.length, LEAST_AVAILABLE.resultCases);
  const choices = RESULT_LAG_COUNTS.map((length) =>
    Array.from({ length }, (_, at) => ({ tag: target, nearest: delay + at, farthest: delay + at })),
  );
  return choices.find((terms) => book.complete(terms, cases).length >= least) ?? [];
}

class LagSearch {
  readonly #book: Casebook;
  readonly #cases: readonly number[];
  readonly #target: Float64Array;
  readonly #present: readonly Term[];
  readonly #candidates: readonly Term[];
  /** What the best of so many candidates would gain by chance, and a little more. */
  readonly #bar: number;

  constructor(book: Casebook, cases: readonly number[], present: Term[], candidates: Term[]) {
    this.#book = book;
    this.#cases = cases;
    this.#target = pick(book.results, cases);
    this.#present = present;
    this.#candidates = candidates.filter((term) => this.#isAvailable(term));
    this.#bar = 2 * Math.log(1 + this.#candidates.length) + 2;
  }

  find(horizon: number): Term[] {
    const count = this.#cases.length;
    let best = { horizon, steps: MOST_ADDED, squares: Infinity };
    if (count >= JUDGED.leastCases) {
      for (const each of [...SHORT_HORIZONS.filter((short) => short < horizon), horizon]) {
        const { laterSquares } = this.#grow(each, Math.round(JUDGED.earlierShare * count), MOST_ADDED);
        laterSquares.forEach((squares, steps) => {
          if (squares < (1 - JUDGED.leastGain) * best.squares) best = { horizon: each, steps, squares };
        });
      }
    }
    return this.#prune(this.#grow(best.horizon, count, best.steps).terms);
  }

  #grow(horizon: number, fitted: number, mostSteps: number) {
    const { target } = this.#book.settings;
    const offered = this.#candidates.filter((term) => term.tag === target || term.farthest <= horizon);
    const columns = offered.map((term) => this.#column(term));
    const fit = new ForwardSelection(this.#target, fitted, columns);
    const terms = [...this.#present];
    for (const term of terms) fit.add(this.#column(term));
    const laterSquares = [fit.laterSquares];
    while (laterSquares.length <= mostSteps) {
      const rough: Term | undefined = offered[fit.bestCandidate()];
      const term = rough && (rough.tag === target ? rough : this.#trim(fit, rough, horizon));
      if (!term || !this.#earnsPlace(fit, term)) break;
      terms.push(term);
      fit.add(this.#column(term));
      laterSquares.push(fit.laterSquares);
    }
    return { terms, laterSquares };
  }

  /** Moves the ends of a window, by ever smaller steps, to where it explains most. */
  #trim(fit: ForwardSelection, start: Term, horizon: number): Term {
    let best = { term: start, gain: fit.evidenceFor(this.#column(start)).gain };
    for (let step = widthOf(start) >> 1; step >= 1; ) {
      const from = best.term;
      for (const [near, far] of [
        [step, 0],
        [0, -step],
        [-step, 0],
        [0, step],
      ]) {
        const term = { ...from, nearest: from.nearest + near, farthest: from.farthest + far };
        if (term.nearest < 0 || widthOf(term) < 1 || term.farthest > horizon) continue;
        const { gain } = fit.evidenceFor(this.#column(term));
        if (gain > best.gain && this.#isAvailable(term)) best = { term, gain };
      }
      if (best.term === from) step >>= 1;
    }
    return best.term;
  }

  /** An early term may only have stood in for later ones. Each input keeps at least one. */
  #prune(grown: readonly Term[]): Term[] {
    const columns = new Map(grown.map((term) => [term, this.#column(term)]));
    for (const term of grown) {
      const others = [...columns].filter(([other]) => other !== term);
      if (!others.some(([{ tag }]) => tag === term.tag)) continue;
      const fit = new ForwardSelection(this.#target, this.#cases.length);
      for (const [, column] of others) fit.add(column);
      if (fit.evidenceFor(this.#column(term)).gain < Math.log(this.#cases.length)) columns.delete(term);
    }
    return [...columns.keys()];
  }

  #earnsPlace(fit: ForwardSelection, term: Term): boolean {
    const { gain, rowWorth } = fit.evidenceFor(this.#column(term));
    return gain * (this.#cases.length >= JUDGED.leastCases ? 1 : rowWorth) > this.#bar;
  }

  #isAvailable(term: Term): boolean {
    const known = this.#book.complete([term], this.#cases).length;
    return known >= LEAST_AVAILABLE.window * this.#cases.length;
  }

  #column(term: Term): Float64Array {
    return this.#book.filledColumn(term, this.#cases);
  }
}

/** The terms of the model, for the inputs in `tags`. */
export function findTerms(
  book: Casebook,
  tags: readonly string[],
  cases: readonly number[],
  sampleMs: number,
): Term[] {
  const { leastFrames, mostFrames, ms, shareOfHistory } = HORIZON;
  const span = book.frames[cases[cases.length - 1]] - book.frames[0];
  const horizon = Math.min(Math.max(leastFrames, ms / sampleMs), mostFrames, shareOfHistory * span);
  const results = resultTerms(book, cases, sampleMs);
  const candidates = [...tags.flatMap((tag) => windowsOf(tag, horizon)), ...results];
  const complete = book.complete(results, cases);
  const most = Math.min(SEARCH.mostCases, Math.floor(SEARCH.mostCells / candidates.length));
  const some = spreadIndices(complete.length, most).map((at) => complete[at]);
  return new LagSearch(book, some, tags.map(presentTerm), candidates).find(horizon);
}
