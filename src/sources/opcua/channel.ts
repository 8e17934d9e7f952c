import {
  type ClientSecureChannelLayer,
  type EndpointDescription,
  MessageSecurityMode,
  OPCUAClient,
  type SecurityPolicy,
} from 'node-opcua-client';
import { LATE, within } from './deadline.js';
import { LinkLost, NoAnswer, type OpcuaFault, SourceClosed, toFault } from './fault.js';
import type { Identity } from './identity.js';
import { silenceLibrary } from './library-log.js';
import { serverCertificateOf } from './server-trust.js';

silenceLibrary();

/** A session that a broken link left behind holds one of the server's few places this long. */
export const SESSION_TIMEOUT_MS = 30_000;
/** Far beyond our own deadlines, so that the library's never decide. */
export const LIBRARY_TIMEOUT_MS = 3_600_000;
const FAREWELL_MS = 500;

type Transact = ClientSecureChannelLayer['performMessageTransaction'];
export type ServiceRequest = Parameters<Transact>[0];

/**
 * One socket to the configured address. The library's own reconnection is off: it retries for ever
 * and holds requests meanwhile. A channel that fails stays failed, and the caller makes another.
 */
export class Channel {
  readonly client: OPCUAClient;
  readonly #url: string;
  readonly #waiting = new Set<(fault: OpcuaFault) => void>();
  #layer: ClientSecureChannelLayer | undefined;
  #fault: OpcuaFault | undefined;
  #released: Promise<void> | undefined;

  /** With no `endpoint` it has no security, which is how endpoints are first listed. */
  constructor(url: string, identity: Identity, endpoint?: EndpointDescription) {
    this.#url = url;
    this.client = OPCUAClient.create({
      applicationName: 'Trimtab',
      clientName: 'Trimtab ',
      // With a provider, the library keeps no files of its own.
      certificateKeyPairProvider: {
        getCertificate: () => identity.certificate.raw,
        getCertificateChain: () => [identity.certificate.raw],
        getPrivateKey: () => identity.privateKey,
      },
      securityMode: endpoint?.securityMode ?? MessageSecurityMode.None,
      securityPolicy: endpoint?.securityPolicyUri as SecurityPolicy | undefined,
      // Only the holder of this certificate's key can open the channel.
      serverCertificate: endpoint && serverCertificateOf(endpoint, url).raw,
      endpointMustExist: false,
      connectionStrategy: { maxRetry: 0 },
      keepPendingSessionsOnDisconnect: true,
      requestedSessionTimeout: SESSION_TIMEOUT_MS,
      transportTimeout: LIBRARY_TIMEOUT_MS,
      defaultTransactionTimeout: LIBRARY_TIMEOUT_MS,
    });
    this.client.on('secure_channel_created', (layer) => {
      this.#layer = layer;
    });
    this.client.on('close', (error) => this.fail(error ? toFault(error, url) : new LinkLost(url)));
  }

  /** Set once the channel is of no more use. */
  get fault(): OpcuaFault | undefined {
    return this.#fault;
  }

  /** Runs a call of the library. It rejects only with a fault, and lateness ends the channel. */
  async call<T>(limitMs: number, start: () => Promise<T>): Promise<T> {
    if (this.#fault) throw this.#fault;
    const work = new Promise<T>((resolve, reject) => {
      this.#waiting.add(reject);
      start()
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
    const result = await within(limitMs, work).catch((error: unknown) => {
      throw toFault(error, this.#url);
    });
    if (result === LATE) throw this.fail(new NoAnswer(this.#url));
    return result;
  }

  transact(request: ServiceRequest, limitMs: number): Promise<unknown> {
    return this.call(
      limitMs,
      () =>
        new Promise((resolve, reject) => {
          this.#layer?.performMessageTransaction(request, (error, response) =>
            error ? reject(error) : resolve(response),
          );
        }),
    );
  }

  /** Ends the channel and every call on it. Returns the first fault, which is the true cause. */
  fail(fault: OpcuaFault): OpcuaFault {
    this.#fault ??= fault;
    for (const reject of this.#waiting) reject(this.#fault);
    this.#waiting.clear();
    this.#released ??= this.#release();
    return this.#fault;
  }

  async close(): Promise<void> {
    this.fail(new SourceClosed());
    await this.#released;
  }

  async #release(): Promise<void> {
    // The library may be in the middle of telling us that the socket closed.
    await Promise.resolve();
    await within(FAREWELL_MS, this.client.disconnect()).catch(() => {});
    this.#layer?.dispose();
  }
}
