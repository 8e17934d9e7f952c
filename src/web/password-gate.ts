import { createHmac, timingSafeEqual } from 'node:crypto';
import { AttemptLimit } from './attempt-limit.js';
import { json, type Reply, type Request, refusal } from './server.js';

const DAY_S = 86_400;
const SESSION_S = 30 * DAY_S;

const nowS = (): number => Math.floor(Date.now() / 1000);

/** Cookies are shared by all ports of a host, which may have several gateways. */
const cookieName = ({ socket }: Request): string => `trimtab-${socket.localPort}`;

function setCookie(request: Request, value: string, lastsS: number): Reply['headers'] {
  const isSecure = 'encrypted' in request.socket || request.headers.origin?.startsWith('https:');
  const flags = `Max-Age=${lastsS}; Path=/; HttpOnly; SameSite=Strict${isSecure ? '; Secure' : ''}`;
  return { 'set-cookie': `${cookieName(request)}=${value}; ${flags}` };
}

/**
 * Checks the password. A session is a signed time, so it takes no memory and outlasts a restart,
 * as a wall screen needs. The signature depends on the password, so changing that ends them all.
 */
export class PasswordGate {
  readonly #key: Buffer;
  readonly #password: string;
  readonly #attempts = new AttemptLimit();
  readonly #onFailure: (address: string) => void;

  /** `secret` keeps a cookie from being used to guess the password. */
  constructor(password: string, secret: Buffer, onFailure: (address: string) => void) {
    this.#key = createHmac('sha256', secret).update(password).digest();
    this.#password = password;
    this.#onFailure = onFailure;
  }

  /** The body is the password. */
  logIn(request: Request): Reply {
    const refused = this.#refusalOf(request.body.toString(), request);
    return refused ?? { ...json({}), headers: this.#newSession(request) };
  }

  logOut(request: Request): Reply {
    return { ...json({}), headers: setCookie(request, '', 0) };
  }

  async withSession(request: Request, answer: () => Reply | Promise<Reply>): Promise<Reply> {
    const pattern = new RegExp(`(?:^|; )${cookieName(request)}=(\\d{1,12})\\.([\\w-]+)`);
    const [, issued = '', signature = ''] = pattern.exec(request.headers.cookie ?? '') ?? [];
    const ageS = Math.abs(nowS() - Number(issued));
    if (ageS > SESSION_S || !this.#isSame(signature, this.#sign(issued).toString('base64url')))
      return refusal(401, 'Log in first.');
    const reply = await answer();
    return ageS < DAY_S
      ? reply
      : { ...reply, headers: { ...reply.headers, ...this.#newSession(request) } };
  }

  /** For monitoring: HTTP Basic authentication, with any user name. */
  basicRefusal(request: Request): Reply | undefined {
    const given = /^Basic (.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (given === undefined)
      return refusal(401, 'Give web.password by Basic authentication, with any user name.', {
        'www-authenticate': 'Basic realm="Trimtab", charset="UTF-8"',
      });
    return this.#refusalOf(
      Buffer.from(given, 'base64')
        .toString()
        .replace(/^[^:]*:/, ''),
      request,
    );
  }

  #refusalOf(given: string, { socket }: Request): Reply | undefined {
    const address = socket.remoteAddress ?? '';
    const waitS = Math.ceil(this.#attempts.waitMs(address, performance.now()) / 1000);
    if (waitS > 0)
      return refusal(429, `Too many wrong passwords. Wait ${waitS} s.`, {
        'retry-after': `${waitS}`,
      });
    if (this.#isSame(given, this.#password)) return undefined;
    this.#attempts.noteFailure(address, performance.now());
    this.#onFailure(address);
    return refusal(401, 'That is not the password.');
  }

  #newSession(request: Request): Reply['headers'] {
    const issued = `${nowS()}`;
    return setCookie(request, `${issued}.${this.#sign(issued).toString('base64url')}`, SESSION_S);
  }

  #sign(text: string): Buffer {
    return createHmac('sha256', this.#key).update(text).digest();
  }

  #isSame(a: string, b: string): boolean {
    return timingSafeEqual(this.#sign(a), this.#sign(b));
  }
}
