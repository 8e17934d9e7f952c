// Watches whether the objective still answers the levers as the model says. Each suspicion has a
// cumulative sum of daily log likelihood ratios (Page, 1954); one that grows large withdraws advice.
import { curveAt, splitChange } from '../../../numerics/curve.js';
import { type DriftState, newDriftState, whitenNext } from '../../../numerics/drift-filter.js';
import { clamp, sum } from '../../../numerics/summary-statistics.js';
import type { Surface } from '../model.js';
import type { AdviceModel, LeverTarget } from './model.js';
import { offsetVariable } from './space.js';

export interface UpkeepState {
  /** Tells this model from others. */
  readonly modelMark: number;
  withdrawn: boolean;
  readonly scores: number[];
  readonly filter: DriftState;
  /** Sums over the hour of the model's error, and then of the part that each suspicion denies. */
  readonly hour: { index: number; frames: number; readonly sums: number[] };
  /** Sums over the day of those same series, whitened: squared, and multiplied by the error. */
  readonly day: {
    index: number;
    hours: number;
    readonly squares: number[];
    readonly products: number[];
  };
}

const HOUR_MS = 3_600_000;
/** With a day's ratio capped, withdrawing takes at least four days, as does restoring. */
const SCORE = { withdraw: 8, most: 10, daily: 2.5, forgiven: 0.1 };
/** A lever with this much of the saving is watched on its own too. */
const MAJOR_SHARE = 0.2;

export class Upkeep {
  readonly #state: UpkeepState;
  readonly #surface: Surface;
  readonly #advice: AdviceModel;
  readonly #sampleMs: number;
  readonly #majors: readonly number[];
  /** Slopes that, added to the effect, would leave the targets no better than usual settings. */
  readonly #tilts: readonly (readonly [variable: number, slope: number])[];
  readonly #usual: Float64Array;
  readonly #parts: Float64Array;

  constructor(
    surface: Surface,
    advice: AdviceModel,
    costSign: number,
    sampleMs: number,
    saved?: UpkeepState,
  ) {
    const { targets, typicalSaving } = advice;
    const variableOf = ({ lever }: LeverTarget): number => offsetVariable(surface.space, lever);
    const squaredGap = Math.max(0.25, sum(targets.map(({ gap }) => gap * gap)));
    this.#surface = surface;
    this.#advice = advice;
    this.#sampleMs = sampleMs;
    this.#majors = targets.filter(({ share }) => share >= MAJOR_SHARE).map(variableOf);
    this.#tilts = targets.map((target) => [
      variableOf(target),
      (costSign * typicalSaving * target.gap) / squaredGap,
    ]);
    this.#usual = new Float64Array(offsetVariable(surface.space, surface.space.levers.length));
    this.#parts = this.#usual.slice();
    const series = 3 + this.#majors.length;
    const zeros = (): number[] => new Array(series).fill(0);
    this.#state =
      saved?.modelMark === typicalSaving
        ? structuredClone(saved)
        : {
            modelMark: typicalSaving,
            withdrawn: false,
            scores: zeros(),
            filter: newDriftState(series),
            hour: { index: 0, frames: 0, sums: zeros() },
            day: { index: 0, hours: 0, squares: zeros(), products: zeros() },
          };
  }

  get withdrawn(): boolean {
    return this.#state.withdrawn;
  }

  get state(): UpkeepState {
    return structuredClone(this.#state);
  }

  observe(timeMs: number, objective: number, now: Float64Array): void {
    const { hour } = this.#state;
    const index = Math.floor(timeMs / HOUR_MS);
    if (index !== hour.index && hour.frames > 0) this.#closeHour();
    hour.index = index;
    const { baseline, effect } = this.#surface.objective;
    const { trust } = this.#advice;
    this.#usual.set(now);
    this.#usual.fill(0, offsetVariable(this.#surface.space, 0));
    splitChange(effect, this.#usual, now, this.#parts.fill(0));
    const predicted = trust * curveAt(effect, now);
    hour.frames++;
    hour.sums[0] += objective - curveAt(baseline, now) - predicted;
    // The suspicions: no lever acts any more; the best settings have moved; one lever has stopped acting.
    hour.sums[1] += predicted;
    for (const [variable, slope] of this.#tilts) hour.sums[2] += slope * now[variable];
    for (let at = 0; at < this.#majors.length; at++)
      hour.sums[3 + at] += trust * this.#parts[this.#majors[at]];
  }

  #closeHour(): void {
    const { hour, day, filter } = this.#state;
    const index = Math.floor(hour.index / 24);
    if (index !== day.index && day.hours > 0) this.#closeDay();
    day.index = index;
    const means = Float64Array.from(hour.sums, (total) => total / hour.frames);
    const weight = Math.min(1, (hour.frames * this.#sampleMs) / HOUR_MS);
    whitenNext(this.#surface.objective.noise, filter, hour.index, weight, means);
    means.forEach((value, at) => {
      day.squares[at] += value * value;
      day.products[at] += value * means[0];
    });
    day.hours++;
    hour.frames = 0;
    hour.sums.fill(0);
  }

  #closeDay(): void {
    const { day, scores } = this.#state;
    for (let at = 1; at < scores.length; at++) {
      const worsening = 2 * day.products[at] + day.squares[at];
      // A day that neither account explains is a noisy day, and counts for little.
      const unexplained = (day.squares[0] + Math.min(0, worsening)) / day.hours;
      const variance = Math.max(
        unexplained,
        this.#surface.objective.noiseVariance * this.#advice.excessVariance,
      );
      const ratio = clamp(-worsening / 2 / variance, -SCORE.daily, SCORE.daily);
      // Days without moves say nothing, so they cannot bring withdrawn advice back.
      scores[at] = clamp(scores[at] + ratio - (this.withdrawn ? 0 : SCORE.forgiven), 0, SCORE.most);
    }
    this.#state.withdrawn = Math.max(...scores) >= (this.withdrawn ? 1 : SCORE.withdraw);
    day.hours = 0;
    day.squares.fill(0);
    day.products.fill(0);
  }
}
