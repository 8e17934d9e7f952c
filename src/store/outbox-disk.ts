import { closeSync, existsSync, fsyncSync, openSync, rmSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Logger } from 'pino';
import { UserError } from '../user-error.js';
import { OutboxFile } from './outbox-file.js';
import { isCorrupt, openOrSetAside, setAside } from './set-aside.js';

/** Left free for the write-ahead log, without which not even a deletion can be committed. */
const DISK_RESERVE_BYTES = 16_000_000;
const LEAST_ROOM_BYTES = 1_000_000;
const REOPEN_EVERY_MS = 2000;
const FULL_DISK_REMEMBERED_MS = 60_000;

/** The outbox's file as the disk allows it: open, full, failing or corrupt. */
export class OutboxDisk {
  /** Undefined while it cannot be used at all. */
  file: OutboxFile | undefined;
  fault: string | undefined;
  setAsidePath: string | undefined;
  /** Whether messages have been sent that the file knows nothing of, in this run or the last. */
  isBehind: boolean;
  private readonly path: string;
  private readonly markerPath: string;
  private readonly log: Logger;
  private reopenAtMs = 0;
  private full = { bytes: Infinity, untilMs: 0 };

  constructor(path: string, log: Logger) {
    this.path = path;
    this.markerPath = `${path}-behind`;
    this.log = log;
    this.isBehind = existsSync(this.markerPath);
    try {
      this.open();
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (!/^(SQLITE_(FULL|IOERR|BUSY)|ENOSPC|EDQUOT)/.test(errorCode(error))) {
        throw new UserError(
          `Cannot open ${path}: ${(error as Error).message}. Let this user write to that folder, ` +
            'or set `data` to another.',
        );
      }
      this.fail(error);
    }
  }

  /** Whether a file that was out of use has now opened. */
  reopen(): boolean {
    if (this.file || performance.now() < this.reopenAtMs) return false;
    this.reopenAtMs = performance.now() + REOPEN_EVERY_MS;
    try {
      // A file that could not be marked again would have to be given up at its next failure.
      if (!this.isBehind) this.touchMarker();
      this.open();
      if (!this.isBehind) rmSync(this.markerPath);
    } catch (error) {
      this.fail(error);
    }
    return this.file !== undefined;
  }

  /** How large the file may grow. */
  roomBytes(): number {
    const { bavail, bsize } = statfsSync(dirname(this.path));
    const growthBytes = Math.max(0, bavail * bsize - DISK_RESERVE_BYTES);
    const roomBytes = Math.max(LEAST_ROOM_BYTES, (this.file?.size.fileBytes ?? 0) + growthBytes);
    return Math.min(roomBytes, performance.now() < this.full.untilMs ? this.full.bytes : Infinity);
  }

  /** Whether `error` says that the file cannot grow. If so, `write` is run with less room. */
  retrySmaller(error: unknown, wantedBytes: number, write: () => void): boolean {
    // A quota or a limit on file size shows as a failed write.
    if (!this.file || !/^SQLITE_(FULL|IOERR_WRITE)/.test(errorCode(error))) return false;
    const bytes = this.file.size.usedBytes - wantedBytes - 16_384;
    const before = this.full;
    this.full = { bytes, untilMs: performance.now() + FULL_DISK_REMEMBERED_MS };
    try {
      this.file.rewindLog();
      write();
    } catch (laterError) {
      // Dropping did not help, so nothing is to be dropped for it once the disk has room again.
      this.full = before;
      throw laterError;
    }
    return true;
  }

  /**
   * Leaves an empty file, which a full disk still takes, to tell the next run that it must not
   * go on from the stored `seq`. If even that fails, the outbox's file is given up.
   */
  markBehind(): void {
    if (this.isBehind || !this.file) return;
    try {
      this.touchMarker();
      this.isBehind = true;
    } catch {
      this.close();
    }
  }

  succeed(): void {
    if (this.isBehind) rmSync(this.markerPath, { force: true });
    this.isBehind = false;
    if (this.fault) this.log.info({ path: this.path }, 'The buffer is being saved again');
    this.fault = undefined;
  }

  fail(error: unknown): void {
    if (this.file && isCorrupt(error)) {
      try {
        this.close();
        this.reportSetAside(setAside(this.path));
        this.open();
        return;
      } catch (laterError) {
        error = laterError;
      }
    }
    const fault = `${this.path}: ${(error as Error).message}`;
    if (!this.fault) {
      this.log.error({ fault }, 'Cannot save the buffer. Messages go on from memory');
    }
    this.fault = fault;
  }

  close(): void {
    const { file } = this;
    this.file = undefined;
    file?.close();
  }

  private open(): void {
    const report = (asidePath: string): void => this.reportSetAside(asidePath);
    this.file = openOrSetAside(this.path, () => OutboxFile.open(this.path), report);
  }

  private reportSetAside(asidePath: string): void {
    this.setAsidePath = asidePath;
    this.log.error(
      { path: asidePath },
      'The buffer was corrupt, and is set aside with its messages. A new epoch begins',
    );
  }

  private touchMarker(): void {
    closeSync(openSync(this.markerPath, 'w'));
    const folder = openSync(dirname(this.path), 'r');
    try {
      fsyncSync(folder);
    } finally {
      closeSync(folder);
    }
  }
}

function errorCode(error: unknown): string {
  return String((error as { code?: unknown }).code);
}
