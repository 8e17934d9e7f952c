import type { X509Certificate } from 'node:crypto';
import { createInterface } from 'node:readline/promises';
import { loadConfig } from '../config/load-config.js';
import { Connector } from '../sources/opcua/connector.js';
import { securityText } from '../sources/opcua/endpoints.js';
import { printable } from '../sources/opcua/fault.js';
import {
  certificateFault,
  isAmong,
  serverCertificateOf,
  TrustedCertificates,
} from '../sources/opcua/server-trust.js';
import { UserError } from '../user-error.js';
import { opcuaTarget } from './opcua-target.js';

export interface TrustOptions {
  readonly config: string;
  /** Accept only a certificate with this SHA-256 or SHA-1 fingerprint. */
  readonly fingerprint?: string;
  /** Accept whatever the server shows. */
  readonly yes?: boolean;
  /** Go on trusting the certificates accepted before, as a redundant pair needs. */
  readonly keep?: boolean;
}

/** Shows an OPC UA server's certificate, and accepts it. */
export async function trust(sourceName: string | undefined, options: TrustOptions): Promise<void> {
  const { source, place } = opcuaTarget(await loadConfig(options.config), sourceName);
  if (source.security === 'none') {
    throw new UserError(
      `${place.name} has security: none, so no certificate is checked. Remove that line, then run this again`,
    );
  }
  const connector = new Connector(source, place);
  const { endpoint, identity } = await connector.discover().finally(() => connector.close());
  const certificate = serverCertificateOf(endpoint, source.url);
  print(
    `Server ${source.url}`,
    `  Name      ${printable(endpoint.server.applicationName.text)} (${printable(endpoint.server.applicationUri)})`,
    `  Security  ${securityText(endpoint)}`,
    ...certificateLines(certificate),
    `This gateway, which the server must trust in turn`,
    `  File      ${identity.publicPath}`,
    ...certificateLines(identity.certificate),
  );
  const flaw = certificateFault(endpoint, source);
  if (flaw) print(`Trust alone will not be enough. ${flaw}`);

  const store = new TrustedCertificates(place.dataFolder, source.url);
  const earlier = await store.read();
  if (options.fingerprint !== undefined) checkFingerprint(certificate, options.fingerprint);
  if (isAmong(earlier, certificate)) return print('The server is already trusted.');
  if (earlier.length > 0) print(`This is NOT the certificate accepted before, in ${store.path}.`);
  if (options.fingerprint === undefined && !options.yes && !(await confirmed())) {
    throw new UserError(
      'Nothing was trusted. Compare the fingerprint with the one shown on the server, then run ' +
        `this again with --fingerprint ${certificate.fingerprint256}`,
    );
  }
  await store.write(options.keep ? [...earlier, certificate] : [certificate]);
  print('The server is now trusted. A running daemon connects within a few seconds.');
}

function print(...lines: string[]): void {
  process.stdout.write(`${lines.join('\n')}\n`);
}

function certificateLines(certificate: X509Certificate): string[] {
  return [
    `  Subject   ${printable(certificate.subject)}`,
    `  Valid     ${certificate.validFrom} to ${certificate.validTo}`,
    `  SHA-256   ${certificate.fingerprint256}`,
    `  SHA-1     ${certificate.fingerprint}`,
  ];
}

/** Servers' own tools mostly show SHA-1, in either case and with any separator. */
function checkFingerprint(certificate: X509Certificate, given: string): void {
  const digits = (text: string): string => text.replace(/[\s:-]/g, '').toUpperCase();
  if ([certificate.fingerprint256, certificate.fingerprint].map(digits).includes(digits(given)))
    return;
  throw new UserError(
    "--fingerprint is not that of the server's certificate, so nothing was trusted. Check that " +
      'it is whole, and that the url leads to the server you mean',
  );
}

async function confirmed(): Promise<boolean> {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal
    .question('Does the server show the same fingerprint? Trust it [y/N] ')
    .catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
