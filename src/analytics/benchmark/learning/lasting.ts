// A measured lever wobbles with the process, and whatever shakes it may shake the objective too.
// That looks like an effect from hour to hour, but a setting that is held does not have it.
import { curveColumn } from '../../../numerics/curve.js';
import type { Finding, Response } from '../advice/model.js';
import { CHANCE_FOR_EACH, LEAST_SLOPE, slopeTest } from './later-days.js';
import { DAY_MS } from './spells.js';
import type { Study } from './study.js';

/** How much of the levers' effect shows in the change from each day's mean to the next. */
function effectBetweenDays({ spells, variables }: Study, response: Response): Finding {
  const [baselines, effects] = [response.baseline, response.effect].map((curve) =>
    curveColumn(curve, variables, spells.count),
  );
  const days = new Map<number, { count: number; predicted: number; seen: number }>();
  spells.values(response.tag).forEach((value, spell) => {
    const index = Math.floor(spells.timesMs[spell] / DAY_MS);
    const day = days.get(index) ?? { count: 0, predicted: 0, seen: 0 };
    day.count++;
    day.predicted += effects[spell];
    day.seen += value - baselines[spell];
    days.set(index, day);
  });
  const [predicted, seen] = (['predicted', 'seen'] as const).map((key) => {
    const means = Float64Array.from(days.values(), (day) => day[key] / day.count);
    return means.subarray(1).map((mean, at) => mean - means[at]);
  });
  return slopeTest(predicted, seen, Float64Array.from(days.keys()).subarray(1)).finding;
}

/**
 * Whether days deny the effect that hours show. Days can mislead too, as when a lever follows the
 * fuel, so an effect that is seen at an operator's sudden moves stands.
 */
export function isFleeting(study: Study, response: Response, atMoves: readonly Finding[]): boolean {
  if (atMoves.some(({ chance }) => chance <= CHANCE_FOR_EACH)) return false;
  const { slope, slopeError } = effectBetweenDays(study, response);
  return slope < LEAST_SLOPE && slope + 2 * slopeError < 1;
}
