// The shapes that curves may take.
import { type Factor, factor, type Term } from '../../../numerics/curve.js';
import { quantileOfSorted, sortedValues } from '../../../numerics/summary-statistics.js';
import type { Space } from '../advice/model.js';
import { inputCount, offsetVariable, usualVariable } from '../advice/space.js';

/** The inputs of a space, with a column for each. The smooth conditions come first. */
export interface Inputs extends Omit<Space, 'levers'> {
  readonly smoothConditions: number;
  readonly columns: readonly Float64Array[];
  /** For each smooth input, the sensor noise that is left in an hour's mean, standardised. */
  readonly hourlyNoise: readonly number[];
}

export interface Candidate {
  readonly term: Term;
  /** The levers that it involves. */
  readonly levers: readonly number[];
  /** The prior chance that it belongs. */
  readonly chance: number;
}

const MAX_CANDIDATES = 220;

const upTo = (count: number): number[] => Array.from({ length: count }, (_, at) => at);

/** Knots at even quantiles, each facing its nearer end, so that it changes only a part of the range. */
function bends(variable: number, column: Float64Array, count: number, power: 1 | 2): Factor[] {
  const sorted = sortedValues(column);
  return upTo(count).map((at) => {
    const share = (at + 1) / (count + 1);
    return factor(variable, power, quantileOfSorted(sorted, share), share < 0.5 ? -1 : 1);
  });
}

function conditionVariables(inputs: Inputs): number[] {
  return upTo(inputCount(inputs)).filter(
    (at) => at < inputs.smoothConditions || at >= inputs.smooth.length,
  );
}

/** Gentle shapes of the inputs, the plainest first. */
export function smoothTerms(inputs: Inputs): Term[] {
  const all = upTo(inputCount(inputs));
  const smooth = upTo(inputs.smooth.length);
  const conditions = conditionVariables(inputs);
  const pairs = all.flatMap((a) =>
    smooth
      .filter((b) => b < a && (conditions.includes(a) || conditions.includes(b)))
      .map((b): Term => [factor(b), factor(a)]),
  );
  return [
    ...all.map((at): Term => [factor(at)]),
    ...smooth.map((at): Term => [factor(at, 2)]),
    ...pairs,
    ...smooth.flatMap((at) =>
      bends(at, inputs.columns[at], at < inputs.smoothConditions ? 5 : 1, 2).map(
        (bend): Term => [bend],
      ),
    ),
  ];
}

/** Finer shapes of the inputs, as many as `hours` of history can bear. */
export function fineTerms(inputs: Inputs, hours: number): Term[] {
  const smooth = upTo(inputs.smooth.length);
  const knots = (at: number, most: number, hoursEach: number): Factor[] =>
    bends(at, inputs.columns[at], Math.min(most, Math.floor(hours / hoursEach)), 1);
  const own = smooth.flatMap((at) =>
    at < inputs.smoothConditions ? knots(at, 23, 40) : knots(at, 6, 120),
  );
  const withFirst = upTo(smooth.length > 0 ? inputCount(inputs) : 0)
    .slice(1)
    .flatMap((at) => {
      const others = [factor(at), ...(at < Math.min(3, smooth.length) ? knots(at, 2, 400) : [])];
      return others.flatMap((other) =>
        [factor(0), ...knots(0, 3, 200)].map((first): Term => [first, other]),
      );
    });
  const pairs = smooth.flatMap((a) => smooth.slice(1, a).map((b): Term => [factor(b), factor(a)]));
  return [...own.map((knot): Term => [knot]), ...withFirst, ...pairs];
}

/** Each way in which the levers might act, the likeliest first. */
export function leverCandidates(
  space: Space,
  inputs: Inputs,
  variables: readonly Float64Array[],
): Candidate[] {
  const conditions = conditionVariables(inputs);
  const candidates = space.levers.flatMap(({ usual }, lever) => {
    const offset = offsetVariable(space, lever);
    const [low, , middle, , high] = bends(offset, variables[offset], 5, 2);
    const one = (chance: number, ...term: Term): Candidate => ({ term, levers: [lever], chance });
    const linear = factor(offset);
    return [
      one(0.5, linear),
      one(0.4, factor(offset, 2)),
      ...[factor(offset, 3), low, high, middle, { ...middle, side: -1 as const }].map((shape) =>
        one(0.08, shape),
      ),
      // The best setting moves with the inputs, or stays put while the usual one moves.
      ...upTo(inputCount(inputs)).map((at) =>
        one(conditions.includes(at) ? 0.2 : 0.06, linear, factor(at)),
      ),
      ...(usual.terms.length > 0 ? [one(0.2, linear, factor(usualVariable(space, lever)))] : []),
      ...upTo(inputs.smoothConditions).flatMap((at) => [
        one(0.05, linear, factor(at, 2)),
        one(0.02, linear, factor(at, 3)),
      ]),
      ...conditions.flatMap((at) => [
        one(0.05, factor(offset, 2), factor(at)),
        one(0.03, { ...middle, power: 1 }, factor(at)),
      ]),
      ...upTo(lever).map((other) => ({
        term: [linear, factor(offsetVariable(space, other))] as const,
        levers: [lever, other],
        chance: 0.07,
      })),
    ];
  });
  return candidates.sort((a, b) => b.chance - a.chance).slice(0, MAX_CANDIDATES);
}
