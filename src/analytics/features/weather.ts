// Numbers cannot show what nobody can set, but the weather can often be told.
import { LeastSquares } from '../../numerics/least-squares.js';
import { explainedShare, fitOn, unexplained } from './correlation.js';
import type { Columns } from './rank.js';

const DAY_MS = 86_400_000;
/** AT, AP, AH and RH count only as whole names: AT-101 is an analyser, and RH_TEMP a reheater's. */
const WEATHER_NAME = new RegExp(
  'ambient|outdoor|outside|weather|humid|baro|atmos|wet.?bulb|dry.?bulb|dew.?point|sea.?water|' +
    '(?<![a-z])(amb|oat|wbt|dbt|wind(?!.?box)|river)(?![a-z])|^(at|ap|ah|rh)$|环境|大气|湿度|湿球|室外',
  'i',
);
const LEAST_DAILY_SHARE = 0.1;
/** With fewer days, any slow drift looks like a daily cycle. */
const LEAST_DAYS = 10;

export const hasWeatherName = (tag: string): boolean => WEATHER_NAME.test(tag);

/**
 * The columns with a daily cycle that the conditions do not explain. It is only a hint: whatever
 * follows the weather has one too, and as context it would hide the effect of a lever.
 */
export function cyclingDaily(
  columns: Columns,
  timesMs: Float64Array,
  conditions: readonly Float64Array[],
): string[] {
  if (new Set(timesMs.map((ms) => Math.floor(ms / DAY_MS))).size < LEAST_DAYS) return [];
  const byCondition = fitOn(conditions, timesMs.length);
  const daily = new LeastSquares(
    [Math.sin, Math.cos].map((wave) =>
      byCondition.residuals(timesMs.map((ms) => wave((2 * Math.PI * ms) / DAY_MS))),
    ),
  );
  return [...columns].flatMap(([tag, values]) => {
    const left = unexplained(byCondition, values);
    return explainedShare(left, daily.residuals(left)) >= LEAST_DAILY_SHARE ? tag : [];
  });
}
