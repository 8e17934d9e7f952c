import type { Logger } from 'pino';
import { heartbeatMs, type Messages, validUntilMs } from '../../asset/messages.js';
import { isoTime } from '../../asset/time-text.js';
import type { Delivery } from '../delivery/contract.js';

/** Publishes each event, and a retained topic when what it shows changes or at its heartbeat. */
export class LiveOutput {
  readonly #delivery: () => Delivery;
  readonly #log: Logger;
  readonly #published = new Map<string, { text: string; timeMs: number }>();

  constructor(delivery: () => Delivery, log: Logger) {
    this.#delivery = delivery;
    this.#log = log;
  }

  send(messages: Messages): void {
    const { speaker, timeMs, displays, events } = messages;
    for (const { subtopic, shown } of displays) {
      const topic = `${speaker.root}/${subtopic}`;
      const text = JSON.stringify(shown);
      const last = this.#published.get(topic);
      const canWait = last && timeMs + speaker.sampleMs - last.timeMs <= heartbeatMs(speaker);
      if (canWait && text === last.text) continue;
      this.#published.set(topic, { text, timeMs });
      const untilMs = validUntilMs(messages);
      const payload = { time: isoTime(timeMs), validUntil: isoTime(untilMs), ...shown };
      this.#delivery().retain(topic, payload, untilMs);
    }
    for (const event of events) {
      this.#log.info({ from: speaker.root, kind: event.kind }, event.text);
      this.#delivery().event(`${speaker.root}/events`, { time: isoTime(timeMs), ...event });
    }
  }

  /** What a retained topic last showed, less its times. */
  shownOn(topic: string): object | undefined {
    const last = this.#published.get(topic);
    return last && JSON.parse(last.text);
  }

  /** Every topic is published at its next frame. */
  startAfresh(): void {
    for (const last of this.#published.values()) last.timeMs = Number.NEGATIVE_INFINITY;
  }
}
