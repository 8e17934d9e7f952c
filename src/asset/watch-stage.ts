import type { FrameNotes } from '../analytics/monitor/context.js';
import type { MonitorState } from '../analytics/monitor/monitor.js';
import type { Verdict } from '../analytics/monitor/verdict.js';
import {
  AlertBook,
  type AlertBookState,
  eventFor,
  type Finding,
  type ShownAlerts,
} from './alerts/alert-book.js';
import type { AlertCommand } from './alerts/commands.js';
import { AT_ONCE, type Episode, type EpisodeTiming, stepEpisode } from './alerts/episode.js';
import { type AssetDefinition, PEERS_WATCHER, type TagContext, tagContext } from './definition.js';
import type { DerivedFrame } from './frame-deriver.js';
import type { Learner, MakeLearner } from './learner.js';
import type { AssetEvent, Messages } from './messages.js';
import { monitorPart } from './model-parts.js';
import { labOnlySlots, MonitorStage, NO_VERDICT } from './monitor-stage.js';

export const ALERTS_SUBTOPIC = 'alerts';
const CONTRIBUTORS_NAMED = 2;
/** A drifting tag hovers about a monitor's limit. A score past this is a new trouble. */
const HOVERING_SCORE = 2;
const NOT_KNOWN: Finding = { isAbnormal: undefined };

export interface WatchState {
  readonly alerts: AlertBookState;
  readonly novelty: Record<string, Episode>;
}

/** What a member's group has made of the same frame. */
export interface GroupView {
  /** The monitors whose anomaly is the group's alert, and so not this member's. */
  readonly shared: ReadonlySet<string>;
  /** `tag` is the one that has moved farthest from the peers. */
  readonly peers: Finding & { readonly tag?: string };
}

interface Watch {
  readonly name: string;
  readonly subtopic: string;
  readonly learner: Learner<MonitorStage>;
  readonly timing: EpisodeTiming;
  readonly novelty: Episode;
  readonly isOfLab: boolean;
  verdict: Verdict;
}

export function alertTimings(asset: AssetDefinition): Map<string, EpisodeTiming> {
  return new Map(
    asset.monitors.map(({ name, settings }) => [
      name,
      labOnlySlots(asset, settings).length > 0 ? AT_ONCE : asset.alertTiming,
    ]),
  );
}

/** The part of the pipeline that runs an asset's monitors, and keeps its alerts. */
export class WatchStage {
  readonly subtopics: readonly string[];
  readonly #context: TagContext;
  readonly #watches: readonly Watch[];
  readonly #book: AlertBook;
  #isStopped = false;

