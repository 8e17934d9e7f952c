// What a subscriber can prove from the messages alone, with nothing read from the daemon's files.
import { crc32 } from 'node:zlib';
import { connectAsync, type MqttClient } from 'mqtt';
import type { DroppedRange } from '../../src/store/outbox-status.js';
import { isTrue } from './plant.js';

const ROOT = 'trimtab/soak/';
const VIOLATIONS_SHOWN = 10;

interface Stream {
  readonly epoch: string;
  readonly received: Map<number, { timeMs: number; checksum: number }>;
  readonly dropped: Set<number>;
}

export interface Tally {
  /** Received, and not also counted as dropped: one whose acknowledgement was lost can be both. */
  readonly received: number;
  readonly dropped: number;
  /** Gaps in `seq` that nothing accounts for. */
  readonly missing: number;
  /** Gaps that the manual allows: messages in memory when the daemon ended on a full disk. */
  readonly lostWithMemory: number;
  readonly epochs: number;
}

export class Audit {
  readonly counts = { wrongValues: 0, reusedSeqs: 0, repeats: 0, backfilled: 0, events: 0 };
  /** By the kind of place and the source, the good values that were checked. */
  readonly checked = new Map<string, number>();
  readonly #streams = new Map<string, Stream>();
  #client?: MqttClient;
  #shown = 0;

  /** Its session lasts, so that the broker keeps for it what comes while it reconnects. */
  async subscribe(url: string): Promise<void> {
    const options = { clientId: 'auditor', clean: false, reconnectPeriod: 100 };
    this.#client = await connectAsync(url, options);
    this.#client.on('error', () => {});
    this.#client.on('message', (topic, payload) => this.#take(topic.slice(ROOT.length), payload));
    await this.#client.subscribeAsync(`${ROOT}#`, { qos: 1 });
  }

  /** Settles once all that the broker had taken before the call has been seen. */
  async catchUp(): Promise<void> {
    const client = this.#client as MqttClient;
    const seen = new Promise<void>((resolve) =>
      client.on('message', (topic) => topic === `${ROOT}marker` && resolve()),
    );
    await client.publishAsync(`${ROOT}marker`, '{}', { qos: 1 });
    await seen;
  }

  async close(): Promise<void> {
    await this.#client?.endAsync(true);
  }

  noteDropped(ranges: readonly DroppedRange[]): void {
    for (const { topic, epoch, from, to } of ranges) {
      const { dropped } = this.#stream(topic, epoch);
      for (let seq = from; seq <= to; seq++) dropped.add(seq);
    }
  }

  checkExport(csv: string): void {
    const [header, ...rows] = csv.trimEnd().split(/\r?\n/);
    const tags = header.split(',').slice(1);
    for (const row of rows) {
      const [time, ...cells] = row.split(',');
      cells.forEach((cell, index) => {
        if (cell !== '') this.#checkValue('history', tags[index], Number(cell), time);
      });
    }
  }

  /** `unsavedFromMs` has, for each epoch that ended on a full disk, when saving may have ceased. */
  tally(unsavedFromMs: ReadonlyMap<string, number>): Tally {
    const tally = { received: 0, dropped: 0, missing: 0, lostWithMemory: 0 };
    for (const [name, { epoch, received, dropped }] of this.#streams) {
      const lastSeq = [...received.keys(), ...dropped].reduce((a, b) => Math.max(a, b), 0);
      // From the end, so that a gap is dated by the message after it.
      let timeMs = Number.POSITIVE_INFINITY;
      for (let seq = lastSeq; seq >= 1; seq--) {
        timeMs = received.get(seq)?.timeMs ?? timeMs;
        if (dropped.has(seq)) tally.dropped++;
        else if (received.has(seq)) tally.received++;
        else if (timeMs >= (unsavedFromMs.get(epoch) ?? Number.NaN)) tally.lostWithMemory++;
        else tally.missing += this.#violation(`${name} lacks seq ${seq}`);
      }
    }
    const epochs = new Set([...this.#streams.values()].map(({ epoch }) => epoch)).size;
    return { ...tally, epochs };
  }

  #take(topic: string, bytes: Buffer): void {
    if (bytes.length === 0) return;
    const payload = JSON.parse(bytes.toString());
    if (topic === 'status') this.noteDropped(payload.buffer?.droppedRanges ?? []);
    if (!/\/(telemetry|events)(\/backfill)?$/.test(topic)) return;
    const { epoch, seq, time, values = {} } = payload;
    const { received } = this.#stream(topic.replace(/\/backfill$/, ''), epoch);
    const [before, checksum] = [received.get(seq), crc32(bytes)];
    if (before?.checksum === checksum) {
      this.counts.repeats++;
      return;
    }
    if (before) this.counts.reusedSeqs += this.#violation(`${topic} has seq ${seq} twice`);
    received.set(seq, { timeMs: Date.parse(time), checksum });
    if (topic.endsWith('/backfill')) this.counts.backfilled++;
    if (topic.includes('/events')) this.counts.events++;
    for (const [tag, value] of Object.entries(values)) {
      const isGood = value !== null || payload.quality?.[tag] === undefined;
      if (isGood) this.#checkValue('telemetry', tag, value, time);
    }
  }

  #checkValue(place: 'telemetry' | 'history', tag: string, value: unknown, time: string): void {
    const key = `${place} of ${tag.replace(/\d+/, '')}`;
    this.checked.set(key, (this.checked.get(key) ?? 0) + 1);
    if (isTrue(tag, value, Date.parse(time), place === 'history')) return;
    this.counts.wrongValues += this.#violation(`${place} has ${tag} = ${value} at ${time}`);
  }

  #stream(topic: string, epoch: string): Stream {
    const name = `${topic} in epoch ${epoch}`;
    const stream = this.#streams.get(name) ?? { epoch, received: new Map(), dropped: new Set() };
    this.#streams.set(name, stream);
    return stream;
  }

  #violation(text: string): 1 {
    if (this.#shown++ < VIOLATIONS_SHOWN) console.error(`Violation: ${text}`);
    return 1;
  }
}
