import { randomUUID, X509Certificate } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { EndpointDescription } from 'node-opcua-client';
import { exploreCertificate, split_der } from 'node-opcua-crypto';
import type { OpcuaSourceConfig } from '../../config/opcua-schema.js';
import { OpcuaFault, printable } from './fault.js';
import { causeOf } from './identity.js';

/** The certificates accepted for one host and port. Read afresh each time, for `trust` to work live. */
export class TrustedCertificates {
  readonly path: string;

  constructor(dataFolder: string, url: string) {
    const name = encodeURIComponent(new URL(url).host.toLowerCase().replaceAll(':', '_'));
    this.path = join(dataFolder, 'opcua', 'trusted', `${name}.pem`);
  }

  async read(): Promise<X509Certificate[]> {
    try {
      const blocks = (await readFile(this.path, 'latin1')).match(
        /-----BEGIN[^-]+-----[^-]+-----END[^-]+-----/g,
      );
      return (blocks ?? []).map((block) => new X509Certificate(block));
    } catch (error) {
      if (causeOf(error) === 'ENOENT') return [];
      throw new OpcuaFault(`Cannot read ${this.path} (${causeOf(error)}). Mend or delete it`);
    }
  }

  async write(certificates: readonly X509Certificate[]): Promise<void> {
    const draft = `${this.path}.${randomUUID()}`;
    try {
      await mkdir(dirname(this.path), { recursive: true });
      await writeFile(draft, certificates.join(''), { flush: true });
      await rename(draft, this.path);
    } catch (error) {
      throw new OpcuaFault(
        `Cannot write ${this.path} (${causeOf(error)}). Run this as the user that runs the daemon`,
      );
    }
  }
}

/** The server's own certificate, without the issuers that may follow it. */
export function serverCertificateOf(endpoint: EndpointDescription, url: string): X509Certificate {
  try {
    return new X509Certificate(split_der(endpoint.serverCertificate)[0]);
  } catch {
    throw new OpcuaFault(
      `${url} offers security without a readable certificate. Give the server one`,
    );
  }
}

export function isAmong(
  certificates: readonly X509Certificate[],
  wanted: X509Certificate,
): boolean {
  return certificates.some((certificate) => certificate.raw.equals(wanted.raw));
}

export function fingerprintText(certificate: X509Certificate): string {
  return `SHA-256 ${certificate.fingerprint256}`;
}

/** Why a certificate is unknown, or undefined for one that was accepted. */
export function trustFault(
  trusted: readonly X509Certificate[],
  certificate: X509Certificate,
  url: string,
  source: string,
): string | undefined {
  if (isAmong(trusted, certificate)) return undefined;
  const cause =
    trusted.length > 0 ? 'has changed, and the new one is not trusted' : 'is not trusted';
  return (
    `The certificate of ${url} ${cause} (${fingerprintText(certificate)}). ` +
    `Compare it with the server's own, then run: trimtab trust ${source}`
  );
}

/** What is wrong with a certificate, trusted or not. Its host names are moot: it is pinned. */
export function certificateFault(
  endpoint: EndpointDescription,
  { url, ignoreCertificateFaults = [] }: OpcuaSourceConfig,
): string | undefined {
  const certificate = serverCertificateOf(endpoint, url);
  const { validity, extensions } = exploreCertificate(certificate.raw).tbsCertificate;
  const fault = (kind: 'dates' | 'uri', cause: string, remedy: string): string | undefined =>
    ignoreCertificateFaults.includes(kind)
      ? undefined
      : `The certificate of ${url} ${cause} (${fingerprintText(certificate)}). ` +
        `${remedy}, or set ignoreCertificateFaults: [${kind}]`;
  const faults: (string | undefined)[] = [];
  if (Date.now() > validity.notAfter.getTime()) {
    faults.push(
      fault('dates', `expired on ${validity.notAfter.toISOString()}`, 'Renew it on the server'),
    );
  }
  if (Date.now() < validity.notBefore.getTime()) {
    const cause = `is not valid until ${validity.notBefore.toISOString()}`;
    faults.push(fault('dates', cause, 'Check the clocks of the gateway and the server'));
  }
  const uris: readonly string[] = extensions?.subjectAltName?.uniformResourceIdentifier ?? [];
  const claimed = endpoint.server.applicationUri ?? '';
  if (!uris.includes(claimed)) {
    const cause = `does not match the server: it is for "${printable(uris[0])}", and the server is "${printable(claimed)}"`;
    faults.push(fault('uri', cause, 'Renew it on the server'));
  }
  return faults.find((text) => text !== undefined);
}
