import { lastAtMost } from '../../../numerics/bisection.js';
import { middleRange, pick, spreadIndices } from '../../../numerics/summary-statistics.js';
import type { EstimatorHistory } from '../../estimator.js';
import { columnOf } from '../../table.js';
import { LEAST_KNOWN_SHARE, type Range, type Term, widthOf } from '../model.js';
import type { SoftSensorSettings } from '../settings.js';

/** A reading this many times the usual range outside it is an instrument's fault. */
const WILD = 20;
const RANGE_ROWS = 20_000;

/** Running totals, so that a window of any width costs the same. */
class Series {
  readonly #totals: Float64Array;
  readonly #counts: Int32Array;
  readonly #origin: number;

  constructor(values: Float64Array) {
    this.#totals = new Float64Array(values.length + 1);
    this.#counts = new Int32Array(values.length + 1);
    this.#origin = values.find(Number.isFinite) ?? 0;
    values.forEach((value, row) => {
      const isKnown = Number.isFinite(value);
      this.#totals[row + 1] = this.#totals[row] + (isKnown ? value - this.#origin : 0);
      this.#counts[row + 1] = this.#counts[row] + (isKnown ? 1 : 0);
    });
  }

  /** Over the rows past `after`, up to `last`. */
  mean(after: number, last: number, leastKnown: number): number {
    const known = this.#counts[last + 1] - this.#counts[after + 1];
    if (known < leastKnown) return Number.NaN;
    return this.#origin + (this.#totals[last + 1] - this.#totals[after + 1]) / known;
  }
}

function believed(column: Float64Array, usable: Uint8Array): Float64Array {
  const running = column.map((value, row) => (usable[row] ? value : Number.NaN));
  const [low, high] = middleRange(pick(running, spreadIndices(running.length, RANGE_ROWS)), 0.05);
  const margin = high > low ? WILD * (high - low) : Infinity;
  return running.map((value) =>
    value < low - margin || value > high + margin ? Number.NaN : value,
  );
}

export const presentTerm = (tag: string): Term => ({ tag, nearest: 0, farthest: 0 });

/** Joins results to the process. A case is the row of history in which a sample was taken. */
export class Casebook {
  readonly settings: SoftSensorSettings;
  readonly sampleMs: number;
  /** By row, the frame's number from the epoch. */
  readonly frames: Float64Array;
  /** By row. */
  readonly results: Float64Array;
  readonly #series = new Map<string, Series>();

  constructor(settings: SoftSensorSettings, history: EstimatorHistory<number>) {
    const { table, usable, sampleMs } = history;
    this.settings = settings;
    this.sampleMs = sampleMs;
    this.frames = table.timesMs.map((timeMs) => Math.ceil(timeMs / sampleMs));
    this.results = new Float64Array(this.frames.length).fill(Number.NaN);
    for (const { sampledAtMs, value } of history.results) {
      this.results[this.#rowUpTo(Math.ceil(sampledAtMs / sampleMs))] = value;
    }
    for (const tag of settings.inputs) {
      this.#series.set(tag, new Series(believed(columnOf(table, tag), usable)));
    }
  }

  /** Those at which each of `tags` has a value. */
  cases(tags: readonly string[]): number[] {
    const series = tags.map((tag) => this.#series.get(tag) as Series);
    return [...this.results.keys()].filter(
      (row) =>
        Number.isFinite(this.results[row]) &&
        series.every((each) => Number.isFinite(each.mean(row - 1, row, 1))),
    );
  }

  forget(cases: readonly number[]): void {
    for (const row of cases) this.results[row] = Number.NaN;
  }

  /** NaN where the term has no value. */
  column(term: Term, cases: readonly number[]): Float64Array {
    const series = this.#series.get(term.tag);
    const leastKnown = LEAST_KNOWN_SHARE * widthOf(term);
    const column = new Float64Array(cases.length);
    cases.forEach((row, at) => {
      const [after, last] = [
        this.#rowBack(row, term.farthest + 1),
        this.#rowBack(row, term.nearest),
      ];
      if (series) column[at] = series.mean(after, last, leastKnown);
      else column[at] = last > after ? this.results[last] : Number.NaN;
    });
    return column;
  }

  /** With the input's present value standing in where a lagged one is missing. */
  filledColumn(term: Term, cases: readonly number[]): Float64Array {
    const column = this.column(term, cases);
    if (!column.includes(Number.NaN)) return column;
    const present = this.column(presentTerm(term.tag), cases);
    return column.map((value, at) => (Number.isNaN(value) ? present[at] : value));
  }

  /** Those at which every term has a value. */
  complete(terms: readonly Term[], cases: readonly number[]): number[] {
    const columns = terms.map((term) => this.column(term, cases));
    return cases.filter((_, at) => columns.every((column) => !Number.isNaN(column[at])));
  }

  /** What the cases saw of an input, now or in any of `terms`, but for the rarest extremes. */
  range(tag: string, terms: readonly Term[], cases: readonly number[]): Range {
    const own = [presentTerm(tag), ...terms.filter((term) => term.tag === tag)];
    const ends = own.flatMap((term) => middleRange(this.filledColumn(term, cases), 0.001));
    return [Math.min(...ends), Math.max(...ends)];
  }

  #rowBack(row: number, lag: number): number {
    const frame = this.frames[row] - lag;
    return this.frames[row - lag] === frame ? row - lag : this.#rowUpTo(frame);
  }

  #rowUpTo(frame: number): number {
    return lastAtMost(this.frames.length, (row) => this.frames[row], frame);
  }
}
