import { resolve } from 'node:path';
import {
  type ClientSession,
  type EndpointDescription,
  type UserIdentityInfo,
  UserTokenType,
} from 'node-opcua-client';
import { keyOperationsFromPrivateKey } from 'node-opcua-crypto';
import type { OpcuaSourceConfig } from '../../config/opcua-schema.js';
import { Channel } from './channel.js';
import { within } from './deadline.js';
import { checkLogIn, chooseEndpoint, securityText } from './endpoints.js';
import { LinkLost, OpcuaFault, SourceClosed } from './fault.js';
import { type Identity, loadIdentity, readKeyPair } from './identity.js';
import {
  certificateFault,
  fingerprintText,
  serverCertificateOf,
  TrustedCertificates,
  trustFault,
} from './server-trust.js';
import { CLOSE_WAIT_MS, endSession, Session } from './session.js';

/** A small PLC needs seconds for the RSA of a handshake, however fast it reads. */
const MIN_HANDSHAKE_MS = 10_000;
const MAX_REMEMBERED_MS = 3_600_000;
const LOG_IN_REFUSED = /^Bad(UserAccessDenied|IdentityToken|UserSignatureInvalid)/;
const CERTIFICATE_REFUSED = /^Bad(SecurityChecksFailed|Certificate)/;

export class LogInRefused extends OpcuaFault {}

export interface SourcePlace {
  /** The source's name. */
  readonly name: string;
  readonly gateway: string;
  readonly dataFolder: string;
  readonly configFolder: string;
}

/**
 * Sessions whose link broke before they were closed, by server. They are ended over the next link,
 * or a flapping one would fill the server. A reload makes new sources, so no source owns these.
 */
const abandoned = new Map<ClientSession, string>();

/** Opens sessions on one server: finds its endpoints, checks its certificate and logs in. */
export class Connector {
  readonly #config: OpcuaSourceConfig;
  readonly #place: SourcePlace;
  readonly #handshakeMs: number;
  #channel: Channel | undefined;
  #session: Promise<Session> | undefined;
  #closed = false;

  constructor(config: OpcuaSourceConfig, place: SourcePlace) {
    this.#config = config;
    this.#place = place;
    this.#handshakeMs = Math.max(config.timeoutMs, MIN_HANDSHAKE_MS);
  }

