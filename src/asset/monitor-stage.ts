import { Monitor, type MonitorState } from '../analytics/monitor/monitor.js';
import type { MonitorSettings } from '../analytics/monitor/settings.js';
import type { Verdict } from '../analytics/monitor/verdict.js';
import { type AssetDefinition, tagContext, tagsBySlot } from './definition.js';
import type { DerivedFrame } from './frame-deriver.js';

const NO_VERDICT: Verdict = { status: 'unknown', score: null, contributors: [] };

/** The slots of a monitor whose tags are all lab tags, and which so steps once for each result. */
export function labOnlySlots(asset: AssetDefinition, settings: MonitorSettings): number[] {
  const tags = tagsBySlot(asset);
  const slots = settings.tags.map(tagContext(asset).slotOf);
  return slots.every((slot) => tags[slot].lab) ? slots : [];
}

/** Decides which frames a monitor sees, and what is shown for the others. */
export class MonitorStage {
  readonly #monitor: Monitor;
  readonly #labSlots: readonly number[];
  #verdict: Verdict;

  constructor(asset: AssetDefinition, settings: MonitorSettings, model: unknown, saved: unknown) {
    const { monitor = model as MonitorState | undefined, verdict } = (saved ??
      {}) as Partial<Saved>;
    const { benchmark } = asset;
    this.#monitor = new Monitor(settings, monitor, {
      ...tagContext(asset),
      objective: benchmark && {
        tag: benchmark.objective,
        better: benchmark.goal === 'minimize' ? 'low' : 'high',
      },
      labTags: new Set(tagsBySlot(asset).flatMap(({ name, lab }) => (lab ? name : []))),
    });
    this.#labSlots = labOnlySlots(asset, settings);
    this.#verdict = verdict ?? (monitor ? NO_VERDICT : { ...NO_VERDICT, status: 'learning' });
  }

  get isLearning(): boolean {
    return this.#verdict.status === 'learning';
  }

  step({ timeMs, values, fresh, running }: DerivedFrame, frozen: readonly string[]): Verdict {
    if (running !== true) return NO_VERDICT;
    if (this.#labSlots.length === 0 || this.#labSlots.some((slot) => fresh[slot])) {
      this.#verdict = this.#monitor.step(timeMs, values, { fresh, frozen });
    } else if (!this.isLearning && this.#labSlots.every((slot) => Number.isNaN(values[slot]))) {
      return NO_VERDICT;
    }
    return this.#verdict;
  }

  save(): Saved {
    return { monitor: this.#monitor.save(), verdict: this.#verdict };
  }
}

interface Saved {
  readonly monitor: MonitorState;
  /** A verdict on a lab result stands until the next, which may be a day away. */
  readonly verdict: Verdict;
}
