import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker } from '../../publish/broker.js';
import type { Link } from '../../publish/link.js';
import type { Scan } from '../../sources/source.js';
import type { BrokerStatus, DeliveryOptions, EventPayload } from './contract.js';

const GOODBYE_MS = 1000;

export interface OutputOptions extends DeliveryOptions {
  readonly broker: Broker;
  readonly isEmbedded: boolean;
  readonly clientId: string;
}

/** One form in which everything is published, with its own connection and buffer. */
export interface Output {
  start(): void;
  telemetry(source: string, tagNames: readonly string[], timeMs: number, scan: Scan): void;
  event(topic: string, payload: EventPayload): void;
  retain(topic: string, payload: object, validUntilMs: number): void;
  keepRetained(topics: readonly string[]): void;
  keepSources(sources: readonly string[]): void;
  close(): Promise<void>;
}

export function brokerStatus(link: Link, { broker, isEmbedded }: OutputOptions): BrokerStatus {
  return {
    url: broker.url,
    embedded: isEmbedded,
    connected: link.session !== undefined,
    ...(link.session ? { version: link.session.version } : { fault: link.fault }),
    refused: Array.from(link.refusals, ([topic, reason]) => ({ topic, reason })),
  };
}

/** Gives what is on its way a moment to be acknowledged, so that a clean stop repeats nothing. */
export async function untilIdle(link: Link): Promise<void> {
  const deadlineMs = performance.now() + GOODBYE_MS;
  while (link.session?.isIdle === false && performance.now() < deadlineMs) await sleep(5);
}
