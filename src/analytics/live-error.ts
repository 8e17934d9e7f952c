import { isSameClass } from './classifier/settings.js';
import type { Guess } from './estimate-log.js';
import type { LabSample } from './estimator.js';

const RESULTS_KEPT = 30;
const FEWEST_TO_JUDGE = 10;
/** How far the share of hits must fall below what validation promised, and how near come back. */
const SHORTFALL = { drifted: 0.4, recovered: 0.2 };
/** Results minutes apart err together, so a bad run must also last. */
const SHORTEST_DRIFT_MS = 6 * 3_600_000;

/** A result, with what was estimated for the time of its sample, if anything. */
export interface ScoredResult extends LabSample<number | string> {
  readonly guess?: Guess;
}

export interface LiveErrorState {
  readonly results: readonly ScoredResult[];
  readonly poorSinceMs?: number;
  readonly hasDrifted: boolean;
}

export interface ErrorFigures {
  readonly results: number;
  /** The share of results inside their interval, or of the class that was given. */
  readonly hitShare: number;
  /** NaN for classes that are words. */
  readonly rmse: number;
}

function isHit({ value, guess }: Required<ScoredResult>): boolean {
  if (guess.low === undefined || guess.high === undefined) return isSameClass(value, guess.value);
  return Number(value) >= guess.low && Number(value) <= guess.high;
}

/** Holds estimates against the latest results, and says when they no longer agree. */
export class LiveError {
  #results: ScoredResult[];
  #poorSinceMs?: number;
  #hasDrifted: boolean;

  constructor(saved?: LiveErrorState) {
    this.#results = [...(saved?.results ?? [])];
    this.#poorSinceMs = saved?.poorSinceMs;
    this.#hasDrifted = saved?.hasDrifted ?? false;
  }

  /** Oldest first. */
  get results(): readonly ScoredResult[] {
    return this.#results;
  }

  get hasDrifted(): boolean {
    return this.#hasDrifted;
  }

  /** A result for a known time corrects it, and keeps its guess. Null withdraws it. */
  add({ sampledAtMs, value }: LabSample<number | string | null>, guess?: Guess): void {
    const results = this.#results;
    const before = results.findLastIndex((each) => each.sampledAtMs <= sampledAtMs);
    const [replaced] =
      results[before]?.sampledAtMs === sampledAtMs ? results.splice(before, 1) : [];
    if (value === null) return;
    const result = { sampledAtMs, value, guess: replaced?.guess ?? guess };
    results.splice(replaced ? before : before + 1, 0, result);
    if (results.length > RESULTS_KEPT) results.shift();
  }

  figures(): ErrorFigures {
    let [results, hits, squares] = [0, 0, 0];
    for (const result of this.#results) {
      if (!result.guess) continue;
      results++;
      hits += Number(isHit(result as Required<ScoredResult>));
      squares += (Number(result.value) - Number(result.guess.value)) ** 2;
    }
    return { results, hitShare: hits / results, rmse: Math.sqrt(squares / results) };
  }

  /** Call it after new results. */
  judge({ results, hitShare }: ErrorFigures, promisedHitShare: number): void {
    if (results < FEWEST_TO_JUDGE) return;
    const shortfall = promisedHitShare - hitShare;
    const latestMs = this.#results[this.#results.length - 1].sampledAtMs;
    this.#poorSinceMs = shortfall > SHORTFALL.drifted ? (this.#poorSinceMs ?? latestMs) : undefined;
    if (latestMs - (this.#poorSinceMs ?? latestMs) >= SHORTEST_DRIFT_MS) this.#hasDrifted = true;
    if (shortfall < SHORTFALL.recovered) this.#hasDrifted = false;
  }

  save(): LiveErrorState {
    return {
      results: [...this.#results],
      poorSinceMs: this.#poorSinceMs,
      hasDrifted: this.#hasDrifted,
    };
  }
}
