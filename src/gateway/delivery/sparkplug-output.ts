import { join } from 'node:path';
import type { IPublishPacket } from 'mqtt';
import type { SparkplugConfig, TelemetryConfig } from '../../config/mqtt-schema.js';
import { DeadbandFilter } from '../../publish/deadband.js';
import { Link } from '../../publish/link.js';
import { packScan, type Readings, unpackScan } from '../../publish/packed-scan.js';
import type { Session } from '../../publish/session.js';
import { Device } from '../../publish/sparkplug/device.js';
import {
  deathCertificate,
  EdgeNode,
  type NodeIdentity,
  nodeTopic,
} from '../../publish/sparkplug/edge-node.js';
import { flatten } from '../../publish/sparkplug/flatten.js';
import { asksForRebirth } from '../../publish/sparkplug/payload.js';
import { PrimaryHost } from '../../publish/sparkplug/primary-host.js';
import type { Scan } from '../../sources/source.js';
import type { DeliveryStatus, EventPayload } from './contract.js';
import { brokerStatus, type Output, type OutputOptions, untilIdle } from './output.js';
import { DeliveryQueue } from './queue.js';

const DISCONNECT_WITH_WILL = 0x04;
const NO_REASONS: ReadonlyMap<number, string> = new Map();
/** Sparkplug reports by exception. */
const ANY_CHANGE = {
  deadband: { absolute: 0, share: 0 },
  deadbands: new Map(),
  heartbeat: Infinity,
} satisfies TelemetryConfig;

/** A Sparkplug B edge node, with a device for each source and each asset. */
export class SparkplugOutput implements Output {
  private readonly options: OutputOptions;
  private readonly tagSettings: TelemetryConfig;
  private readonly link: Link;
  private readonly queue: DeliveryQueue;
  private readonly host: PrimaryHost | undefined;
  private readonly devices = new Map<string, Device>();
  /** By the topic that the same data has as JSON. */
  private readonly filters = new Map<string, DeadbandFilter>();
  private identity: NodeIdentity;
  private node: EdgeNode | undefined;
  private isLeaving = false;
  private lastAlias = 0;

  constructor(options: OutputOptions, config: SparkplugConfig) {
    const { telemetry, clock } = options;
    const log = options.log.child({ output: 'sparkplug' });
    this.options = options;
    const settings = telemetry || ANY_CHANGE;
    const deadband = settings.deadband ?? ANY_CHANGE.deadband;
    this.tagSettings = (config.tags ?? telemetry !== false) && { ...settings, deadband };
    this.identity = { group: config.group, node: config.node ?? options.gateway, bdSeq: -1 };
    this.host = config.primaryHost === undefined ? undefined : new PrimaryHost(config.primaryHost);
    this.link = new Link(options.broker, log);
    this.queue = new DeliveryQueue({
      path: join(options.dataFolder, 'sparkplug.db'),
      bounds: config.buffer,
      keepsTelemetry: !options.isEmbedded,
      clock,
      log,
    });
  }

  start(): void {
    const will = (): ReturnType<typeof deathCertificate> => {
      this.identity = { ...this.identity, bdSeq: (this.identity.bdSeq + 1) % 256 };
      return deathCertificate(this.identity, this.options.clock.nowMs());
    };
    this.link.start(
      { clientId: `${this.options.clientId}-sparkplug`, will },
      { onConnect: (session) => void this.serve(session), onEnd: () => this.stopSending() },
    );
  }

  telemetry(source: string, tagNames: readonly string[], timeMs: number, scan: Scan): void {
    if (this.tagSettings === false) return;
    const topic = `sources/${source}`;
    if (scan.fault !== undefined && scan.values.every((value) => value === null)) {
      this.bury(deviceIdOf(topic));
      return;
    }
    let filter = this.filters.get(topic);
    if (filter?.tagNames !== tagNames) {
      filter = new DeadbandFilter(tagNames, this.tagSettings);
      this.filters.set(topic, filter);
      const names = new Set(tagNames);
      this.devices.get(deviceIdOf(topic))?.keepOnly((name) => names.has(name));
    }
    this.add(topic, filter, timeMs, scan);
  }

  event(topic: string, { time, kind, text }: EventPayload): void {
    // The same event twice is still two events.
    this.filters.get(topic)?.reset();
    this.retain(topic, { time, kind, text });
  }

  retain(topic: string, payload: object): void {
    const leaves = flatten(pathOf(topic), payload);
    let filter = this.filters.get(topic);
    // A field that a message lacks stays, as null: each change of the set needs a new birth.
    const names = [...new Set([...(filter?.tagNames ?? []), ...leaves.keys()])];
    if (filter?.tagNames.length !== names.length) {
      filter = new DeadbandFilter(names, ANY_CHANGE);
      this.filters.set(topic, filter);
    }
    const values = names.map((name) => leaves.get(name) ?? null);
    const timeMs = Date.parse(String((payload as EventPayload).time)) || this.options.clock.nowMs();
    this.add(topic, filter, timeMs, { values, quality: NO_REASONS });
  }

