import type { Contributor } from '../../analytics/monitor/verdict.js';
import { UserError } from '../../user-error.js';
import type { AssetEvent } from '../messages.js';
import { isoTime } from '../time-text.js';
import { type AlertCommand, LONGEST_SHELVING_MS } from './commands.js';
import { type Episode, type EpisodeTiming, stepEpisode } from './episode.js';

/** What one watcher, such as a monitor, makes of a frame. */
export interface Finding {
  /** Undefined where it cannot tell. */
  readonly isAbnormal: boolean | undefined;
  /** Asked only when an alert is raised. */
  readonly describe?: () => Trouble;
}

/** What was wrong when an alert was raised: as text, and as fields for other languages. */
export interface Trouble {
  readonly text: string;
  readonly contributors?: readonly Contributor[];
  readonly outOfBand?: readonly string[];
  /** The tag that has `drifted` from its peers, or that most of a group's `members` have in common. */
  readonly tag?: string;
  readonly drifted?: number;
  readonly members?: readonly string[];
}

export interface Alert extends Trouble {
  readonly id: string;
  readonly monitor: string;
  readonly raised: string;
  readonly acknowledged: boolean;
}

interface Entry {
  readonly episode: Episode;
  alert?: Alert;
  shelved?: { readonly alert: Alert; readonly untilMs: number };
}

/** Plain JSON, by watcher. */
export type AlertBookState = Record<string, Entry>;

export interface ShownAlerts {
  readonly active: readonly Alert[];
  readonly shelved: readonly (Alert & { readonly until: string })[];
}

const newEntry = (): Entry => ({ episode: { isOn: false, count: 0 } });

/** The life cycle of an asset's or a group's alerts: one for each episode of each watcher. */
export class AlertBook {
  readonly #timings: ReadonlyMap<string, EpisodeTiming>;
  readonly #entries: Map<string, Entry>;

  constructor(timings: ReadonlyMap<string, EpisodeTiming>, saved: AlertBookState = {}) {
    const known = new Map(Object.entries(structuredClone(saved)));
    this.#timings = timings;
    this.#entries = new Map(
      [...timings.keys()].map((name) => [name, known.get(name) ?? newEntry()]),
    );
  }

  isInEpisode(watcher: string): boolean {
    return this.#entries.get(watcher)?.episode.isOn === true;
  }

  step(watcher: string, timeMs: number, finding: Finding, events: AssetEvent[]): void {
    const entry = this.#entries.get(watcher) as Entry;
    stepEpisode(entry.episode, finding.isAbnormal, this.#timings.get(watcher) as EpisodeTiming);
    const shelfMs = entry.shelved && entry.shelved.untilMs - timeMs;
    // Too long a wait means that the clock was set back, which must not silence a monitor.
    if (
      entry.shelved &&
      shelfMs !== undefined &&
      (shelfMs <= 0 || shelfMs > 2 * LONGEST_SHELVING_MS)
    ) {
      events.push(eventFor('unshelved', entry.shelved.alert));
      entry.shelved = undefined;
    }
    if (entry.alert && !entry.episode.isOn) {
      events.push(eventFor('cleared', entry.alert));
      entry.alert = undefined;
    }
    if (
      entry.episode.isOn &&
      finding.isAbnormal &&
      finding.describe &&
      !entry.alert &&
      !entry.shelved
    ) {
      const { text, ...details } = finding.describe();
      const id = `${watcher}-${timeMs.toString(36)}`;
      entry.alert = {
        id,
        monitor: watcher,
        raised: isoTime(timeMs),
        text,
        acknowledged: false,
        ...details,
      };
      events.push({ ...eventFor('raised', entry.alert), ...details });
    }
  }

  /** `accept` makes the watcher take the episode as normal, or throws the reason why it cannot. */
  obey(command: AlertCommand, timeMs: number, accept: (watcher: string) => void): AssetEvent {
    const { action, by, note } = command;
    const alertOf = (entry: Entry): Alert | undefined =>
      (action === 'unshelve' ? entry.shelved : entry)?.alert;
    const entry = [...this.#entries.values()].find((each) => alertOf(each)?.id === command.alert);
    const alert = entry && alertOf(entry);
    if (!entry || !alert) {
      throw new UserError(`no ${action === 'unshelve' ? 'shelved' : 'active'} alert has that id`);
    }
    switch (command.action) {
      case 'acknowledge':
        if (alert.acknowledged) throw new UserError('that alert is already acknowledged');
        entry.alert = { ...alert, acknowledged: true };
        return { ...eventFor('acknowledged', alert), by, note };
      case 'shelve':
        entry.alert = undefined;
        entry.shelved = { alert, untilMs: timeMs + command.forMs };
        return { ...eventFor('shelved', alert), until: isoTime(entry.shelved.untilMs), by, note };
      case 'unshelve':
        entry.shelved = undefined;
        return { ...eventFor('unshelved', alert), by, note };
      case 'accept':
        accept(alert.monitor);
        this.#entries.set(alert.monitor, newEntry());
        return { ...eventFor('accepted', alert), by, note };
    }
  }

  shown(): ShownAlerts {
    const entries = [...this.#entries.values()];
    return {
      active: entries.flatMap(({ alert }) => alert ?? []),
      shelved: entries.flatMap(({ shelved }) =>
        shelved ? { ...shelved.alert, until: isoTime(shelved.untilMs) } : [],
      ),
    };
  }

  save(): AlertBookState {
    return structuredClone(Object.fromEntries(this.#entries));
  }
}

export function eventFor(kind: string, { id, monitor, text }: Alert): AssetEvent {
  const prefix = kind === 'raised' ? '' : `${kind[0].toUpperCase()}${kind.slice(1)}: `;
  return { kind, text: prefix + text, alert: id, monitor };
}
