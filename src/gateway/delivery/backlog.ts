import type { Refusal } from '../../publish/session.js';
import type { Outbox } from '../../store/outbox.js';
import type { Header, Kind, Message } from '../../store/outbox-file.js';

const FIRST_PAUSE_MS = 250;
const LAST_PAUSE_MS = 30_000;
/** Rows passed over in one turn of the event loop. */
const MAX_SKIPS = 500;

/** A position in the outbox, from which messages are taken in order. */
interface Lane {
  readonly kind: Kind;
  /** Undefined for every topic that has no lane of its own. */
  readonly topic: string | undefined;
  afterId: number;
  isDrained: boolean;
  /** Above 0 while the broker refuses the topic, when only one message is tried at a time. */
  pauseMs: number;
  pause: NodeJS.Timeout | undefined;
  isProbing: boolean;
}

/**
 * Chooses the next old message to send on one connection: events before telemetry, each in order.
 * A refused topic moves to a lane of its own, so that it neither loops nor holds up the others.
 */
export class Backlog {
  private readonly outbox: Outbox;
  private readonly wake: () => void;
  private lanes: Lane[] = [];
  private readonly lanesByTopic = new Map<string, Lane>();
  private generation = -1;
  private nextTurn: NodeJS.Immediate | undefined;

  constructor(outbox: Outbox, wake: () => void) {
    this.outbox = outbox;
    this.wake = wake;
  }

  /** Borrows the next message from the outbox. */
  take(): Message | undefined {
    if (this.generation !== this.outbox.generation) {
      this.stop();
      this.generation = this.outbox.generation;
      this.lanes = [newLane('events', undefined, 0), newLane('telemetry', undefined, 0)];
    }
    for (const lane of this.lanes) {
      const message = lane.isDrained || lane.pause || lane.isProbing ? undefined : this.from(lane);
      if (message) return message;
    }
    return undefined;
  }

  /** Says that a message which was to go live has joined the backlog. */
  grow(): void {
    for (const lane of this.lanes) lane.isDrained = false;
  }

  /** Says what became of a message that was taken. */
  landed({ id, kind, stream: { topic } }: Header, refusal: Refusal | undefined): void {
    let lane = this.lanesByTopic.get(topic);
    if (lane) lane.isProbing = false;
    if (!refusal || refusal.isFinal) {
      if (lane && !lane.pause) lane.pauseMs = 0;
      return;
    }
    if (!lane) {
      lane = newLane(kind, topic, id - 1);
      this.lanesByTopic.set(topic, lane);
      this.lanes.unshift(lane);
    }
    lane.afterId = Math.min(lane.afterId, id - 1);
    lane.isDrained = false;
    if (!lane.pause) this.pause(lane);
  }

  wakeNextTurn(): void {
    this.nextTurn ??= setImmediate(() => {
      this.nextTurn = undefined;
      this.wake();
    });
  }

  stop(): void {
    for (const lane of this.lanes) clearTimeout(lane.pause);
    clearImmediate(this.nextTurn);
    this.nextTurn = undefined;
    this.lanesByTopic.clear();
  }

  private pause(lane: Lane): void {
    lane.pauseMs = Math.min(LAST_PAUSE_MS, 2 * lane.pauseMs || FIRST_PAUSE_MS);
    lane.pause = setTimeout(() => {
      lane.pause = undefined;
      this.wake();
    }, lane.pauseMs);
  }

  private from(lane: Lane): Message | undefined {
    for (let skips = 0; skips < MAX_SKIPS; skips++) {
      const header = this.outbox.next(lane.kind, lane.afterId);
      lane.isDrained = !header;
      if (!header) return undefined;
      const isOurs = this.lanesByTopic.get(header.stream.topic)?.topic === lane.topic;
      // One that is on its way may yet come back, so the lane must not pass it.
      if (isOurs && this.outbox.isLent(header)) return undefined;
      lane.afterId = header.id;
      const message = isOurs ? this.outbox.borrow(header) : undefined;
      if (!message) continue;
      lane.isProbing = lane.pauseMs > 0;
      return message;
    }
    this.wakeNextTurn();
    return undefined;
  }
}

function newLane(kind: Kind, topic: string | undefined, afterId: number): Lane {
  return { kind, topic, afterId, isDrained: false, pauseMs: 0, pause: undefined, isProbing: false };
}
