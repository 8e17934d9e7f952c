import type { FrameNotes, Objective } from '../analytics/monitor/context.js';
import { Monitor, type MonitorState } from '../analytics/monitor/monitor.js';
import type { MonitorSettings } from '../analytics/monitor/settings.js';
import type { Verdict } from '../analytics/monitor/verdict.js';
import { UserError } from '../user-error.js';
import { type AssetDefinition, tagContext, tagsBehind, tagsBySlot } from './definition.js';
import type { DerivedFrame } from './frame-deriver.js';

export const NO_VERDICT: Verdict = { status: 'unknown', score: null, contributors: [] };

interface Saved {
  readonly monitor: MonitorState;
  /** A verdict on a lab result stands until the next, which may be a day away. */
  readonly verdict: Verdict;
  readonly unseenSlots: readonly number[];
  readonly lastSample?: JudgedSample;
}

/** Lets a monitor over lab tags judge a sample again, when it is corrected or completed. */
interface JudgedSample {
  readonly sampledAtMs: number;
  /** The monitor before it saw that sample, as JSON. */
  readonly before: string;
}

/** The slots of a monitor whose tags are all lab tags, and which so steps once for each result. */
export function labOnlySlots(asset: AssetDefinition, settings: MonitorSettings): number[] {
  const tags = tagsBySlot(asset);
  const slots = settings.tags.map(tagContext(asset).slotOf);
  return slots.every((slot) => tags[slot].lab) ? slots : [];
}

function objectiveOf(asset: AssetDefinition): Objective | undefined {
  if (!asset.benchmark) return undefined;
  const { objective, goal, levers, conditions, context } = asset.benchmark;
  return {
    tag: objective,
    better: goal === 'minimize' ? 'low' : 'high',
    levers: levers.map(({ tag }) => tag),
    conditions: [...conditions.map(({ tag }) => tag), ...context],
    computedFrom: tagsBehind(asset, [objective]).flatMap(({ name }) =>
      name === objective ? [] : name,
    ),
  };
}

/** Decides which frames a monitor sees, and what is shown for the others. */
export class MonitorStage {
  readonly #build: (state?: MonitorState) => Monitor;
  readonly #labSlots: readonly number[];
  readonly #tagsBehind: ReadonlySet<string>;
  /** Of lab results that came while it looked away. Cells are often sampled as they are tapped. */
  readonly #unseenSlots: Set<number>;
  #monitor: Monitor;
  #verdict: Verdict;
  #lastSample?: JudgedSample;
  /** A new model judges the standing results, since the next may be a day away. */
  #isNewModel: boolean;

  constructor(asset: AssetDefinition, settings: MonitorSettings, model: unknown, saved: unknown) {
    const {
      monitor = model as MonitorState | undefined,
      verdict,
      unseenSlots,
      lastSample,
    } = (saved ?? {}) as Partial<Saved>;
    const context = {
      ...tagContext(asset),
      objective: objectiveOf(asset),
      labTags: new Set(tagsBySlot(asset).flatMap(({ name, lab }) => (lab ? name : []))),
    };
    this.#build = (state) => new Monitor(settings, state, context);
    this.#monitor = this.#build(monitor);
    this.#tagsBehind = new Set(tagsBehind(asset, settings.tags).map(({ name }) => name));
    this.#lastSample = lastSample;
    this.#isNewModel = model !== undefined && saved === undefined;
    this.#labSlots = labOnlySlots(asset, settings);
    this.#unseenSlots = new Set(unseenSlots);
    this.#verdict =
      verdict ?? (this.isLearning ? { ...NO_VERDICT, status: 'learning' } : NO_VERDICT);
  }

  get isLearning(): boolean {
    return this.#monitor.trainedMs === 0;
  }

  step(frame: DerivedFrame, notes: FrameNotes): Verdict {
    const { timeMs, values, fresh, running, operation } = frame;
    const labSlots = this.#labSlots;
    // A lab result comes only once, so it is judged unless the plant is known to be stopped.
    const isWatched = labSlots.length > 0 ? running !== false : running && operation === undefined;
    if (!isWatched) {
      if (running === false) this.#unseenSlots.clear();
      else for (const [slot, isNew] of fresh.entries()) if (isNew) this.#unseenSlots.add(slot);
      return NO_VERDICT;
    }
    const isDue = (slot: number): boolean =>
      fresh[slot] === 1 || (this.#isNewModel && !Number.isNaN(values[slot]));
    if (labSlots.length === 0 || labSlots.some(isDue)) {
      if (labSlots.length > 0) this.#beginSample(frame);
      this.#verdict = this.#monitor.step(timeMs, values, this.#withUnseen(notes, fresh));
    } else if (
      this.#verdict.status !== 'learning' &&
      labSlots.every((slot) => Number.isNaN(values[slot]))
    ) {
      return NO_VERDICT;
    }
    return this.#verdict;
  }

  acceptEpisode(): void {
    const { status, outOfBand } = this.#verdict;
    if (status === 'anomalous' && outOfBand) {
      throw new UserError(
        `${outOfBand.join(', ')} is outside its band, which only the configuration can change`,
      );
    }
    if (!this.#monitor.acceptEpisode()) throw new UserError('nothing is unfamiliar now');
    this.#verdict = { ...NO_VERDICT, status: 'normal' };
    this.#lastSample = undefined;
  }

  save(): Saved {
    return {
      monitor: this.#monitor.save(),
      verdict: this.#verdict,
      unseenSlots: [...this.#unseenSlots],
      lastSample: this.#lastSample,
    };
  }

  /** Takes back the last step if these results are of no later sample, so that a slip leaves no trace. */
  #beginSample({ timeMs, results = [] }: DerivedFrame): void {
    const own = results.filter(({ tag }) => this.#tagsBehind.has(tag));
    const sampledAtMs = Math.max(0, ...own.map((result) => result.sampledAtMs));
    const last = this.#lastSample;
    this.#isNewModel = false;
    if (last && sampledAtMs <= last.sampledAtMs && last.sampledAtMs <= timeMs)
      this.#monitor = this.#build(JSON.parse(last.before));
    else this.#lastSample = { sampledAtMs, before: JSON.stringify(this.#monitor.save()) };
  }

  #withUnseen(notes: FrameNotes, fresh: Uint8Array): FrameNotes {
    if (this.#unseenSlots.size === 0) return notes;
    const all = fresh.map((isNew, slot) => (this.#unseenSlots.has(slot) ? 1 : isNew));
    this.#unseenSlots.clear();
    return { ...notes, fresh: all };
  }
}
