import {
  type BrowseNextRequest,
  type BrowseRequest,
  type ClientSession,
  CloseSessionRequest,
  type CreateMonitoredItemsRequest,
  type CreateSubscriptionRequest,
  type PublishRequest,
  type ReadRequest,
  RequestHeader,
  type ResponseHeader,
} from 'node-opcua-client';
import { type Channel, SESSION_TIMEOUT_MS } from './channel.js';
import { isGood, OpcuaFault, statusName } from './fault.js';

export const CLOSE_WAIT_MS = 1000;

/** All that is ever asked within a session. None of it changes anything in the plant. */
type ReadOnlyRequest =
  | ReadRequest
  | BrowseRequest
  | BrowseNextRequest
  | CreateSubscriptionRequest
  | CreateMonitoredItemsRequest
  | PublishRequest;

interface Link {
  readonly url: string;
  readonly timeoutMs: number;
  readonly security: string;
}

/**
 * A logged-in session. Requests go straight to the channel: the library's session would quietly
 * replace itself when the server forgets it, and we would read on with old namespace indexes.
 */
export class Session {
  readonly link: Link;
  readonly #channel: Channel;
  readonly #session: ClientSession;
  readonly #onAbandoned: () => void;
  #closed: Promise<void> | undefined;

  constructor(channel: Channel, session: ClientSession, link: Link, onAbandoned: () => void) {
    this.link = link;
    this.#channel = channel;
    this.#session = session;
    this.#onAbandoned = onAbandoned;
  }

  /** How long the server can be relied on to keep the session without a request. */
  get idleLimitMs(): number {
    return Math.min(this.#session.timeout || SESSION_TIMEOUT_MS, SESSION_TIMEOUT_MS);
  }

  get isBroken(): boolean {
    return this.#channel.fault !== undefined;
  }

  async request<Response extends { responseHeader: ResponseHeader }>(
    request: ReadOnlyRequest,
    responseType: new () => Response,
    limitMs = this.link.timeoutMs,
  ): Promise<Response> {
    request.requestHeader = headerFor(this.#session);
    const response = await this.#channel.transact(request, limitMs);
    if (!(response instanceof responseType)) {
      throw new OpcuaFault(`${this.link.url} sent a reply of the wrong kind`);
    }
    const { serviceResult } = response.responseHeader;
    if (isGood(serviceResult)) return response;
    const status = statusName(serviceResult);
    throw new OpcuaFault(`${this.link.url} answered ${status}`, status);
  }

  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    const waitMs = Math.min(this.link.timeoutMs, CLOSE_WAIT_MS);
    await endSession(this.#channel, this.#session, waitMs).catch(this.#onAbandoned);
    await this.#channel.close();
  }
}

/** The library's `close` hides a failure, and leaves a session that cannot be tried again. */
export async function endSession(
  channel: Channel,
  session: ClientSession,
  limitMs: number,
): Promise<void> {
  const requestHeader = headerFor(session);
  await channel.transact(
    new CloseSessionRequest({ requestHeader, deleteSubscriptions: true }),
    limitMs,
  );
}

function headerFor({ authenticationToken }: ClientSession): RequestHeader {
  return new RequestHeader({ authenticationToken, timestamp: new Date() });
}
