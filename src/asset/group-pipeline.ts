import {
  type Departure,
  PeerComparison,
  type PeerReading,
  type PeerState,
} from '../analytics/peers/peer-comparison.js';
import { quantile } from '../numerics/summary-statistics.js';
import { UserError } from '../user-error.js';
import {
  AlertBook,
  type AlertBookState,
  type Finding,
  type ShownAlerts,
  type Trouble,
} from './alerts/alert-book.js';
import type { AlertCommand } from './alerts/commands.js';
import { type AssetDefinition, type TagContext, tagContext } from './definition.js';
import type { Frame } from './frame.js';
import { type Messages, noMessages, type Speaker } from './messages.js';
import type { AssetPipeline } from './pipeline.js';
import { ALERTS_SUBTOPIC, alertTimings, type GroupView, type WatchStage } from './watch-stage.js';

/** In standard deviations of the peers' own moves. Thousands of tags are tested, so it is wide. */
const DRIFT = { begins: 6, ends: 3 };
/** A member that has moved less than this from its peers shares their trouble. */
const IN_STEP = 4;
const COMMON_CAUSE = { fewestMembers: 3, leastShare: 0.03 };
/** When this share of members has the same first contributor, there is one cause behind it. */
const WIDESPREAD_SHARE = 0.25;

export interface GroupCheckpoint {
  readonly peerTags: readonly string[];
  readonly peers: PeerState;
  readonly alerts: AlertBookState;
}

export const groupRoot = (name: string): string => `groups/${name}`;

/** The assets of each group, by its name. */
export function groupsOf(assets: readonly AssetDefinition[]): Map<string, AssetDefinition[]> {
  const groups = new Map<string, AssetDefinition[]>();
  for (const asset of assets) {
    if (asset.group === undefined) continue;
    if (!groups.get(asset.group)?.push(asset)) groups.set(asset.group, [asset]);
  }
  return groups;
}

const watchOf = (member: AssetPipeline): WatchStage => member.watch as WatchStage;

/** Decides the alerts of assets made from one template, once each has had its frame. */
export class GroupPipeline {
  readonly speaker: Speaker;
  readonly subtopics: readonly string[] = [ALERTS_SUBTOPIC];
  readonly #size: number;
  readonly #monitors: readonly string[];
  readonly #context: TagContext;
  readonly #peerTags: readonly string[];
  readonly #peerSlots: readonly number[];
  readonly #peers: PeerComparison;
  readonly #book: AlertBook;
  /** By monitor, the members that share its present anomaly. */
  readonly #sharing = new Map<string, AssetPipeline[]>();
  #round: AssetPipeline[] = [];
  #roundTimeMs = 0;

