import type { Logger } from 'pino';
import type { BufferConfig } from '../config/mqtt-schema.js';
import { OutboxDisk } from './outbox-disk.js';
import {
  type Header,
  KINDS,
  type Kind,
  type Message,
  type OutboxFile,
  ROW_BYTES,
} from './outbox-file.js';
import { Ledger } from './outbox-ledger.js';
import type { BufferStatus, DropReason } from './outbox-status.js';
import { chooseDrops } from './outbox-trim.js';

/** What waits in memory while commits fail. */
const MAX_UNSAVED_BYTES = 8_000_000;
const SEQS_RESERVED = 1000;

export interface OutboxOptions {
  readonly path: string;
  readonly bounds: BufferConfig;
  /** If false, telemetry is numbered and counted as dropped, but not stored. */
  readonly keepsTelemetry: boolean;
  /** Time since the start that no step of the clock can move. Ages are measured by it. */
  readonly elapsedMs: () => number;
  readonly log: Logger;
}

export type NewMessage = Pick<Message, 'kind' | 'timeMs' | 'body' | 'tagNames'>;

/**
 * Messages from their making to their acknowledgement. Everything is noted in memory, and written
 * by the next `commit`. A message that is lent to the sender is never dropped, so none counts
 * twice. No method throws: see `status().fault`.
 */
export class Outbox {
  /** Rises when the file is replaced, which makes earlier ids meaningless. */
  generation = 0;
  /** Bytes added since the last commit. */
  freshBytes = 0;
  readonly retainedTopics = new Set<string>();
  private readonly options: OutboxOptions;
  private readonly disk: OutboxDisk;
  private file: OutboxFile | undefined;
  private ledger = new Ledger({ epoch: undefined, drops: undefined, streams: [] });
  private fresh: Message[] = [];
  private readonly unsaved = new Map<number, Message>();
  private unsavedBytes = 0;
  private readonly removed = new Map<number, Header>();
  private readonly lent = new Map<number, Message>();
  private lastId = 0;
  private earlierRunsMs = 0;
  private mustWrite = true;
  private hasChangedRetained = false;

  constructor(options: OutboxOptions) {
    this.options = options;
    this.disk = new OutboxDisk(options.path, options.log);
    this.followFile();
  }

  get hasUnsavedChanges(): boolean {
    return this.mustWrite;
  }

  add(topic: string, { kind, timeMs, body, tagNames }: NewMessage): void {
    const stream = this.ledger.streamOf(topic);
    const seq = this.ledger.produce(stream);
    const [id, runningMs, bytes] = [++this.lastId, this.runningMs(), body.length + ROW_BYTES];
    const message = { id, kind, stream, seq, timeMs, runningMs, bytes, body, tagNames };
    this.fresh.push(message);
    this.freshBytes += bytes;
    if (kind === 'events' || this.options.keepsTelemetry) {
      this.unsaved.set(id, message);
      this.unsavedBytes += bytes;
      this.mustWrite = true;
      return;
    }
    this.ledger.drop(stream, seq, 'unkept');
    if (seq > stream.reserved) {
      stream.reserved = seq + SEQS_RESERVED;
      this.mustWrite = true;
    }
  }

  /** Writes all that has changed. With `lends`, it returns the new messages to be sent. */
  commit(lends: boolean): Message[] {
    if (this.disk.reopen()) this.followFile();
    try {
      this.writeOrMakeRoom(lends);
    } catch (error) {
      this.disk.fail(error);
      if (this.fresh.length > 0 && this.file === this.disk.file) this.disk.markBehind();
      this.followFile();
    }
    const released = lends ? this.fresh : [];
    for (const message of released) this.lent.set(message.id, message);
    this.fresh = [];
    this.freshBytes = 0;
    this.boundMemory();
    return released;
  }

  /** The oldest message after an id that has been through a commit and is still to be delivered. */
  next(kind: Kind, afterId: number): Header | undefined {
    const [header] = this.guarded(() => firstOf(this.waiting(kind, afterId))) ?? [];
    return header && !this.isFresh(header) ? header : undefined;
  }

  isLent(header: Header): boolean {
    return this.lent.has(header.id);
  }

  borrow(header: Header): Message | undefined {
    return this.guarded(() => {
      const message = this.unsaved.get(header.id) ?? this.file?.read(header);
      if (message) this.lent.set(message.id, message);
      else this.drop(header, 'corrupt');
      return message;
    });
  }

  /** Ends a loan with the message still undelivered. */
  giveBack(message: Message): void {
    if (this.lent.get(message.id) === message) this.lent.delete(message.id);
  }

  /** Ends a loan with the message delivered. */
  settle(message: Message): void {
    if (this.lent.get(message.id) !== message) return;
    this.lent.delete(message.id);
    this.ledger.deliver(message.stream);
    this.remove(message);
  }

  noteRetained(topic: string, isAtBroker: boolean): void {
    if (isAtBroker) this.retainedTopics.add(topic);
    else this.retainedTopics.delete(topic);
    this.hasChangedRetained = this.mustWrite = true;
  }

