import type { Logger } from 'pino';
import type { OpcuaSourceConfig } from '../../config/opcua-schema.js';
import type { Scan, Source } from '../source.js';
import { Connector, LogInRefused, type SourcePlace } from './connector.js';
import { LATE, within } from './deadline.js';
import { NoAnswer, type OpcuaFault, SourceClosed, toFault } from './fault.js';
import { type OperationLimits, operationLimits, readStatus } from './server-status.js';
import type { Session } from './session.js';
import { TagReader } from './tag-reader.js';

/** The pause before connecting again, as a share of how long the server has been failing. */
const PAUSE_SHARE = 0.25;
const MAX_PAUSE_MS = 5000;
/** Quick retries of a wrong password would lock the account. */
const LOG_IN_PAUSE_MS = 60_000;

export interface OpcuaContext extends SourcePlace {
  readonly log: Logger;
  /** A clock that never steps, for pauses between attempts and a subscription's silence. */
  readonly elapsedMs?: () => number;
}

export function createOpcuaSource(config: OpcuaSourceConfig, context: OpcuaContext): Source {
  return new OpcuaSource(config, context);
}

interface Outage {
  readonly fault: OpcuaFault;
  readonly sinceMs: number;
  readonly retryAtMs: number;
}

class OpcuaSource implements Source {
  readonly tagNames: readonly string[];
  readonly #config: OpcuaSourceConfig;
  readonly #log: Logger;
  readonly #elapsedMs: () => number;
  readonly #connector: Connector;
  readonly #limits: OperationLimits;
  #session: Session | undefined;
  #reader: TagReader | undefined;
  #keepAlive: NodeJS.Timeout | undefined;
  /** It may outlast the scan that began it, as a slow handshake does. */
  #attempt: Promise<Scan> | undefined;
  #outage: Outage | undefined;
  /** Shared by the scans of an outage. */
  #noValues: Pick<Scan, 'values' | 'quality'> | undefined;
  #closed = false;

  constructor(config: OpcuaSourceConfig, context: OpcuaContext) {
    this.tagNames = config.tags.map((tag) => tag.name);
    this.#config = config;
    this.#log = context.log;
    this.#elapsedMs = context.elapsedMs ?? (() => performance.now());
    this.#connector = new Connector(config, context);
    this.#limits = operationLimits(config.maxNodesPerRequest);
  }

  async scan(): Promise<Scan> {
    const { timeoutMs, url } = this.#config;
    const deadlineMs = performance.now() + timeoutMs;
    // An earlier scan's values are too old to give out.
    if (!this.#attempt || (await within(timeoutMs, this.#attempt)) !== LATE) {
      this.#attempt = this.#readOrFail().finally(() => {
        this.#attempt = undefined;
      });
      const scan = await within(Math.max(deadlineMs - performance.now(), 0), this.#attempt);
      if (scan !== LATE) return scan;
    }
    return this.#failed(this.#outage?.fault ?? new NoAnswer(url));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#connector.close();
    await this.#attempt;
    await this.#disconnect();
  }

  async #readOrFail(): Promise<Scan> {
    if (this.#closed) return this.#failed(new SourceClosed());
    if (this.#outage && this.#elapsedMs() < this.#outage.retryAtMs)
      return this.#failed(this.#outage.fault);
    try {
      if (this.#session?.isBroken) await this.#disconnect();
      this.#reader ??= await this.#connect();
      const scan = await this.#reader.read();
      if (this.#closed) throw new SourceClosed();
      this.#outage = undefined;
      this.#noValues = undefined;
      return scan;
    } catch (error) {
      const fault = this.#closed ? new SourceClosed() : toFault(error, this.#config.url);
      const nowMs = this.#elapsedMs();
      const sinceMs = this.#outage?.sinceMs ?? nowMs;
      const pauseMs =
        fault instanceof LogInRefused
          ? LOG_IN_PAUSE_MS
          : Math.min((nowMs - sinceMs) * PAUSE_SHARE, MAX_PAUSE_MS);
      this.#outage = { fault, sinceMs, retryAtMs: nowMs + pauseMs };
      await this.#disconnect();
      return this.#failed(fault);
    }
  }

  async #connect(): Promise<TagReader> {
    const session = await this.#connector.openSession();
    this.#session = session;
    const reader = await TagReader.open(session, this.#config, this.#limits, this.#elapsedMs);
    // Scans may be further apart than the server waits. The next one finds any failure.
    this.#keepAlive = setInterval(
      () => readStatus(session, this.#limits).catch(() => session.close()),
      session.idleLimitMs / 3,
    );
    const { security } = session.link;
    this.#log.debug({ security, nodesPerRead: this.#limits.read.size }, 'OPC UA session opened');
    return reader;
  }

  async #disconnect(): Promise<void> {
    clearInterval(this.#keepAlive);
    this.#reader = undefined;
    await this.#session?.close();
    this.#session = undefined;
  }

  #failed({ message }: OpcuaFault): Scan {
    this.#noValues ??= {
      values: this.tagNames.map(() => null),
      quality: new Map(this.tagNames.map((_, slot) => [slot, 'no connection'])),
    };
    return { ...this.#noValues, fault: message };
  }
}
