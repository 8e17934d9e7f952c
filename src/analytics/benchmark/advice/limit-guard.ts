// Foresees whether the limits would hold at other settings.
import { changeDeviation, curveAt } from '../../../numerics/curve.js';
import type { Limit } from '../settings.js';
import type { LimitResponse } from './model.js';
import type { ValueOfTag } from './space.js';

/** How quickly a forecast follows what the model does not explain, such as a change of fuel. */
export const OFFSET_LAG_MS = 1_800_000;
/** The span of the means on which forecast errors were measured. */
const ERROR_SPAN_MS = 600_000;

interface Forecast {
  readonly response: LimitResponse;
  readonly slot: number;
  /** The recent mean of the tag less its model, and how many frames that is worth. */
  offset: number;
  frames: number;
  /** What the tag would be with every lever as usual. */
  level: number;
  error: number;
}

export class LimitGuard {
  readonly tags: readonly string[];
  readonly #limits: readonly { limit: Limit; forecasts: readonly Forecast[] }[];
  readonly #forecasts: readonly Forecast[];
  /** The values at which limits are being tried. */
  readonly #assumed: Float64Array;
  readonly #assumedValue: ValueOfTag;
  readonly #movedSlots: readonly number[];
  readonly #sampleMs: number;
  #lastMs = -Infinity;

  constructor(
    limits: readonly Limit[],
    responses: readonly LimitResponse[],
    moved: readonly string[],
    sampleMs: number,
  ) {
    this.tags = [...new Set(limits.flatMap(({ tags }) => tags))];
    const slots = new Map(this.tags.map((tag, slot) => [tag, slot]));
    const spare = this.tags.length;
    this.#assumed = new Float64Array(spare + 1);
    this.#assumedValue = (tag) => this.#assumed[slots.get(tag) ?? spare];
    this.#movedSlots = moved.map((tag) => slots.get(tag) ?? spare);
    this.#forecasts = responses.map((response) => ({
      response,
      slot: slots.get(response.tag) ?? spare,
      offset: 0,
      frames: 0,
      level: 0,
      error: 0,
    }));
    this.#limits = limits.map((limit) => ({
      limit,
      forecasts: this.#forecasts.filter(({ response }) => limit.tags.includes(response.tag)),
    }));
    this.#sampleMs = sampleMs;
  }

  get hasForecasts(): boolean {
    return this.#forecasts.length > 0;
  }

  /** Takes in a frame, and returns a limit that it breaks, if any. */
  observe(timeMs: number, valueOfTag: ValueOfTag, now: Float64Array): Limit | undefined {
    const kept = Math.exp(-Math.abs(timeMs - this.#lastMs) / OFFSET_LAG_MS);
    this.#lastMs = timeMs;
    for (let slot = 0; slot < this.tags.length; slot++)
      this.#assumed[slot] = valueOfTag(this.tags[slot]);
    for (const forecast of this.#forecasts) {
      const baseline = curveAt(forecast.response.baseline, now);
      const offset =
        this.#assumed[forecast.slot] - baseline - curveAt(forecast.response.effect, now);
      forecast.frames = kept * forecast.frames + 1;
      forecast.offset += (offset - forecast.offset) / forecast.frames;
      forecast.level = baseline + forecast.offset;
    }
    return this.#limits.find(({ limit }) => !(limit.margin(valueOfTag) >= 0))?.limit;
  }

  /** Sets how far the forecasts may err, for a move about as far as `to`. */
  weighDoubt(now: Float64Array, to: Float64Array): void {
    for (const forecast of this.#forecasts) {
      const { forecastError, effect } = forecast.response;
      const fewFrames = Math.max(1, ERROR_SPAN_MS / this.#sampleMs / forecast.frames);
      forecast.error = Math.sqrt(
        fewFrames * forecastError ** 2 + changeDeviation(effect, now, to) ** 2,
      );
    }
  }

  /** Whether each limit would hold, by `errors` standard errors, with the levers at `values`. */
  allows(values: Float64Array, variables: Float64Array, errors: number): boolean {
    const assumed = this.#assumed;
    for (let at = 0; at < values.length; at++) assumed[this.#movedSlots[at]] = values[at];
    for (const { slot, level, response } of this.#forecasts)
      assumed[slot] = level + curveAt(response.effect, variables);
    for (const { limit, forecasts } of this.#limits) {
      if (!(limit.margin(this.#assumedValue) >= 0)) return false;
      for (const { slot, error } of forecasts) {
        const expected = assumed[slot];
        for (let side = -1; side <= 1; side += 2) {
          assumed[slot] = expected + side * errors * error;
          if (!(limit.margin(this.#assumedValue) >= 0)) return false;
        }
        assumed[slot] = expected;
      }
    }
    return true;
  }
}
