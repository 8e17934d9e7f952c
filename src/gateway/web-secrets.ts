import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Logger } from 'pino';
import type { Config } from '../config/load-config.js';
import { UserError } from '../user-error.js';
import type { Certificate } from '../web/server.js';

const SECRET_BYTES = 32;

/** What signs the page's sessions. It is made once, and kept in the data folder. */
export function sessionSecret(dataFolder: string, log: Logger): Buffer {
  const path = join(dataFolder, 'web.secret');
  const fresh = randomBytes(SECRET_BYTES);
  try {
    const kept = existsSync(path) ? readFileSync(path) : undefined;
    if (kept?.length === SECRET_BYTES) return kept;
    writeFileSync(path, fresh, { mode: 0o600 });
  } catch (error) {
    log.warn(`Log-ins to the page will not outlast a restart: ${(error as Error).message}`);
  }
  return fresh;
}

/** Throws if `web.tls` names files that cannot be read, or that do not belong together. */
export async function readWebCertificate(config: Config): Promise<Certificate | undefined> {
  const { web, path, configFolder } = config;
  if (web === false || !web.tls) return undefined;
  const read = (file: string): string => readFileSync(resolve(configFolder, file), 'utf8');
  try {
    const certificate = { cert: read(web.tls.cert), key: read(web.tls.key) };
    if (!certificate.cert || !certificate.key) throw new Error('a file is empty');
    (await import('node:tls')).createSecureContext(certificate);
    return certificate;
  } catch (error) {
    throw new UserError(
      `${path}: web.tls: needs a certificate and its key in PEM, with no passphrase: ${(error as Error).message}`,
    );
  }
}
