import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Enough for the shared memory and a first commit of each of the daemon's databases. */
const RESERVE_BYTES = 512 * 1024;

const reservePath = (dataFolder: string): string => join(dataFolder, 'room-to-start');

/**
 * A database that closes gives up its log and shared memory, and cannot open again without them.
 * On a full disk something else would take that space, so this holds it until the next start.
 */
export function holdRoomToStart(dataFolder: string): void {
  try {
    writeFileSync(reservePath(dataFolder), Buffer.alloc(RESERVE_BYTES));
  } catch {
    // What fitted is held, and that includes all that the databases gave up.
  }
}

export function releaseRoomToStart(dataFolder: string): void {
  rmSync(reservePath(dataFolder), { force: true });
}