  constructor(asset: AssetDefinition, makeLearner: MakeLearner, saved?: WatchState) {
    const timings = alertTimings(asset);
    const novelties = new Map(Object.entries(structuredClone(saved?.novelty ?? {})));
    this.#context = tagContext(asset);
    this.#watches = asset.monitors.map(({ name, settings }) => ({
      name,
      subtopic: `monitors/${name}`,
      learner: makeLearner(
        monitorPart(name),
        (model, state) => new MonitorStage(asset, settings, model?.body, state),
      ),
      timing: timings.get(name) as EpisodeTiming,
      novelty: novelties.get(name) ?? { isOn: false, count: 0 },
      isOfLab: labOnlySlots(asset, settings).length > 0,
      verdict: NO_VERDICT,
    }));
    if (asset.group !== undefined) timings.set(PEERS_WATCHER, asset.alertTiming);
    this.#book = new AlertBook(timings, saved?.alerts);
    this.subtopics = [...this.#watches.map(({ subtopic }) => subtopic), ALERTS_SUBTOPIC];
  }

  /** The parts of the monitors that are still warming up. */
  get learningMonitors(): string[] {
    return this.#watches.flatMap(({ learner }) =>
      learner.analytic.isLearning ? learner.part : [],
    );
  }

  /** Of the last frame, for the monitor with that place in the configuration. */
  verdictAt(index: number): Verdict {
    return this.#watches[index].verdict;
  }

  monitorStateAt(index: number): MonitorState {
    return this.#watches[index].learner.analytic.save().monitor;
  }

  get alerts(): ShownAlerts {
    return this.#book.shown();
  }

  get isDriftingFromPeers(): boolean {
    return this.#book.isInEpisode(PEERS_WATCHER);
  }

  stepMonitors(frame: DerivedFrame, notes: FrameNotes, out: Messages): void {
    this.#isStopped = frame.running === false;
    for (const watch of this.#watches) {
      const { name, subtopic, novelty, timing } = watch;
      const verdict = watch.learner.analytic.step(frame, notes);
      watch.verdict = verdict;
      out.displays.push({ subtopic, shown: verdict });
      const wasNovel = novelty.isOn;
      stepEpisode(
        novelty,
        verdict.status === 'unknown' ? undefined : verdict.status === 'novel',
        timing,
      );
      if (novelty.isOn && !wasNovel) {
        const text = `Better than usual: ${this.#contributorsText(verdict)}`;
        out.events.push({ kind: 'novel', text, monitor: name, contributors: verdict.contributors });
      }
    }
  }

  /** Follows `stepMonitors`: at once, or when the asset's group has seen the frame. */
  stepAlerts(out: Messages, view?: GroupView): void {
    for (const watch of this.#watches) {
      const { name } = watch;
      const finding =
        view && this.#isToldElsewhere(watch, view) ? NOT_KNOWN : this.#findingOf(watch);
      this.#book.step(name, out.timeMs, finding, out.events);
    }
    if (view) {
      // One trouble is one alert, so the peers keep silent while a monitor has the word.
      const isTaken = this.#watches.some(
        ({ name, verdict }) => verdict.status === 'anomalous' || this.#book.isInEpisode(name),
      );
      const peers = isTaken && view.peers.isAbnormal ? NOT_KNOWN : view.peers;
      this.#book.step(
        PEERS_WATCHER,
        out.timeMs,
        this.#isStopped ? { isAbnormal: false } : peers,
        out.events,
      );
    }
    this.show(out);
  }

  obey(command: AlertCommand, out: Messages, acceptAmongPeers?: () => void): void {
    const accept = (watcher: string): void => {
      const index = this.#watches.findIndex(({ name }) => name === watcher);
      if (index >= 0) this.acceptEpisodeAt(index);
      acceptAmongPeers?.();
    };
    out.events.push(this.#book.obey(command, out.timeMs, accept));
    this.show(out);
  }

  acceptEpisodeAt(index: number): void {
    this.#watches[index].learner.analytic.acceptEpisode();
  }

  /** The events that end its alerts, for when this stage is about to be thrown away. */
  closingEvents(): AssetEvent[] {
    const { active, shelved } = this.#book.shown();
    return [...active, ...shelved].map((alert) => eventFor('cleared', alert));
  }

  save(): WatchState {
    const novelty = Object.fromEntries(
      this.#watches.map(({ name, novelty }) => [name, { ...novelty }]),
    );
    return { alerts: this.#book.save(), novelty };
  }

  show(out: Messages): void {
    out.displays.push({ subtopic: ALERTS_SUBTOPIC, shown: this.#book.shown() });
  }

  #isToldElsewhere({ name, verdict }: Watch, { shared, peers }: GroupView): boolean {
    if (shared.has(name)) return true;
    const { status, score, contributors, outOfBand } = verdict;
    const isHovering = status === 'anomalous' && !outOfBand && (score ?? 0) <= HOVERING_SCORE;
    return isHovering && this.isDriftingFromPeers && contributors[0]?.tag === peers.tag;
  }

  #findingOf({ verdict, isOfLab }: Watch): Finding {
    const { status, contributors, outOfBand } = verdict;
    // A stop does not mend a lab result, which would raise a second alert at the start.
    if (status === 'unknown' && (isOfLab || !this.#isStopped)) return NOT_KNOWN;
    return {
      isAbnormal: status === 'anomalous',
      describe: () => ({ text: this.#contributorsText(verdict), contributors, outOfBand }),
    };
  }

  #contributorsText({ contributors, outOfBand }: Verdict): string {
    const named = contributors.slice(0, CONTRIBUTORS_NAMED).map(({ tag, actual, expected }) => {
      const unit = this.#context.unitOf(tag);
      const comparison = outOfBand?.includes(tag) ? 'outside its band' : `expected ${expected}`;
      return `${tag} is ${actual}${unit ? ` ${unit}` : ''} (${comparison})`;
    });
    return named.join('; ') || 'Unfamiliar operation';
  }
}
