import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { Aedes } from 'aedes';
import type { MqttConfig } from '../config/mqtt-schema.js';
import { UserError } from '../user-error.js';

/** A subscriber that stops reading holds up all the others until it is dropped. */
const STALLED_SUBSCRIBER_MS = 5000;

export interface EmbeddedBroker {
  readonly url: string;
  close(): Promise<void>;
}

export async function startEmbeddedBroker({
  host,
  port,
}: MqttConfig['listen']): Promise<EmbeddedBroker> {
  const broker = await Aedes.createBroker({
    drainTimeout: STALLED_SUBSCRIBER_MS,
    // It is a live view. A lasting session would queue in memory, without bound, once its
    // subscriber had gone.
    preConnect(_client, packet, accept) {
      packet.clean = true;
      accept(null, true);
    },
  });
  const stopBroker = (): Promise<void> => new Promise((resolve) => broker.close(resolve));
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
    broker.handle(socket);
  });
  const hostText = host.includes(':') ? `[${host}]` : host;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    await stopBroker();
    const { code, message } = error as NodeJS.ErrnoException;
    throw new UserError(
      `The embedded broker cannot listen on ${hostText}:${port}: ` +
        `${code === 'EADDRINUSE' ? 'the port is in use' : message}. If a broker runs there, set ` +
        `mqtt.url to mqtt://${hostText}:${port}; otherwise set mqtt.listen to another port.`,
    );
  }
  return {
    url: `mqtt://${hostText}:${(server.address() as AddressInfo).port}`,
    async close() {
      const closed = once(server.close(), 'close');
      await stopBroker();
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
