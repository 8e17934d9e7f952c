import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import type { Random } from '../../src/numerics/random.js';

/** `silent` is a pulled cable: sockets stay open, and nothing passes. */
export type LinkState = 'up' | 'down' | 'silent' | 'late' | 'truncating' | 'noisy';

/** Longer than the soak's time-outs. */
const LATE_MS = 700;

/** A TCP relay on loopback, which spoils replies as its state says. */
export class Relay {
  readonly #sockets = new Set<Socket>();
  readonly #server = createServer({ noDelay: true }, (client) => this.#accept(client));
  readonly #serverPort: number;
  readonly #random: Random;
  #state: LinkState = 'up';

  private constructor(serverPort: number, random: Random) {
    this.#serverPort = serverPort;
    this.#random = random;
  }

  static async to(serverPort: number, random: Random): Promise<Relay> {
    const relay = new Relay(serverPort, random);
    await once(relay.#server.listen(0, '127.0.0.1'), 'listening');
    return relay;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  set(state: LinkState): void {
    // TCP never loses the middle of a stream, so a connection that has lost bytes cannot go on.
    const hasLostBytes = !['up', 'late'].includes(this.#state);
    if (state === 'down' || hasLostBytes) for (const socket of this.#sockets) socket.destroy();
    this.#state = state;
  }

  close(): void {
    this.set('down');
    this.#server.close();
  }

  #accept(client: Socket): void {
    client.on('error', () => {});
    if (this.#state === 'down') {
      client.resetAndDestroy();
      return;
    }
    const server = connect({ port: this.#serverPort, host: '127.0.0.1', noDelay: true });
    server.on('error', () => {});
    for (const [socket, other] of [
      [client, server],
      [server, client],
    ]) {
      this.#sockets.add(socket);
      socket.on('close', () => {
        this.#sockets.delete(socket);
        other.destroySoon();
      });
    }
    client.on('data', (bytes) => this.#state === 'silent' || server.write(bytes));
    server.on('data', (bytes) => this.#reply(server, client, bytes));
  }

  #reply(server: Socket, client: Socket, bytes: Buffer): void {
    const below = (limit: number): number => Math.floor(this.#random() * limit);
    if (this.#state === 'up') client.write(bytes);
    if (this.#state === 'noisy') client.write(bytes.map(() => below(256)));
    if (this.#state === 'truncating') {
      client.write(bytes.subarray(0, below(bytes.length)));
      server.pause();
    }
    if (this.#state === 'late') {
      server.pause();
      setTimeout(() => {
        client.write(bytes);
        server.resume();
      }, LATE_MS);
    }
  }
}
