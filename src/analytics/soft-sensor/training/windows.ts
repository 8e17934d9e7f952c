// The windows of an input's past among which its lags are sought.
import type { Term } from '../model.js';
import type { Casebook } from './casebook.js';

const HORIZON = { leastFrames: 32, mostFrames: 2048, ms: 6 * 3_600_000, shareOfHistory: 0.1 };
const LEAST_AVAILABLE_SHARE = 0.7;

/** The longest lag, in frames. */
export function horizonOf({ frames, sampleMs }: Casebook, cases: readonly number[]): number {
  const { leastFrames, mostFrames, ms, shareOfHistory } = HORIZON;
  const span = frames[cases[cases.length - 1]] - frames[0];
  return Math.min(Math.max(leastFrames, ms / sampleMs), mostFrames, shareOfHistory * span);
}

/** 0, 1, 2, 3, 4, 6, 8, 12 and so on, to past the horizon. */
export function edgesTo(horizon: number): number[] {
  const edges = [0, 1];
  for (let edge = 2; edge <= horizon + 1; edge *= 2) edges.push(edge, 1.5 * edge);
  return edges;
}

/** Single lags, then windows that widen with age: behind a dead time, or reaching to the present. */
export function windowsOf(tag: string, horizon: number, singleLags: number): Term[] {
  const edges = edgesTo(horizon);
  const spans = edges.flatMap((from, at) =>
    [edges[at + 1], edges[at + 3], 0].map((to) => [Math.min(from, to), Math.max(from, to) - 1]),
  );
  const singles = Array.from({ length: singleLags }, (_, at) => [at + 1, at + 1]);
  return [...singles, ...spans.filter(([nearest, farthest]) => farthest > nearest)]
    .filter(([, farthest]) => farthest <= horizon)
    .map(([nearest, farthest]) => ({ tag, nearest, farthest }));
}

export function isAvailable(book: Casebook, term: Term, cases: readonly number[]): boolean {
  return book.complete([term], cases).length >= LEAST_AVAILABLE_SHARE * cases.length;
}
