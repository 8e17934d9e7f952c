import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo, ListenOptions } from 'node:net';

const MAX_CONNECTIONS = 100;
const REQUEST_TIMEOUT_MS = 10_000;
/** A page from elsewhere can reach loopback under a name of its own, so the name is checked. */
const LOOPBACK_HOST = /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i;

export interface Reply {
  readonly status?: number;
  readonly type: string;
  readonly body: string;
}

/** By path. Every route only reads. */
export type Routes = ReadonlyMap<string, () => Reply | Promise<Reply>>;

export interface WebServer {
  readonly address: AddressInfo | string;
  close(): Promise<void>;
}

const refusal = (status: number, reason: string): Reply => ({
  status,
  type: 'text/plain; charset=utf-8',
  body: `${reason}\n`,
});

async function answer(
  { method, url = '', headers }: IncomingMessage,
  routes: Routes,
): Promise<Reply> {
  if (!LOOPBACK_HOST.test(headers.host ?? ''))
    return refusal(403, 'Ask for localhost or 127.0.0.1.');
  if (method !== 'GET' && method !== 'HEAD') return refusal(405, 'Only GET is served.');
  const route = routes.get(url.split('?')[0]);
  return route ? route() : refusal(404, `The paths are ${[...routes.keys()].join(', ')}.`);
}

export async function serveRoutes(where: ListenOptions, routes: Routes): Promise<WebServer> {
  const limits = { requestTimeout: REQUEST_TIMEOUT_MS, headersTimeout: REQUEST_TIMEOUT_MS };
  const server = createServer(limits, async (request, response) => {
    const {
      status = 200,
      type,
      body,
    } = await answer(request, routes).catch((error: Error) => refusal(500, error.message));
    const headers = {
      'content-type': type,
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    };
    response.writeHead(status, headers).end(body);
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(where), 'listening');
  return {
    address: server.address() as AddressInfo | string,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}
