import { join } from 'node:path';
import type { IPublishPacket } from 'mqtt';
import { isoTime } from '../../asset/time-text.js';
import { DeadbandFilter } from '../../publish/deadband.js';
import { Link } from '../../publish/link.js';
import { packScan } from '../../publish/packed-scan.js';
import { RetainedTopics } from '../../publish/retained.js';
import { scanJson } from '../../publish/scan-json.js';
import type { Done, Session } from '../../publish/session.js';
import { splitToFit } from '../../publish/split-to-fit.js';
import type { Scan } from '../../sources/source.js';
import type { Message } from '../../store/outbox-file.js';
import { EARLIEST_REAL_TIME_MS } from '../clock.js';
import type { DeliveryStatus, EventPayload } from './contract.js';
import { brokerStatus, type Output, type OutputOptions, untilIdle } from './output.js';
import { DeliveryQueue } from './queue.js';

const MAX_COMMAND_BYTES = 65_536;

type CommandHandler = (topic: string, payload: Buffer) => void;

/** Everything under `trimtab/<gateway>/`, as JSON at QoS 1. */
export class JsonOutput implements Output {
  private readonly options: OutputOptions;
  private readonly describe: () => object;
  private readonly prefix: string;
  private readonly link: Link;
  private readonly queue: DeliveryQueue;
  private readonly retained: RetainedTopics;
  private readonly filters = new Map<string, DeadbandFilter>();
  private readonly commandHandlers: CommandHandler[] = [];
  private isStatusDue = false;
  private isOnline = true;

  /** `describe` gives the `status` payload, but for `online` and `time`. */
  constructor(options: OutputOptions, describe: () => object) {
    const { clock, log } = options;
    this.options = options;
    this.describe = describe;
    this.prefix = `trimtab/${options.gateway}/`;
    this.link = new Link(options.broker, log);
    this.queue = new DeliveryQueue({
      path: join(options.dataFolder, 'outbox.db'),
      bounds: options.buffer,
      keepsTelemetry: !options.isEmbedded,
      clock,
      log,
    });
    this.retained = new RetainedTopics(this.prefix, this.queue.outbox, () => clock.nowMs());
  }

  start(): void {
    const payload = Buffer.from(JSON.stringify({ online: false }));
    const will = { topic: `${this.prefix}status`, payload, qos: 1, retain: true } as const;
    this.link.start(
      { clientId: this.options.clientId, isLasting: !this.options.isEmbedded, will: () => will },
      { onConnect: (session) => this.serve(session), onEnd: () => this.queue.detach() },
    );
  }

  telemetry(source: string, tagNames: readonly string[], timeMs: number, scan: Scan): void {
    if (this.options.telemetry === false) return;
    let filter = this.filters.get(source);
    if (filter?.tagNames !== tagNames) {
      filter = new DeadbandFilter(tagNames, this.options.telemetry);
      this.filters.set(source, filter);
    }
    const readings = filter.filter(timeMs, scan);
    if (!readings) return;
    const body = packScan(readings);
    this.queue.add(`sources/${source}/telemetry`, { kind: 'telemetry', timeMs, body, tagNames });
  }

  event(topic: string, payload: EventPayload): void {
    const timeMs = this.options.clock.nowMs();
    this.queue.add(topic, { kind: 'events', timeMs, body: jsonBytes(payload), tagNames: [] });
  }

  retain(topic: string, payload: object, validUntilMs: number): void {
    if (this.retained.set(topic, jsonText(payload), validUntilMs)) this.queue.commitWithin(0);
    this.queue.pump();
  }

  keepRetained(topics: readonly string[]): void {
    this.retained.keepOnly(topics);
    this.queue.pump();
  }

  keepSources(sources: readonly string[]): void {
    for (const source of this.filters.keys()) {
      if (!sources.includes(source)) this.filters.delete(source);
    }
  }

  announce(): void {
    this.isStatusDue = true;
    this.queue.pump();
  }

