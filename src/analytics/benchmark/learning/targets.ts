// Finds the best settings in a sample of history's situations, and draws smooth curves through them.
import { type Curve, curveAt, splitChange } from '../../../numerics/curve.js';
import { descend } from '../../../numerics/local-search.js';
import type { Random } from '../../../numerics/random.js';
import { SmoothFit } from '../../../numerics/smooth-fit.js';
import {
  clamp,
  mean,
  pick,
  spreadIndices,
  standardDeviation,
  sum,
} from '../../../numerics/summary-statistics.js';
import type { AdviceModel, LeverTarget, LimitResponse } from '../advice/model.js';
import { offsetVariable } from '../advice/space.js';
import type { Limit } from '../settings.js';
import { type HeldRegion, HeldSettings } from './held-settings.js';
import { type Caution, LimitRoom } from './limit-room.js';
import type { Study } from './study.js';
import { smoothTerms } from './terms.js';

export interface TargetProblem {
  readonly study: Study;
  /** The levers' effect on the objective, signed so that less is better. */
  readonly cost: Curve;
  /** The levers to move. */
  readonly levers: readonly number[];
  readonly limits: readonly Limit[];
  readonly limitResponses: readonly LimitResponse[];
}

interface Situation {
  readonly spell: number;
  readonly variables: Float64Array;
  /** The offsets of the levers to move. */
  readonly setting: Float64Array;
}

const SAMPLED = { held: 2000, solved: 160 };
/** The share of history, nearest in condition, whose settings count as held in a situation. */
const NEARBY_SHARE = 0.25;
const LEAST_NEARBY = 200;
const TRIES_PER_LEVER = 120;
const BOLD: Caution = { ofLevers: 0.03, ofUnexplained: -1.5 };
const SAFE: Caution = { ofLevers: 0.25, ofUnexplained: 3.5 };
/** Costs in standard deviations of the levers' effect: of a squared shortfall, and of a squared offset. */
const PENALTY = { shortfall: 30, offset: 0.004 };
/** With every lever at the edge of its band, about this share of the typical saving is lost. */
const BAND_LOSS = 0.12;

function nearbySettings(
  { inputs }: Study,
  { variables }: Situation,
  held: readonly Situation[],
): Float64Array[] {
  const distances = held.map((other) => {
    let total = 0;
    for (let at = 0; at < inputs.columns.length; at++) {
      // Another discrete state is far away, and context matters little.
      const weight = at < inputs.smoothConditions ? 1 : at < inputs.smooth.length ? 0.1 : 100;
      total += weight * (variables[at] - other.variables[at]) ** 2;
    }
    return total;
  });
  const count = Math.min(
    held.length,
    Math.max(LEAST_NEARBY, Math.floor(NEARBY_SHARE * held.length)),
  );
  const farthest = Math.min(99, Float64Array.from(distances).sort()[count - 1]);
  return held.filter((_, at) => distances[at] <= farthest).map(({ setting }) => setting);
}

class TargetSearch {
  readonly held: readonly Situation[];
  readonly room: LimitRoom;
  readonly #problem: TargetProblem;
  readonly #offsets: readonly number[];
  readonly #spread: number;

