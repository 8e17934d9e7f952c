import { X509Certificate } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { join } from 'node:path';
import { OPCUACertificateManager } from 'node-opcua-certificate-manager';
import { MessageSecurityMode, SecurityPolicy, UserTokenType } from 'node-opcua-client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { loadIdentity } from '../../../src/sources/opcua/identity.js';
import { writeCertificate } from './certificates.js';
import { faultyLink } from './faulty-link.js';
import { startServer, type TestServer } from './test-server.js';
import { folder, openSource, place, scanUntil, tagsNamed, trustServer } from './test-source.js';

const PASSWORD = 'correct horse ✓';
const tags = tagsNamed('a');
const options = {
  values: { a: 1 },
  userManager: { isValidUser: (name, password) => name === 'ops' && password === PASSWORD },
};
let plant: TestServer;

beforeAll(async () => {
  plant = await startServer(options);
  await trustServer(plant.port);
});
afterAll(() => plant.stop());

async function otherServer(more) {
  const server = await startServer({ ...options, ...more });
  onTestFinished(() => server.stop());
  return server;
}

const sessionsOf = ({ server }) => Object.values(server.engine._sessions);
const securityOf = (server) =>
  sessionsOf(server).map(({ channel }) => [channel.securityPolicy, channel.securityMode]);
const faultOf = async (port, written = {}) =>
  (await openSource(port, { tags, ...written }).scan()).fault;

describe('choosing security', () => {
  test.each([
    [undefined, SecurityPolicy.Aes256_Sha256_RsaPss],
    ['Aes128_Sha256_RsaOaep', SecurityPolicy.Aes128_Sha256_RsaOaep],
    ['Basic256Sha256', SecurityPolicy.Basic256Sha256],
  ])('security %s encrypts with %s', async (security, policy) => {
    expect((await openSource(plant.port, { tags, security }).scan()).values).toEqual([1]);
    expect(securityOf(plant)).toEqual([[policy, MessageSecurityMode.SignAndEncrypt]]);
  });

  test('a server with no current policy is never read unless security is none', async () => {
    const old = await otherServer({
      securityPolicies: [SecurityPolicy.None, SecurityPolicy.Basic256],
    });
    expect(await faultOf(old.port)).toMatch(
      /no current security policy, only none, Basic256.*set security: none/,
    );
    expect(await faultOf(old.port, { security: 'Basic256Sha256' })).toMatch(
      /does not offer security Basic256Sha256; it offers none/,
    );
    expect(old.server.engine.cumulatedSessionCount).toBe(0);
    expect(await faultOf(old.port, { security: 'none' })).toBeUndefined();
  });

  test('an open list of endpoints that lacks the strongest is caught', async () => {
    const link = await faultyLink(plant.port);
    await trustServer(link.port);
    const discovery = link.connections + 1;
    link.toClient = (bytes) =>
      link.connections === discovery
        ? Buffer.from(bytes.toString('latin1').replaceAll('RsaPss', 'Unsure'), 'latin1')
        : bytes;
    expect(await faultOf(link.port)).toMatch(/listed weaker security/);
  });

  test('only the configured address is dialled, whatever the server calls itself', async () => {
    const link = await faultyLink(plant.port);
    await trustServer(link.port);
    const { endpointUrl } = plant.server.endpoints[0].endpointDescriptions()[0];
    expect(endpointUrl).not.toContain(String(link.port));
    const source = openSource(link.port, { tags });
    await scanUntil(source, { values: [1] });
    link.state = 'down';
    link.cut();
    for (let scan = 0; scan < 3; scan++) expect((await source.scan()).values).toEqual([null]);
    link.state = 'up';
    await scanUntil(source, { values: [1] });
  });
});

