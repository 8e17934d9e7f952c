import { changeDeviation, splitChange } from '../../../numerics/curve.js';
import { dot, sum } from '../../../numerics/summary-statistics.js';
import type { Advice, Estimate, NoGuidance, Obstacle, Saving } from '../guidance.js';
import type { Surface } from '../model.js';
import { type BenchmarkSettings, costSign, type Limit } from '../settings.js';
import { significant, type TagDisplay } from '../shown-numbers.js';
import { Aim, type MovedLever } from './aim.js';
import { gainError, NINETY_PERCENT } from './doubt.js';
import { LimitGuard } from './limit-guard.js';
import type { AdviceModel } from './model.js';
import { Settling } from './settling.js';
import { offsetVariable, Position, type ValueOfTag } from './space.js';
import { Upkeep, type UpkeepState } from './upkeep.js';
import { adviceText, isInBand, type Move } from './wording.js';

export interface AdviserParts {
  readonly settings: BenchmarkSettings;
  readonly surface: Surface;
  readonly advice: AdviceModel;
  readonly limits: readonly Limit[];
  readonly sampleMs: number;
  readonly display: (tag: string) => TagDisplay;
}

/** Advice; or why there is only a reference; or why there is nothing. */
export type Outcome =
  | Pick<Advice, 'objective' | 'levers' | 'saving' | 'onTarget' | 'brokenLimit' | 'text'>
  | Obstacle
  | Pick<NoGuidance, 'reason' | 'tag' | 'text'>;

/** Shares of the typical saving: under the first the plant is on target, and stays so to the second. */
const ON_TARGET = { enter: 0.06, leave: 0.12 };
/** How far past all of history a context tag may be, in its range, and a lever, in its spread. */
const FAR_PAST = { input: 0.3, lever: 3 };

/** Gives a model's advice for frames that are steady, and in a condition that it knows. */
export class Adviser {
  readonly upkeep: Upkeep;
  readonly #parts: AdviserParts;
  readonly #objective: TagDisplay;
  readonly #levers: readonly MovedLever[];
  readonly #settling: readonly { tag: string; watch: Settling }[];
  readonly #needed: readonly string[];
  readonly #guard: LimitGuard;
  readonly #aim: Aim;
  readonly #now: Position;
  readonly #actuals: Float64Array;
  readonly #changes: Float64Array;
  readonly #nudged: Float64Array;
  #unsettled: string | undefined;
  #onTarget = false;

