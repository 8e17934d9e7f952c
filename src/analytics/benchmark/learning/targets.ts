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
import { heldOffset, offsetVariable } from '../advice/space.js';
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

const SAMPLED = { held: 2000, solved: 160, moves: 500 };
/** The share of history, nearest in condition, whose settings count as held in a situation. */
const NEARBY_SHARE = 0.25;
const LEAST_NEARBY = 200;
const TRIES_PER_LEVER = 120;
const BOLD: Caution = { ofLevers: 0.03, ofUnexplained: -1.5 };
const USUAL: Caution = { ofLevers: 0, ofUnexplained: 0.5 };
const SAFE: Caution = { ofLevers: 0.25, ofUnexplained: 3.5 };
/** Costs in standard deviations of the levers' effect: of a squared shortfall, and of a squared offset. */
const PENALTY = { shortfall: 30, offset: 0.004 };
/** With every lever at the edge of its band, about this share of the typical saving is lost. */
const BAND_LOSS = 0.12;
const BAND_REACHES = [0.5, 0.4, 0.3, 0.2, 0.15];
const CAUTIONS = [0, 0.15, 0.3, 0.45, 0.6, 1];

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

  /** Draws each offset in to where its lever has been held in that situation. */
  whereHeld(variables: Float64Array, setting: readonly number[]): number[] {
    const { study, levers } = this.#problem;
    return setting.map((offset, at) => heldOffset(study.space, variables, levers[at], offset));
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
  const regions = solved.map(({ variables }, at): HeldRegion => {
    const region = heldSettings.region(nearby[at]);
    const [low, high] = [region.low, region.high].map((ends) => search.whereHeld(variables, ends));
    return { ...region, low, high };
  });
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

interface Move {
  readonly from: Float64Array;
  readonly to: Float64Array;
  readonly caution: number;
}

/** The moves that advice would have asked for in a sample of history. */
function sampleMoves(search: TargetSearch, bold: readonly Curve[], safe: readonly Curve[]): Move[] {
  return spreadIndices(search.held.length, SAMPLED.moves).map((at) => {
    const { spell, variables } = search.held[at];
    const [boldest, safest] = [bold, safe].map((curves) =>
      search.whereHeld(
        variables,
        curves.map((curve) => curveAt(curve, variables)),
      ),
    );
    const moves = CAUTIONS.map((caution) => {
      const setting = boldest.map((offset, lever) => offset + caution * (safest[lever] - offset));
      return { from: variables, to: search.withSetting(variables.slice(), setting), caution };
    });
    return (
      moves.find(({ to }) => search.room.shortfall(spell, to, USUAL) === 0) ??
      moves[moves.length - 1]
    );
  });
}

/** What moving one variable by `by` adds to the cost at each point. */
function rises(
  cost: Curve,
  points: readonly Float64Array[],
  variable: number,
  by: number,
): number[] {
  return points.map(
    (point) => curveAt(cost, point.with(variable, point[variable] + by)) - curveAt(cost, point),
  );
}

export type Targets = Pick<AdviceModel, 'targets' | 'usualCaution' | 'typicalSaving'>;

export function findTargets(problem: TargetProblem, random: Random): Targets {
  const { study, cost, levers } = problem;
  const search = new TargetSearch(problem);
  const { bold, safe } = targetCurves(search, problem, random);
  const moves = sampleMoves(search, bold, safe);
  const parts = new Float64Array(study.variables.length);
  const sizes = parts.slice();
  let typicalSaving = 0;
  for (const { from, to } of moves) {
    splitChange(cost, to, from, parts.fill(0));
    typicalSaving += sum(parts) / moves.length;
    // A lever that gives something up to make room under a limit matters as much as one that gains.
    for (let at = 0; at < parts.length; at++) sizes[at] += Math.abs(parts[at]);
  }
  const tos = moves.map(({ to }) => to);
  const tolerated = (BAND_LOSS * typicalSaving) / levers.length;
  const targets = levers.map((lever, at): LeverTarget => {
    const variable = offsetVariable(study.space, lever);
    const { scale, noise } = study.space.levers[lever];
    const reach = (side: number): number => {
      const isTolerated = (tried: number) =>
        mean(rises(cost, tos, variable, side * tried)) <= tolerated;
      return Math.max((BAND_REACHES.find(isTolerated) ?? 0.1) * scale, 2 * noise);
    };
    return {
      lever,
      bold: bold[at],
      safe: safe[at],
      band: [reach(-1), reach(1)],
      share: sizes[variable] / sum(sizes),
      gap: mean(moves.map(({ from, to }) => from[variable] - to[variable])),
    };
  });
  const usualCaution = mean(moves.map(({ caution }) => caution));
  return { targets, usualCaution, typicalSaving };
}
