import { ADDRESS_COUNT, TABLES } from './address.js';
import { type ReadRequest, readRequest, replyLength } from './request.js';

const MIN_MEMORY_MS = 10_000;
const MEMORY_TIMEOUTS = 10;

interface Owed {
  readonly request: ReadRequest;
  readonly forgetAtMs: number;
}

/**
 * RTU and ASCII replies do not name their request, so a late one would pass for the reply to any
 * later request of the same unit, function and length. A unit answers in order, though: once it
 * has answered a request of another length, no earlier reply is still to come.
 */
export class OwedReplies {
  #owed: Owed[] = [];

  /** Whether the reply to this request could not be told from one that is still owed. */
  couldConfuse(request: ReadRequest, nowMs: number): boolean {
    if (this.#owed.length === 0) return false;
    this.#owed = this.#owed.filter(({ forgetAtMs }) => forgetAtMs > nowMs);
    return this.#owed.some(
      ({ request: owed }) =>
        owed.unitId === request.unitId &&
        owed.functionCode === request.functionCode &&
        owed.dataBytes === request.dataBytes,
    );
  }

  sent(request: ReadRequest, nowMs: number, timeoutMs: number): void {
    const forgetAtMs = nowMs + Math.max(MIN_MEMORY_MS, MEMORY_TIMEOUTS * timeoutMs);
    this.#owed.push({ request, forgetAtMs });
  }

  /** Settles the oldest request that the reply fits, and all that its unit was asked before. */
  received(reply: Buffer): void {
    const answered = this.#owed.findIndex(({ request }) => replyLength(request, reply));
    this.#owed = this.#owed.filter(
      ({ request }, index) => index > answered || request.unitId !== reply[0],
    );
  }
}

/** A read of nearly the same addresses, whose reply has another length. */
export function markerFor({ unitId, table, address, count }: ReadRequest): ReadRequest {
  const step = TABLES[table].holdsBits ? 8 : count > 2 ? 2 : 1;
  const markerCount = count > step ? count - step : count + step;
  return readRequest(unitId, table, Math.min(address, ADDRESS_COUNT - markerCount), markerCount);
}
