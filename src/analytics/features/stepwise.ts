// Stepwise regression (Efroymson, 1960), with the Bayesian information criterion in place of
// fixed F limits, so that the bar rises with the number of rows and of candidates.
import { addScaled, LeastSquares } from '../../numerics/least-squares.js';
import { dot } from '../../numerics/summary-statistics.js';

/** A column that explains less of the target than this is not worth an engineer's attention. */
const LEAST_GAIN = 0.005;
/** A column is passed over when less than this share of its variance is new. */
const LEAST_NEW_SHARE = 0.01;
const MAX_CHOSEN = 15;

export interface Step {
  readonly column: number;
  /** The share of the target's variance that it explains beyond the earlier steps. */
  readonly gain: number;
}

/** The columns and the target are centred. `independentRows` is what the rows are worth. */
export function stepwise(
  columns: readonly Float64Array[],
  target: Float64Array,
  independentRows: number,
): Step[] {
  const total = dot(target, target);
  const leftBy = (chosen: readonly number[]): number => {
    const left = new LeastSquares(chosen.map((at) => columns[at])).residuals(target);
    return dot(left, left);
  };
  const penalty = Math.log(independentRows) + 2 * Math.log(columns.length);
  const earnsPlace = (without: number, withIt: number): boolean =>
    without - withIt > LEAST_GAIN * total &&
    independentRows * Math.log(without / Math.max(withIt, Number.MIN_VALUE)) > penalty;

  let chosen = addForward(columns, target, earnsPlace);
  // An early choice may only have stood in for several later ones.
  while (chosen.length > 1) {
    const losses = chosen.map((out) => leftBy(chosen.filter((at) => at !== out)));
    const least = Math.min(...losses);
    if (earnsPlace(least, leftBy(chosen))) break;
    chosen = chosen.toSpliced(losses.indexOf(least), 1);
  }
  const kept = chosen.map((at) => columns[at]);
  const ranked = addForward(kept, target, (without, withIt) => withIt < without).map(
    (at) => chosen[at],
  );
  return ranked.map((column, step) => ({
    column,
    gain: (leftBy(ranked.slice(0, step)) - leftBy(ranked.slice(0, step + 1))) / total,
  }));
}

function addForward(
  columns: readonly Float64Array[],
  target: Float64Array,
  earnsPlace: (without: number, withIt: number) => boolean,
): number[] {
  const floors = columns.map((column) => LEAST_NEW_SHARE * dot(column, column));
  const rests = columns.map((column) => column.slice());
  const left = target.slice();
  const chosen: number[] = [];
  while (chosen.length < MAX_CHOSEN) {
    const gains = rests.map((rest, at) => {
      const size = dot(rest, rest);
      return size > floors[at] ? dot(rest, left) ** 2 / size : 0;
    });
    const gain = Math.max(0, ...gains);
    if (!earnsPlace(dot(left, left), dot(left, left) - gain)) break;
    chosen.push(gains.indexOf(gain));
    const taken = rests[gains.indexOf(gain)].slice();
    const size = dot(taken, taken);
    for (const rest of [left, ...rests]) addScaled(rest, -dot(rest, taken) / size, taken);
  }
  return chosen;
}