  status(): BufferStatus {
    const oldest = this.guarded(() => KINDS.flatMap((kind) => firstOf(this.waiting(kind, 0))));
    const ageMs = Math.max(0, ...(oldest ?? []).map((head) => this.runningMs() - head.runningMs));
    const totals = this.ledger.totals();
    const bytes = totals.buffered === 0 ? 0 : this.savedBytes() + this.unsavedBytes;
    const maxBytes = this.options.bounds.maxSize;
    const { fault, setAsidePath } = this.disk;
    return {
      epoch: this.ledger.epoch,
      ...totals,
      droppedBy: { ...this.ledger.drops.byReason },
      lastSeq: this.ledger.lastSeqs(),
      droppedRanges: [...this.ledger.drops.ranges],
      bytes,
      maxBytes,
      fill: Math.min(1, Number((bytes / maxBytes).toFixed(4))),
      ageSeconds: Math.round(ageMs / 1000),
      ...(fault && { fault }),
      ...(setAsidePath && { setAside: setAsidePath }),
    };
  }

  close(): void {
    this.ledger.releaseReservations();
    this.mustWrite = true;
    this.commit(false);
    if (this.unsaved.size > 0) {
      this.options.log.error({ count: this.unsaved.size }, 'Messages that were not saved are lost');
    }
    this.disk.close();
    this.file = undefined;
  }

  private writeOrMakeRoom(lends: boolean): void {
    try {
      this.write(lends);
    } catch (error) {
      if (!this.disk.retrySmaller(error, this.unsavedBytes, () => this.write(lends))) throw error;
    }
  }

  private write(lends: boolean): void {
    const { file, ledger } = this;
    if (!file) return;
    const runningMs = this.runningMs();
    const drops = chooseDrops(
      {
        savedBytes: this.savedBytes(),
        unsavedBytes: this.unsavedBytes,
        roomBytes: this.disk.roomBytes(),
        runningMs,
        waiting: (kind) => this.waiting(kind, 0),
        isSaved: ({ id }) => !this.unsaved.has(id),
        isOnItsWay: (header) => this.isLent(header) || (lends && this.isFresh(header)),
      },
      this.options.bounds,
    );
    if (!this.mustWrite && drops.length === 0) return;
    const undoDrops = drops.length > 0 ? ledger.beforeDrops() : undefined;
    for (const { header, reason } of drops) ledger.drop(header.stream, header.seq, reason);
    const dropped = new Map(drops.map(({ header }) => [header.id, header]));
    try {
      file.write({
        added: [...this.unsaved.values()].filter(({ id }) => !dropped.has(id)),
        removed: [...this.removed.values(), ...dropped.values()],
        ledger,
        retainedTopics: this.hasChangedRetained ? this.retainedTopics : undefined,
        runningMs,
      });
    } catch (error) {
      undoDrops?.();
      throw error;
    }
    ledger.changedStreams.clear();
    ledger.hasChangedSummary = this.hasChangedRetained = this.mustWrite = false;
    this.forgetChanges();
    this.disk.succeed();
  }

  private boundMemory(): void {
    let excessBytes = this.unsavedBytes - MAX_UNSAVED_BYTES;
    for (const kind of KINDS) {
      for (const message of this.unsaved.values()) {
        if (excessBytes <= 0) return;
        if (message.kind !== kind) continue;
        excessBytes -= message.bytes;
        if (!this.isLent(message)) this.drop(message, 'disk');
      }
    }
  }

  /** Takes up the disk's file if that has changed. What was not saved is numbered anew. */
  private followFile(): void {
    if (this.file === this.disk.file) return;
    const carried = [...this.unsaved.values()];
    this.file = this.disk.file;
    const saved = this.file?.saved;
    const epoch = this.disk.isBehind ? undefined : saved?.epoch;
    this.ledger = new Ledger({ epoch, drops: saved?.drops, streams: saved?.streams ?? [] });
    this.lastId = Math.max(this.lastId, saved?.lastId ?? 0);
    this.earlierRunsMs = (saved?.runningMs ?? 0) - Math.round(this.options.elapsedMs());
    for (const topic of saved?.retainedTopics ?? []) this.retainedTopics.add(topic);
    this.hasChangedRetained = this.mustWrite = true;
    this.generation++;
    this.forgetChanges();
    this.lent.clear();
    this.fresh = [];
    for (const message of carried) this.add(message.stream.topic, message);
  }

  private forgetChanges(): void {
    this.unsaved.clear();
    this.unsavedBytes = 0;
    this.removed.clear();
  }

  private *waiting(kind: Kind, afterId: number): Generator<Header> {
    for (const header of this.file?.headersAfter(kind, afterId, this.ledger) ?? []) {
      if (!this.removed.has(header.id)) yield header;
    }
    for (const message of this.unsaved.values()) {
      if (message.kind === kind && message.id > afterId) yield message;
    }
  }

  private drop(header: Header, reason: DropReason): void {
    this.ledger.drop(header.stream, header.seq, reason);
    this.remove(header);
  }

  private remove({ id, kind, stream, seq, timeMs, runningMs, bytes }: Header): void {
    if (this.unsaved.delete(id)) this.unsavedBytes -= bytes;
    else this.removed.set(id, { id, kind, stream, seq, timeMs, runningMs, bytes });
    this.mustWrite = true;
  }

  private isFresh({ id }: Header): boolean {
    return this.fresh.length > 0 && id >= this.fresh[0].id;
  }

  private savedBytes(): number {
    let bytes = this.file?.size.usedBytes ?? 0;
    for (const header of this.removed.values()) bytes -= header.bytes;
    return bytes;
  }

  private runningMs(): number {
    return this.earlierRunsMs + Math.round(this.options.elapsedMs());
  }

  private guarded<Result>(read: () => Result): Result | undefined {
    try {
      return read();
    } catch (error) {
      this.disk.fail(error);
      this.followFile();
      return undefined;
    }
  }
}

function firstOf<Item>(items: Iterable<Item>): Item[] {
  for (const item of items) return [item];
  return [];
}
