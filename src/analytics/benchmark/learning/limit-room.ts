// How much room the limits leave at settings other than those that history had.
import { curveAt, curveColumn } from '../../../numerics/curve.js';
import type { Random } from '../../../numerics/random.js';
import { quantile, standardDeviation } from '../../../numerics/summary-statistics.js';
import { OFFSET_LAG_MS } from '../advice/limit-guard.js';
import type { LimitResponse } from '../advice/model.js';
import { offsetVariable, usualVariable } from '../advice/space.js';
import type { Limit } from '../settings.js';
import type { Design } from './design.js';
import { responseOf, whitenedFor } from './response.js';
import type { Study } from './study.js';

/** A response for each tag of the limits that is no lever or input, and that the levers may move. */
export function limitResponses(
  limits: readonly Limit[],
  study: Study,
  design: Design,
  known: readonly number[],
  random: Random,
): LimitResponse[] {
  const { space, spells, variables } = study;
  const given = [...space.smooth, ...space.discrete, ...space.levers].map(({ tag }) => tag);
  return [...new Set(limits.flatMap(({ tags }) => tags))].flatMap((tag) => {
    const values = spells.values(tag);
    if (given.includes(tag) || values.every((value) => value === values[0])) return [];
    const response = responseOf(
      study,
      design,
      whitenedFor(tag, study, design, random),
      known,
      random,
    );
    if (response.effect.terms.length === 0) return [];
    const [baseline, effect] = [response.baseline, response.effect].map((curve) =>
      curveColumn(curve, variables, spells.count),
    );
    const offsets = values.map((value, at) => value - baseline[at] - effect[at]);
    const recent = spells.lagged(offsets, OFFSET_LAG_MS);
    const errors = offsets.subarray(1).map((offset, at) => Math.abs(offset - recent[at]));
    return [{ ...response, forecastError: quantile(errors, 0.95) / 1.96 }];
  });
}

/** How far inside each limit to aim: in what levers do to its margin, and in what they do not explain. */
export interface Caution {
  readonly ofLevers: number;
  readonly ofUnexplained: number;
}

export class LimitRoom {
  readonly #limits: { limit: Limit; ofLevers: number; ofUnexplained: number }[];
  readonly #predictors = new Map<string, (spell: number, variables: Float64Array) => number>();

  constructor(
    limits: readonly Limit[],
    responses: readonly LimitResponse[],
    study: Study,
    sample: readonly { spell: number; variables: Float64Array }[],
  ) {
    const { space, spells } = study;
    const seen = new Map(
      limits.flatMap(({ tags }) => tags.map((tag) => [tag, spells.values(tag)])),
    );
    for (const [tag, values] of seen) this.#predictors.set(tag, (spell) => values[spell]);
    space.levers.forEach(({ tag, centre, scale }, lever) => {
      const [usual, offset] = [usualVariable(space, lever), offsetVariable(space, lever)];
      this.#predictors.set(
        tag,
        (_, variables) => centre + scale * (variables[usual] + variables[offset]),
      );
    });
    for (const { tag, baseline, effect } of responses) {
      const baselines = curveColumn(baseline, study.variables, spells.count);
      this.#predictors.set(
        tag,
        (spell, variables) => baselines[spell] + curveAt(effect, variables),
      );
    }
    const usualOf = (variables: Float64Array) =>
      variables.slice().fill(0, offsetVariable(space, 0));
    this.#limits = limits
      .map((limit) => {
        const held = sample.map(({ spell, variables }) => this.#margin(limit, spell, variables));
        const moved = sample.map(
          ({ spell, variables }, at) => held[at] - this.#margin(limit, spell, usualOf(variables)),
        );
        const missed = sample.map(
          ({ spell }, at) => held[at] - limit.margin((tag) => seen.get(tag)?.[spell] ?? Number.NaN),
        );
        return {
          limit,
          ofLevers: standardDeviation(moved),
          ofUnexplained: standardDeviation(missed),
        };
      })
      .filter(({ ofLevers }) => ofLevers > 0);
  }

  get isUnlimited(): boolean {
    return this.#limits.length === 0;
  }

  /** The sum of squared shortfalls, each in what the levers usually do to that margin. */
  shortfall(spell: number, variables: Float64Array, caution: Caution): number {
    let total = 0;
    for (const { limit, ofLevers, ofUnexplained } of this.#limits) {
      const wanted = caution.ofLevers * ofLevers + caution.ofUnexplained * ofUnexplained;
      total += (Math.max(0, wanted - this.#margin(limit, spell, variables)) / ofLevers) ** 2;
    }
    return total;
  }

  #margin(limit: Limit, spell: number, variables: Float64Array): number {
    return limit.margin((tag) => this.#predictors.get(tag)?.(spell, variables) ?? Number.NaN);
  }
}