  /** The endpoint that would be used. Nothing in it is vouched for yet. */
  async discover(): Promise<{
    endpoint: EndpointDescription;
    channel: Channel;
    identity: Identity;
  }> {
    const identity = await loadIdentity(this.#place.dataFolder, this.#place.gateway);
    return { ...(await this.#dial(identity)), identity };
  }

  async openSession(): Promise<Session> {
    try {
      const user = await this.#user();
      const found = await this.discover();
      const { channel, endpoint } =
        this.#config.security === 'none'
          ? found
          : await this.#dialSecurely(found.identity, found.endpoint);
      checkLogIn(endpoint, user.type, this.#config.url);
      this.#session = this.#logIn(channel, endpoint, user);
      return await this.#session.catch((fault: OpcuaFault) => {
        throw this.#explain(fault, found.identity);
      });
    } catch (error) {
      await this.#channel?.close();
      throw error;
    }
  }

  /** Ends the session, and any attempt to open one. */
  async close(): Promise<void> {
    this.#closed = true;
    // Hanging up in the middle of a log-in would leave a session behind.
    const ended = this.#session?.then((session) => session.close()).catch(() => {});
    if (ended) await within(2 * CLOSE_WAIT_MS, ended);
    await this.#channel?.close();
  }

  async #dial(
    identity: Identity,
    secured?: EndpointDescription,
  ): Promise<{ endpoint: EndpointDescription; channel: Channel }> {
    await this.#channel?.close();
    if (this.#closed) throw new SourceClosed();
    const channel = new Channel(this.#config.url, identity, secured);
    this.#channel = channel;
    await channel.call(this.#handshakeMs, () => channel.client.connect(this.#config.url));
    const endpoints = await channel.call(this.#handshakeMs, () => channel.client.getEndpoints());
    return { channel, endpoint: chooseEndpoint(endpoints, this.#config) };
  }

  async #dialSecurely(
    identity: Identity,
    offered: EndpointDescription,
  ): Promise<{ endpoint: EndpointDescription; channel: Channel }> {
    const { url } = this.#config;
    const trusted = await new TrustedCertificates(this.#place.dataFolder, url).read();
    const refusal =
      trustFault(trusted, serverCertificateOf(offered, url), url, this.#place.name) ??
      certificateFault(offered, this.#config);
    if (refusal) throw new OpcuaFault(refusal);
    const secured = await this.#dial(identity, offered).catch((fault: OpcuaFault) => {
      // Some servers just hang up on a certificate that they do not know.
      throw fault instanceof LinkLost
        ? this.#certificateRefused(identity, 'it hung up')
        : this.#explain(fault, identity);
    });
    // The first list came unprotected, and could have been cut down to the weakest choice.
    if (securityText(secured.endpoint) !== securityText(offered)) {
      throw new OpcuaFault(
        `${url} listed weaker security in the open than it really offers. Check what stands between it and the gateway`,
      );
    }
    return secured;
  }

  async #logIn(
    channel: Channel,
    endpoint: EndpointDescription,
    user: UserIdentityInfo,
  ): Promise<Session> {
    const { url, timeoutMs } = this.#config;
    const { client } = channel;
    // An old session's log-in is sent again, so only to the same server under the same protection.
    const server = `${url} ${securityText(endpoint)} ${endpoint.serverCertificate?.toString('base64')}`;
    for (const [old, itsServer] of abandoned) {
      if (itsServer !== server) continue;
      await channel
        .call(this.#handshakeMs, () => client.reactivateSession(old))
        .then(() => endSession(channel, old, this.#handshakeMs))
        // It has timed out, or the server has restarted.

        .catch(() => {});
      if (channel.fault) throw channel.fault;
      abandoned.delete(old);
    }
    const session = await channel.call(this.#handshakeMs, () => client.createSession(user));
    return new Session(
      channel,
      session,
      { url, timeoutMs, security: securityText(endpoint) },
      () => {
        abandoned.set(session, server);
        setTimeout(
          () => abandoned.delete(session),
          Math.min(session.timeout, MAX_REMEMBERED_MS),
        ).unref();
      },
    );
  }

  async #user(): Promise<UserIdentityInfo> {
    const { username, password, userCertificate, userKey } = this.#config;
    if (username !== undefined && password !== undefined) {
      return { type: UserTokenType.UserName, userName: username, password };
    }
    if (userCertificate === undefined || userKey === undefined)
      return { type: UserTokenType.Anonymous };
    const folder = this.#place.configFolder;
    const pair = await readKeyPair(resolve(folder, userCertificate), resolve(folder, userKey));
    return {
      type: UserTokenType.Certificate,
      certificateData: pair.certificate.raw,
      keyOperations: keyOperationsFromPrivateKey(pair.privateKey),
    };
  }

  #explain(fault: OpcuaFault, identity: Identity): OpcuaFault {
    const { url, username, userCertificate } = this.#config;
    const { status = '' } = fault;
    if (LOG_IN_REFUSED.test(status)) {
      const remedy = userCertificate
        ? 'Have the server accept userCertificate'
        : `${username ? 'Check' : 'Set'} username and password`;
      return new LogInRefused(`${url} refused the log-in (${status}). ${remedy}`, status);
    }
    if (status === 'BadTooManySessions') {
      return new OpcuaFault(
        `${url} has no session free (${status}). Close another client, or raise the server's limit`,
        status,
      );
    }
    return CERTIFICATE_REFUSED.test(status) ? this.#certificateRefused(identity, status) : fault;
  }

  #certificateRefused({ certificate, publicPath }: Identity, sign: string): OpcuaFault {
    return new OpcuaFault(
      `${this.#config.url} seems not to trust the gateway's certificate (${sign}). On the server, ` +
        `trust ${publicPath} (${fingerprintText(certificate)}, SHA-1 ${certificate.fingerprint})`,
    );
  }
}
