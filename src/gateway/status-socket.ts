import { join } from 'node:path';

/** The system cuts a longer socket path short, without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/** Where `trimtab status` finds the daemon, whether or not `web` is on. */
export function statusSocketPath(dataFolder: string): string | undefined {
  const path = join(dataFolder, 'daemon.sock');
  return Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES ? path : undefined;
}
