import type { StatusCode } from 'node-opcua-client';
import { UserError } from '../../user-error.js';

/** Why a server cannot be read. The same cause gives the same text, so it is logged once. */
export class OpcuaFault extends UserError {
  /** The name of the server's status code, where it gave one. */
  readonly status: string | undefined;

  constructor(message: string, status?: string) {
    super(message);
    this.status = status;
  }
}

export class LinkLost extends OpcuaFault {
  constructor(url: string) {
    super(`${url} closed the connection`);
  }
}

export class SourceClosed extends OpcuaFault {
  constructor() {
    super('The source is closed');
  }
}

export class NoAnswer extends OpcuaFault {
  constructor(url: string) {
    super(`${url} did not answer in time. Check the network and the server, or raise timeout`);
  }
}

const NETWORK_CAUSES: readonly (readonly [RegExp, string])[] = [
  [/ECONNREFUSED/, 'refused the connection. Check the port, and that the server is running'],
  [
    /ENOTFOUND|EAI_AGAIN/,
    'has a host name that cannot be resolved. Check it, or use an IP address',
  ],
  [/EHOSTUNREACH|ENETUNREACH|ETIMEDOUT/, 'cannot be reached. Check the address and the network'],
];

/** The library keeps most causes only in the text of its errors. */
export function toFault(error: unknown, url: string): OpcuaFault {
  if (error instanceof OpcuaFault) return error;
  const text = error instanceof Error ? error.message : String(error);
  const network = NETWORK_CAUSES.find(([pattern]) => pattern.test(text));
  if (network) return new OpcuaFault(`${url} ${network[1]}`);
  const status = /\bBad[A-Z][A-Za-z]+/.exec(text)?.[0];
  if (status && status !== 'BadConnectionClosed') {
    return new OpcuaFault(`${url} answered ${status}`, status);
  }
  if (/socket|connection|channel|disconnect|ECONN|EPIPE/i.test(text)) return new LinkLost(url);
  return new OpcuaFault(`${url} failed: ${printable(text)}`);
}

/** Makes text from a server fit for one line of a terminal or log. */
export function printable(text: string | null | undefined): string {
  return (text ?? '')
    .replace(/[\p{Cc}\p{Cf}\s]+/gu, ' ')
    .trim()
    .slice(0, 300);
}

/** Severity is the top two bits. The library's `isGood` is false for codes such as GoodClamped. */
export function isGood(status: StatusCode): boolean {
  return status.value >>> 30 === 0;
}

/** Without the flags, which come and go. */
export function statusName(status: StatusCode): string {
  return status.name.split('#')[0];
}