  keepRetained(topics: readonly string[]): void {
    const kept = new Set(topics);
    const keptDevices = new Set(topics.map(deviceIdOf));
    for (const [topic, { tagNames }] of this.filters) {
      const id = deviceIdOf(topic);
      if (topic.startsWith('sources/') || kept.has(topic)) continue;
      if (!keptDevices.has(id)) {
        this.bury(id);
      } else if (pathOf(topic) !== 'events') {
        this.filters.delete(topic);
        this.change(id, (device) => device.keepOnly((name) => !tagNames.includes(name)));
      }
    }
  }

  keepSources(sources: readonly string[]): void {
    const kept = new Set(sources.map((source) => `sources/${source}`));
    for (const topic of this.filters.keys()) {
      if (topic.startsWith('sources/') && !kept.has(topic)) this.bury(deviceIdOf(topic));
    }
  }

  status(): DeliveryStatus['sparkplug'] {
    const broker = brokerStatus(this.link, this.options);
    return { online: this.node !== undefined, broker, buffer: this.queue.outbox.status() };
  }

  async close(): Promise<void> {
    this.queue.finish();
    await untilIdle(this.link);
    await this.die();
    await this.link.close(DISCONNECT_WITH_WILL);
    this.queue.close();
  }

  private add(topic: string, filter: DeadbandFilter, timeMs: number, scan: Readings): void {
    const readings = filter.filter(timeMs, scan);
    if (!readings) return;
    const id = deviceIdOf(topic);
    const device = this.devices.get(id) ?? new Device(id, () => ++this.lastAlias);
    this.devices.set(id, device);
    const { tagNames } = filter;
    device.update(tagNames, timeMs, readings);
    this.queue.add(topic, { kind: 'telemetry', timeMs, body: packScan(readings), tagNames });
  }

  private bury(id: string): void {
    if (!this.devices.has(id)) return;
    // Its last data can be sent only while it lives.
    this.queue.commit();
    this.change(id, (device) => {
      device.isAlive = false;
      this.devices.delete(id);
    });
    for (const topic of this.filters.keys()) {
      if (deviceIdOf(topic) === id) this.filters.delete(topic);
    }
  }

  private change(id: string, apply: (device: Device) => void): void {
    const device = this.devices.get(id);
    if (!device) return;
    apply(device);
    this.node?.review(device);
    this.queue.pump();
  }

  private async serve(session: Session): Promise<void> {
    this.isLeaving = false;
    session.onRoom = () => this.queue.pump();
    session.listen((packet) => this.receive(session, packet));
    await session.subscribe(nodeTopic(this.identity, 'NCMD'));
    if (this.host) await session.subscribe(this.host.topic);
    else this.startSending(session);
  }

  private receive(session: Session, { topic, payload, retain }: IPublishPacket): void {
    if (topic !== this.host?.topic) {
      if (!retain && asksForRebirth(payload as Buffer)) this.node?.requestRebirth();
      this.queue.pump();
      return;
    }
    const isOnline = this.host.read(payload);
    if (isOnline) this.startSending(session);
    if (isOnline === false && this.node) {
      const cause = new Error('The primary host went offline');
      void this.die().then(() => session.close(DISCONNECT_WITH_WILL, cause));
    }
  }

  private startSending(session: Session): void {
    if (!session.isOpen || this.isLeaving || this.node) return;
    const { clock, isEmbedded } = this.options;
    const node = new EdgeNode(session, this.identity, this.devices, () => clock.nowMs());
    this.node = node;
    node.catchUp();
    this.queue.attach({
      session,
      delivers: !isEmbedded,
      send: ({ stream, tagNames: names, timeMs, body }, isHistorical, done) => {
        const data = { names, timeMs, readings: unpackScan(body), isHistorical };
        node.send(this.devices.get(deviceIdOf(stream.topic)), data, done);
      },
      sendLatest: () => session.hasRoom && node.catchUp(),
      onLate: ({ stream }) => {
        const device = this.devices.get(deviceIdOf(stream.topic));
        if (device) node.fallBehind(device);
      },
    });
  }

  private stopSending(): void {
    this.queue.detach();
    this.node = undefined;
  }

  private async die(): Promise<void> {
    this.stopSending();
    this.isLeaving = true;
    const certificate = deathCertificate(this.identity, this.options.clock.nowMs());
    this.link.session?.publish([certificate], () => {});
    await untilIdle(this.link);
  }
}

/** `sources/plc` belongs to device `source.plc`, and `assets/unit-1/state` to `asset.unit-1`. */
function deviceIdOf(topic: string): string {
  const [kind, name] = topic.split('/');
  if (kind === 'sources') return `source.${name}`;
  return kind === 'assets' ? `asset.${name}` : 'gateway';
}

function pathOf(topic: string): string {
  return topic.replace(/^assets\/[^/]*\//, '');
}