  onCommand(handler: CommandHandler): void {
    this.commandHandlers.push(handler);
    if (this.commandHandlers.length === 1) this.subscribeToCommands();
  }

  status(): DeliveryStatus {
    return { broker: brokerStatus(this.link, this.options), buffer: this.queue.outbox.status() };
  }

  async close(): Promise<void> {
    this.queue.finish();
    await untilIdle(this.link);
    this.queue.detach();
    this.isOnline = false;
    if (this.link.session) this.sendStatus(this.link.session);
    await untilIdle(this.link);
    await this.link.close();
    this.queue.close();
  }

  private serve(session: Session): void {
    session.onRoom = () => this.queue.pump();
    this.isStatusDue = true;
    this.retained.resendAll();
    // What changed during the outage reaches a live subscriber only in a whole scan.
    for (const filter of this.filters.values()) filter.reset();
    this.queue.attach({
      session,
      delivers: !this.options.isEmbedded,
      send: (message, isBacklog, done) => this.send(session, message, isBacklog, done),
      sendLatest: () => {
        if (this.isStatusDue && session.hasRoom) this.sendStatus(session);
        this.retained.send(session);
      },
    });
    this.subscribeToCommands();
  }

  private send(session: Session, message: Message, isBacklog: boolean, done: Done): void {
    const { stream, seq, timeMs, tagNames, body } = message;
    const topic = `${this.prefix}${stream.topic}${isBacklog ? '/backfill' : ''}`;
    const numbers = { epoch: stream.epoch, seq };
    const flags = timeMs < EARLIEST_REAL_TIME_MS ? { clockUnset: true } : {};
    const payloads =
      message.kind === 'events'
        ? [jsonBytes({ ...numbers, ...JSON.parse(body.toString()), ...numbers, ...flags })]
        : splitToFit(tagNames.length, session.safePayloadBytes(topic), (from, to, part, parts) => {
            const place = parts > 1 ? { part, parts } : {};
            const head = { ...numbers, ...place, time: isoTime(timeMs), ...flags };
            return scanJson(head, tagNames, body, from, to);
          });
    session.publish(
      payloads.map((payload) => ({ topic, payload, qos: 1 })),
      done,
    );
  }

  private sendStatus(session: Session): void {
    this.isStatusDue = false;
    const topic = `${this.prefix}status`;
    const brief = { online: this.isOnline, time: isoTime(this.options.clock.nowMs()) };
    const whole = jsonBytes({ ...brief, ...this.describe(), ...brief });
    const buffer = { ...this.queue.outbox.status(), lastSeq: undefined, droppedRanges: undefined };
    const isTooLarge = session.oversize(topic, whole.length) !== undefined;
    const payload = isTooLarge ? jsonBytes({ ...brief, truncated: true, buffer }) : whole;
    session.publish([{ topic, payload, qos: 1, retain: true }], (refusal) => {
      // The limit has only now been learned, and the will must not stand for a live gateway.
      if (refusal && !isTooLarge && session.oversize(topic, whole.length)) this.isStatusDue = true;
    });
  }

  private subscribeToCommands(): void {
    if (this.commandHandlers.length === 0) return;
    const { session } = this.link;
    void session?.subscribe(`${this.prefix}commands/#`);
    session?.listen((packet) => this.receive(packet));
  }

  private receive({ topic, payload, retain }: IPublishPacket): void {
    // A retained command would be obeyed again on every connection.
    if (retain || payload.length > MAX_COMMAND_BYTES) return;
    if (!`${topic}/`.startsWith(`${this.prefix}commands/`)) return;
    for (const handler of this.commandHandlers) {
      try {
        handler(topic.slice(this.prefix.length), payload as Buffer);
      } catch (error) {
        this.options.log.error({ err: error, topic }, 'A command failed');
      }
    }
  }
}

function jsonText(payload: object): string {
  return JSON.stringify(payload, (_key, value) =>
    typeof value === 'bigint' ? String(value) : value,
  );
}

function jsonBytes(payload: object): Buffer {
  return Buffer.from(jsonText(payload));
}
