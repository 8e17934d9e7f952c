// What training does about missing inputs.
import { indicesByLabel } from '../../../numerics/labelled-points.js';
import { mean, middleRange, spreadIndices } from '../../../numerics/summary-statistics.js';

/** An input is filled in only if it is missing from no more than this part of the cases. */
const MOST_FILLED_SHARE = 0.35;
/** Cases that lack any other input are dropped, so long as this many, or half, are left. */
const PLENTY = 200;
/** And so long as each class keeps this many, or a quarter. */
const PLENTY_OF_A_CLASS = 20;
const NEIGHBOURS = 5;
const MOST_DONORS = 300;

/** Which cases to keep and which inputs to use. `rows` says where each case is in the columns. */
export function chooseAroundGaps(
  columns: readonly Float64Array[],
  rows: readonly number[],
  labels: Int32Array,
): { kept: number[]; used: number[] } {
  const has = (input: number, at: number): boolean => Number.isFinite(columns[input][rows[at]]);
  const classes = indicesByLabel(labels);
  let kept = [...rows.keys()].filter((at) => columns.some((_, input) => has(input, at)));
  const plenty = Math.min(PLENTY, kept.length / 2);
  const leastByClass = classes.map((group) =>
    Math.min(
      PLENTY_OF_A_CLASS,
      Math.floor(group.filter((at) => columns.some((_, input) => has(input, at))).length / 4),
    ),
  );
  const used = [...columns.keys()].filter((input) => {
    const left = kept.filter((at) => has(input, at));
    if (left.length >= (1 - MOST_FILLED_SHARE) * kept.length) return true;
    const counts = classes.map(() => 0);
    for (const at of left) counts[labels[at]]++;
    if (left.length < plenty || counts.some((count, label) => count < leastByClass[label]))
      return false;
    kept = left;
    return true;
  });
  const isMostlyKnown = (at: number): boolean =>
    2 * used.reduce((known, input) => known + Number(has(input, at)), 0) > used.length;
  kept = kept.filter(isMostlyKnown);
  return { kept, used: used.filter((input) => kept.some((at) => has(input, at))) };
}

/**
 * Gives each gap the mean of the cases that are nearest in the other inputs, and returns how many
 * cases had gaps. Classes play no part, or held-out cases would carry their own answers.
 */
export function fillGaps(columns: readonly Float64Array[]): number {
  const all = [...columns[0].keys()];
  const incomplete = all.filter((at) => columns.some((column) => !Number.isFinite(column[at])));
  if (incomplete.length === 0) return 0;
  const scaled = columns.map((column) => {
    const [low, high] = middleRange(column, 0.1);
    return column.map((value) =>
      Number.isFinite(value) ? (value - low) / (high - low || 1) : Number.NaN,
    );
  });
  columns.forEach((column, input) => {
    const known = all.filter((at) => !Number.isNaN(scaled[input][at]));
    const donors = spreadIndices(known.length, MOST_DONORS).map((at) => known[at]);
    for (const at of incomplete) {
      if (!Number.isNaN(scaled[input][at])) continue;
      column[at] = mean(nearestDonors(scaled, at, donors).map((donor) => column[donor]));
    }
  });
  return incomplete.length;
}

function nearestDonors(
  scaled: readonly Float64Array[],
  index: number,
  donors: readonly number[],
): number[] {
  const gaps = new Float64Array(donors.length);
  for (const column of scaled) {
    const own = column[index];
    if (Number.isNaN(own)) continue;
    for (let at = 0; at < donors.length; at++) {
      // A value that is unknown, or wild, counts as one span away.
      const gap = Math.abs(own - column[donors[at]]);
      gaps[at] += gap < 1 ? gap * gap : 1;
    }
  }
  const furthest = gaps.toSorted()[Math.min(NEIGHBOURS, donors.length) - 1];
  return donors.filter((_, at) => gaps[at] <= furthest);
}
