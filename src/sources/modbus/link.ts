import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { UnitHealth } from './back-off.js';
import { Connection, characterMs, type Failure, type Outcome } from './connection.js';
import { type Endpoint, endpointName } from './endpoint.js';
import { markerFor, OwedReplies } from './owed-replies.js';
import type { ReadRequest } from './request.js';

/** What one source brings to the link. */
export interface LinkUser {
  readonly endpoint: Endpoint;
  readonly timeoutMs: number;
  readonly pauseMs: number;
  readonly closed: AbortSignal;
}

export const CLOSED = { reason: 'no connection', fault: 'the source is closed' } satisfies Failure;

const RTU_GAP_CHARACTERS = 3.5;
const MIN_RTU_GAP_MS = 1.75;

/** A serial line can be opened only once, and many devices take only one connection. */
const openLinks = new Map<string, Link>();

/** One wire, shared by every source that names it. Requests take turns, one at a time. */
export class Link {
  readonly units = new UnitHealth();
  readonly #name: string;
  readonly #users = new Set<LinkUser>();
  readonly #owed = new OwedReplies();
  readonly #waiting: (() => void)[] = [];
  #busy = false;
  #connection: Connection | undefined;
  #quietSinceMs = Number.NEGATIVE_INFINITY;
  #lastPauseMs = 0;
  /** How long the latest read held the link, not counting its wait for a turn. */
  lastReadMs = 0;

  private constructor(name: string) {
    this.#name = name;
  }

  static join(user: LinkUser): Link {
    const name = endpointName(user.endpoint);
    const link = openLinks.get(name) ?? new Link(name);
    openLinks.set(name, link);
    link.#users.add(user);
    return link;
  }

  async leave(user: LinkUser): Promise<void> {
    if (!this.#users.delete(user)) return;
    // A unit that nobody asks any more would count as alive, or dead, for ever.
    this.units.forgetAll();
    if (this.#users.size > 0) return;
    await this.#connection?.close();
    // A source that joined meanwhile has waited for the device to be released, and keeps the link.
    if (this.#users.size === 0 && openLinks.get(this.#name) === this) openLinks.delete(this.#name);
  }

  async read(request: ReadRequest, user: LinkUser): Promise<Outcome> {
    if (this.#busy) await new Promise<void>((resolve) => this.#waiting.push(resolve));
    this.#busy = true;
    const startedMs = performance.now();
    const isLabelled = user.endpoint.framing === 'tcp';
    const send = isLabelled ? this.#exchange : this.#exchangeUnlabelled;
    const wasOpen = this.#connection?.isOpen;
    let outcome = await send.call(this, request, user);
    // Devices drop idle connections, and a restarted one resets the old one: neither is an outage.
    if (wasOpen && !Buffer.isBuffer(outcome) && outcome.reason === 'no connection') {
      outcome = await send.call(this, request, user);
    }
    this.#quietSinceMs = performance.now();
    this.lastReadMs = this.#quietSinceMs - startedMs;
    const next = this.#waiting.shift();
    if (next) next();
    else this.#busy = false;
    return outcome;
  }

  async #exchangeUnlabelled(request: ReadRequest, user: LinkUser): Promise<Outcome> {
    if (this.#owed.couldConfuse(request, performance.now())) {
      const outcome = await this.#exchangeOnRecord(markerFor(request), user);
      if (!Buffer.isBuffer(outcome)) return outcome;
      if (this.#owed.couldConfuse(request, performance.now())) return { reason: 'timeout' };
    }
    return this.#exchangeOnRecord(request, user);
  }

  async #exchangeOnRecord(request: ReadRequest, user: LinkUser): Promise<Outcome> {
    const connection = await this.#prepare(user);
    if (!(connection instanceof Connection)) return connection;
    this.#owed.sent(request, performance.now(), user.timeoutMs);
    const outcome = await connection.exchange(request, user.timeoutMs);
    this.#quietSinceMs = performance.now();
    if (Buffer.isBuffer(outcome)) this.#owed.received(outcome);
    return outcome;
  }

  #exchange(request: ReadRequest, user: LinkUser): Promise<Outcome> {
    const present = this.#connection;
    const needsNoPause = user.pauseMs === 0 && this.#lastPauseMs === 0;
    if (present?.isOpen && present.endpoint.framing === 'tcp' && needsNoPause) {
      if (user.closed.aborted) return Promise.resolve(CLOSED);
      return present.exchange(request, user.timeoutMs);
    }
    return this.#prepare(user).then((connection) =>
      connection instanceof Connection ? connection.exchange(request, user.timeoutMs) : connection,
    );
  }

  /** Opens the wire with this user's settings if need be, and waits out the pause. */
  async #prepare(user: LinkUser): Promise<Connection | Failure> {
    let connection = this.#connection;
    if (user.closed.aborted) return CLOSED;
    if (!connection?.isOpen || !isDeepStrictEqual(connection.endpoint, user.endpoint)) {
      await connection?.close();
      if (user.closed.aborted) return CLOSED;
      connection = new Connection(user.endpoint, user.timeoutMs);
      this.#connection = connection;
      const failure = await connection.opened;
      if (failure) return failure;
      this.#quietSinceMs = performance.now();
    }
    const gapMs = Math.max(user.pauseMs, this.#lastPauseMs, frameGapMs(user.endpoint));
    const sendAtMs = this.#quietSinceMs + gapMs;
    this.#lastPauseMs = user.pauseMs;
    // A timer may fire up to a millisecond early.
    while (performance.now() < sendAtMs && !user.closed.aborted) {
      const waitMs = Math.ceil(sendAtMs - performance.now());
      await sleep(waitMs, undefined, { signal: user.closed }).catch(() => undefined);
    }
    return user.closed.aborted ? CLOSED : connection;
  }
}

function frameGapMs(endpoint: Endpoint): number {
  if (!('path' in endpoint) || endpoint.framing !== 'rtu') return 0;
  return Math.max(MIN_RTU_GAP_MS, RTU_GAP_CHARACTERS * characterMs(endpoint));
}
