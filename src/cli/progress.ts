export interface Progress {
  update(fraction: number): void;
  done(): void;
}

const TERMINAL_PAUSE_MS = 200;
const LOG_PAUSE_MS = 2000;
const ERASE_LINE = '\r\u001b[K';

/** Shows long work on stderr: one changing line on a terminal, else a line now and then. */
export function showProgress(label: string): Progress {
  const { isTTY } = process.stderr;
  let shownAtMs = performance.now();
  return {
    update(fraction) {
      if (performance.now() - shownAtMs < (isTTY ? TERMINAL_PAUSE_MS : LOG_PAUSE_MS)) return;
      shownAtMs = performance.now();
      const line = `${label}: ${Math.floor(100 * fraction)} %`;
      process.stderr.write(isTTY ? ERASE_LINE + line : `${line}\n`);
    },
    done() {
      if (isTTY) process.stderr.write(ERASE_LINE);
    },
  };
}