describe("the server's certificate", () => {
  test('an unknown one is refused with its fingerprint, until it is trusted', async () => {
    const link = await faultyLink(plant.port);
    const sessionsBefore = plant.server.engine.cumulatedSessionCount;
    const source = openSource(link.port, { tags, username: 'ops', password: PASSWORD });
    const { fault } = await source.scan();
    expect(plant.server.engine.cumulatedSessionCount).toBe(sessionsBefore);
    const certificate = await trustServer(link.port);
    expect(fault).toContain(`is not trusted (SHA-256 ${certificate.fingerprint256})`);
    expect(fault).toMatch(/run: trimtab trust dcs$/);
    expect((await source.scan()).values).toEqual([1]);
  });

  test.each([
    [
      'expired',
      { notAfter: new Date('2021-01-01') },
      /expired on 2021-01-01.*SHA-256 .*Renew it/,
      'dates',
      'uri',
    ],
    [
      'early',
      { notBefore: new Date('2048-01-01') },
      /not valid until 2048-01-01.*SHA-256 .*clocks/,
      'dates',
      'uri',
    ],
    [
      'mismatched',
      { applicationUri: 'urn:else' },
      /is for "urn:else", and the server is "urn:trimtab:simulator".*SHA-256/,
      'uri',
      'dates',
    ],
  ])('one that is %s is refused, though trusted', async (name, flaw, message, kind, otherKind) => {
    const link = await faultyLink(plant.port);
    await trustServer(link.port);
    link.serverPort = (await otherServer(await writeCertificate(folder, name, flaw))).port;
    expect(await faultOf(link.port, { ignoreCertificateFaults: [kind] })).toMatch(
      /has changed, and the new one is not trusted/,
    );
    await trustServer(link.port);
    expect(await faultOf(link.port)).toMatch(message);
    expect(await faultOf(link.port, { ignoreCertificateFaults: [otherKind] })).toMatch(message);
    expect(await faultOf(link.port, { ignoreCertificateFaults: [kind] })).toBeUndefined();
  });

  test('a server that shows a trusted certificate without holding its key is not read', async () => {
    const link = await faultyLink(plant.port);
    await trustServer(link.port);
    const other = await otherServer(await writeCertificate(folder, 'other'));
    link.toClient = (bytes) => {
      link.serverPort = other.port;
      return bytes;
    };
    expect(await faultOf(link.port)).toBeDefined();
    expect(other.server.engine.cumulatedSessionCount).toBe(0);
  });
});

describe("the gateway's certificate", () => {
  test('it and its URI outlive a change of host and gateway name', async () => {
    const presented = async (context) => {
      const source = openSource(plant.port, { tags }, context);
      await source.scan();
      const [{ clientDescription, channel }] = sessionsOf(plant);
      const seen = [
        clientDescription.applicationUri,
        new X509Certificate(channel.clientCertificate).fingerprint256,
      ];
      await source.close();
      return seen;
    };
    const before = await presented({});
    const renamed = vi.spyOn(os, 'hostname').mockReturnValue('renamed');
    syncBuiltinESMExports();
    onTestFinished(() => {
      renamed.mockRestore();
      syncBuiltinESMExports();
    });
    expect(await presented({ gateway: 'plant-b' })).toEqual(before);
    expect(before[0]).toBe('urn:trimtab:plant-a');
  });

  test('sources that start together share one, whose key only the owner reads', async () => {
    const dataFolder = join(folder, 'together');
    const [first, second] = await Promise.all([
      loadIdentity(dataFolder, '一号/=,'),
      loadIdentity(dataFolder, '一号/=,'),
    ]);
    expect(first.certificate.raw).toEqual(second.certificate.raw);
    expect(readFileSync(first.publicPath)).toEqual(first.certificate.raw);
    const path = join(dataFolder, 'opcua', 'client.pem');
    expect(statSync(path).mode & 0o077).toBe(0);
    writeFileSync(path, 'damaged');
    await expect(loadIdentity(dataFolder, 'a')).rejects.toThrow(
      `Cannot read a certificate from ${path}`,
    );
  });

  test('a server that does not know it gets the file to import, and is read once it does', async () => {
    const manager = new OPCUACertificateManager({
      rootFolder: join(folder, 'strict'),
      disableFileWatchers: true,
    });
    const strict = await otherServer({ serverCertificateManager: manager });
    await trustServer(strict.port);
    const { certificate, publicPath } = await loadIdentity(place.dataFolder, place.gateway);
    const source = openSource(strict.port, { tags });
    expect((await source.scan()).fault).toContain(
      `trust ${publicPath} (SHA-256 ${certificate.fingerprint256}`,
    );
    await manager.trustCertificate(readFileSync(publicPath));
    await scanUntil(source, { values: [1] });
  });
});

