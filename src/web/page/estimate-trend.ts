import type { Guess } from '../../analytics/estimate-log.js';
import type { EstimatorDefinition } from '../../asset/definition.js';
import { secondsOf } from '../charts/thinning.js';
import { BucketMeans, forChart, type TimeGrid } from './buckets.js';
import type { TagTrend } from './views.js';

const MOST_RESULTS = 2000;
const MOST_CLASSES = 20;

/** Gathers a tag's lab results, and its estimator's guesses. Classes are charted by their places. */
export class EstimateTrend {
  readonly #grid: TimeGrid;
  readonly #kind?: EstimatorDefinition['kind'];
  readonly #means: BucketMeans;
  readonly #lastClasses: (string | undefined)[];
  readonly #results: { timeMs: number; value: number | string }[] = [];

  constructor(grid: TimeGrid, kind?: EstimatorDefinition['kind']) {
    this.#grid = grid;
    this.#kind = kind;
    this.#means = new BucketMeans(grid.count, 3);
    this.#lastClasses = Array.from({ length: grid.count });
  }

  addGuess(timeMs: number, { value, low = Number.NaN, high = Number.NaN }: Guess): void {
    const bucket = this.#grid.bucketOf(timeMs);
    if (this.#kind === 'classifiers') this.#lastClasses[bucket] = `${value}`;
    else this.#means.add(bucket, [value as number, low, high]);
  }

  addResult(timeMs: number, value: number | string): void {
    // An analyser may report with every frame, and then one result stands for its step.
    const last = this.#results.length >= MOST_RESULTS ? this.#results.at(-1) : undefined;
    if (!last || timeMs - last.timeMs >= this.#grid.stepMs) this.#results.push({ timeMs, value });
  }

  shown(): Pick<TagTrend, 'model' | 'results' | 'classes'> {
    const seconds = this.#results.map(({ timeMs }) => secondsOf(timeMs));
    const values = this.#results.map(({ value }) => value);
    if (this.#kind !== 'classifiers' && values.every((value) => typeof value === 'number')) {
      const [centre, low, high] = [0, 1, 2].map((column) => this.#means.column(column));
      const model = this.#kind && { kind: 'estimate' as const, centre, low, high };
      return { model, results: { seconds, values: values.map(forChart) } };
    }
    const named = new Set([
      ...values.map(String),
      ...this.#lastClasses.filter((name) => name !== undefined),
    ]);
    const classes = [...named].slice(0, MOST_CLASSES).sort();
    const placeOf = (name?: number | string): number =>
      name !== undefined && classes.includes(`${name}`) ? classes.indexOf(`${name}`) : Number.NaN;
    return {
      classes,
      model: this.#kind && { kind: 'estimate', centre: this.#lastClasses.map(placeOf) },
      results: { seconds, values: values.map(placeOf) },
    };
  }
}
