import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import { resolve } from 'node:path';
import type { MqttConfig } from '../config/mqtt-schema.js';
import { UserError } from '../user-error.js';

/** Where a broker is, and how to log in. */
export interface Broker {
  /** Without credentials. */
  readonly url: string;
  readonly username: string | undefined;
  readonly password: string | undefined;
  readonly version: MqttConfig['version'];
  readonly keepaliveMs: number;
  readonly maxMessageBytes: number;
  /** Starts a connection, and calls `onReady` once MQTT may be spoken on it. */
  dial(onReady: () => void): Socket;
}

/** Throws a UserError if a certificate file is unusable. */
export async function resolveBroker(
  writtenUrl: string,
  mqtt: MqttConfig,
  configFolder: string,
): Promise<Broker> {
  const url = new URL(writtenUrl);
  const isSecure = url.protocol === 'mqtts:';
  const host = url.hostname.replace(/^\[|\]$/g, '');
  const port = Number(url.port || (isSecure ? 8883 : 1883));
  return {
    url: `${url.protocol}//${url.hostname}:${port}`,
    username: mqtt.username ?? (decodeURIComponent(url.username) || undefined),
    password: mqtt.password ?? (decodeURIComponent(url.password) || undefined),
    version: mqtt.version,
    keepaliveMs: mqtt.keepalive,
    maxMessageBytes: mqtt.maxMessageSize ?? Infinity,
    dial: isSecure
      ? await secureDialler(host, port, mqtt.tls ?? {}, configFolder)
      : (onReady) => connect({ host, port }, onReady),
  };
}

async function secureDialler(
  host: string,
  port: number,
  settings: NonNullable<MqttConfig['tls']>,
  configFolder: string,
): Promise<Broker['dial']> {
  const tls = await import('node:tls');
  const readPem = (key: 'ca' | 'cert' | 'key'): Buffer | undefined => {
    if (settings[key] === undefined) return undefined;
    // A key may have been pasted where its path belongs, and must then not be repeated.
    if (settings[key].includes('-----BEGIN')) {
      throw new UserError(`mqtt.tls.${key} must be the path of a file, not its content.`);
    }
    const path = resolve(configFolder, settings[key]);
    try {
      const pem = readFileSync(path);
      if (pem.includes('-----BEGIN')) return pem;
    } catch (error) {
      throw new UserError(`mqtt.tls.${key}: ${(error as Error).message}. Check the path.`);
    }
    throw new UserError(`mqtt.tls.${key}: ${path} is not PEM. Convert it with openssl.`);
  };
  const readContext = (): ReturnType<typeof tls.createSecureContext> => {
    const files = { ca: readPem('ca'), cert: readPem('cert'), key: readPem('key') };
    try {
      return tls.createSecureContext({ ...files, passphrase: settings.passphrase });
    } catch (error) {
      throw new UserError(
        `mqtt.tls: ${(error as Error).message}. Check that \`key\` belongs to \`cert\`, and that ` +
          '`passphrase` opens it.',
      );
    }
  };
  readContext();
  const servername = settings.serverName ?? (isIP(host) ? undefined : host);
  // Read again each time, so that a renewed certificate needs no restart.
  return (onReady) =>
    tls.connect({ host, port, servername, secureContext: readContext() }, onReady);
}
