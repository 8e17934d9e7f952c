import { Monitor, type MonitorState } from '../analytics/monitor/monitor.js';
import type { MonitorSettings } from '../analytics/monitor/settings.js';
import type { Verdict } from '../analytics/monitor/verdict.js';
import { UserError } from '../user-error.js';
import { type AssetDefinition, tagContext, tagsBySlot } from './definition.js';
import type { DerivedFrame } from './frame-deriver.js';

export const NO_VERDICT: Verdict = { status: 'unknown', score: null, contributors: [] };

interface Saved {
  readonly monitor: MonitorState;
  /** A verdict on a lab result stands until the next, which may be a day away. */
  readonly verdict: Verdict;
}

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
    this.#verdict =
      verdict ?? (this.isLearning ? { ...NO_VERDICT, status: 'learning' } : NO_VERDICT);
  }

  get isLearning(): boolean {
    return this.#monitor.trainedMs === 0;
  }

  step(frame: DerivedFrame, frozen: readonly string[]): Verdict {
    const { timeMs, values, fresh, running, operation } = frame;
    const labSlots = this.#labSlots;
    // A lab result comes only once, so it is judged unless the plant is known to be stopped.
    const isWatched = labSlots.length > 0 ? running !== false : running && operation === undefined;
    if (!isWatched) return NO_VERDICT;
    if (labSlots.length === 0 || labSlots.some((slot) => fresh[slot])) {
      this.#verdict = this.#monitor.step(timeMs, values, { fresh, frozen });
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
    return { monitor: this.#monitor.save(), verdict: this.#verdict };
  }
}
