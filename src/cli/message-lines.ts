import { type Messages, validUntilMs } from '../asset/messages.js';
import { isoTime } from '../asset/time-text.js';

/** Spells messages as `{"topic", "payload"}` lines. What lines share is turned to JSON only once. */
export class MessageLines {
  readonly #gateway: string;
  /** By speaker's root and subtopic, a line up to its payload. */
  readonly #starts = new Map<string, Map<string, string>>();

  constructor(gateway: string) {
    this.#gateway = gateway;
  }

  of(messages: Messages): string {
    const { speaker, timeMs, displays, events } = messages;
    const time = isoTime(timeMs);
    const times = `{"time":"${time}","validUntil":"${isoTime(validUntilMs(messages))}"`;
    let lines = '';
    for (const { subtopic, shown, isRepeat } of displays) {
      if (isRepeat) continue;
      const json = JSON.stringify(shown);
      const rest = json === '{}' ? '}' : `,${json.slice(1)}`;
      lines += `${this.#startOf(speaker.root, subtopic)}${times}${rest}}\n`;
    }
    for (const event of events) {
      lines += `${this.#startOf(speaker.root, 'events')}${JSON.stringify({ time, ...event })}}\n`;
    }
    return lines;
  }

  #startOf(root: string, subtopic: string): string {
    let start = this.#starts.get(root)?.get(subtopic);
    if (start === undefined) {
      start = `{"topic":${JSON.stringify(`trimtab/${this.#gateway}/${root}/${subtopic}`)},"payload":`;
      this.#starts.set(root, (this.#starts.get(root) ?? new Map()).set(subtopic, start));
    }
    return start;
  }
}
