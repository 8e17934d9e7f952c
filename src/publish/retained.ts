import type { Session } from './session.js';

const MAX_EXPIRY_SECONDS = 2 ** 32 - 1;

interface Latest {
  readonly json: string;
  readonly validUntilMs: number;
  readonly lifetimeMs: number;
}

/** The topics that a broker may hold for us, remembered across runs. */
export interface RetainedRecord {
  readonly retainedTopics: ReadonlySet<string>;
  noteRetained(topic: string, isAtBroker: boolean): void;
}

/** The latest value of each retained topic, and which of them the broker has yet to get. */
export class RetainedTopics {
  private readonly prefix: string;
  private readonly record: RetainedRecord;
  private readonly nowMs: () => number;
  private readonly latest = new Map<string, Latest>();
  private readonly obsolete = new Set<string>();
  private readonly due = new Set<string>();

  constructor(prefix: string, record: RetainedRecord, nowMs: () => number) {
    this.prefix = prefix;
    this.record = record;
    this.nowMs = nowMs;
  }

  /** Returns whether the record changed. */
  set(topic: string, json: string, validUntilMs: number): boolean {
    this.latest.set(topic, { json, validUntilMs, lifetimeMs: validUntilMs - this.nowMs() });
    this.obsolete.delete(topic);
    this.due.add(topic);
    if (this.record.retainedTopics.has(topic)) return false;
    this.record.noteRetained(topic, true);
    return true;
  }

  keepOnly(topics: readonly string[]): void {
    const kept = new Set(topics);
    this.obsolete.clear();
    for (const topic of this.record.retainedTopics) {
      if (kept.has(topic)) continue;
      this.latest.delete(topic);
      this.obsolete.add(topic);
      this.due.add(topic);
    }
  }

  /** A new connection may be to a broker that has lost them. */
  resendAll(): void {
    for (const topic of [...this.latest.keys(), ...this.obsolete]) this.due.add(topic);
  }

  /** A value that is refused is tried again with the topic's next one. */
  send(session: Session): void {
    for (const topic of this.due) {
      if (!session.hasRoom) return;
      this.due.delete(topic);
      if (this.obsolete.has(topic)) this.clear(session, topic);
      const latest = this.latest.get(topic);
      if (!latest) continue;
      // A clock that has stepped back must not lengthen a message's life.
      const leftMs = Math.min(latest.validUntilMs - this.nowMs(), latest.lifetimeMs);
      if (leftMs <= 0) continue;
      const expirySeconds = Math.min(MAX_EXPIRY_SECONDS, Math.ceil(leftMs / 1000));
      const payload = Buffer.from(latest.json);
      session.publish(
        [{ topic: this.prefix + topic, payload, qos: 1, retain: true, expirySeconds }],
        () => {},
      );
    }
  }

  private clear(session: Session, topic: string): void {
    const empty = { topic: this.prefix + topic, payload: Buffer.alloc(0), retain: true };
    session.publish([{ ...empty, qos: 1 }], (refusal) => {
      if (!refusal && this.obsolete.delete(topic)) this.record.noteRetained(topic, false);
    });
  }
}
