import type { ReadingValue } from '../source.js';
import type { Failure } from './connection.js';
import { decodeTag } from './decode.js';
import type { Link, LinkUser } from './link.js';
import {
  type Block,
  blockOf,
  cutsOf,
  type PlanLimits,
  type PlannedTag,
  planBlocks,
} from './read-plan.js';
import { EXCEPTIONS, exceptionOf, REPLY_HEADER_BYTES } from './request.js';

/** A scan while it is being filled. Values start as NaN, and none stays so. */
export interface Readings {
  readonly values: (ReadingValue | null)[];
  readonly quality: Map<number, string>;
}

/** The unit, or the link, gave no answer. */
export type Silence = Failure | { readonly reason: 'gateway no path' | 'gateway timeout' };

/** `refused` may be the fault of one address in the block; `declined` is not. */
type Answer = 'read' | 'refused' | 'declined';

const EXCEPTION_MEANINGS = new Map<number, [reason: string, answer: Answer]>([
  [EXCEPTIONS.illegalFunction, ['illegal function', 'declined']],
  [EXCEPTIONS.illegalAddress, ['illegal address', 'refused']],
  [EXCEPTIONS.illegalValue, ['illegal request', 'refused']],
  [EXCEPTIONS.deviceFailure, ['device failure', 'refused']],
  [EXCEPTIONS.acknowledge, ['device busy', 'declined']],
  [EXCEPTIONS.busy, ['device busy', 'declined']],
]);

/** Learning a device's map is spread over scans, so that none of them runs long. */
const SEARCH_READS_PER_SCAN = 100;
const REFUSED_RETRY_MS = 5000;

/** Reads the tags of one unit, and learns which reads the unit will serve. */
export class UnitReader {
  readonly unitId: number;
  readonly #tags: readonly PlannedTag[];
  readonly #limits: PlanLimits;
  readonly #link: Link;
  readonly #user: LinkUser;
  #blocks: Block[];
  /** Tags that the unit refuses even when asked for nothing else; the longest untried first. */
  #refused: Block[] = [];
  #retryRefusedAtMs = 0;
  #searchReadsLeft = 0;
  #answers = 0;
  /** Why the unit was last found dead. */
  reason: Silence['reason'] = 'timeout';

  constructor(tags: readonly PlannedTag[], limits: PlanLimits, link: Link, user: LinkUser) {
    this.unitId = tags[0].tag.unitId;
    this.#tags = tags;
    this.#limits = limits;
    this.#link = link;
    this.#user = user;
    this.#blocks = planBlocks(tags, limits);
  }

