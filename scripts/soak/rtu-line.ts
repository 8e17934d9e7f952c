import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import type { Random } from '../../src/numerics/random.js';
import type { LinkState } from './relay.js';

const REQUEST_BYTES = 8;
/** Lands in the middle of the wait for the reply after the one that timed out. */
const LATE_MS = 850;

/**
 * One RTU unit behind a transparent converter. Like a real converter, it hands a late reply to
 * whichever socket is open by then, which a plain relay cannot do.
 */
export class RtuLine {
  readonly #server = createServer({ noDelay: true }, (socket) => this.#accept(socket));
  readonly #doubleAt: (register: number) => number;
  readonly #random: Random;
  #state: LinkState = 'up';
  #socket?: Socket;
  #isBusy = false;

  private constructor(doubleAt: (register: number) => number, random: Random) {
    this.#doubleAt = doubleAt;
    this.#random = random;
  }

  /** `doubleAt` gives the float64 that starts at a register, which is a multiple of four. */
  static async serve(doubleAt: (register: number) => number, random: Random): Promise<RtuLine> {
    const line = new RtuLine(doubleAt, random);
    await once(line.#server.listen(0, '127.0.0.1'), 'listening');
    return line;
  }

  get port(): number {
    return (this.#server.address() as AddressInfo).port;
  }

  set(state: LinkState): void {
    this.#state = state;
    if (state === 'down') this.#socket?.destroy();
  }

  close(): void {
    this.set('down');
    this.#server.close();
  }

  #accept(socket: Socket): void {
    socket.on('error', () => {});
    this.#socket?.destroy();
    this.#socket = socket;
    if (this.#state === 'down') socket.destroy();
    socket.on('data', (bytes) => bytes.length === REQUEST_BYTES && this.#answer(bytes));
  }

  #answer(request: Buffer): void {
    if (this.#isBusy || this.#state === 'silent') return;
    const reply = this.#replyTo(request);
    const spoiltAt = Math.floor(this.#random() * reply.length);
    if (this.#state === 'noisy') reply[spoiltAt] ^= 1 << (spoiltAt % 8);
    if (this.#state !== 'late') {
      this.#socket?.write(this.#state === 'truncating' ? reply.subarray(0, spoiltAt) : reply);
      return;
    }
    this.#isBusy = true;
    setTimeout(() => {
      this.#isBusy = false;
      this.#socket?.write(reply);
    }, LATE_MS);
  }

  #replyTo(request: Buffer): Buffer {
    const [first, count] = [request.readUInt16BE(2), request.readUInt16BE(4)];
    const data = Buffer.alloc(8 * Math.ceil(count / 4));
    for (let at = 0; at < count; at += 4) data.writeDoubleBE(this.#doubleAt(first + at), 2 * at);
    const body = [request[0], request[1], 2 * count, ...data.subarray(0, 2 * count)];
    let crc = 0xffff;
    for (const byte of body) {
      crc ^= byte;
      for (let bit = 0; bit < 8; bit++) crc = crc & 1 ? (crc >> 1) ^ 0xa001 : crc >> 1;
    }
    return Buffer.from([...body, crc & 0xff, crc >> 8]);
  }
}