describe('logging in', () => {
  test('by user name, with the password nowhere on the wire', async () => {
    const link = await faultyLink(plant.port);
    await trustServer(link.port);
    const sent = [];
    link.toServer = (bytes) => sent.push(bytes) && bytes;
    expect(await faultOf(link.port, { username: 'ops', password: PASSWORD })).toBeUndefined();
    expect(sessionsOf(plant).at(-1).userIdentityToken.userName).toBe('ops');
    expect(Buffer.concat(sent).includes(PASSWORD)).toBe(false);
  });

  test('a wrong password is not shown, and not tried again for a minute', async () => {
    const link = await faultyLink(plant.port);
    await trustServer(link.port);
    let nowMs = 0;
    const source = openSource(
      link.port,
      { tags, username: 'ops', password: 'hunter2' },
      { elapsedMs: () => nowMs },
    );
    const { fault } = await source.scan();
    expect(fault).toMatch(
      /refused the log-in \(BadUserAccessDenied\)\. Check username and password$/,
    );
    expect(fault).not.toContain('hunter2');
    const { connections } = link;
    nowMs = 59_000;
    expect((await source.scan()).fault).toBe(fault);
    expect(link.connections).toBe(connections);
    nowMs = 60_000;
    await source.scan();
    expect(link.connections).toBeGreaterThan(connections);
  });

  test('by certificate, from files beside the configuration', async () => {
    await writeCertificate(folder, 'engineer');
    expect(
      await faultOf(plant.port, { userCertificate: 'engineer.pem', userKey: 'engineer.key' }),
    ).toBeUndefined();
    expect(
      new X509Certificate(sessionsOf(plant).at(-1).userIdentityToken.certificateData).subject,
    ).toBe('CN=engineer');
    expect(
      await faultOf(plant.port, { userCertificate: 'engineer.pem', userKey: 'absent.key' }),
    ).toMatch(/absent\.key \(ENOENT\)/);
    expect(
      await faultOf(plant.port, {
        userCertificate: 'engineer.pem',
        userKey: 'data/opcua/client.pem',
      }),
    ).toMatch(/is not that of the certificate/);
  });

  test('a server that only signs is read, but is sent no password in clear', async () => {
    const signing = await otherServer({
      securityModes: [MessageSecurityMode.Sign],
      allowAnonymous: false,
    });
    await trustServer(signing.port);
    const user = { username: 'ops', password: PASSWORD };
    expect(await faultOf(signing.port)).toMatch(
      /does not take this log-in \(anonymous\); it takes: username and password/,
    );
    expect(await faultOf(signing.port, user)).toBeUndefined();
    expect(securityOf(signing)).toEqual([
      [SecurityPolicy.Aes256_Sha256_RsaPss, MessageSecurityMode.Sign],
    ]);
    for (const { userIdentityTokens } of signing.server.endpoints[0].endpointDescriptions()) {
      for (const token of userIdentityTokens) {
        if (token.tokenType === UserTokenType.UserName)
          token.securityPolicyUri = SecurityPolicy.None;
      }
    }
    expect(await faultOf(signing.port, user)).toMatch(
      /asks for the password unencrypted, so it was not sent/,
    );
  });
});
