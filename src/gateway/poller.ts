import type { Logger } from 'pino';
import { isoTime } from '../asset/time-text.js';
import type { Scan, Source } from '../sources/source.js';

/** A flapping link or tag logs at most this often. `status` always has the present state. */
const LOG_PAUSE_MS = 10_000;
const TAGS_NAMED = 10;
/** Time-outs end every scan long before this, unless a library has hung. */
const STUCK_AFTER_MS = 1_800_000;

export interface SourceHealth {
  /** False until the first scan has been answered. */
  readonly healthy: boolean;
  readonly fault?: string;
  /** When `healthy` last changed. */
  readonly since?: string;
  readonly tags: number;
  readonly badTags: number;
  readonly scans: number;
  /** Scans not made, because the one before was still under way or the process was held up. */
  readonly missedScans: number;
  readonly clockSkewMs?: number;
}

export type OnScan = (timeMs: number, scan: Scan) => void;

/** Scans one source when told, one scan at a time, and keeps account of its health. */
export class Poller {
  readonly source: Source;
  readonly everyMs: number;
  readonly #log: Logger;
  readonly #onHealthChange: () => void;
  /** Told of each scan, in this order. */
  listeners: OnScan[] = [];
  #underWay?: Promise<void>;
  #startedAtMs = 0;
  #latest?: Scan;
  readonly #latestValues: Scan['values'][number][] = [];
  #polledForMs = 0;
  #sinceMs?: number;
  #scans = 0;
  #missedScans = 0;
  #logged?: { summary: string; atMs: number };
  #isClosed = false;

  constructor(source: Source, everyMs: number, log: Logger, onHealthChange: () => void) {
    this.source = source;
    this.everyMs = everyMs;
    this.#log = log;
    this.#onHealthChange = onHealthChange;
  }

  /** Settles when the scan that is under way, if any, has been handed on. */
  get underWay(): Promise<void> | undefined {
    return this.#underWay;
  }

  get latest(): Scan | undefined {
    return this.#latest;
  }

  get isStuck(): boolean {
    return this.#underWay !== undefined && performance.now() - this.#startedAtMs > STUCK_AFTER_MS;
  }

  /** Readings are dated `timeMs` by the gateway's clock, whatever the device's clock says. */
  poll(timeMs: number): Promise<void> | undefined {
    if (this.#underWay || this.#isClosed) return this.#underWay;
    this.#countMissed(timeMs);
    this.#polledForMs = timeMs;
    this.#startedAtMs = performance.now();
    this.#underWay = this.source.scan().then((scan) => {
      this.#underWay = undefined;
      if (!this.#isClosed) this.#handOn(timeMs, scan);
    });
    return this.#underWay;
  }

  health(): SourceHealth {
    const tags = this.source.tagNames.length;
    return {
      healthy: this.#latest !== undefined && this.#latest.fault === undefined,
      fault: this.#latest ? this.#latest.fault : 'connecting',
      since: this.#sinceMs === undefined ? undefined : isoTime(this.#sinceMs),
      tags,
      badTags: this.#latest?.quality.size ?? tags,
      scans: this.#scans,
      missedScans: this.#missedScans,
      clockSkewMs: this.#latest?.clockSkewMs,
    };
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.source.close();
  }

  #countMissed(timeMs: number): void {
    // Connecting and timing out take as long as they take; only a healthy source can fall behind.
    if (this.#scans < 2 || this.#latest?.fault) return;
    // A step of the clock passes over instants too, but takes no real time.
    const passedMs = Math.min(timeMs - this.#polledForMs, performance.now() - this.#startedAtMs);
    this.#missedScans += Math.max(0, Math.round(passedMs / this.everyMs) - 1);
  }

  #handOn(timeMs: number, scan: Scan): void {
    const hasChanged = !this.#latest || !this.#latest.fault !== !scan.fault;
    // Kept as they are, each scan's values would reach the old heap and fill it within a minute.
    const kept = this.#latestValues;
    for (let index = 0; index < scan.values.length; index++) kept[index] = scan.values[index];
    this.#latest = { ...scan, values: kept };
    this.#scans++;
    if (hasChanged) this.#sinceMs = timeMs;
    for (const listener of this.listeners) listener(timeMs, scan);
    if (hasChanged) this.#onHealthChange();
    this.#logChange(timeMs, scan);
  }

  #logChange(timeMs: number, { fault, quality }: Scan): void {
    const summary = fault ?? `${quality.size} bad`;
    if (summary === this.#logged?.summary) return;
    if (this.#logged && Math.abs(timeMs - this.#logged.atMs) < LOG_PAUSE_MS) return;
    this.#logged = { summary, atMs: timeMs };
    if (fault !== undefined) {
      this.#log.warn(`Source is down: ${fault}`);
    } else if (quality.size === 0) {
      this.#log.info('Source is up, and every tag is good');
    } else {
      const named = [...quality].slice(0, TAGS_NAMED);
      const tags = Object.fromEntries(
        named.map(([index, why]) => [this.source.tagNames[index], why]),
      );
      this.#log.warn({ tags }, `Source is up, with ${quality.size} bad tags`);
    }
  }
}
