import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { delimiter, join } from 'node:path';

/** A private broker on loopback. */
export interface Mosquitto {
  readonly port: number;
  readonly url: string;
  /** Everything that it has logged. */
  log(): string;
  /** Stops it, and keeps its port and settings for `start`. */
  stop(signal?: NodeJS.Signals): Promise<void>;
  /** Starts it again on the same port, with other settings if they are given. */
  start(settings?: readonly string[]): Promise<void>;
  /** Stops it for good, and removes its files. */
  close(): Promise<void>;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** `settings` are lines of mosquitto.conf, which follow the listener's. */
export async function startMosquitto(settings: readonly string[] = []): Promise<Mosquitto> {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-mosquitto-'));
  let child: ChildProcess | undefined;
  let log = '';

  async function start(newSettings = settings): Promise<void> {
    settings = newSettings;
    const path = join(folder, 'mosquitto.conf');
    writeFileSync(path, configText(port, settings));
    const env = { ...process.env, PATH: `${process.env.PATH}${delimiter}/usr/sbin` };
    const started = spawn('mosquitto', ['-c', path], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    child = started;
    const logStart = log.length;
    await new Promise<void>((resolve, reject) => {
      started.on('error', (error) => reject(new Error(`Install mosquitto: ${error.message}`)));
      started.on('close', () => reject(new Error(`mosquitto ended:\n${log.slice(logStart)}`)));
      started.stderr.setEncoding('utf8').on('data', (text: string) => {
        log += text;
        if (log.includes(' running', logStart)) resolve();
      });
    });
  }

  async function stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    const running = child;
    child = undefined;
    if (!running?.kill(signal)) return;
    // It forgets a SIGTERM that comes just as it starts.
    const repeat = setInterval(() => running.kill(signal), 200);
    await once(running, 'close');
    clearInterval(repeat);
  }

  async function close(): Promise<void> {
    await stop('SIGKILL');
    rmSync(folder, { recursive: true, force: true });
  }

  await start().catch((error: unknown) => {
    rmSync(folder, { recursive: true });
    throw error;
  });
  return { port, url: `mqtt://127.0.0.1:${port}`, log: () => log, stop, start, close };
}

function configText(port: number, settings: readonly string[]): string {
  const lines = [
    // Started by root, it would become a user who cannot read a test's files.
    `user ${userInfo().username}`,
    // By default it drops what a slow subscriber has not taken, which would look like our loss.
    // Not 0 for no limit: with that, 2.0.11 hangs up after each message that it refuses.
    'max_queued_messages 1000000',
    'set_tcp_nodelay true',
    `listener ${port} 127.0.0.1`,
    'allow_anonymous true',
    ...settings,
  ];
  return `${lines.join('\n')}\n`;
}
