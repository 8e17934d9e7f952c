import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** A `full` disk still lets files be overwritten, and a `refusing` one takes no write at all. */
export type DiskState = 'free' | 'full' | 'refusing';

const BALLAST_STEP = Buffer.alloc(1 << 20);

/** The data folder: a small file system where this user may mount one, and else only `refusing`. */
export class SoakDisk {
  readonly isMounted: boolean;
  readonly #folder: string;

  constructor(folder: string, mayMount: boolean) {
    this.#folder = folder;
    mkdirSync(folder);
    const words = ['-t', 'tmpfs', '-o', 'size=96m', 'tmpfs', folder];
    this.isMounted = mayMount && spawnSync('mount', words).status === 0;
  }

  /** Call it again for each new process, and now and then, to take what has come free. */
  set(state: DiskState, daemonPid: number | undefined): void {
    const isRefusing = state === 'refusing' || (state === 'full' && !this.isMounted);
    if (daemonPid !== undefined) limitFileSize(daemonPid, isRefusing ? '0' : 'unlimited');
    const ballast = join(this.#folder, 'ballast');
    if (state === 'full' && this.isMounted) fill(ballast);
    else rmSync(ballast, { force: true });
  }

  close(): void {
    if (this.isMounted) spawnSync('umount', ['--lazy', this.#folder]);
  }
}

function fill(path: string): void {
  try {
    for (;;) appendFileSync(path, BALLAST_STEP);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
  }
}

function limitFileSize(pid: number, bytes: string): void {
  const { error } = spawnSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);
  if (error) throw new Error(`Install prlimit, from util-linux: ${error.message}`);
}
