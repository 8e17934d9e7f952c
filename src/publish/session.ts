import { type IPublishPacket, type MqttClient, ReasonCodes } from 'mqtt';
import type { Broker } from './broker.js';
import { disconnect, takeMessages } from './connect.js';
import { codedError, codeOf } from './connection-faults.js';
import type { SizeLimit } from './size-limit.js';

const MAX_IN_FLIGHT = 64;
const MAX_IN_FLIGHT_BYTES = 2_000_000;
/** The most that a PUBLISH packet of ours adds to its topic and payload. */
const HEADER_BYTES = 16;
const PACKET_TOO_LARGE = '149';
/** Mosquitto puts code 149 in a PUBACK, which may not hold it: the library then reports 129. */
const MAYBE_TOO_LARGE = /^(ECONNRESET|EPIPE|129)$/;

export interface Refusal {
  readonly reason: string;
  /** Whether trying again on this connection is pointless. */
  readonly isFinal: boolean;
}

/** Not called if the connection ends first. */
export type Done = (refusal?: Refusal) => void;

export interface Publication {
  readonly topic: string;
  readonly payload: Buffer;
  readonly qos: 0 | 1;
  readonly retain?: boolean;
  readonly expirySeconds?: number | undefined;
}

interface Flight {
  readonly publication: Publication;
  readonly bytes: number;
  readonly done: Done;
  sentAtMs: number;
  /** For QoS 0, the number of the ping whose answer proves that the broker has read it. */
  ping: number;
}

/** One connection. It keeps to the broker's limits, and reports what became of each message. */
export class Session {
  readonly version: '5' | '3.1.1';
  /** Settles with the cause when the connection ends. */
  readonly ended: Promise<unknown>;
  /** Called after each answer from the broker, when there may be room again. */
  onRoom: () => void = () => {};
  /** The quickest that the broker has answered. */
  roundTripMs = Infinity;
  isOpen = true;
  private readonly client: MqttClient;
  private readonly limit: SizeLimit;
  private readonly refusals: Map<string, string>;
  private readonly statedMaxBytes: number;
  private readonly maxInFlight: number;
  private readonly queued: Flight[] = [];
  private readonly inFlight = new Set<Flight>();
  private inFlightBytes = 0;
  private pings = { sent: 0, answered: 0, isDue: false };
  private answeredAtMs = 0;
  private cause: unknown;

  constructor(client: MqttClient, broker: Broker, limit: SizeLimit, refusals: Map<string, string>) {
    this.client = client;
    this.limit = limit;
    this.refusals = refusals;
    this.version = client.options.protocolVersion === 5 ? '5' : '3.1.1';
    const { maximumPacketSize, receiveMaximum } = client.serverProperties ?? {};
    this.statedMaxBytes = Math.min(broker.maxMessageBytes, maximumPacketSize || Infinity);
    this.maxInFlight = Math.min(MAX_IN_FLIGHT, receiveMaximum || Infinity);
    client.on('packetsend', ({ cmd }) => {
      if (cmd === 'pingreq') this.pings.sent++;
    });
    client.on('packetreceive', ({ cmd }) => {
      if (cmd === 'pingresp') this.confirmByPing(++this.pings.answered);
    });
    this.ended = this.watch(1.5 * broker.keepaliveMs);
  }

  /** Callers publish only while this holds, which bounds memory and lets urgent messages pass. */
  get hasRoom(): boolean {
    return this.isOpen && this.queued.length === 0 && this.canSend();
  }

  get isIdle(): boolean {
    return this.inFlight.size === 0;
  }

  /** How much longer than a round trip the oldest unanswered message has taken. */
  get lagMs(): number {
    const [oldest] = this.inFlight;
    return oldest ? performance.now() - oldest.sentAtMs - Math.min(this.roundTripMs, 5000) : 0;
  }

  /** What to split a payload to. */
  safePayloadBytes(topic: string): number {
    return Math.min(this.statedMaxBytes, this.limit.safeBytes) - packetBytes(topic, 0);
  }

  /** Why a payload cannot be sent, if it is known to be too large. */
  oversize(topic: string, payloadBytes: number): Refusal | undefined {
    const bytes = packetBytes(topic, payloadBytes);
    if (bytes <= this.statedMaxBytes && bytes < this.limit.refusedBytes) return undefined;
    const reason = `a message of ${bytes} bytes is over the broker's size limit`;
    this.refusals.set(topic, reason);
    return { reason, isFinal: true };
  }

  /** Sends the parts of one message, or none, and says which. `done` hears of the first refusal. */
  publish(parts: readonly Publication[], done: Done): boolean {
    for (const { topic, payload } of parts) {
      const refusal = this.oversize(topic, payload.length);
      if (!refusal) continue;
      done(refusal);
      return false;
    }
    let partsLeft = parts.length;
    let firstRefusal: Refusal | undefined;
    const partDone: Done = (refusal) => {
      firstRefusal ??= refusal;
      if (--partsLeft === 0) done(firstRefusal);
    };
    for (const publication of parts) {
      const bytes = packetBytes(publication.topic, publication.payload.length);
      this.queued.push({ publication, bytes, done: partDone, sentAtMs: 0, ping: Infinity });
    }
    this.sendQueued();
    return true;
  }

