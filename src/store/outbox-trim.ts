import type { BufferConfig } from '../config/mqtt-schema.js';
import { type Header, KINDS, type Kind } from './outbox-file.js';
import type { DropReason } from './outbox-status.js';

/** A bound that was lowered is reached over several commits, so that none holds up a scan. */
const MAX_TRIM_BYTES = 2_000_000;

export interface Drop {
  readonly header: Header;
  readonly reason: DropReason;
}

/** An outbox as it would be after the next commit. */
export interface Fill {
  readonly savedBytes: number;
  readonly unsavedBytes: number;
  /** What the disk has room for. */
  readonly roomBytes: number;
  readonly runningMs: number;
  /** Oldest first. */
  waiting(kind: Kind): Iterable<Header>;
  isSaved(header: Header): boolean;
  isOnItsWay(header: Header): boolean;
}

/** Chooses what must go to keep an outbox within its bounds. */
export function chooseDrops(fill: Fill, bounds: BufferConfig): Drop[] {
  const drops: Drop[] = [];
  let freedBytes = 0;
  for (const kind of KINDS) {
    const isTelemetry = kind === 'telemetry';
    const maxAgeMs = isTelemetry ? bounds.maxAge : bounds.maxEventAge;
    // Events never give way to a full disk: they wait in memory for it to clear.
    const maxBytes = isTelemetry ? Math.min(bounds.maxSize, fill.roomBytes) : bounds.maxSize;
    const reason = maxBytes < bounds.maxSize ? 'disk' : 'full';
    // How many pages a deletion frees is known only afterwards, so events wait for that.
    const mustWait = drops.some(({ header }) => fill.isSaved(header));
    const excessBytes = mustWait ? 0 : fill.savedBytes + fill.unsavedBytes - maxBytes;
    let droppedBytes = 0;
    for (const header of fill.waiting(kind)) {
      const isOld = fill.runningMs - header.runningMs > maxAgeMs;
      if (!isOld && freedBytes >= excessBytes) break;
      if (droppedBytes > MAX_TRIM_BYTES + fill.unsavedBytes) break;
      freedBytes += header.bytes;
      if (fill.isOnItsWay(header)) continue;
      droppedBytes += header.bytes;
      drops.push({ header, reason: isOld ? 'age' : reason });
    }
  }
  return drops;
}
