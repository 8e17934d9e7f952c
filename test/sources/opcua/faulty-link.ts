import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** A TCP relay in front of a server, which a test can freeze, cut or point elsewhere. */
export async function faultyLink(serverPort) {
  const sockets = new Set<Socket>();
  const link = {
    port: 0,
    serverPort,
    state: 'up' as 'up' | 'frozen' | 'down',
    connections: 0,
    /** Sees what passes, and returns what to pass on instead. Null cuts the link. */
    toServer: (bytes: Buffer): Buffer | null => bytes,
    toClient: (bytes: Buffer): Buffer | null => bytes,
    openSockets: () => sockets.size,
    cut() {
      for (const socket of sockets) socket.destroy();
    },
  };
  const relay = createServer({ noDelay: true }, (client) => {
    link.connections++;
    if (link.state === 'down') {
      client.destroy();
      return;
    }
    const server = connect({ port: link.serverPort, host: '127.0.0.1', noDelay: true });
    for (const [from, to, filter] of [
      [client, server, 'toServer'],
      [server, client, 'toClient'],
    ] as const) {
      sockets.add(from);
      from.on('error', () => {});
      from.on('close', () => {
        sockets.delete(from);
        to.end();
      });
      from.on('data', (bytes) => {
        const passed = link.state === 'frozen' ? Buffer.alloc(0) : link[filter](bytes);
        if (passed) to.write(passed);
        else link.cut();
      });
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  link.port = (relay.address() as AddressInfo).port;
  onTestFinished(() => {
    link.cut();
    relay.close();
  });
  return link;
}