  constructor(name: string, members: readonly AssetDefinition[], saved?: GroupCheckpoint) {
    const [model] = members;
    this.speaker = { root: groupRoot(name), sampleMs: model.sampleMs };
    this.#size = members.length;
    this.#monitors = model.monitors.map((monitor) => monitor.name);
    this.#context = tagContext(model);
    this.#peerTags = [...new Set(model.monitors.flatMap(({ settings }) => settings.tags))];
    this.#peerSlots = this.#peerTags.map(this.#context.slotOf);
    const stillFits = JSON.stringify(saved?.peerTags) === JSON.stringify(this.#peerTags);
    this.#peers = new PeerComparison(this.#peerTags.length, stillFits ? saved?.peers : undefined);
    this.#book = new AlertBook(alertTimings(model), saved?.alerts);
  }

  get alerts(): ShownAlerts {
    return this.#book.shown();
  }

  /** Steps a member. The frame's alerts follow the last member's step, or else the next frame. */
  step(member: AssetPipeline, raw: Frame): Messages[] {
    const overdue = raw.timeMs === this.#roundTimeMs ? [] : this.endRound();
    const own = member.step(raw);
    this.#roundTimeMs = raw.timeMs;
    const isComplete = this.#round.push(member) >= this.#size;
    return [...overdue, own, ...(isComplete ? this.endRound() : [])];
  }

  /** Goes on without the members that have had no frame. */
  endRound(): Messages[] {
    const [round, timeMs] = [this.#round, this.#roundTimeMs];
    if (round.length === 0) return [];
    this.#round = [];
    const readings = new Map(round.flatMap((member) => this.#readingOf(member)));
    const isCompared = this.#peers.step([...readings.values()]);
    const own = noMessages(this.speaker, timeMs);
    const shared = new Map(round.map((member) => [member, new Set<string>()]));
    for (const [index, monitor] of this.#monitors.entries()) {
      this.#book.step(monitor, timeMs, this.#commonCause(round, index), own.events);
      for (const member of this.#sharing.get(monitor) ?? []) shared.get(member)?.add(monitor);
    }
    own.displays.push({ subtopic: ALERTS_SUBTOPIC, shown: this.#book.shown() });
    const ofMembers = [...shared].map(([member, monitors]) => {
      const out = noMessages(member.speaker, timeMs);
      const reading = isCompared ? readings.get(member) : undefined;
      const peers = this.#drift(member, reading && this.#peers.largestDeparture(reading));
      watchOf(member).stepAlerts(out, { shared: monitors, peers });
      return out;
    });
    return [own, ...ofMembers];
  }

  /** Accepting the group's alert accepts the episode of every member that shares it. */
  obey(command: AlertCommand, timeMs: number): Messages {
    const out = noMessages(this.speaker, timeMs);
    out.events.push(this.#book.obey(command, timeMs, (monitor) => this.#acceptShared(monitor)));
    out.displays.push({ subtopic: ALERTS_SUBTOPIC, shown: this.#book.shown() });
    return out;
  }

  forget(member: string): void {
    this.#peers.forget(member);
  }

  save(): GroupCheckpoint {
    return { peerTags: this.#peerTags, peers: this.#peers.save(), alerts: this.#book.save() };
  }

  #readingOf(member: AssetPipeline): [AssetPipeline, PeerReading][] {
    const frame = member.lastFrame;
    if (!frame?.running || frame.operation !== undefined) return [];
    const values = new Float64Array(this.#peerSlots.length);
    for (let tag = 0; tag < values.length; tag++) values[tag] = frame.values[this.#peerSlots[tag]];
    return [[member, { member: member.asset.name, values }]];
  }

  /** An anomaly is shared unless it sets its member apart from the others. */
  #commonCause(round: readonly AssetPipeline[], index: number): Finding {
    const monitor = this.#monitors[index];
    const judged = round.filter((member) => watchOf(member).verdictAt(index).status !== 'unknown');
    const byFirstTag = new Map<string, AssetPipeline[]>();
    for (const member of judged) {
      const { status, contributors } = watchOf(member).verdictAt(index);
      const tag = contributors[0]?.tag ?? '';
      if (status === 'anomalous' && !byFirstTag.get(tag)?.push(member))
        byFirstTag.set(tag, [member]);
    }
    const { fewestMembers, leastShare } = COMMON_CAUSE;
    const causes = [...byFirstTag].sort(([, a], [, b]) => b.length - a.length);
    const sharing = causes.flatMap(([tag, members]) => this.#sharersAmong(members, tag));
    const isCommon = sharing.length >= Math.max(fewestMembers, leastShare * this.#size);
    // The last members to recover are still part of the episode.
    this.#sharing.set(monitor, isCommon || this.#book.isInEpisode(monitor) ? sharing : []);
    const describe = (): Trouble => ({
      text: `${sharing.length} of ${this.#size} members are anomalous together, most of them in ${causes[0][0]}`,
      tag: causes[0][0],
      members: sharing.map(({ asset }) => asset.name),
    });
    return { isAbnormal: judged.length === 0 ? undefined : isCommon, describe };
  }

  /** `members` are anomalous with the same first contributor. */
  #sharersAmong(members: readonly AssetPipeline[], tag: string): AssetPipeline[] {
    const tagIndex = this.#peerTags.indexOf(tag);
    const deviations = members.map(({ asset }) =>
      tagIndex < 0 ? undefined : this.#peers.departure(asset.name, tagIndex)?.deviations,
    );
    if (members.length < Math.max(COMMON_CAUSE.fewestMembers, WIDESPREAD_SHARE * this.#size)) {
      return members.filter((_, index) => (deviations[index] ?? Infinity) < IN_STEP);
    }
    // A cause may hit one end of a line harder, so these are measured against each other.
    const known = deviations.map((each) => each ?? 0);
    const limit = DRIFT.begins * Math.max(1, quantile(known, 0.75));
    return members.filter((_, index) => known[index] < limit);
  }

  #drift(member: AssetPipeline, departure?: Departure): GroupView['peers'] {
    if (!departure) return { isAbnormal: undefined };
    const { tagIndex, moved, deviations } = departure;
    const tag = this.#peerTags[tagIndex];
    const describe = (): Trouble => {
      const drifted = Number(moved.toPrecision(2));
      const amount = `${Math.abs(drifted)} ${this.#context.unitOf(tag) ?? ''}`.trim();
      return {
        text: `${tag} has drifted ${amount} ${moved > 0 ? 'above' : 'below'} its peers`,
        tag,
        drifted,
      };
    };
    const limit = watchOf(member).isDriftingFromPeers ? DRIFT.ends : DRIFT.begins;
    return { isAbnormal: deviations > limit, describe, tag };
  }

  #acceptShared(monitor: string): void {
    const sharing = this.#sharing.get(monitor) ?? [];
    const refusals: unknown[] = [];
    for (const member of sharing) {
      try {
        watchOf(member).acceptEpisodeAt(this.#monitors.indexOf(monitor));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        refusals.push(error);
      }
    }
    if (refusals.length === sharing.length)
      throw refusals[0] ?? new UserError('nothing is unfamiliar now');
  }
}
