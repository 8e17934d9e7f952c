import type { Readings } from '../packed-scan.js';
import type { Done, Publication, Refusal, Session } from '../session.js';
import { splitToFit } from '../split-to-fit.js';
import type { Device } from './device.js';
import { Datatype, encodePayload, type Metric, REBIRTH } from './payload.js';

export interface NodeIdentity {
  readonly group: string;
  readonly node: string;
  readonly bdSeq: number;
}

export interface Data {
  readonly names: readonly string[];
  readonly timeMs: number;
  readonly readings: Readings;
  readonly isHistorical: boolean;
}

const UNBORN: Refusal = { reason: 'its device is not born', isFinal: false };

export function nodeTopic({ group, node }: NodeIdentity, type: string): string {
  return `spBv1.0/${group}/${type}/${node}`;
}

export function deathCertificate(identity: NodeIdentity, timeMs: number): Publication {
  const payload = encodePayload(timeMs, [bdSeqMetric(identity, timeMs)]);
  return { topic: nodeTopic(identity, 'NDEATH'), payload, qos: 1, retain: false };
}

function bdSeqMetric({ bdSeq }: NodeIdentity, timeMs: number): Metric {
  return { name: 'bdSeq', timeMs, datatype: Datatype.int64, value: bdSeq };
}

/** What one connection has told the host. `seq` is given here, as each message goes out. */
export class EdgeNode {
  private readonly session: Session;
  private readonly identity: NodeIdentity;
  private readonly devices: ReadonlyMap<string, Device>;
  private readonly nowMs: () => number;
  private isBorn = false;
  private seq = 0;
  /** The revision that each device's birth was last tried at, and whether it went out. */
  private readonly births = new Map<Device, { revision: number; wasSent: boolean }>();
  private readonly changed = new Set<Device>();
  private readonly behind = new Set<Device>();

  constructor(
    session: Session,
    identity: NodeIdentity,
    devices: ReadonlyMap<string, Device>,
    nowMs: () => number,
  ) {
    this.session = session;
    this.identity = identity;
    this.devices = devices;
    this.nowMs = nowMs;
  }

  requestRebirth(): void {
    this.isBorn = false;
  }

  /** Says that a device may have appeared, changed its metrics or died. */
  review(device: Device): void {
    this.changed.add(device);
  }

  /** Says that a change of the device will arrive only as history. */
  fallBehind(device: Device): void {
    this.behind.add(device);
  }

  /** Sends the births and deaths that are due, and current values that the host has missed. */
  catchUp(): void {
    if (!this.isBorn) this.sendNodeBirth();
    for (const device of this.changed) this.sendLifeCycle(device);
    this.changed.clear();
    for (const device of this.behind) {
      if (this.births.get(device)?.wasSent) this.sendData(device, device.snapshot(false), () => {});
    }
    this.behind.clear();
  }

  send(device: Device | undefined, data: Data, done: Done): void {
    if (device) {
      device.declare(data.names, data.readings);
      this.review(device);
    }
    this.catchUp();
    if (device && this.births.get(device)?.wasSent) {
      const isHistorical = data.isHistorical || device.isOutdated(data.timeMs);
      const metrics = device.data(data.names, data.timeMs, data.readings, isHistorical);
      this.sendData(device, metrics, done);
    } else {
      done(UNBORN);
    }
  }

  private sendNodeBirth(): void {
    const timeMs = this.nowMs();
    const rebirth = { name: REBIRTH, timeMs, datatype: Datatype.boolean, value: false };
    this.isBorn = true;
    this.seq = 0;
    this.sendWhole(nodeTopic(this.identity, 'NBIRTH'), [
      bdSeqMetric(this.identity, timeMs),
      rebirth,
    ]);
    this.births.clear();
    this.behind.clear();
    for (const device of this.devices.values()) this.changed.add(device);
  }

  private sendLifeCycle(device: Device): void {
    const birth = this.births.get(device);
    if (device.isAlive && birth?.revision === device.revision) return;
    if (birth?.wasSent) this.sendWhole(this.deviceTopic(device, 'DDEATH'), []);
    this.births.delete(device);
    this.behind.delete(device);
    if (!device.isAlive) return;
    const wasSent = this.sendWhole(this.deviceTopic(device, 'DBIRTH'), device.snapshot(true));
    this.births.set(device, { revision: device.revision, wasSent });
  }

  private sendWhole(topic: string, metrics: readonly Metric[]): boolean {
    return this.publish(topic, [encodePayload(this.nowMs(), metrics, this.seq)], () => {});
  }

  private sendData(device: Device, metrics: readonly Metric[], done: Done): void {
    const topic = this.deviceTopic(device, 'DDATA');
    const maxBytes = this.session.safePayloadBytes(topic);
    const payloads = splitToFit(metrics.length, maxBytes, (from, to, part) =>
      encodePayload(this.nowMs(), metrics.slice(from, to), (this.seq + part - 1) % 256),
    );
    this.publish(topic, payloads, done);
  }

  private publish(topic: string, payloads: readonly Buffer[], done: Done): boolean {
    const parts = payloads.map((payload) => ({ topic, payload, qos: 0 }) as const);
    const isSent = this.session.publish(parts, done);
    if (isSent) this.seq = (this.seq + parts.length) % 256;
    return isSent;
  }

  private deviceTopic({ id }: Device, type: string): string {
    return `${nodeTopic(this.identity, type)}/${id}`;
  }
}
