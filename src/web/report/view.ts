import { columnOf } from '../../analytics/table.js';
import { tagContext } from '../../asset/definition.js';
import { clamp } from '../../numerics/summary-statistics.js';
import type { Chart } from '../charts/chart.js';
import { secondsOf } from '../charts/thinning.js';
import type { AssetStudy, Provenance } from './study.js';

/** Shared among the assets, so that the file stays small however many there are. */
const POINTS = { inAll: 20_000, least: 60, most: 2000 };
const MOST_ASSETS_IN_FULL = 20;

export interface ReportSetting {
  readonly timeZone: string;
  readonly assetCount: number;
}

export const countText = (count: number): string => count.toLocaleString('en');

export const counted = (count: number, noun: string): string =>
  `${countText(count)} ${noun}${count === 1 ? '' : 's'}`;

export const percentText = (share: number): string =>
  `${share > 0 && share < 0.01 ? Number((100 * share).toPrecision(1)) : Math.round(100 * share)} %`;

export const numberText = (value: number, digits = 3): string =>
  Number.isFinite(value) ? `${Number(value.toPrecision(digits))}` : '–';

export function timeWriter(timeZone: string): (timeMs: number) => string {
  // Swedish dates are ISO 8601's, which read the same in every country.
  return new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'short' }).format;
}

/** An asset's study, with what every section needs to show it. */
export class View {
  readonly study: AssetStudy;
  readonly timesMs: Float64Array;
  /** How many points a chart may have. */
  readonly points: number;
  /** Among many assets, each gets only its main charts. */
  readonly isBrief: boolean;
  readonly timeAxis: Chart['x'];
  readonly timeText: (timeMs: number) => string;
  readonly unitOf: (tag: string) => string | undefined;

  constructor(study: AssetStudy, { timeZone, assetCount }: ReportSetting) {
    this.study = study;
    this.timesMs = study.history.table.timesMs;
    this.points = Math.round(clamp(POINTS.inAll / assetCount, POINTS.least, POINTS.most));
    this.isBrief = assetCount > MOST_ASSETS_IN_FULL;
    this.timeAxis = { timeZone };
    this.timeText = timeWriter(timeZone);
    this.unitOf = tagContext(study.asset).unitOf;
  }

  column(tag: string): Float64Array {
    return columnOf(this.study.history.table, tag);
  }

  valuesAt(tag: string, rows: readonly number[]): number[] {
    const column = this.column(tag);
    return rows.map((row) => column[row]);
  }

  secondsAt(rows: readonly number[]): number[] {
    return rows.map((row) => secondsOf(this.timesMs[row]));
  }

  heading(tag: string): string {
    return this.unitOf(tag) ? `${tag} (${this.unitOf(tag)})` : tag;
  }

  /** An amount of `tag`, such as a saving, with its unit. */
  amountText(tag: string, amount: number): string {
    return [numberText(amount, 2), this.unitOf(tag) ?? []].flat().join(' ');
  }

  spanText(fromMs: number, toMs: number): string {
    return `${this.timeText(fromMs)} to ${this.timeText(toMs)}`;
  }

  provenanceText({ version, trainedAtMs, fromMs, toMs }: Provenance): string {
    const span = this.spanText(fromMs, toMs);
    return `Model ${version}, trained ${this.timeText(trainedAtMs)} on history from ${span}.`;
  }
}