  /** Gives every tag a value or a reason. Returns a silence if the link or the whole unit failed. */
  async read(readings: Readings, nowMs: () => number): Promise<Silence | undefined> {
    this.#answers = 0;
    this.#searchReadsLeft = SEARCH_READS_PER_SCAN;
    const silence =
      (await this.#retryRefused(readings, nowMs())) ?? (await this.#readBlocks(readings, nowMs));
    for (const block of this.#refused) markUnread(block.tags, block.reason, readings);
    if (silence?.reason === 'no connection') return silence;
    if (silence) markUnread(this.#tags, silence.reason, readings);
    if (!silence || this.#answers > 0) {
      this.#link.units.answered(this.unitId);
      return undefined;
    }
    this.reason = silence.reason;
    this.#link.units.failed(this.unitId, nowMs(), this.#link.lastReadMs);
    return silence;
  }

  skip(readings: Readings): void {
    markUnread(this.#tags, this.reason, readings);
  }

  /** Stops at the first silence, so that a unit costs a scan at most one time-out. */
  async #readBlocks(readings: Readings, nowMs: () => number): Promise<Silence | undefined> {
    const blocks = this.#blocks;
    for (let at = 0; at < blocks.length; ) {
      const block = blocks[at];
      if (block.silence.failures > 0 && this.#answers > 0 && block.silence.retryAtMs > nowMs()) {
        markUnread(block.tags, block.reason, readings);
        at++;
        continue;
      }
      const answer = this.#take(block, await this.#link.read(block.request, this.#user), readings);
      if (answer === 'read') {
        block.silence.reset();
        at++;
        continue;
      }
      const pieces = answer === 'refused' ? await this.#split(block, readings) : undefined;
      const silence = [answer, pieces].find(isSilence);
      if (silence) {
        // It goes last, since some devices ignore a read they dislike and would answer the others.
        blocks.push(...blocks.splice(at, 1));
        block.reason = silence.reason;
        if (this.#answers > 0) block.silence.failed(nowMs(), this.#link.lastReadMs);
        return silence;
      }
      block.silence.reset();
      if (pieces && !isSilence(pieces)) {
        const { settled, rest } = pieces;
        blocks.splice(at, 1, ...settled, ...rest);
        at += settled.length;
        this.#retryRefusedAtMs = nowMs() + REFUSED_RETRY_MS;
      } else {
        markUnread(block.tags, block.reason, readings);
        at++;
      }
    }
    return undefined;
  }

  /**
   * Finds the longest start of a refused block that the unit serves, and reads it. If there is
   * none, the first tag is set aside. That copes with holes, illegal tags and size limits alike.
   */
  async #split(
    block: Block,
    readings: Readings,
  ): Promise<{ settled: Block[]; rest: Block[] } | Silence | undefined> {
    const cuts = cutsOf(block);
    if (cuts.length > 1 && this.#searchReadsLeft <= 0) return undefined;
    let served: Block | undefined;
    let tried = block;
    // The whole block is a candidate too, so that a passing refusal leaves the plan as it was.
    let [low, high] = [0, cuts.length > 1 ? cuts.length - 1 : -1];
    while (low <= high) {
      const middle = served ? (low + high) >> 1 : 0;
      tried = blockOf(block.tags.slice(0, cuts[middle]));
      this.#searchReadsLeft--;
      const answer = this.#take(tried, await this.#link.read(tried.request, this.#user), readings);
      if (isSilence(answer)) return answer;
      if (answer === 'declined') return undefined;
      if (answer === 'read') [served, low] = [tried, middle + 1];
      else high = middle - 1;
    }
    if (!served) this.#refused.push(tried);
    const restTags = block.tags.slice((served ?? tried).tags.length);
    return { settled: served ? [served] : [], rest: restTags.length ? [blockOf(restTags)] : [] };
  }

  /** Tries one refused tag. If it is back, the device has changed, and all is learned anew. */
  async #retryRefused(readings: Readings, nowMs: number): Promise<Silence | undefined> {
    const isDue = nowMs >= this.#retryRefusedAtMs || this.#blocks.length === 0;
    const at = isDue ? 0 : this.#refused.findIndex(({ reason }) => reason === 'device failure');
    const block = this.#refused[at];
    if (!block) return undefined;
    if (isDue) this.#retryRefusedAtMs = nowMs + REFUSED_RETRY_MS;
    this.#refused.push(...this.#refused.splice(at, 1));
    const answer = this.#take(block, await this.#link.read(block.request, this.#user), readings);
    if (answer === 'read') {
      this.#refused = [];
      this.#blocks = planBlocks(this.#tags, this.#limits);
    }
    if (!isSilence(answer)) return undefined;
    block.reason = answer.reason;
    return answer;
  }

  #take(block: Block, outcome: Buffer | Failure, readings: Readings): Answer | Silence {
    if (!Buffer.isBuffer(outcome)) return outcome;
    const exception = exceptionOf(outcome);
    if (exception === EXCEPTIONS.gatewayPath) return { reason: 'gateway no path' };
    if (exception === EXCEPTIONS.gatewayTarget) return { reason: 'gateway timeout' };
    this.#answers++;
    if (exception === undefined) {
      decodeBlock(block, outcome, readings);
      return 'read';
    }
    const [reason, answer] = EXCEPTION_MEANINGS.get(exception) ?? [
      `exception ${exception}`,
      'declined',
    ];
    block.reason = reason;
    return answer;
  }
}

function isSilence(result: unknown): result is Silence {
  return typeof result === 'object' && result !== null && 'reason' in result;
}

function decodeBlock({ request, runs }: Block, reply: Buffer, readings: Readings): void {
  const data = new DataView(reply.buffer, reply.byteOffset + REPLY_HEADER_BYTES, request.dataBytes);
  const { values, quality } = readings;
  for (const { tag, index: first, count } of runs) {
    let distance = tag.address - request.address;
    for (let index = first; index < first + count; index++, distance += tag.size) {
      // A search reads some tags twice.
      if (values[index] === null) quality.delete(index);
      const value = decodeTag(tag, data, distance);
      if (typeof value !== 'number' || Number.isFinite(value)) {
        values[index] = value;
      } else {
        values[index] = null;
        quality.set(index, 'not finite');
      }
    }
  }
}

function markUnread(tags: readonly PlannedTag[], reason: string, readings: Readings): void {
  for (const { index } of tags) {
    if (Number.isNaN(readings.values[index])) {
      readings.values[index] = null;
      readings.quality.set(index, reason);
    }
  }
}
