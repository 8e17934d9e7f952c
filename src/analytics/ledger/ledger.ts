import { NINETY_PERCENT } from '../benchmark/advice/doubt.js';
import type { Estimate } from '../benchmark/guidance.js';
import { significant } from '../benchmark/shown-numbers.js';
import type { Gain } from './gain-meter.js';

const HOUR_MS = 3_600_000;
const KEPT = { shifts: 100, months: 120 };

/** What one frame with advice adds. Amounts are in the objective's unit. */
export interface Entry {
  readonly timeMs: number;
  readonly durationMs: number;
  readonly offered: number;
  readonly isFollowed: boolean;
  readonly gain: Gain;
  /** Money an hour for one unit of the objective, where a price is known. */
  readonly rate?: number;
}

/** Sums over the hours with advice in one shift or month. */
export interface Account {
  /** Its local start, such as `2027-01-02 08:00` or `2027-01`. */
  readonly name: string;
  readonly firstMs: number;
  lastMs: number;
  hours: number;
  followedHours: number;
  readonly amounts: Sums;
  money?: Sums;
}

interface Sums {
  offered: number;
  gained: number;
  /** One model misjudges every frame alike, so errors add up and do not average out. */
  error: number;
}

/** Plain JSON, oldest first. */
export interface LedgerState {
  readonly shifts: Account[];
  readonly months: Account[];
}

export interface Statement {
  readonly period: string;
  readonly adviceHours: number;
  /** The share of those hours in which the plant was on target. */
  readonly followed: number;
  /** The mean saving that was still to be had. */
  readonly offered: number;
  readonly gained: Estimate;
  /** The same two as totals. */
  readonly money?: { readonly offered: number; readonly gained: Estimate };
}

/** Adds a frame to the shift and the month of those names. */
export function enter(
  ledger: LedgerState,
  names: Record<keyof LedgerState, string>,
  entry: Entry,
): void {
  const { timeMs, rate } = entry;
  const hours = entry.durationMs / HOUR_MS;
  for (const kind of ['shifts', 'months'] as const) {
    const accounts = ledger[kind];
    let account = accounts.findLast(({ name }) => name === names[kind]);
    if (!account) {
      account = {
        name: names[kind],
        firstMs: timeMs,
        lastMs: timeMs,
        hours: 0,
        followedHours: 0,
        amounts: noSums(),
      };
      if (accounts.push(account) > KEPT[kind]) accounts.shift();
    }
    account.lastMs = timeMs;
    account.hours += hours;
    if (entry.isFollowed) account.followedHours += hours;
    add(account.amounts, entry, hours);
    if (rate !== undefined) {
      account.money ??= noSums();
      add(account.money, entry, hours * rate);
    }
  }
}

/**
 * A model trained after advice began has some of the gain in its own history, and so measures from
 * a better start. This is that head start, which keeps the ledger on the first baseline.
 */
export function headStart(
  { months }: LedgerState,
  history: { fromMs: number; toMs: number; hours: number },
): Gain {
  let [gained, error] = [0, 0];
  for (const { firstMs, lastMs, amounts } of months) {
    const overlapMs = Math.min(lastMs, history.toMs) - Math.max(firstMs, history.fromMs);
    const share = Math.max(0, overlapMs) / Math.max(1, lastMs - firstMs);
    gained += share * amounts.gained;
    error += share * amounts.error;
  }
  return { expected: gained / history.hours, error: error / history.hours };
}

export function statementOf({ name, hours, followedHours, amounts, money }: Account): Statement {
  const shown = ({ offered, gained, error }: Sums, per: number): Required<Statement>['money'] => ({
    offered: significant(offered / per, 3),
    gained: shownEstimate(gained / per, (NINETY_PERCENT * error) / per),
  });
  return {
    period: name,
    adviceHours: significant(hours, 3),
    followed: Math.round((100 * followedHours) / hours) / 100,
    ...shown(amounts, hours),
    money: money && shown(money, 1),
  };
}

export function shownEstimate(expected: number, halfWidth: number): Estimate {
  const [low, high] = [expected - halfWidth, expected + halfWidth];
  return {
    expected: significant(expected, 3),
    low: significant(low, 3),
    high: significant(high, 3),
  };
}

function noSums(): Sums {
  return { offered: 0, gained: 0, error: 0 };
}

function add(sums: Sums, { offered, gain }: Entry, weight: number): void {
  sums.offered += weight * offered;
  sums.gained += weight * gain.expected;
  sums.error += weight * gain.error;
}
