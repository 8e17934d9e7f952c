// Another process's use of the machine, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

/** Of the threads that it has now. `stat` would count ended ones too, but only in steps of 10 ms. */
export function cpuSecondsOf(pid: number): number {
  const nanosecondsOf = (thread: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, id) => sum + nanosecondsOf(id), 0) / 1e9;
}

export function residentMegabytesOf(pid: number): number {
  const kibibytes = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return (Number(kibibytes) * 1024) / 1e6;
}

/** What Linux has sent to the block device for it. */
export function bytesWrittenBy(pid: number): number {
  return Number(/^write_bytes: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]);
}
