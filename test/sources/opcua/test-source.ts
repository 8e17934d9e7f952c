import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pino } from 'pino';
import { afterAll, expect, onTestFinished, vi } from 'vitest';
import { opcuaSourceSchema } from '../../../src/config/opcua-schema.js';
import { Connector } from '../../../src/sources/opcua/connector.js';
import { createOpcuaSource } from '../../../src/sources/opcua/opcua-source.js';
import {
  serverCertificateOf,
  TrustedCertificates,
} from '../../../src/sources/opcua/server-trust.js';

/** One for each test file, since making a key takes a while. */
export const folder = mkdtempSync(join(tmpdir(), 'trimtab-opcua-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

export const place = {
  name: 'dcs',
  gateway: 'plant-a',
  dataFolder: join(folder, 'data'),
  configFolder: folder,
};

export const urlOf = (port) => `opc.tcp://127.0.0.1:${port}`;

/** Tags named after the string ids of their nodes in the test server's namespace. */
export const tagsNamed = (...names) =>
  Object.fromEntries(names.map((name) => [name, { address: `nsu=urn:plant;s=${name}` }]));

/** A source that is closed after the test. Its clock skips the pause that follows a fault. */
export function openSource(port, written, context = {}) {
  let skippedMs = 0;
  const config = opcuaSourceSchema.parse({
    url: urlOf(port),
    timeout: '20s',
    every: '50ms',
    ...written,
  });
  const source = createOpcuaSource(config, {
    ...place,
    log: pino({ level: 'silent' }),
    elapsedMs: () => performance.now() + skippedMs,
    ...context,
  });
  onTestFinished(() => source.close());
  return {
    close: () => source.close(),
    async scan() {
      const scan = await source.scan();
      if (scan.fault) skippedMs += 60_000;
      return scan;
    },
  };
}

export const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 20 });

export function scanUntil(source, expected) {
  return eventually(async () => {
    const scan = await source.scan();
    expect(scan).toMatchObject(expected);
    return scan;
  });
}

export async function trustServer(port, dataFolder = place.dataFolder) {
  const config = opcuaSourceSchema.parse({ url: urlOf(port) });
  const connector = new Connector(config, { ...place, dataFolder });
  const { endpoint } = await connector.discover();
  await connector.close();
  const certificate = serverCertificateOf(endpoint, config.url);
  await new TrustedCertificates(dataFolder, config.url).write([certificate]);
  return certificate;
}
