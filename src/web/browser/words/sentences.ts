// Sentences are built from a message's fields, so that each language has all of them.
import type { Condition } from '../../../analytics/benchmark/conditions.js';
import type { Advice, AdvisedLever } from '../../../analytics/benchmark/guidance.js';
import type { Contributor } from '../../../analytics/monitor/verdict.js';
import type { Trouble } from '../../../asset/alerts/alert-book.js';
import { roughDurationText } from '../../../asset/time-text.js';
import type { ShownGuidance, Units } from '../../page/views.js';
import type { Words } from './english.js';

const CONTRIBUTORS_NAMED = 2;

/** The space does not break. */
export const withUnit = (amount: number | string, unit?: string): string =>
  unit ? `${amount}\u00a0${unit}` : `${amount}`;

/** For a value that no analytic has rounded. */
export function reading(value: number | string): number | string {
  if (typeof value === 'string' || Number.isInteger(value)) return value;
  return Math.abs(value) >= 1000 ? Math.round(value) : value.toPrecision(4);
}

/** Writes each number with as many decimals as the longest of those that stand beside it. */
export function alike(...beside: (number | null | undefined)[]): (value: number) => string {
  const decimals = Math.max(
    0,
    ...beside.map((each) => /\.(\d+)$/.exec(`${each}`)?.[1].length ?? 0),
  );
  return (value) => (`${value}`.includes('e') ? `${value}` : value.toFixed(Math.min(20, decimals)));
}

export const percent = (share: number): number => Math.round(100 * share);

/** A tag may be called `constructor`. */
export const unitIn = (units: Units, tag: string): string | undefined =>
  Object.hasOwn(units, tag) ? units[tag] : undefined;

export function durationIn(words: Words, durationMs: number): string {
  const text = roughDurationText(Math.max(1000, durationMs));
  return words.duration(Number.parseFloat(text), text.at(-1) as 's' | 'm' | 'h' | 'd');
}

export function conditionIn(words: Words, condition: Condition, units: Units): string {
  return words.list(
    Object.entries(condition).map(
      ([tag, [low, high]]) =>
        `${tag} ${withUnit(low === high ? low : words.range(low, high), unitIn(units, tag))}`,
    ),
  );
}

export interface Move {
  readonly tag: string;
  readonly isUp: boolean;
  readonly text: string;
  readonly detail: string;
}

/** The moves that are asked for, the most valuable first. */
export function movesIn(words: Words, { levers, onTarget }: Advice): Move[] {
  if (onTarget) return [];
  const all = Object.entries(levers).filter(([, { actual, target }]) => actual !== target);
  const outside = all.filter(([, { actual, low, high }]) => actual < low || actual > high);
  const moveOf = ([tag, lever]: [string, AdvisedLever]): Move => {
    const { actual, target, unit, setpoint, goal } = lever;
    const isUp = target > actual;
    const digits = alike(actual, target, lever.low, lever.high);
    const [from, to] = [actual, target].map((value) => withUnit(digits(value), unit));
    const text = words.guidance.move(isUp, tag, from, to);
    const details = [
      ...(setpoint === undefined ? [] : [words.guidance.using(setpoint)]),
      ...(goal === undefined ? [] : [words.guidance.headedFor(withUnit(goal, unit))]),
    ];
    return { tag, isUp, text, detail: words.clauses(details) };
  };
  return (outside.length > 0 ? outside : all).sort(([, a], [, b]) => b.share - a.share).map(moveOf);
}

export function whyNoAdvice(words: Words, guidance: Exclude<ShownGuidance, Advice>): string {
  const { reasons, causes } = words.guidance;
  return (guidance.status === 'none' ? reasons[guidance.reason] : causes[guidance.cause])(
    guidance.tag,
  );
}

export function contributorIn(
  words: Words,
  { tag, actual, expected }: Contributor,
  units: Units,
  outOfBand: readonly string[] = [],
  tense: 'is' | 'was' = 'is',
): string {
  const [amount, usual] = [actual, expected].map((value) =>
    withUnit(alike(actual, expected)(value), unitIn(units, tag)),
  );
  const stated = words.alert[tense](tag, amount);
  return outOfBand.includes(tag)
    ? words.alert.outOfBand(stated)
    : words.alert.departs(stated, usual);
}

/** In the past tense: an alert keeps the numbers of the frame that raised it. */
export function troubleIn(words: Words, trouble: Trouble, units: Units): string {
  const { contributors = [], outOfBand, tag, drifted, members } = trouble;
  if (members) return words.alert.shared(members.length, tag);
  if (tag !== undefined && drifted !== undefined)
    return words.alert.drifted(tag, withUnit(Math.abs(drifted), unitIn(units, tag)), drifted > 0);
  const named = contributors
    .slice(0, CONTRIBUTORS_NAMED)
    .map((contributor) => contributorIn(words, contributor, units, outOfBand, 'was'));
  return words.clauses(named) || words.alert.unfamiliar;
}
