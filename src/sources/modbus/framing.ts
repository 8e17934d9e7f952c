import type { Duplex } from 'node:stream';
import TcpPort from 'modbus-serial/ports/tcpport.js';
import crc16 from 'modbus-serial/utils/crc16.js';
import lrc from 'modbus-serial/utils/lrc.js';
import type { Endpoint } from './endpoint.js';
import { CRC_BYTES, REPLY_HEADER_BYTES, type ReadRequest, replyLength } from './request.js';

/** Puts one request at a time on a stream, and finds its reply in what comes back. */
export interface Framing {
  send(request: ReadRequest): void;
  /**
   * Takes bytes, which it does not keep. Returns the checked reply, from its unit id on, once it
   * is whole; or `garbled` when it is certain that none will come.
   */
  receive(chunk: Buffer): Buffer | 'garbled' | undefined;
}

export function createFraming(kind: Endpoint['framing'], stream: Duplex): Framing {
  return new { tcp: TcpFraming, rtu: RtuFraming, ascii: AsciiFraming }[kind](stream);
}

const MBAP_BYTES = 6;
const MAX_TCP_FRAME_BYTES = 260;
const MAX_ASCII_FRAME_CHARACTERS = 513;
const NO_BYTES = Buffer.alloc(0);

/** Counts on across connections, since a gateway may pass a late reply to the next one. */
let lastTransactionId = 0;

class TcpFraming implements Framing {
  readonly #socket: Duplex;
  readonly #port: TcpPort;
  #request: ReadRequest | undefined;
  #transactionId = 0;
  #reply: Buffer | 'garbled' | undefined;
  #unframedBytes = 0;

  constructor(socket: Duplex) {
    this.#socket = socket;
    this.#port = new TcpPort({ socket });
    this.#port.on('data', (frame: Buffer) => {
      const length = frame.length - CRC_BYTES;
      this.#unframedBytes -= MBAP_BYTES + length;
      if (!this.#request || this.#port._transactionIdRead !== this.#transactionId) return;
      this.#reply ??= replyLength(this.#request, frame) === length ? frame : 'garbled';
    });
  }

  send(request: ReadRequest): void {
    this.#request = request;
    this.#reply = undefined;
    lastTransactionId = (lastTransactionId + 1) & 0xffff;
    this.#transactionId = lastTransactionId;
    this.#port._transactionIdWrite = lastTransactionId;
    this.#port.write(request.frame);
  }

  receive(chunk: Buffer): Buffer | 'garbled' | undefined {
    this.#unframedBytes += chunk.length;
    // The socket reads into a buffer of ours, so it emits nothing by itself.
    this.#socket.emit('data', chunk);
    if (this.#unframedBytes > MAX_TCP_FRAME_BYTES) return 'garbled';
    // There is no checksum, so leftover bytes are the only sign of a cut reply filled up by others.
    return this.#unframedBytes === 0 ? this.#reply : undefined;
  }
}

// The RTU and ASCII ports of modbus-serial are not used: the first keeps stray frames and hands
// them to later requests, and the second throws on some malformed lines.

class RtuFraming implements Framing {
  readonly #stream: Duplex;
  #request: ReadRequest | undefined;
  #received: Buffer = NO_BYTES;

  constructor(stream: Duplex) {
    this.#stream = stream;
  }

  send(request: ReadRequest): void {
    this.#request = request;
    this.#received = NO_BYTES;
    this.#stream.write(request.frame);
  }

  /** USB adapters and converters blur the silences between frames, so it goes by content. */
  receive(chunk: Buffer): Buffer | undefined {
    if (!this.#request) return undefined;
    const bytes = Buffer.concat([this.#received, chunk]);
    let start = 0;
    for (; start + REPLY_HEADER_BYTES <= bytes.length; start++) {
      const length = replyLength(this.#request, bytes, start);
      if (length === undefined) continue;
      if (start + length + CRC_BYTES > bytes.length) break;
      const reply = bytes.subarray(start, start + length);
      if (crc16(reply) === bytes.readUInt16LE(start + length)) return reply;
    }
    this.#received = bytes.subarray(start);
    return undefined;
  }
}

class AsciiFraming implements Framing {
  readonly #stream: Duplex;
  #request: ReadRequest | undefined;
  #received = '';

  constructor(stream: Duplex) {
    this.#stream = stream;
  }

  send(request: ReadRequest): void {
    this.#request = request;
    this.#received = '';
    const body = request.frame.subarray(0, -CRC_BYTES);
    this.#stream.write(
      `:${Buffer.from([...body, lrc(body)])
        .toString('hex')
        .toUpperCase()}\r\n`,
    );
  }

  receive(chunk: Buffer): Buffer | undefined {
    if (!this.#request) return undefined;
    const text = this.#received + chunk.toString('latin1');
    for (const [, hex] of text.matchAll(/:((?:[\da-f]{2})+)\r\n/gi)) {
      const bytes = Buffer.from(hex, 'hex');
      const reply = bytes.subarray(0, -1);
      const fits = replyLength(this.#request, reply) === reply.length;
      if (fits && lrc(reply) === bytes.at(-1)) return reply;
    }
    this.#received = text.slice(-MAX_ASCII_FRAME_CHARACTERS);
    return undefined;
  }
}
