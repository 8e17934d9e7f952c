import { rmSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import type { Config } from '../config/load-config.js';
import { isLoopback, type WebSettings } from '../config/web-schema.js';
import { UserError } from '../user-error.js';
import { PasswordGate } from '../web/password-gate.js';
import { type Handler, json, type Reply, refusal, serve, type WebServer } from '../web/server.js';
import { answerFor, type Site } from '../web/site.js';
import type { Gateway } from './gateway.js';
import { faultsIn } from './status.js';
import { statusSocketPath } from './status-socket.js';
import { readWebCertificate, sessionSecret } from './web-secrets.js';

/** Serves a gateway's status on its data folder's socket, and that and the page on `web.listen`. */
export class StatusServers {
  readonly #gateway: Gateway;
  readonly #log: Logger;
  readonly #monitoring: ReadonlyMap<string, Handler>;
  #local?: WebServer;
  #web?: { server: WebServer; url: string; madeFrom: object };

  constructor(gateway: Gateway, log: Logger) {
    const metrics = async (): Promise<Reply> =>
      (await import('./metrics.js')).metricsReply(gateway.status(), gateway.isScanning);
    this.#gateway = gateway;
    this.#log = log;
    this.#monitoring = new Map<string, Handler>([
      ['GET /healthz', () => this.#health(faultsIn(gateway.status()))],
      ['GET /metrics', metrics],
      ['GET /status', () => json(gateway.status())],
    ]);
  }

  /** Undefined while the page is not served. */
  get pageUrl(): string | undefined {
    return this.#web?.url;
  }

  /** A taken port or a bad certificate is logged: it is no reason to stop collecting data. */
  async configure(config: Config): Promise<void> {
    await this.#serveLocally(config).catch((error: Error) =>
      this.#log.error(`Status is not served: ${error.message}`),
    );
    await this.#serveWeb(config).catch((error: Error) => {
      const remedy =
        error instanceof UserError ? 'Mend that' : 'Free the port or change web.listen';
      this.#log.error(
        `The page and status are not served: ${error.message}. ${remedy}, and reload`,
      );
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#local?.close(), this.#closeWeb()]);
  }

  async #serveLocally({ dataFolder }: Config): Promise<void> {
    const path = statusSocketPath(dataFolder);
    if (!path || this.#local) return;
    // The data folder is locked, so a socket that is there was left by a daemon that died.
    rmSync(path, { force: true });
    this.#local = await serve(
      { path },
      (request) => this.#monitoring.get(request.route)?.(request) ?? refusal(404, 'No such path.'),
    );
  }

  async #serveWeb(config: Config): Promise<void> {
    const { web } = config;
    // A certificate may have been renewed in place, so a server with one is always started anew.
    if (web && !web.tls && isDeepStrictEqual(web, this.#web?.madeFrom)) return;
    await this.#closeWeb();
    if (!web) return;
    const site = this.#siteFor(web, config.dataFolder);
    const handle: Handler = (request) => answerFor(site, request);
    const server = await serve(web.listen, handle, await readWebCertificate(config));
    const { address, port, family } = server.address as AddressInfo;
    const host = family === 'IPv6' ? `[${address}]` : address;
    const url = `${web.tls ? 'https' : 'http'}://${host}:${port}/`;
    this.#web = { server, url, madeFrom: web };
    this.#log.info({ address, port, url }, 'Serving the page, /healthz, /metrics and /status');
    if (!web.tls && !isLoopback(web.listen))
      this.#log.warn("Without web.tls, the page's password crosses the network in clear");
  }

  async #closeWeb(): Promise<void> {
    const server = this.#web?.server;
    this.#web = undefined;
    await server?.close();
  }

  #siteFor(settings: WebSettings, dataFolder: string): Site {
    const { password } = settings;
    let api: Promise<Handler> | undefined;
    const noteFailure = (address: string): void => this.#log.warn({ address }, 'A log-in failed');
    return {
      settings,
      gate: password
        ? new PasswordGate(password, sessionSecret(dataFolder, this.#log), noteFailure)
        : undefined,
      monitoring: this.#monitoring,
      bareHealth: () => this.#health(),
      api: async (request) => {
        // Loaded when a browser first asks, so that a gateway that nobody looks at pays nothing.
        api ??= import('./page-feed.js').then(({ pageApiFor }) =>
          pageApiFor(this.#gateway, password !== undefined),
        );
        return (await api)(request);
      },
    };
  }

  #health(faults?: string[]): Reply {
    const { isScanning } = this.#gateway;
    return json({ scanning: isScanning, faults }, isScanning ? 200 : 503);
  }
}
