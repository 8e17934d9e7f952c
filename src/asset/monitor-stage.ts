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
  readonly #monitor: Monitor;
  readonly #labSlots: readonly number[];
  /** Of lab results that came while it looked away. Cells are often sampled as they are tapped. */
  readonly #unseenSlots: Set<number>;
  #verdict: Verdict;

  constructor(asset: AssetDefinition, settings: MonitorSettings, model: unknown, saved: unknown) {
    const {
      monitor = model as MonitorState | undefined,
      verdict,
      unseenSlots,
    } = (saved ?? {}) as Partial<Saved>;
    this.#monitor = new Monitor(settings, monitor, {
      ...tagContext(asset),
      objective: objectiveOf(asset),
      labTags: new Set(tagsBySlot(asset).flatMap(({ name, lab }) => (lab ? name : []))),
    });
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
    if (labSlots.length === 0 || labSlots.some((slot) => fresh[slot])) {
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
  }

  save(): Saved {
    return {
      monitor: this.#monitor.save(),
      verdict: this.#verdict,
      unseenSlots: [...this.#unseenSlots],
    };
  }

  #withUnseen(notes: FrameNotes, fresh: Uint8Array): FrameNotes {
    if (this.#unseenSlots.size === 0) return notes;
    const all = fresh.map((isNew, slot) => (this.#unseenSlots.has(slot) ? 1 : isNew));
    this.#unseenSlots.clear();
    return { ...notes, fresh: all };
  }
}
