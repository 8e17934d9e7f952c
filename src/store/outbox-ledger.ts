import { randomBytes } from 'node:crypto';
import type { DroppedRange, DropReason } from './outbox-status.js';

const MAX_DROPPED_RANGES = 100;

/** The messages of one topic in one epoch. `produced` is also the last `seq` given. */
export interface Stream {
  readonly id: number;
  readonly epoch: string;
  readonly topic: string;
  produced: number;
  delivered: number;
  buffered: number;
  dropped: number;
  /** Numbers up to here may be used with no commit, so they are never used after a crash. */
  reserved: number;
}

export interface Drops {
  readonly byReason: Record<DropReason, number>;
  readonly ranges: DroppedRange[];
}

export interface LedgerState {
  readonly epoch: string | undefined;
  readonly drops: Drops | undefined;
  readonly streams: readonly Stream[];
}

/** Accounts for every message. It is the truth in memory; each commit writes what has changed. */
export class Ledger {
  readonly epoch: string;
  drops: Drops;
  readonly changedStreams = new Set<Stream>();
  hasChangedSummary = true;
  private readonly byId = new Map<number, Stream>();
  private readonly byTopic = new Map<string, Stream>();

  constructor({ epoch, drops, streams }: LedgerState) {
    this.epoch = epoch ?? randomBytes(8).toString('hex');
    this.drops = drops ?? {
      byReason: { full: 0, age: 0, disk: 0, corrupt: 0, unkept: 0 },
      ranges: [],
    };
    for (const stream of streams) {
      this.byId.set(stream.id, stream);
      if (stream.epoch === this.epoch) this.byTopic.set(stream.topic, stream);
      while (stream.produced < stream.reserved) this.drop(stream, this.produce(stream), 'unkept');
    }
  }

  streamById(id: number): Stream | undefined {
    return this.byId.get(id);
  }

  streamOf(topic: string): Stream {
    let stream = this.byTopic.get(topic);
    if (!stream) {
      const counts = { produced: 0, delivered: 0, buffered: 0, dropped: 0, reserved: 0 };
      stream = { id: this.byId.size + 1, epoch: this.epoch, topic, ...counts };
      this.byId.set(stream.id, stream);
      this.byTopic.set(topic, stream);
    }
    return stream;
  }

  /** Returns the new message's `seq`. */
  produce(stream: Stream): number {
    this.changedStreams.add(stream);
    stream.buffered++;
    return ++stream.produced;
  }

  deliver(stream: Stream): void {
    this.changedStreams.add(stream);
    stream.buffered--;
    stream.delivered++;
  }

  drop(stream: Stream, seq: number, reason: DropReason): void {
    this.changedStreams.add(stream);
    this.hasChangedSummary = true;
    stream.buffered--;
    stream.dropped++;
    const { byReason, ranges } = this.drops;
    byReason[reason]++;
    const { topic, epoch } = stream;
    const index = ranges.findLastIndex(
      (range) =>
        range.to === seq - 1 &&
        range.topic === topic &&
        range.epoch === epoch &&
        range.reason === reason,
    );
    const from = index < 0 ? seq : ranges.splice(index, 1)[0].from;
    ranges.push({ topic, epoch, from, to: seq, reason });
    if (ranges.length > MAX_DROPPED_RANGES) ranges.shift();
  }

  /** Returns what takes back the drops that follow, should their commit fail. */
  beforeDrops(): () => void {
    const drops = { byReason: { ...this.drops.byReason }, ranges: [...this.drops.ranges] };
    const streams = [...this.byId.values()].map((stream) => [stream, { ...stream }] as const);
    return () => {
      this.drops = drops;
      for (const [stream, counts] of streams) Object.assign(stream, counts);
    };
  }

  releaseReservations(): void {
    for (const stream of this.byId.values()) {
      if (stream.reserved > stream.produced) this.changedStreams.add(stream);
      stream.reserved = 0;
    }
  }

  lastSeqs(): Record<string, number> {
    return Object.fromEntries([...this.byTopic].map(([topic, { produced }]) => [topic, produced]));
  }

  totals(): Pick<Stream, 'produced' | 'delivered' | 'buffered' | 'dropped'> {
    const totals = { produced: 0, delivered: 0, buffered: 0, dropped: 0 };
    for (const stream of this.byId.values()) {
      totals.produced += stream.produced;
      totals.delivered += stream.delivered;
      totals.buffered += stream.buffered;
      totals.dropped += stream.dropped;
    }
    return totals;
  }
}
