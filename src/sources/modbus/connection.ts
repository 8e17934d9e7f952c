import { type Endpoint, endpointName } from './endpoint.js';
import { createFraming, type Framing } from './framing.js';
import { CRC_BYTES, REPLY_HEADER_BYTES, type ReadRequest } from './request.js';
import { type CloseWire, openWire } from './wire.js';

/** `timeout` and `bad reply` concern one unit; `no connection` concerns the whole link. */
export type Failure =
  | { readonly reason: 'timeout' | 'bad reply' }
  | { readonly reason: 'no connection'; readonly fault: string };

/** A checked reply, from its unit id on, or why there is none. */
export type Outcome = Buffer | Failure;

const BITS_PER_CHARACTER = 11;
/** Opening a serial line includes loading its driver, which is slow on a small gateway. */
const SERIAL_OPEN_MS = 5000;

/** One opening of a socket or a serial line. Once it has failed it is not used again. */
export class Connection {
  readonly endpoint: Endpoint;
  /** Settles with a failure, or with nothing once requests can be sent. */
  readonly opened: Promise<Failure | undefined>;
  readonly #closeWire: CloseWire;
  #closed: Promise<void> | undefined;
  #failure: Failure | undefined;
  #framing: Framing | undefined;
  #settle: ((outcome: Outcome) => void) | undefined;
  #heardBytes = false;
  #timer: NodeJS.Timeout | undefined;
  #timerMs = 0;
  #awaitedAtMs = 0;

  constructor(endpoint: Endpoint, timeoutMs: number) {
    this.endpoint = endpoint;
    let settleOpened: (failure: Failure | undefined) => void;
    this.opened = new Promise((resolve) => {
      settleOpened = resolve;
    });
    this.#await(() => settleOpened(this.#failure), 'path' in endpoint ? SERIAL_OPEN_MS : timeoutMs);
    this.#closeWire = openWire(endpoint, {
      onOpen: (stream) => {
        this.#framing = createFraming(endpoint.framing, stream);
        this.#settle = undefined;
        settleOpened(this.#failure);
      },
      onBytes: (chunk) => this.#receive(chunk),
      onFault: (fault) => void this.close(fault),
    });
  }

  get isOpen(): boolean {
    return this.#framing !== undefined && this.#failure === undefined;
  }

  /** Call it after `opened`, and not again before it settles. */
  exchange(request: ReadRequest, timeoutMs: number): Promise<Outcome> {
    return new Promise((resolve) => {
      if (this.#failure) return resolve(this.#failure);
      const bytes = request.frame.length + REPLY_HEADER_BYTES + request.dataBytes + CRC_BYTES;
      const characters = this.endpoint.framing === 'ascii' ? 2 * bytes + 2 : bytes;
      this.#heardBytes = false;
      this.#await(resolve, timeoutMs + Math.ceil(characters * characterMs(this.endpoint)));
      this.#framing?.send(request);
    });
  }

  close(fault = 'closed'): Promise<void> {
    this.#failure ??= {
      reason: 'no connection',
      fault: `${endpointName(this.endpoint)}: ${fault}`,
    };
    clearTimeout(this.#timer);
    this.#finish(this.#failure);
    this.#closed ??= this.#closeWire();
    return this.#closed;
  }

  #await(settle: (outcome: Outcome) => void, limitMs: number): void {
    this.#settle = settle;
    this.#awaitedAtMs = performance.now();
    // One timer is restarted for each request, which costs far less than making one.
    if (this.#timer && limitMs === this.#timerMs) {
      this.#timer.refresh();
      return;
    }
    clearTimeout(this.#timer);
    this.#timerMs = limitMs;
    this.#timer = setTimeout(() => {
      // Node still fires a timer that is restarted just after it was found to be due.
      if (performance.now() - this.#awaitedAtMs < limitMs / 2) return void this.#timer?.refresh();
      const overdue = this.#settle;
      // If this process was held up, the reply is waiting to be read: let that happen first.
      if (overdue) setImmediate(() => overdue === this.#settle && this.#giveUp());
    }, limitMs);
  }

  #receive(chunk: Buffer): void {
    this.#heardBytes = true;
    const reply = this.#framing?.receive(chunk);
    if (reply === 'garbled') this.#giveUp();
    else if (reply) this.#finish(reply);
  }

  #giveUp(): void {
    if (!this.#framing) {
      void this.close("no answer to a connection. Check the device's address, power and cable");
      return;
    }
    this.#finish({ reason: this.#heardBytes ? 'bad reply' : 'timeout' });
    // A pulled cable looks just like a silent unit, and only a new socket can tell them apart.
    if ('host' in this.endpoint) void this.close();
  }

  #finish(outcome: Outcome): void {
    const settle = this.#settle;
    this.#settle = undefined;
    settle?.(outcome);
  }
}

/** How long one character takes on a serial line; 0 on a network. */
export function characterMs(endpoint: Endpoint): number {
  return 'path' in endpoint ? (1000 * BITS_PER_CHARACTER) / endpoint.baudRate : 0;
}
