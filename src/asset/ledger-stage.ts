import { adjustedObjective } from '../analytics/benchmark/adjusted-objective.js';
import type { Advice, Estimate, Guidance } from '../analytics/benchmark/guidance.js';
import type { BenchmarkModel } from '../analytics/benchmark/model.js';
import { type BenchmarkSettings, costSign } from '../analytics/benchmark/settings.js';
import { type Gain, gainMeter } from '../analytics/ledger/gain-meter.js';
import {
  enter,
  headStart,
  type LedgerState,
  type Statement,
  statementOf,
} from '../analytics/ledger/ledger.js';
import { type Block, Trial, type TrialResult, type TrialState } from '../analytics/ledger/trial.js';
import { type AssetDefinition, type TagContext, tagContext } from './definition.js';
import type { Frame } from './frame.js';
import type { AssetEvent, Display, Messages } from './messages.js';
import type { TrainedModel } from './model-parts.js';
import { type PeriodNames, shiftCalendar } from './shift-calendar.js';

export const LEDGER_SUBTOPIC = 'ledger';
const HOUR_MS = 3_600_000;
/** Sums that creep with every frame are not worth a message each. */
const REFRESH_MS = HOUR_MS;

/** Plain JSON. It is a record, and outlasts every model. */
export interface LedgerRecords {
  /** What the amounts are of. */
  readonly objective: string;
  readonly ledger: LedgerState;
  readonly trial?: TrialState;
  readonly open?: PeriodNames;
  readonly wasInTrial: boolean;
}

/** What one model lets the ledger and the trial measure. */
interface Yardstick {
  readonly version: number;
  readonly gainOf?: (values: Float64Array) => Gain;
  readonly adjustedOf?: (values: Float64Array) => number;
  readonly headStart: Gain;
}

/** Keeps account of what advice offered and gained, and runs the trial. */
export class LedgerStage {
  readonly #settings: BenchmarkSettings;
  readonly #context: TagContext;
  readonly #namesAt: (timeMs: number) => PeriodNames;
  readonly #ledger: LedgerState;
  readonly #trial?: Trial;
  #yardstick?: Yardstick;
  #open?: PeriodNames;
  #wasInTrial: boolean;
  #shown?: { refresh: number; display: Display };

  constructor(asset: AssetDefinition, settings: BenchmarkSettings, records?: LedgerRecords) {
    const saved = records?.objective === settings.objective ? records : undefined;
    this.#settings = settings;
    this.#context = tagContext(asset);
    this.#namesAt = shiftCalendar(asset.shifts);
    this.#ledger = structuredClone(saved?.ledger ?? { shifts: [], months: [] });
    this.#trial = asset.trial && new Trial(asset.trial, asset.sampleMs, saved?.trial);
    this.#open = saved?.open;
    this.#wasInTrial = saved?.wasInTrial ?? false;
  }

  useModel(trained?: TrainedModel): void {
    this.#yardstick = undefined;
    if (!trained) return;
    const model = trained.body as BenchmarkModel;
    const { slotOf, sampleMs } = this.#context;
    this.#yardstick = {
      version: trained.version,
      gainOf: gainMeter(model, costSign(this.#settings), slotOf),
      adjustedOf: adjustedObjective(model, slotOf),
      headStart: headStart(this.#ledger, {
        ...model,
        hours: (model.frames.used * sampleMs) / HOUR_MS,
      }),
    };
  }

  blockAt(timeMs: number): Block | undefined {
    return this.#trial?.blockAt(timeMs);
  }

