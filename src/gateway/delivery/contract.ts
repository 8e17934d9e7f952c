import type { Logger } from 'pino';
import type {
  BufferConfig,
  MqttConfig,
  SparkplugConfig,
  TelemetryConfig,
} from '../../config/mqtt-schema.js';
import type { Scan } from '../../sources/source.js';
import type { BufferStatus } from '../../store/outbox-status.js';
import type { Clock } from '../clock.js';

export interface DeliveryOptions {
  readonly gateway: string;
  readonly dataFolder: string;
  /** What the paths of certificates are relative to. */
  readonly configFolder: string;
  readonly mqtt: MqttConfig;
  readonly buffer: BufferConfig;
  readonly telemetry: TelemetryConfig;
  readonly sparkplug?: SparkplugConfig | undefined;
  readonly clock: Clock;
  readonly log: Logger;
  /** The rest of the `status` payload, such as each source's health. */
  readonly describeGateway: () => object;
}

export interface EventPayload {
  readonly time: string;
  readonly kind: string;
  readonly text: string;
}

export interface BrokerStatus {
  readonly url: string;
  readonly embedded: boolean;
  readonly connected: boolean;
  readonly version?: '5' | '3.1.1';
  /** Why it is not connected. */
  readonly fault?: string;
  /** Topics whose last message the broker would not take. */
  readonly refused: readonly { readonly topic: string; readonly reason: string }[];
}

export interface DeliveryStatus {
  readonly broker: BrokerStatus;
  readonly buffer: BufferStatus;
  readonly sparkplug?: {
    /** Whether the node is born. */
    readonly online: boolean;
    readonly broker: BrokerStatus;
    readonly buffer: BufferStatus;
  };
}

/**
 * Everything that leaves the gateway over MQTT. Topics are relative to `trimtab/<gateway>/`. No
 * method throws, or waits for the network, a lock or disk space.
 */
export interface Delivery {
  /** The broker's address, without credentials. */
  readonly url: string;
  /** Pass the same `tagNames` array with each scan of a source: work is cached by it. */
  telemetry(source: string, tagNames: readonly string[], timeMs: number, scan: Scan): void;
  event<Payload extends EventPayload>(topic: string, payload: Payload): void;
  retain(topic: string, payload: object, validUntilMs: number): void;
  /** Names every retained topic now configured. Any other that was ever published is cleared. */
  keepRetained(topics: readonly string[]): void;
  /** Names every source now configured. Any other is forgotten, and its Sparkplug device dies. */
  keepSources(sources: readonly string[]): void;
  /** Publishes `status` now. */
  announce(): void;
  /** Hands over each message on `commands/#`, except retained and oversize ones. */
  onCommand(handler: (topic: string, payload: Buffer) => void): void;
  status(): DeliveryStatus;
  /** Commits what is pending, says `online: false`, and leaves no socket or timer. */
  close(): Promise<void>;
}
