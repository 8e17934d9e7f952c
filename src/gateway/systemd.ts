import { execFile } from 'node:child_process';
import type { Logger } from 'pino';

const PINGS_PER_WATCHDOG_PERIOD = 3;

/** Tells systemd of the daemon's state. Outside systemd it does nothing. */
export class SystemdNotifier {
  readonly #log: Logger;
  #hasFailed = false;

  constructor(log: Logger) {
    this.#log = log;
  }

  /** Node cannot open a Unix datagram socket, so systemd's own program sends the line. */
  async send(state: 'READY=1' | 'RELOADING=1' | 'STOPPING=1' | 'WATCHDOG=1'): Promise<void> {
    if (!process.env.NOTIFY_SOCKET) return;
    const error = await new Promise<Error | null>((resolve) =>
      execFile('systemd-notify', [state], resolve),
    );
    if (error && !this.#hasFailed) this.#log.error(`systemd cannot be told: ${error.message}`);
    this.#hasFailed = error !== null;
  }

  /** Pings only while `isAlive`, so that systemd restarts a daemon that has stalled. */
  feedWatchdog(isAlive: () => boolean): void {
    const { WATCHDOG_USEC, WATCHDOG_PID = process.pid } = process.env;
    const periodMs = Number(WATCHDOG_USEC) / 1000;
    if (!(periodMs > 0) || Number(WATCHDOG_PID) !== process.pid) return;
    let isSending = false;
    const ping = async (): Promise<void> => {
      // A busy systemd holds each sender for seconds, and they must not pile up.
      if (isSending || !isAlive()) return;
      isSending = true;
      await this.send('WATCHDOG=1');
      isSending = false;
    };
    setInterval(ping, periodMs / PINGS_PER_WATCHDOG_PERIOD).unref();
  }
}