  /** `guidance` is as it would be with no trial. */
  step(frame: Frame, guidance: Guidance, out: Messages): void {
    const eventsBefore = out.events.length;
    // A frame belongs to the period in which its readings were taken.
    const names = this.#namesAt(frame.timeMs - 1);
    if (names !== this.#open) this.#closePeriods(names, out.events);
    const block = this.blockAt(frame.timeMs);
    if (guidance.status === 'advice' && block?.isOn !== false) this.#enter(frame, guidance, names);
    this.#trial?.step(frame.timeMs, this.#costOf(frame, guidance), this.#yardstick?.version ?? 0);
    if (this.#wasInTrial && !block && this.#trial) {
      const result = this.#trial.resultAt(frame.timeMs);
      out.events.push({ kind: 'trial', text: trialText(result, this.#unit), ...result });
    }
    this.#wasInTrial = block !== undefined;
    const refresh = Math.floor(frame.timeMs / REFRESH_MS);
    if (refresh !== this.#shown?.refresh || out.events.length > eventsBefore) {
      this.#shown = { refresh, display: this.#display(frame.timeMs) };
      out.displays.push(this.#shown.display);
    } else {
      out.displays.push({ ...this.#shown.display, isRepeat: true });
    }
  }

  save(): LedgerRecords {
    return {
      objective: this.#settings.objective,
      ledger: structuredClone(this.#ledger),
      trial: this.#trial?.save(),
      open: this.#open,
      wasInTrial: this.#wasInTrial,
    };
  }

  get #unit(): string | undefined {
    return this.#context.unitOf(this.#settings.objective);
  }

  #enter({ timeMs, values }: Frame, { saving, onTarget }: Advice, names: PeriodNames): void {
    const gain = this.#yardstick?.gainOf?.(values);
    if (!this.#yardstick || !gain) return;
    const { headStart: start } = this.#yardstick;
    const { price } = this.#settings;
    const rate =
      price &&
      price.perHour * (price.times === undefined ? 1 : values[this.#context.slotOf(price.times)]);
    enter(this.#ledger, names, {
      timeMs,
      durationMs: this.#context.sampleMs,
      offered: saving.expected,
      isFollowed: onTarget,
      gain: { expected: gain.expected + start.expected, error: gain.error + start.error },
      rate: rate !== undefined && rate >= 0 ? rate : undefined,
    });
  }

  #costOf({ values }: Frame, guidance: Guidance): number {
    if (guidance.status === 'none') return Number.NaN;
    const { tag, benchmark } = guidance.objective;
    // A young model has no curve, and then its benchmark stands for what the condition explains.
    const adjusted =
      this.#yardstick?.adjustedOf?.(values) ?? values[this.#context.slotOf(tag)] - benchmark;
    return costSign(this.#settings) * adjusted;
  }

  #closePeriods(next: PeriodNames, events: AssetEvent[]): void {
    for (const [periods, kind] of [
      ['shifts', 'shift'],
      ['months', 'month'],
    ] as const) {
      const ended = this.#open?.[periods] === next[periods] ? undefined : this.#open?.[periods];
      const account = this.#ledger[periods].findLast(({ name }) => name === ended);
      if (!account) continue;
      const statement = statementOf(account);
      events.push({ kind, text: statementText(statement, this.#unit), ...statement });
    }
    this.#open = next;
  }

  #display(timeMs: number): Display {
    const { shifts, months } = this.#ledger;
    const shown = {
      objective: { tag: this.#settings.objective, unit: this.#unit },
      currency: this.#settings.price?.currency,
      shifts: shifts.slice(-3).map(statementOf),
      months: months.slice(-2).map(statementOf),
      trial: this.#trial?.resultAt(timeMs),
    };
    return { subtopic: LEDGER_SUBTOPIC, shown };
  }
}

const withUnit = (amount: number, unit?: string): string =>
  unit ? `${amount} ${unit}` : `${amount}`;

function estimateText({ expected, low, high }: Estimate, unit?: string): string {
  return `${withUnit(expected, unit)} (${low} to ${high})`;
}

export function statementText(
  { period, adviceHours, followed, offered, gained }: Statement,
  unit?: string,
): string {
  return (
    `${period}: on target for ${Math.round(100 * followed)} % of ${adviceHours} h with advice; ` +
    `gained ${estimateText(gained, unit)}, with ${withUnit(offered, unit)} more on offer`
  );
}

export function trialText({ finished, pairs, gained }: TrialResult, unit?: string): string {
  const stage = `The trial ${finished ? 'ended with' : 'has so far'} ${pairs} usable pairs of blocks`;
  if (!gained) return `${stage}, which is too few to judge`;
  const finding = `${stage}: blocks with advice gained ${estimateText(gained, unit)}`;
  if (!finished) return `${finding}. Judge it only when it has ended`;
  if (gained.low > 0) return `${finding}. The advice helps`;
  return `${finding}. ${gained.high < 0 ? 'The advice does harm' : 'No effect is shown'}`;
}
