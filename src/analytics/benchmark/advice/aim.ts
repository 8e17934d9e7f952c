// Chooses the values to ask for: the targets, drawn back as far as limits and largest steps need.
import { curveAt } from '../../../numerics/curve.js';
import { clamp } from '../../../numerics/summary-statistics.js';
import type { LeverSettings } from '../settings.js';
import type { TagDisplay } from '../shown-numbers.js';
import type { LimitGuard } from './limit-guard.js';
import type { LeverScale, LeverTarget, Space } from './model.js';
import { Position } from './space.js';

/** All that is known of a lever that is advised. */
export interface MovedLever extends LeverSettings, LeverScale, LeverTarget {
  /** Where its offset stands among the variables. */
  readonly variable: number;
  readonly display: TagDisplay;
}

/** A target keeps this many standard errors inside a limit that is forecast; a band's edge, fewer. */
const ERRORS = { target: 2.5, edge: 1.5 };
const HALVINGS = 6;

export class Aim {
  /** For each lever: where it is headed, and the value to ask for now. Both are rounded. */
  readonly goals: Float64Array;
  readonly targets: Float64Array;
  readonly #levers: readonly MovedLever[];
  readonly #guard: LimitGuard;
  readonly #position: Position;
  readonly #bold: Float64Array;
  readonly #safe: Float64Array;

  constructor(space: Space, levers: readonly MovedLever[], guard: LimitGuard) {
    this.#levers = levers;
    this.#guard = guard;
    this.#position = new Position(space);
    [this.goals, this.targets, this.#bold, this.#safe] = [0, 1, 2, 3].map(
      () => new Float64Array(levers.length),
    );
  }

  /** The plant as it would be at the targets. */
  get variables(): Float64Array {
    return this.#position.variables;
  }

  /** Returns false if there is no way to go that keeps within the limits. */
  take(now: Position, actuals: Float64Array): boolean {
    this.variables.set(now.variables);
    if (!this.#chooseGoals(now)) return false;
    this.goals.set(this.targets);
    let reachable = 1;
    this.#levers.forEach(({ step = Infinity, display }, at) => {
      const move = this.goals[at] - actuals[at];
      if (Math.abs(move) <= step) return;
      reachable = Math.min(reachable, step / Math.abs(move));
      this.targets[at] = display.roundTowards(actuals[at] + Math.sign(move) * step, actuals[at]);
    });
    if (reachable === 1 || this.#allowsTargets()) return true;
    // A lever that runs ahead of another may cross a limit that the straight way does not.
    this.#levers.forEach(({ display }, at) => {
      this.targets[at] = display.roundTowards(
        actuals[at] + reachable * (this.goals[at] - actuals[at]),
        actuals[at],
      );
    });
    return this.#allowsTargets();
  }

  /** One edge of a lever's band, which ends at the target where it would cross a limit. */
  edge(at: number, side: 0 | 1): number {
    const { lever, band, held, noise, display } = this.#levers[at];
    const target = this.targets[at];
    const reach = side === 0 ? target - band[0] : target + band[1];
    // Past what was held nothing is known, but the sensor's noise still needs room.
    const least = Math.min(held[0], target) - 2 * noise;
    const edge = display.round(clamp(reach, least, Math.max(held[1], target) + 2 * noise));
    if (this.#guard.tags.length === 0) return edge;
    this.targets[at] = edge;
    this.#position.setLever(lever, edge);
    const isAllowed = this.#guard.allows(this.targets, this.variables, ERRORS.edge);
    this.targets[at] = target;
    this.#position.setLever(lever, target);
    return isAllowed ? edge : target;
  }

  #chooseGoals(now: Position): boolean {
    const read = (curve: 'bold' | 'safe', values: Float64Array): void => {
      for (let at = 0; at < values.length; at++) {
        const { lever, [curve]: offset } = this.#levers[at];
        values[at] = now.heldValueAt(lever, curveAt(offset, now.variables));
      }
    };
    read('bold', this.#bold);
    this.#blend(0);
    this.#guard.weighDoubt(now.variables, this.variables);
    if (this.#guard.allows(this.targets, this.variables, ERRORS.target)) return true;
    read('safe', this.#safe);
    let [tooBold, enough] = [0, 1];
    for (let halving = 0; halving < HALVINGS; halving++) {
      const caution = (tooBold + enough) / 2;
      this.#blend(caution);
      if (this.#guard.allows(this.targets, this.variables, ERRORS.target)) enough = caution;
      else tooBold = caution;
    }
    this.#blend(enough);
    return this.#guard.allows(this.targets, this.variables, ERRORS.target);
  }

  #blend(caution: number): void {
    for (let at = 0; at < this.targets.length; at++) {
      const { lever, display } = this.#levers[at];
      this.targets[at] = display.round((1 - caution) * this.#bold[at] + caution * this.#safe[at]);
      this.#position.setLever(lever, this.targets[at]);
    }
  }

  #allowsTargets(): boolean {
    this.#levers.forEach(({ lever }, at) => {
      this.#position.setLever(lever, this.targets[at]);
    });
    return this.#guard.allows(this.targets, this.variables, ERRORS.target);
  }
}
