// Finds how far back to look in each input, and in the results. Every input starts at its present
// value, and windows of the past are added for as long as they explain more than chance would.
import { ForwardSelection } from '../../../numerics/forward-selection.js';
import { pick, spreadIndices } from '../../../numerics/summary-statistics.js';
import { type Term, widthOf } from '../model.js';
import { feedbackFrames } from '../settings.js';
import { type Casebook, presentTerm } from './casebook.js';
import { edgesTo, horizonOf, isAvailable, windowsOf } from './windows.js';

/** Tried before the whole horizon, as a long window easily stands in for a slow drift. */
const SHORT_HORIZONS = [8, 32];
const SINGLE_LAGS = 48;
const RESULT_LAG_COUNTS = [16, 8, 4, 2];
const RESULT_RUN = 8;
const CASES_EACH_RUNG = 20;
const MOST_ADDED = 40;
const SEARCH = { mostCases: 3000, mostCells: 2_000_000 };
/** From this many cases on, the later ones judge what the earlier ones chose. */
const JUDGED = { leastCases: 200, earlierShare: 0.7, leastGain: 0.02 };
const LEAST_AVAILABLE = { results: 0.5, resultCases: 40 };

/** Results are terms only where nearly every frame has one, so that every age is seen in training. */
function resultTerms(book: Casebook, cases: readonly number[]): Term[] {
  const { target, feedbackMs } = book.settings;
  if (feedbackMs === undefined) return [];
  const delay = feedbackFrames(book.settings, book.sampleMs);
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
    this.#candidates = candidates.filter((term) => isAvailable(this.#book, term, this.#cases));
    this.#bar = 2 * Math.log(1 + this.#candidates.length) + 4;
  }

  find(horizon: number): Term[] {
    const count = this.#cases.length;
    if (count < JUDGED.leastCases) return this.#prune(this.#grow(horizon, count, MOST_ADDED).terms);
    const earlier = Math.round(JUDGED.earlierShare * count);
    let best = { horizon, terms: this.#present, squares: Infinity };
    for (const each of [...SHORT_HORIZONS.filter((short) => short < horizon), horizon]) {
      const { terms, laterSquares } = this.#grow(each, earlier, MOST_ADDED);
      laterSquares.forEach((squares, steps) => {
        if (!(squares < (1 - JUDGED.leastGain) * best.squares)) return;
        best = { horizon: each, terms: terms.slice(0, this.#present.length + steps), squares };
      });
    }
    const steps = best.terms.length - this.#present.length;
    const found = this.#prune(this.#grow(best.horizon, count, steps).terms);
    // Beside past results the inputs tell of change alone, which no single lag can.
    const isSpread =
      found.some(({ tag }) => tag === this.#book.settings.target) ||
      this.#fitOf(this.#spread(best.terms, horizon), earlier).laterSquares < best.squares;
    return isSpread ? this.#spread(found, horizon) : found;
  }

  /**
   * A plant's answer is spread over time, and a greedy search finds only its peaks. So each tag
   * with a lag gets all the windows up to twice that lag, and results a run of neighbours.
   */
  #spread(terms: readonly Term[], horizon: number): Term[] {
    const { target } = this.#book.settings;
    const rungs = [...new Set(terms.map(({ tag }) => tag))].flatMap((tag) => {
      const own = terms.filter((term) => term.tag === tag);
      const reach = Math.min(horizon, 2 * Math.max(...own.map(({ farthest }) => farthest)) + 1);
      const edges = edgesTo(reach).filter((edge) => edge <= reach + 1);
      const ladder =
        tag === target
          ? this.#candidates.filter((term) => term.tag === tag).slice(0, RESULT_RUN)
          : edges.slice(2).map((edge, at) => ({ tag, nearest: edges[at + 1], farthest: edge - 1 }));
      const isNew = (rung: Term): boolean =>
        !own.some(
          ({ nearest, farthest }) => nearest === rung.nearest && farthest === rung.farthest,
        );
      return own.some(({ farthest }) => farthest > 0) ? ladder.filter(isNew) : [];
    });
    const available = rungs.filter((rung) => isAvailable(this.#book, rung, this.#cases));
    const room = Math.min(MOST_ADDED, this.#cases.length / CASES_EACH_RUNG);
    const nearestFirst = available.sort((a, b) => a.farthest - b.farthest).slice(0, room);
    return [...terms, ...nearestFirst.map((rung) => ({ ...rung, isMinor: true }))];
  }

  #fitOf(terms: readonly Term[], fitted: number, offered: readonly Term[] = []): ForwardSelection {
    const columns = offered.map((term) => this.#column(term));
    const fit = new ForwardSelection(this.#target, fitted, columns);
    for (const term of terms) fit.add(this.#column(term));
    return fit;
  }

  #grow(horizon: number, fitted: number, mostSteps: number) {
    const { target } = this.#book.settings;
    const offered = this.#candidates.filter(
      (term) => term.tag === target || term.farthest <= horizon,
    );
    const terms = [...this.#present];
    const fit = this.#fitOf(terms, fitted, offered);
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
        if (gain > best.gain && isAvailable(this.#book, term, this.#cases)) best = { term, gain };
      }
      if (best.term === from) step >>= 1;
    }
    return best.term;
  }

  /**
   * An early term may only have stood in for later ones, or have made up for the guesses in cases
   * that lack a lag. Each input keeps at least one.
   */
  #prune(grown: readonly Term[]): Term[] {
    const complete = this.#book.complete(grown, this.#cases);
    const cases = complete.length > this.#cases.length / 2 ? complete : this.#cases;
    const columns = new Map(grown.map((term) => [term, this.#book.filledColumn(term, cases)]));
    for (const [term, column] of [...columns].reverse()) {
      const others = [...columns].filter(([other]) => other !== term);
      if (!others.some(([{ tag }]) => tag === term.tag)) continue;
      const fit = new ForwardSelection(pick(this.#book.results, cases), cases.length);
      for (const [, other] of others) fit.add(other);
      const bar = term.farthest > 0 ? this.#bar : Math.log(cases.length);
      if (fit.evidenceFor(column).gain < bar) columns.delete(term);
    }
    return [...columns.keys()];
  }

  #earnsPlace(fit: ForwardSelection, term: Term): boolean {
    const { gain, rowWorth } = fit.evidenceFor(this.#column(term));
    return gain * (this.#cases.length >= JUDGED.leastCases ? 1 : rowWorth) > this.#bar;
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
): Term[] {
  const horizon = horizonOf(book, cases);
  const results = resultTerms(book, cases);
  const candidates = [...tags.flatMap((tag) => windowsOf(tag, horizon, SINGLE_LAGS)), ...results];
  const complete = book.complete(results, cases);
  const most = Math.min(SEARCH.mostCases, Math.floor(SEARCH.mostCells / candidates.length));
  const some = spreadIndices(complete.length, most).map((at) => complete[at]);
  return new LagSearch(book, some, tags.map(presentTerm), candidates).find(horizon);
}
