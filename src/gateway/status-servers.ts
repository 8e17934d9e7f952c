import { rmSync } from 'node:fs';
import type { AddressInfo, ListenOptions } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Config } from '../config/load-config.js';
import { type Reply, type Routes, serveRoutes, type WebServer } from '../web/server.js';
import type { Gateway } from './gateway.js';
import { faultsIn } from './status.js';
import { statusSocketPath } from './status-socket.js';

const json = (value: object, status?: number): Reply => ({
  status,
  type: 'application/json',
  body: `${JSON.stringify(value)}\n`,
});

function routesFor(gateway: Gateway): Routes {
  const health = (): Reply => {
    const { isScanning } = gateway;
    return json(
      { scanning: isScanning, faults: faultsIn(gateway.status()) },
      isScanning ? 200 : 503,
    );
  };
  const metrics = async (): Promise<Reply> =>
    (await import('./metrics.js')).metricsReply(gateway.status(), gateway.isScanning);
  return new Map<string, () => Reply | Promise<Reply>>([
    ['/healthz', health],
    ['/metrics', metrics],
    ['/status', () => json(gateway.status())],
  ]);
}

/** Serves a gateway's status on its data folder's socket, and on `web.listen`. */
export class StatusServers {
  readonly #routes: Routes;
  readonly #log: Logger;
  #local?: WebServer;
  #web?: WebServer;
  #webSettings?: Config['web'];

  constructor(gateway: Gateway, log: Logger) {
    this.#routes = routesFor(gateway);
    this.#log = log;
  }

  async configure({ dataFolder, web }: Config): Promise<void> {
    const path = statusSocketPath(dataFolder);
    if (path && !this.#local) {
      // The data folder is locked, so a socket that is there was left by a daemon that died.
      rmSync(path, { force: true });
      this.#local = await this.#listen({ path });
    }
    if (this.#web && isDeepStrictEqual(web, this.#webSettings)) return;
    await this.#web?.close();
    this.#webSettings = web;
    this.#web = web ? await this.#listen(web.listen) : undefined;
    if (!this.#web) return;
    const { address, port } = this.#web.address as AddressInfo;
    this.#log.info({ address, port }, 'Serving /healthz, /metrics and /status');
  }

  async close(): Promise<void> {
    await Promise.all([this.#local?.close(), this.#web?.close()]);
  }

  /** A taken port is no reason to stop collecting the plant's data. */
  async #listen(where: ListenOptions): Promise<WebServer | undefined> {
    try {
      return await serveRoutes(where, this.#routes);
    } catch (error) {
      const remedy = where.path ? '' : '. Free the port or change web.listen, and reload';
      this.#log.error(`Status is not served: ${(error as Error).message}${remedy}`);
      return undefined;
    }
  }
}
