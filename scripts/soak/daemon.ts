import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { GatewayStatus } from '../../src/gateway/status.js';
import type { Running, Workspace } from '../support/trimtab.js';

const PATIENCE_MS = 60_000;
/** Loaded into the daemon, to say on a signal what it holds after a collection. */
const REPORTER =
  "data:text/javascript,process.on('SIGUSR2',()=>{gc();gc();console.log(JSON.stringify(" +
  "{...process.memoryUsage(),timers:process.getActiveResourcesInfo().filter(kind=>kind==='Timeout').length}))})";

export interface Holdings {
  readonly liveMegabytes: number;
  readonly residentMegabytes: number;
  readonly timers: number;
  readonly openFiles: number;
}

export async function waitFor(what: string, isSo: () => boolean | Promise<boolean>): Promise<void> {
  const giveUpAtMs = performance.now() + PATIENCE_MS;
  while (!(await isSo())) {
    if (performance.now() > giveUpAtMs) throw new Error(`Waited in vain for ${what}`);
    await sleep(20);
  }
}

/** One life of the built daemon. Each wait throws if the daemon has ended by itself. */
export class WatchedDaemon {
  readonly #running: Running;
  readonly #socketPath: string;

  constructor(workspace: Workspace) {
    this.#running = workspace.start(['run'], ['--expose-gc', '--import', REPORTER]);
    this.#socketPath = join(workspace.folder, 'data', 'daemon.sock');
  }

  get pid(): number | undefined {
    return this.#running.child.pid;
  }

  get log(): string {
    return this.#running.printed.stderr;
  }

  started(): Promise<void> {
    return this.#until('the start', () => this.log.includes('"Started"'));
  }

  /** Whether it took the configuration. */
  async reload(): Promise<boolean> {
    const from = this.log.length;
    this.#running.child.kill('SIGHUP');
    await this.#until('a reload', () => /"Reloaded"|Not reloaded/.test(this.log.slice(from)));
    return this.log.includes('"Reloaded"', from);
  }

  async status(): Promise<GatewayStatus> {
    try {
      const signal = AbortSignal.timeout(PATIENCE_MS);
      const request = get({ socketPath: this.#socketPath, path: '/status', agent: false, signal });
      const [response] = await once(request, 'response');
      return (await json(response)) as GatewayStatus;
    } catch (error) {
      throw new Error(`No status: ${error}\n${this.log.slice(-3000)}`);
    }
  }

  async holdings(): Promise<Holdings> {
    const { child, printed } = this.#running;
    printed.stdout = '';
    child.kill('SIGUSR2');
    await this.#until('a report of memory', () => printed.stdout.endsWith('\n'));
    const { heapUsed, external, rss, timers } = JSON.parse(printed.stdout);
    return {
      liveMegabytes: (heapUsed + external) / 1e6,
      residentMegabytes: rss / 1e6,
      timers,
      openFiles: readdirSync(`/proc/${child.pid}/fd`).length,
    };
  }

  /** Returns the exit code. */
  async end(signal: 'SIGKILL' | 'SIGTERM'): Promise<number | null> {
    this.#checkAlive();
    this.#running.child.kill(signal);
    return (await this.#running.ended).code;
  }

  #until(what: string, isSo: () => boolean): Promise<void> {
    return waitFor(what, () => {
      this.#checkAlive();
      return isSo();
    });
  }

  #checkAlive(): void {
    const { exitCode, signalCode } = this.#running.child;
    if (exitCode === null && signalCode === null) return;
    throw new Error(`The daemon ended (${exitCode ?? signalCode}):\n${this.log.slice(-3000)}`);
  }
}
