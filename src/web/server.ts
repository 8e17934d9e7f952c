import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import type { AddressInfo, ListenOptions, Socket } from 'node:net';

const MAX_CONNECTIONS = 200;
const MAX_BODY_BYTES = 8192;
const LIMITS = {
  requestTimeout: 10_000,
  headersTimeout: 10_000,
  connectionsCheckingInterval: 5000,
};
/** A client that has stopped reading is dropped, and its reply with it. */
const IDLE_TIMEOUT_MS = 30_000;
const EVERY_REPLY = {
  'cache-control': 'no-store',
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

export interface Request {
  /** The method and the path, such as `GET /status`. */
  readonly route: string;
  readonly query: URLSearchParams;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
  readonly socket: Socket;
}

export interface Reply {
  readonly status?: number;
  readonly type: string;
  readonly body: string | Buffer;
  readonly headers?: Readonly<Record<string, string>>;
}

export type Handler = (request: Request) => Reply | Promise<Reply>;

export interface Certificate {
  readonly cert: string;
  readonly key: string;
}

export interface WebServer {
  readonly address: AddressInfo | string;
  close(): Promise<void>;
}

export const json = (value: object, status?: number): Reply => ({
  status,
  type: 'application/json',
  body: `${JSON.stringify(value)}\n`,
});

export const refusal = (status: number, reason: string, headers?: Reply['headers']): Reply => ({
  status,
  type: 'text/plain; charset=utf-8',
  body: `${reason}\n`,
  headers,
});

async function answer(message: IncomingMessage, handle: Handler): Promise<Reply> {
  const { method, url = '', headers, socket } = message;
  const unread = { connection: 'close' };
  if (headers['transfer-encoding']) return refusal(411, 'Send a Content-Length.', unread);
  if (Number(headers['content-length']) > MAX_BODY_BYTES)
    return refusal(413, `A request may hold at most ${MAX_BODY_BYTES} bytes.`, unread);
  const [path] = url.split('?', 1);
  return handle({
    route: `${method === 'HEAD' ? 'GET' : method} ${path}`,
    query: new URLSearchParams(url.slice(path.length)),
    headers,
    body: Buffer.concat(await message.toArray()),
    socket,
  });
}

/** Memory is bounded by the number of connections, since each holds one reply at most. */
export async function serve(
  where: ListenOptions,
  handle: Handler,
  certificate?: Certificate,
): Promise<WebServer> {
  const respond = async (message: IncomingMessage, response: ServerResponse): Promise<void> => {
    // Only a pipelined request, sent before the last reply was read, has no socket yet.
    if (!response.socket) return void message.socket.destroy();
    const reply = await answer(message, handle).catch((error: Error) =>
      refusal(500, error.message),
    );
    const { status = 200, type, body, headers } = reply;
    response.writeHead(status, { ...EVERY_REPLY, 'content-type': type, ...headers }).end(body);
  };
  const server = certificate
    ? (await import('node:https')).createServer(
        { ...LIMITS, ...certificate, handshakeTimeout: LIMITS.headersTimeout },
        respond,
      )
    : createServer(LIMITS, respond);
  // `closeAllConnections` misses those that are still in a TLS handshake.
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  });
  server.maxConnections = MAX_CONNECTIONS;
  server.timeout = IDLE_TIMEOUT_MS;
  await once(server.listen(where), 'listening');
  return {
    address: server.address() as AddressInfo | string,
    async close() {
      const closed = once(server.close(), 'close');
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
