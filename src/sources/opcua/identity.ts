import { createPrivateKey, randomUUID, X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { link, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import {
  CertificatePurpose,
  createSelfSignedCertificate,
  generatePrivateKey,
  type PrivateKey,
  privateKeyToPEM,
} from 'node-opcua-crypto';
import { OpcuaFault } from './fault.js';

// Fixed, because the gateway's clock or a PLC's may be years wrong when the certificate is made.
const VALID_FROM = new Date('2000-01-01T00:00:00Z');
const VALID_TO = new Date('2049-12-31T00:00:00Z');

export interface KeyPair {
  readonly certificate: X509Certificate;
  readonly privateKey: PrivateKey;
}

/** Who the gateway is to servers. Its application URI is the one in the certificate. */
export interface Identity extends KeyPair {
  /** The certificate alone, in the form that servers import. */
  readonly publicPath: string;
}

/** Reads the gateway's certificate, which is made once and then outlives any change of name. */
export async function loadIdentity(dataFolder: string, gateway: string): Promise<Identity> {
  const folder = join(dataFolder, 'opcua');
  const path = join(folder, 'client.pem');
  const publicPath = join(folder, 'client.der');
  try {
    await mkdir(folder, { recursive: true });
    if (!existsSync(path)) await createOnce(path, await selfSignedPem(gateway));
    const pair = await readKeyPair(path, path);
    const exported = existsSync(publicPath) ? await readFile(publicPath) : undefined;
    if (!exported?.equals(pair.certificate.raw)) await writeFile(publicPath, pair.certificate.raw);
    return { ...pair, publicPath };
  } catch (error) {
    if (error instanceof OpcuaFault) throw error;
    throw new OpcuaFault(
      `Cannot keep the OPC UA certificate in ${folder} (${causeOf(error)}). ` +
        'The folder must be writable by the user that runs the daemon',
    );
  }
}

export async function readKeyPair(certificatePath: string, keyPath: string): Promise<KeyPair> {
  const certificate = await parseFile(
    certificatePath,
    'a certificate',
    (bytes) => new X509Certificate(bytes),
  );
  const key = await parseFile(keyPath, 'a PEM private key with no passphrase', createPrivateKey);
  if (!certificate.checkPrivateKey(key)) {
    throw new OpcuaFault(
      `The key in ${keyPath} is not that of the certificate in ${certificatePath}`,
    );
  }
  return { certificate, privateKey: { hidden: key } };
}

async function parseFile<T>(path: string, what: string, parse: (bytes: Buffer) => T): Promise<T> {
  try {
    return parse(await readFile(path));
  } catch (error) {
    throw new OpcuaFault(`Cannot read ${what} from ${path} (${causeOf(error)})`);
  }
}

export function causeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? String(error);
}

async function selfSignedPem(gateway: string): Promise<string> {
  const privateKey = await generatePrivateKey(2048);
  const { cert } = await createSelfSignedCertificate({
    privateKey,
    subject: `CN=Trimtab ${gateway.replace(/[^\w.-]+/g, '_').slice(0, 50)}`,
    applicationUri: `urn:trimtab:${encodeURIComponent(gateway)}`,
    dns: [hostname()],
    notBefore: VALID_FROM,
    notAfter: VALID_TO,
    purpose: CertificatePurpose.ForApplication,
  });
  return `${cert.trim()}\n${(await privateKeyToPEM(privateKey)).privPem.trim()}\n`;
}

/** The file appears whole or not at all, and of several makers the first wins. */
async function createOnce(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomUUID()}`;
  try {
    await writeFile(draft, text, { mode: 0o600, flush: true });
    await link(draft, path);
  } catch (error) {
    if (causeOf(error) !== 'EEXIST') throw error;
  } finally {
    await rm(draft, { force: true });
  }
}
