import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Broker } from './broker.js';
import { connectClient, type Login } from './connect.js';
import { faultText } from './connection-faults.js';
import { Session } from './session.js';
import { SizeLimit } from './size-limit.js';

const FIRST_RETRY_MS = 100;
const LAST_RETRY_MS = 5000;
/** A connection that lasts this long was sound, and is retried quickly and reported again. */
const SOUND_AFTER_MS = 10_000;
const MAX_REFUSALS = 20;

export interface LinkListener {
  onConnect(session: Session): void;
  onEnd(): void;
}

/** Keeps a connection to a broker, and logs each change of state once. */
export class Link {
  session: Session | undefined;
  fault: string | undefined = 'Not connected yet.';
  /** By topic, why its last message was not taken. */
  readonly refusals: Map<string, string>;
  private readonly broker: Broker;
  private readonly log: Logger;
  private readonly stopper = new AbortController();
  private readonly logged = new Set<string>();
  private running: Promise<void> | undefined;

  constructor(broker: Broker, log: Logger) {
    this.broker = broker;
    this.log = log.child({ broker: broker.url });
    this.refusals = new Refusals((topic, reason) => {
      const text = 'The broker refuses a topic; its messages are kept';
      this.logOnce(`refused ${reason.replace(/\d+/, '')}`, 'warn', { topic, reason }, text);
    });
  }

  start(login: Login, listener: LinkListener): void {
    this.running = this.run(login, listener);
  }

  async close(reasonCode?: number): Promise<void> {
    this.stopper.abort();
    await this.session?.close(reasonCode);
    await this.running;
  }

  private async run(login: Login, listener: LinkListener): Promise<void> {
    const { signal } = this.stopper;
    let limit = new SizeLimit();
    let retryMs = FIRST_RETRY_MS;
    while (!signal.aborted) {
      try {
        const client = await connectClient(this.broker, login, signal);
        const connectedAtMs = performance.now();
        const cause = await this.serve(
          new Session(client, this.broker, limit, this.refusals),
          listener,
        );
        if (performance.now() - connectedAtMs > SOUND_AFTER_MS) {
          retryMs = FIRST_RETRY_MS;
          this.logged.clear();
          limit.forgetAccepted();
        }
        this.report(cause);
      } catch (error) {
        // A broker that was away may be back with another limit.
        limit = new SizeLimit();
        this.report(error);
      }
      // Jitter keeps many gateways from returning to a broker all at once.
      await sleep(retryMs * (0.5 + Math.random() / 2), undefined, { signal }).catch(() => {});
      retryMs = Math.min(LAST_RETRY_MS, 2 * retryMs);
    }
  }

  private async serve(session: Session, listener: LinkListener): Promise<unknown> {
    if (this.stopper.signal.aborted) return session.close();
    this.session = session;
    this.fault = undefined;
    this.refusals.clear();
    this.logOnce('connected', 'info', { version: session.version }, 'Connected to the broker');
    listener.onConnect(session);
    const cause = await session.ended;
    this.session = undefined;
    listener.onEnd();
    return cause;
  }

  private report(error: unknown): void {
    if (this.stopper.signal.aborted) return;
    this.fault = faultText(error);
    const text = 'No connection to the broker; messages are buffered';
    if (this.logOnce(this.fault, 'warn', { fault: this.fault }, text)) {
      this.logged.delete('connected');
    }
  }

  private logOnce(key: string, level: 'info' | 'warn', fields: object, text: string): boolean {
    if (this.logged.has(key) || this.logged.size > 100) return false;
    this.logged.add(key);
    this.log[level](fields, text);
    return true;
  }
}

/** A bounded map that reports each new entry. */
class Refusals extends Map<string, string> {
  private readonly report: (topic: string, reason: string) => void;

  constructor(report: (topic: string, reason: string) => void) {
    super();
    this.report = report;
  }

  override set(topic: string, reason: string): this {
    if (!this.has(topic)) this.report(topic, reason);
    return this.size < MAX_REFUSALS || this.has(topic) ? super.set(topic, reason) : this;
  }
}