  listen(take: (packet: IPublishPacket) => void): void {
    takeMessages(this.client, take);
  }

  /** Settles once the broker has granted or refused it, or the connection has ended. */
  async subscribe(topic: string): Promise<void> {
    try {
      // `rap` keeps the retain flag on a message that is published while we listen.
      await this.client.subscribeAsync(topic, { qos: 1, rap: this.version === '5' });
    } catch (error) {
      if (this.isOpen) this.refusals.set(topic, (error as Error).message);
    }
  }

  /** `reasonCode` is for an MQTT 5 broker, and `cause` for `ended`. */
  async close(reasonCode?: number, cause?: Error): Promise<void> {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.cause ??= cause;
    await disconnect(this.client, reasonCode);
  }

  private canSend(): boolean {
    return this.inFlight.size < this.maxInFlight && this.inFlightBytes < MAX_IN_FLIGHT_BYTES;
  }

  private sendQueued(): void {
    while (this.isOpen && this.canSend()) {
      const flight = this.queued.shift();
      if (!flight) return;
      flight.sentAtMs = performance.now();
      this.inFlight.add(flight);
      this.inFlightBytes += flight.bytes;
      const { topic, payload, qos, retain = false, expirySeconds } = flight.publication;
      const properties = expirySeconds ? { messageExpiryInterval: expirySeconds } : undefined;
      if (qos === 0) {
        this.client.publish(topic, payload);
        flight.ping = this.pings.sent + 1;
        this.pingSoon();
      } else {
        this.client.publish(topic, payload, { qos, retain, properties }, (error) => {
          // The library also calls this, with no reason code, when it gives up a connection.
          if (error?.message !== 'Connection closed') this.land(flight, error);
        });
      }
    }
  }

  private pingSoon(): void {
    if (this.pings.isDue) return;
    this.pings.isDue = true;
    queueMicrotask(() => {
      this.pings.isDue = false;
      if (this.isOpen) this.client.sendPing();
    });
  }

  private confirmByPing(ping: number): void {
    for (const flight of [...this.inFlight]) if (flight.ping <= ping) this.land(flight, undefined);
  }

  private land(flight: Flight, error: Error | null | undefined): void {
    if (!this.isOpen) return;
    this.inFlight.delete(flight);
    this.inFlightBytes -= flight.bytes;
    this.answeredAtMs = performance.now();
    this.roundTripMs = Math.min(this.roundTripMs, this.answeredAtMs - flight.sentAtMs);
    const { topic } = flight.publication;
    if (error) {
      const reason = error.message.replace(/^Publish \w+: /, '');
      this.refusals.set(topic, reason);
      flight.done({ reason, isFinal: false });
    } else {
      this.limit.accepted(flight.bytes);
      this.refusals.delete(topic);
      flight.done();
    }
    this.sendQueued();
    this.onRoom();
  }

  private watch(patienceMs: number): Promise<unknown> {
    const { client } = this;
    const giveUp = (error: unknown): void => {
      this.cause ??= error;
      client.stream.destroy();
    };
    // A broker may answer pings and still acknowledge nothing.
    const timer = setInterval(() => {
      const [oldest] = this.inFlight;
      const silentSinceMs = Math.max(oldest?.sentAtMs ?? Infinity, this.answeredAtMs);
      if (performance.now() - silentSinceMs > patienceMs) {
        giveUp(new Error('The broker acknowledges nothing'));
      }
    }, patienceMs / 4);
    client.on('error', giveUp);
    client.on('disconnect', ({ reasonCode = 0 }) => {
      const reason = ReasonCodes[reasonCode as keyof typeof ReasonCodes] || 'no reason given';
      giveUp(codedError(`The broker ended the connection: ${reason}`, reasonCode));
    });
    return new Promise((resolve) => {
      client.once('close', () => {
        clearInterval(timer);
        if (this.isOpen) this.learnFromEnd(this.cause);
        this.isOpen = false;
        resolve(this.cause ?? new Error('The broker closed the connection'));
      });
    });
  }

  private learnFromEnd(cause: unknown): void {
    const largestBytes = Math.max(0, ...[...this.inFlight].map(({ bytes }) => bytes));
    if (largestBytes === 0) return;
    const code = cause === undefined ? 'ECONNRESET' : codeOf(cause);
    if (code === PACKET_TOO_LARGE) this.limit.refused(largestBytes);
    else if (MAYBE_TOO_LARGE.test(code)) this.limit.hungUpOn(largestBytes);
  }
}

function packetBytes(topic: string, payloadBytes: number): number {
  return HEADER_BYTES + Buffer.byteLength(topic) + payloadBytes;
}
