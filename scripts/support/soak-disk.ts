import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export interface SoakDisk {
  readonly kind: string;
  /** To be called again for each new process, and now and then while the disk is full. */
  set(isFull: boolean, daemonPid: number | undefined): void;
  close(): void;
}

const BALLAST_STEP = Buffer.alloc(1 << 20);

/** A small file system where this user may mount one, and else a limit on the daemon's files. */
export function smallDisk(folder: string, mayMount: boolean): SoakDisk {
  mkdirSync(folder);
  const mount = ['-t', 'tmpfs', '-o', 'size=96m', 'tmpfs', folder];
  if (!mayMount || spawnSync('mount', mount).status !== 0) return fileSizeLimit();
  const ballast = join(folder, 'ballast');
  return {
    kind: 'a tmpfs of 96 MB',
    set(isFull) {
      if (!isFull) return rmSync(ballast, { force: true });
      try {
        for (;;) appendFileSync(ballast, BALLAST_STEP);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    close: () => void spawnSync('umount', ['--lazy', folder]),
  };
}

function fileSizeLimit(): SoakDisk {
  return {
    kind: 'a limit on file size',
    set(isFull, daemonPid) {
      if (daemonPid === undefined) return;
      const limit = `--fsize=${isFull ? 0 : 'unlimited'}:`;
      const { error } = spawnSync('prlimit', [`--pid=${daemonPid}`, limit]);
      if (error) throw new Error(`Install prlimit, from util-linux: ${error.message}`);
    },
    close() {},
  };
}
