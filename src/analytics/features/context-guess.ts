import { LeastSquares } from '../../numerics/least-squares.js';
import { explainedShare, fitOn, unexplained } from './correlation.js';
import type { Columns } from './rank.js';

const DAY_MS = 86_400_000;
const WEATHER_NAME = new RegExp(
  'ambient|outdoor|outside|weather|humid|baro|atmos|wet.?bulb|dry.?bulb|dew.?point|sea.?water|' +
    '(?<![a-z])(amb|oat|wbt|dbt|wind|river)(?![a-z])|环境|大气|湿度|湿球|室外',
  'i',
);
const MAX_NAMED = 4;
const MAX_CYCLING = 2;
const LEAST_DAILY_SHARE = 0.1;
/** With fewer days, any slow drift looks like a daily cycle. */
const LEAST_DAYS = 10;

export interface ContextGuess {
  readonly tag: string;
  readonly because: 'weather name' | 'daily cycle';
}

export const hasWeatherName = (tag: string): boolean => WEATHER_NAME.test(tag);

/**
 * Numbers cannot show what nobody can set, but the weather can often be told: by its name, or else
 * by a daily cycle that the conditions do not explain, in a column that is never `held`.
 */
export function guessContext(
  columns: Columns,
  timesMs: Float64Array,
  conditions: readonly Float64Array[],
  isHeld: (tag: string) => boolean,
): ContextGuess[] {
  const named = [...columns.keys()].filter(hasWeatherName).slice(0, MAX_NAMED);
  if (named.length > 0) return named.map((tag) => ({ tag, because: 'weather name' }));
  if (new Set(timesMs.map((ms) => Math.floor(ms / DAY_MS))).size < LEAST_DAYS) return [];
  const byCondition = fitOn(conditions, timesMs.length);
  const daily = new LeastSquares(
    [Math.sin, Math.cos].map((wave) =>
      byCondition.residuals(timesMs.map((ms) => wave((2 * Math.PI * ms) / DAY_MS))),
    ),
  );
  return [...columns]
    .filter(([tag]) => !isHeld(tag))
    .map(([tag, values]) => {
      const left = unexplained(byCondition, values);
      return { tag, share: explainedShare(left, daily.residuals(left)) };
    })
    .filter(({ share }) => share >= LEAST_DAILY_SHARE)
    .sort((a, b) => b.share - a.share)
    .slice(0, MAX_CYCLING)
    .map(({ tag }) => ({ tag, because: 'daily cycle' }));
}
