import type { Done, Session } from '../../publish/session.js';
import type { Outbox } from '../../store/outbox.js';
import type { Message } from '../../store/outbox-file.js';
import { Backlog } from './backlog.js';

const MAX_LIVE_BYTES = 8_000_000;
/** Telemetry that has waited this long for the link gives way to newer, and goes as backlog. */
const MAX_LIVE_WAIT_MS = 2000;
/** What is already in the socket cannot be overtaken, so no more goes in once it lags this much. */
const MAX_LAG_MS = 1000;
/** The backlog's window is sized to delay what follows it by about this much. */
const BACKLOG_DELAY_MS = 250;
const MAX_BACKLOG_WINDOW = 48;

/** How messages go out on one connection. */
export interface Channel {
  readonly session: Session;
  /** False where an acknowledgement does not mean that anyone has the message. */
  readonly delivers: boolean;
  send(message: Message, isBacklog: boolean, done: Done): void;
  /** Sends what is not buffered, after live messages and before the backlog. */
  sendLatest(): void;
  /** Hears of a live message that will go as backlog instead. */
  onLate?(message: Message): void;
}

/** Feeds one connection from the outbox: live messages first, the backlog in what room is left. */
export class Sender {
  private readonly outbox: Outbox;
  private readonly channel: Channel;
  private readonly onSettle: () => void;
  private readonly backlog: Backlog;
  /** With when each was queued. */
  private readonly live = new Map<Message, number>();
  private liveBytes = 0;
  private readonly inFlight = new Set<Message>();
  private backlogInFlight = 0;
  private backlogWindow = 1;
  private sendsBacklog: boolean;

  constructor(outbox: Outbox, channel: Channel, onSettle: () => void) {
    this.outbox = outbox;
    this.channel = channel;
    this.onSettle = onSettle;
    this.sendsBacklog = channel.delivers;
    this.backlog = new Backlog(outbox, () => this.pump());
  }

  /** Takes messages that the outbox has just committed and lent. */
  offer(messages: readonly Message[]): void {
    const nowMs = performance.now();
    for (const message of messages) {
      this.live.set(message, nowMs);
      this.liveBytes += message.bytes;
    }
    for (const [message, queuedAtMs] of this.live) {
      const isOver = this.liveBytes > MAX_LIVE_BYTES && this.live.size > 1;
      if (!isOver && nowMs - queuedAtMs < MAX_LIVE_WAIT_MS) break;
      if (!isOver && message.kind === 'events') continue;
      this.dequeue(message);
      this.outbox.giveBack(message);
      this.backlog.grow();
      this.channel.onLate?.(message);
    }
    this.pump();
  }

  pump(): void {
    const { session } = this.channel;
    for (const message of this.live.keys()) {
      if (!session.hasRoom || session.lagMs > MAX_LAG_MS) break;
      this.dequeue(message);
      this.send(message, false);
    }
    this.channel.sendLatest();
    if (!this.sendsBacklog || this.live.size > 0) return;
    // Bounded, since messages that are refused on the spot free their place at once.
    for (let turns = this.backlogWindow - this.backlogInFlight; turns > 0; turns--) {
      const message = session.hasRoom ? this.backlog.take() : undefined;
      if (!message) return;
      this.backlogInFlight++;
      this.send(message, true);
    }
    if (this.backlogInFlight === 0) this.backlog.wakeNextTurn();
  }

  holdBacklog(): void {
    this.sendsBacklog = false;
  }

  /** Whatever has not been acknowledged goes back to the outbox. */
  stop(): void {
    for (const message of [...this.live.keys(), ...this.inFlight]) this.outbox.giveBack(message);
    this.inFlight.clear();
    this.backlog.stop();
  }

  private dequeue(message: Message): void {
    this.live.delete(message);
    this.liveBytes -= message.bytes;
  }

  private send(message: Message, isBacklog: boolean): void {
    const sentAtMs = performance.now();
    this.inFlight.add(message);
    this.channel.send(message, isBacklog, (refusal) => {
      if (!this.inFlight.delete(message)) return;
      if (refusal || !this.channel.delivers) {
        this.outbox.giveBack(message);
        if (!isBacklog) this.backlog.grow();
      } else {
        this.outbox.settle(message);
        this.onSettle();
      }
      if (!isBacklog) return;
      this.backlogInFlight--;
      this.backlog.landed(message, refusal);
      if (!refusal) this.resizeWindow(performance.now() - sentAtMs);
    });
  }

  private resizeWindow(tookMs: number): void {
    const isQuick = tookMs - this.channel.session.roundTripMs < BACKLOG_DELAY_MS;
    const window = this.backlogWindow + (isQuick ? 1 : -1);
    this.backlogWindow = Math.max(1, Math.min(MAX_BACKLOG_WINDOW, window));
  }
}
