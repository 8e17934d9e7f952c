import {
  CreateMonitoredItemsRequest,
  CreateMonitoredItemsResponse,
  CreateSubscriptionRequest,
  CreateSubscriptionResponse,
  DataChangeNotification,
  type DataValue,
  MonitoringMode,
  PublishRequest,
  PublishResponse,
  type ReadValueId,
  StatusChangeNotification,
  TimestampsToReturn,
} from 'node-opcua-client';
import type { BatchLimit } from './batch-limit.js';
import { LIBRARY_TIMEOUT_MS, SESSION_TIMEOUT_MS } from './channel.js';
import { isGood, OpcuaFault, statusName } from './fault.js';
import type { Session } from './session.js';

/** How often a quiet subscription proves itself, and the slowest sampling taken without question. */
const PROOF_INTERVAL_MS = 1000;
const MAX_NOTIFICATIONS_PER_PUBLISH = 5000;
const LAST_SEQUENCE_NUMBER = 0xffff_ffff;

/**
 * The latest value of each node, for as long as it is certain that no change was missed: messages
 * are numbered without a gap, and one or a keep-alive has come within the agreed time. It uses the
 * services directly, since the library's subscription hides both facts and repairs itself unseen.
 */
export class Subscription {
  readonly #session: Session;
  readonly #elapsedMs: () => number;
  readonly #id: number;
  readonly #publishingMs: number;
  readonly #silenceLimitMs: number;
  readonly #latest: (DataValue | undefined)[];
  readonly #watched: boolean[];
  #nextSequenceNumber = 1;
  #caughtUpAtMs = 0;
  #fault: unknown;

  private constructor(
    session: Session,
    created: CreateSubscriptionResponse,
    count: number,
    elapsedMs: () => number,
  ) {
    this.#session = session;
    this.#elapsedMs = elapsedMs;
    this.#id = created.subscriptionId;
    this.#publishingMs = created.revisedPublishingInterval;
    this.#silenceLimitMs =
      this.#publishingMs * Math.max(created.revisedMaxKeepAliveCount, 1) + session.link.timeoutMs;
    this.#latest = new Array(count).fill(undefined);
    this.#watched = new Array(count).fill(false);
  }

  static async open(
    session: Session,
    nodes: readonly ReadValueId[],
    everyMs: number,
    limit: BatchLimit,
    elapsedMs: () => number,
  ): Promise<Subscription> {
    const publishingMs = Math.min(everyMs, PROOF_INTERVAL_MS);
    const request = new CreateSubscriptionRequest({
      requestedPublishingInterval: publishingMs,
      requestedMaxKeepAliveCount: Math.ceil(PROOF_INTERVAL_MS / publishingMs),
      requestedLifetimeCount: Math.ceil(SESSION_TIMEOUT_MS / publishingMs),
      maxNotificationsPerPublish: MAX_NOTIFICATIONS_PER_PUBLISH,
      publishingEnabled: true,
    });
    const created = await session
      .request(request, CreateSubscriptionResponse)
      .catch((fault: OpcuaFault) => {
        throw fault.status
          ? new OpcuaFault(`${fault.message} to a subscription. Set mode: poll`)
          : fault;
      });
    const subscription = new Subscription(session, created, nodes.length, elapsedMs);
    await subscription.#watch(nodes, everyMs, limit);
    subscription.#listen().catch((fault: unknown) => {
      subscription.#fault = fault;
    });
    return subscription;
  }

  /** By node, its good value, or undefined where it has to be read. Throws once in doubt. */
  latest(): readonly (DataValue | undefined)[] {
    if (this.#fault) throw this.#fault;
    if (this.#elapsedMs() - this.#caughtUpAtMs > this.#silenceLimitMs) {
      throw this.#broken('has gone silent or fallen behind');
    }
    return this.#latest;
  }

  async #watch(nodes: readonly ReadValueId[], everyMs: number, limit: BatchLimit): Promise<void> {
    const results = await limit.run(nodes.length, async (start, end) => {
      const request = new CreateMonitoredItemsRequest({
        subscriptionId: this.#id,
        timestampsToReturn: TimestampsToReturn.Neither,
        itemsToCreate: nodes.slice(start, end).map((itemToMonitor, offset) => ({
          itemToMonitor,
          monitoringMode: MonitoringMode.Reporting,
          requestedParameters: {
            clientHandle: start + offset + 1,
            samplingInterval: everyMs,
            queueSize: 1,
            discardOldest: true,
          },
        })),
      });
      return (await this.#session.request(request, CreateMonitoredItemsResponse)).results;
    });
    // What the server would report later than a scan needs it is read instead.
    const slowestMs = Math.max(everyMs, PROOF_INTERVAL_MS);
    for (const [node, { statusCode, revisedSamplingInterval }] of results.entries()) {
      this.#watched[node] =
        isGood(statusCode) && Math.max(revisedSamplingInterval, this.#publishingMs) <= slowestMs;
    }
  }

  /** Ends only by a fault, which closing the session also brings. */
  async #listen(): Promise<never> {
    this.#caughtUpAtMs = this.#elapsedMs();
    let received: number[] = [];
    for (;;) {
      const request = new PublishRequest({
        subscriptionAcknowledgements: received.map((sequenceNumber) => ({
          subscriptionId: this.#id,
          sequenceNumber,
        })),
      });
      const response = await this.#session.request(request, PublishResponse, LIBRARY_TIMEOUT_MS);
      received = this.#take(response);
      if (!response.moreNotifications) this.#caughtUpAtMs = this.#elapsedMs();
    }
  }

  /** Returns the sequence numbers to acknowledge. */
  #take({ notificationMessage: { sequenceNumber, notificationData } }: PublishResponse): number[] {
    // A keep-alive shows the next number without using it up.
    if (!notificationData?.length) {
      if (sequenceNumber > this.#nextSequenceNumber) throw this.#broken('lost a message');
      return [];
    }
    if (sequenceNumber !== this.#nextSequenceNumber) throw this.#broken('lost a message');
    this.#nextSequenceNumber = (sequenceNumber % LAST_SEQUENCE_NUMBER) + 1;
    for (const notification of notificationData) {
      if (notification instanceof StatusChangeNotification) {
        throw this.#broken(`was ended (${statusName(notification.status)})`);
      }
      if (!(notification instanceof DataChangeNotification)) continue;
      for (const { clientHandle, value } of notification.monitoredItems ?? []) {
        const node = clientHandle - 1;
        if (this.#watched[node]) this.#latest[node] = isGood(value.statusCode) ? value : undefined;
      }
    }
    return [sequenceNumber];
  }

  #broken(how: string): OpcuaFault {
    return new OpcuaFault(
      `The subscription at ${this.#session.link.url} ${how}. If that recurs, set mode: poll`,
    );
  }
}