  constructor(parts: AdviserParts, saved?: UpkeepState) {
    const { settings, surface, advice, limits, sampleMs, display } = parts;
    const { space } = surface;
    const written = (tag: string) => settings.levers.find((lever) => lever.tag === tag);
    this.#parts = parts;
    this.#objective = display(settings.objective);
    this.#levers = advice.targets.map((target) => {
      const scale = space.levers[target.lever];
      const variable = offsetVariable(space, target.lever);
      return { ...written(scale.tag), ...scale, ...target, variable, display: display(scale.tag) };
    });
    this.#settling = space.levers.flatMap((lever) => {
      const settleMs = written(lever.tag)?.settleMs;
      return settleMs === undefined
        ? []
        : [{ tag: lever.tag, watch: new Settling(settleMs, lever) }];
    });
    const moved = this.#levers.map(({ tag }) => tag);
    this.#guard = new LimitGuard(limits, advice.limitResponses, moved, sampleMs);
    this.#needed = [...this.#guard.tags, ...moved];
    this.#aim = new Aim(space, this.#levers, this.#guard);
    this.#now = new Position(space);
    this.#actuals = new Float64Array(moved.length);
    this.#changes = this.#now.variables.slice();
    this.#nudged = this.#now.variables.slice();
    this.upkeep = new Upkeep(surface, advice, costSign(settings), sampleMs, saved);
  }

  /** Is given every frame, steady or not. */
  watchMoves(timeMs: number, valueOfTag: ValueOfTag): void {
    this.#unsettled = undefined;
    for (const { tag, watch } of this.#settling)
      if (watch.step(timeMs, valueOfTag(tag))) this.#unsettled = tag;
  }

  advise(timeMs: number, valueOfTag: ValueOfTag): Outcome {
    const bad = this.#needed.find((tag) => !Number.isFinite(valueOfTag(tag)));
    if (bad !== undefined) return { reason: 'bad data', tag: bad, text: `No value for ${bad}` };
    if (this.#unsettled !== undefined) {
      return {
        reason: 'unsteady',
        tag: this.#unsettled,
        text: `Waiting for the move of ${this.#unsettled} to settle`,
      };
    }
    const unknown = this.#parts.surface.space.smooth.find(
      ({ tag }) => !Number.isFinite(valueOfTag(tag)),
    );
    if (unknown)
      return {
        cause: 'no value',
        tag: unknown.tag,
        missing: `Advice needs a value for ${unknown.tag}`,
      };
    const unfamiliar = this.#read(valueOfTag);
    if (unfamiliar !== undefined)
      return {
        cause: 'unfamiliar',
        tag: unfamiliar,
        missing: `Advice needs history with ${unfamiliar} near its present value`,
      };
    this.upkeep.observe(timeMs, valueOfTag(this.#objective.tag), this.#now.variables);
    if (this.upkeep.withdrawn) {
      return {
        cause: 'withdrawn',
        missing:
          'Advice is withdrawn: on recent days the plant has not answered the levers as it did',
      };
    }
    const broken = this.#guard.observe(timeMs, valueOfTag, this.#now.variables)?.text;
    if (!this.#aim.take(this.#now, this.#actuals)) {
      return {
        cause: 'limits',
        missing: 'No move that history supports is sure to keep within the limits',
      };
    }
    return this.#weigh(valueOfTag, broken);
  }

  /** Returns a tag whose value is unlike any in history. */
  #read(valueOfTag: ValueOfTag): string | undefined {
    const { space } = this.#parts.surface;
    for (const { tag, low, high } of space.smooth) {
      if (Math.abs(valueOfTag(tag) - (low + high) / 2) > (0.5 + FAR_PAST.input) * (high - low))
        return tag;
    }
    for (const { tag, levels } of space.discrete) if (!levels.includes(valueOfTag(tag))) return tag;
    this.#now.readInputs(valueOfTag);
    // A limit cannot be forecast from where the curves do not reach.
    const farthest = this.#guard.hasForecasts ? FAR_PAST.lever / 6 : FAR_PAST.lever;
    for (let lever = 0; lever < space.levers.length; lever++) {
      const { tag } = space.levers[lever];
      const value = Number.isFinite(valueOfTag(tag))
        ? valueOfTag(tag)
        : this.#now.valueAt(lever, 0);
      if (
        this.#now.setLever(lever, value) > farthest &&
        this.#levers.some((moved) => moved.lever === lever)
      )
        return tag;
    }
    for (let at = 0; at < this.#levers.length; at++)
      this.#actuals[at] = valueOfTag(this.#levers[at].tag);
    return undefined;
  }

  #weigh(valueOfTag: ValueOfTag, broken: string | undefined): Outcome {
    const { settings, surface, advice } = this.#parts;
    const { trust, typicalSaving } = advice;
    const savingNoise = trust * this.#sensorDoubt();
    const { effect } = surface.objective;
    const sign = costSign(settings);
    splitChange(effect, this.#aim.variables, this.#now.variables, this.#changes.fill(0));
    const gain = sign * trust * sum(this.#changes);
    const tolerated =
      3 * savingNoise + (broken === undefined ? ON_TARGET.leave * typicalSaving : 0);
    if (gain < -tolerated) {
      const missing = 'The present settings already do better than any that could be advised';
      return {
        cause: 'already better',
        brokenLimit: broken,
        missing:
          broken === undefined
            ? missing
            : `The limit ${broken} is broken, and restoring it saves nothing`,
      };
    }
    const fitDeviation = changeDeviation(effect, this.#now.variables, this.#aim.variables);
    const error = Math.hypot(gainError(advice, gain, fitDeviation), savingNoise);
    const isUnsure = gain < NINETY_PERCENT * Math.sqrt(advice.excessVariance) * fitDeviation;
    const expected = Math.max(0, gain);
    const estimate = {
      expected,
      low: gain - NINETY_PERCENT * error,
      high: Math.max(expected, gain + NINETY_PERCENT * error),
    };
    const moves = this.#moves(sign);
    const isSmall =
      expected <= typicalSaving * (this.#onTarget ? ON_TARGET.leave : ON_TARGET.enter);
    const isClose = isSmall || moves.every(({ shown }) => isInBand(shown));
    const isStepped = moves.some(({ shown }) => shown.goal !== undefined);
    this.#onTarget = broken === undefined && (isStepped ? expected === 0 : isClose || isUnsure);
    const objective = this.#objective;
    const saving = this.#shownSaving(estimate, valueOfTag);
    const actual = valueOfTag(objective.tag);
    return {
      objective: {
        tag: objective.tag,
        unit: objective.unit,
        actual: objective.round(actual),
        benchmark: objective.round(actual - sign * expected),
      },
      levers: Object.fromEntries(moves.map(({ display, shown }) => [display.tag, shown])),
      saving,
      onTarget: this.#onTarget,
      brokenLimit: broken,
      text: this.#onTarget
        ? `${isClose ? 'On target' : 'No move is sure to gain'}: hold the present settings`
        : adviceText(moves, saving, objective, sign, broken),
    };
  }

  /** What the noise of the levers' sensors does to the effect of the present settings. */
  #sensorDoubt(): number {
    const { objective } = this.#parts.surface;
    this.#nudged.set(this.#now.variables);
    for (const { variable, noise, scale } of this.#levers) this.#nudged[variable] += noise / scale;
    splitChange(objective.effect, this.#now.variables, this.#nudged, this.#changes.fill(0));
    return Math.sqrt(dot(this.#changes, this.#changes));
  }

  #moves(sign: number): Move[] {
    const { targets, goals } = this.#aim;
    const gains = this.#levers.map(({ variable }) => Math.max(0, sign * this.#changes[variable]));
    const total = sum(gains) || 1;
    return this.#levers.map(({ display, setpoint }, at) => ({
      display,
      shown: {
        actual: display.round(this.#actuals[at]),
        target: targets[at],
        low: this.#aim.edge(at, 0),
        high: this.#aim.edge(at, 1),
        unit: display.unit,
        share: Math.round((100 * gains[at]) / total) / 100,
        goal: goals[at] === targets[at] ? undefined : goals[at],
        setpoint,
      },
    }));
  }

  #shownSaving({ expected, low, high }: Estimate, valueOfTag: ValueOfTag): Saving {
    const objective = this.#objective;
    const saving = {
      expected: objective.roundFinely(expected),
      low: objective.roundFinely(low),
      high: objective.roundFinely(high),
    };
    const { price } = this.#parts.settings;
    const rate = price && price.perHour * (price.times === undefined ? 1 : valueOfTag(price.times));
    if (!(rate !== undefined && rate >= 0)) return saving;
    const money = (amount: number): number => significant(rate * amount, 3);
    return {
      ...saving,
      perHour: {
        expected: money(expected),
        low: money(low),
        high: money(high),
        currency: price?.currency,
      },
    };
  }
}