  constructor(problem: TargetProblem) {
    const { study, cost, levers, limits, limitResponses } = problem;
    this.#problem = problem;
    this.#offsets = levers.map((lever) => offsetVariable(study.space, lever));
    this.held = spreadIndices(study.spells.count, SAMPLED.held).map((spell) => {
      const variables = Float64Array.from(study.variables, (column) => column[spell]);
      return { spell, variables, setting: pick(variables, this.#offsets) };
    });
    this.room = new LimitRoom(limits, limitResponses, study, this.held);
    this.#spread = standardDeviation(this.held.map(({ variables }) => curveAt(cost, variables)));
  }

  withSetting(variables: Float64Array, setting: ArrayLike<number>): Float64Array {
    for (let at = 0; at < setting.length; at++) variables[this.#offsets[at]] = setting[at];
    return variables;
  }

  /** Refines the best of the settings held nearby. The levers that are not moved stand as usual. */
  best(
    situation: Situation,
    nearby: readonly Float64Array[],
    region: HeldRegion,
    caution: Caution,
    random: Random,
  ): Float64Array {
    const variables = situation.variables
      .slice()
      .fill(0, offsetVariable(this.#problem.study.space, 0));
    const cost = (setting: Float64Array): number => {
      this.withSetting(variables, setting);
      let penalty = PENALTY.shortfall * this.room.shortfall(situation.spell, variables, caution);
      for (let at = 0; at < setting.length; at++) penalty += PENALTY.offset * setting[at] ** 2;
      return curveAt(this.#problem.cost, variables) + this.#spread * penalty;
    };
    const starts = spreadIndices(nearby.length, 100)
      .map((at) =>
        nearby[at].map((offset, lever) => clamp(offset, region.low[lever], region.high[lever])),
      )
      .map((setting) => ({ setting, cost: cost(setting) }))
      .sort((a, b) => a.cost - b.cost);
    const start =
      starts.find(({ setting }) => region.allows(setting))?.setting ?? situation.setting;
    return descend({ ...region, cost, tries: TRIES_PER_LEVER * start.length }, start, random);
  }
}

function targetCurves(search: TargetSearch, { study, levers }: TargetProblem, random: Random) {
  const { held } = search;
  const solved = spreadIndices(held.length, SAMPLED.solved).map((at) => held[at]);
  const nearby = solved.map((situation) => nearbySettings(study, situation, held));
  const heldSettings = new HeldSettings(
    held.map(({ setting }) => setting),
    nearby[0],
  );
  const regions = nearby.map((settings) => heldSettings.region(settings));
  const spells = solved.map(({ spell }) => spell);
  const terms = smoothTerms(study.inputs).slice(0, solved.length / 2);
  const fit = new SmoothFit(
    terms,
    study.inputs.columns.map((column) => pick(column, spells)),
  );
  const curvesFor = (caution: Caution): Curve[] => {
    const bests = solved.map((situation, at) =>
      search.best(situation, nearby[at], regions[at], caution, random),
    );
    return levers.map((_, at) =>
      fit.curve(
        Float64Array.from(bests, (best) => best[at]),
        solved.length / 2,
        random,
      ),
    );
  };
  const bold = curvesFor(BOLD);
  return { bold, safe: search.room.isUnlimited ? bold : curvesFor(SAFE) };
}

export type Targets = Pick<AdviceModel, 'targets' | 'typicalSaving' | 'savingNoise'>;

export function findTargets(problem: TargetProblem, random: Random): Targets {
  const { study, cost, levers } = problem;
  const search = new TargetSearch(problem);
  const { bold, safe } = targetCurves(search, problem, random);
  const moves = spreadIndices(search.held.length, 500).map((at) => {
    const { spell, variables } = search.held[at];
    const between = (caution: number) =>
      search.withSetting(
        variables.slice(),
        levers.map(
          (_, lever) =>
            (1 - caution) * curveAt(bold[lever], variables) +
            caution * curveAt(safe[lever], variables),
        ),
      );
    const within = (to: Float64Array) =>
      search.room.shortfall(spell, to, { ofLevers: 0, ofUnexplained: 0 }) === 0;
    return { from: variables, to: [0, 0.25, 0.5].map(between).find(within) ?? between(1) };
  });
  const parts = new Float64Array(study.variables.length);
  for (const { from, to } of moves) splitChange(cost, to, from, parts);
  const typicalSaving = sum(parts) / moves.length;
  const rises = (variable: number, by: number, end: 'from' | 'to'): number[] =>
    moves.map(
      (move) =>
        curveAt(cost, move[end].with(variable, move[end][variable] + by)) -
        curveAt(cost, move[end]),
    );
  const noiseVariances: number[] = [];
  const targets = levers.map((lever, at): LeverTarget => {
    const variable = offsetVariable(study.space, lever);
    const { scale, noise } = study.space.levers[lever];
    const tolerated = (BAND_LOSS * typicalSaving) / levers.length;
    const reach = (side: number): number => {
      const widths = [0.5, 0.4, 0.3, 0.2, 0.15];
      const width =
        widths.find((tried) => mean(rises(variable, side * tried, 'to')) <= tolerated) ?? 0.1;
      return Math.max(width * scale, 2 * noise);
    };
    noiseVariances.push(mean(rises(variable, noise / scale, 'from').map((rise) => rise * rise)));
    return {
      lever,
      bold: bold[at],
      safe: safe[at],
      band: [reach(-1), reach(1)],
      share: parts[variable] / sum(parts),
      gap: mean(moves.map(({ from, to }) => from[variable] - to[variable])),
    };
  });
  return { targets, typicalSaving, savingNoise: Math.sqrt(sum(noiseVariances)) };
}
