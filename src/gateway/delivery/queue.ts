import type { Logger } from 'pino';
import type { BufferConfig } from '../../config/mqtt-schema.js';
import { type NewMessage, Outbox } from '../../store/outbox.js';
import type { Clock } from '../clock.js';
import { type Channel, Sender } from './sender.js';

/** A slow disk gets this many times a commit's duration off before the next, up to a second. */
const REST_PER_COMMIT = 9;
const MAX_REST_MS = 1000;
/** Acknowledgements ride on the next message's commit, and get their own only after this. */
const SETTLE_WITHIN_MS = 3000;
const MAX_GROUP_BYTES = 2_000_000;
const MAX_TICK_MS = 10_000;
const DROPS_LOGGED_EVERY_MS = 3_600_000;

export interface QueueOptions {
  readonly path: string;
  readonly bounds: BufferConfig;
  readonly keepsTelemetry: boolean;
  readonly clock: Clock;
  readonly log: Logger;
}

/** An outbox, the schedule of its commits, and its sender while there is a connection. */
export class DeliveryQueue {
  readonly outbox: Outbox;
  private readonly options: QueueOptions;
  private sender: Sender | undefined;
  private scheduled: { atMs: number; cancel: () => void } | undefined;
  private restUntilMs = 0;
  private readonly tickMs: number;
  private ticks = { elapsedMs: 0, lastAtMs: 0, cancel: () => {} };
  private drops = { count: 0, quietUntilMs: 0 };

  constructor(options: QueueOptions) {
    this.options = options;
    const { maxAge, maxEventAge } = options.bounds;
    this.tickMs = Math.min(MAX_TICK_MS, Math.ceil(Math.min(maxAge, maxEventAge) / 10));
    this.ticks.lastAtMs = options.clock.nowMs();
    this.outbox = new Outbox({ ...options, elapsedMs: () => this.elapsedMs() });
    this.drops.count = this.lostCount();
    this.ticks.cancel = options.clock.after(this.tickMs, () => this.tick());
  }

  add(topic: string, message: NewMessage): void {
    this.outbox.add(topic, message);
    if (this.outbox.freshBytes > MAX_GROUP_BYTES) this.commit();
    else this.commitWithin(0);
  }

  /** Commits after `delayMs`, or when the disk has rested if that is later. */
  commitWithin(delayMs: number): void {
    const nowMs = performance.now();
    const atMs = Math.max(nowMs + delayMs, this.restUntilMs);
    if (this.scheduled && this.scheduled.atMs <= atMs) return;
    this.scheduled?.cancel();
    if (atMs <= nowMs) {
      const immediate = setImmediate(() => this.commit());
      this.scheduled = { atMs, cancel: () => clearImmediate(immediate) };
    } else {
      const timer = setTimeout(() => this.commit(), atMs - nowMs);
      this.scheduled = { atMs, cancel: () => clearTimeout(timer) };
    }
  }

  commit(): void {
    this.scheduled?.cancel();
    this.scheduled = undefined;
    const hasMessages = this.outbox.freshBytes > 0;
    const startMs = performance.now();
    const messages = this.outbox.commit(this.sender !== undefined);
    const restMs = Math.min(MAX_REST_MS, REST_PER_COMMIT * (performance.now() - startMs));
    if (hasMessages) {
      const { commitEvery } = this.options.bounds;
      this.restUntilMs = Math.max(startMs + commitEvery, performance.now() + restMs);
    }
    if (this.outbox.hasUnsavedChanges) this.commitWithin(MAX_REST_MS);
    this.sender?.offer(messages);
  }

  attach(channel: Channel): void {
    this.sender = new Sender(this.outbox, channel, () => this.commitWithin(SETTLE_WITHIN_MS));
    this.sender.pump();
  }

  detach(): void {
    this.sender?.stop();
    this.sender = undefined;
  }

  pump(): void {
    this.sender?.pump();
  }

  /** Commits and sends what is pending, and starts on no more of the backlog. */
  finish(): void {
    this.sender?.holdBacklog();
    this.commit();
  }

  close(): void {
    this.detach();
    this.scheduled?.cancel();
    this.ticks.cancel();
    this.outbox.close();
  }

  /** Counts timers rather than reading the clock, so that a step of it ages nothing. */
  private elapsedMs(): number {
    const sinceTickMs = this.options.clock.nowMs() - this.ticks.lastAtMs;
    return this.ticks.elapsedMs + Math.max(0, Math.min(this.tickMs, sinceTickMs));
  }

  private tick(): void {
    const { clock, log, path } = this.options;
    this.ticks = {
      elapsedMs: this.ticks.elapsedMs + this.tickMs,
      lastAtMs: clock.nowMs(),
      cancel: clock.after(this.tickMs, () => this.tick()),
    };
    this.commitWithin(MAX_REST_MS);
    const count = this.lostCount();
    if (count > this.drops.count && this.ticks.elapsedMs >= this.drops.quietUntilMs) {
      log.warn(
        { path, dropped: count - this.drops.count },
        'The buffer is dropping its oldest messages; `status` lists them',
      );
      this.drops = { count, quietUntilMs: this.ticks.elapsedMs + DROPS_LOGGED_EVERY_MS };
    }
  }

  private lostCount(): number {
    const { dropped, droppedBy } = this.outbox.status();
    return dropped - droppedBy.unkept;
  }
}
