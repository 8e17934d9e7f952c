import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import { Connector } from '../../src/sources/opcua/connector.js';
import { operationLimits } from '../../src/sources/opcua/server-status.js';
import { browseTags } from '../../src/sources/opcua/tag-browser.js';
import { writeCertificate } from '../sources/opcua/certificates.js';
import {
  eventually,
  folder,
  openSource,
  place,
  scanUntil,
  tagsNamed,
  trustServer,
  urlOf,
} from '../sources/opcua/test-source.js';

const POLICIES = {
  Basic256Sha256: 'Basic256Sha256',
  Aes128_Sha256_RsaOaep: 'Aes128Sha256RsaOaep',
  Aes256_Sha256_RsaPss: 'Aes256Sha256RsaPss',
};
const password = 'correct horse';
const own = await writeCertificate(folder, 'peer', { applicationUri: 'urn:peer' });
const engineer = await writeCertificate(folder, 'engineer');
const stranger = await writeCertificate(folder, 'stranger');
const logInAs = ({ certificateFile, privateKeyFile }) => ({
  userCertificate: certificateFile,
  userKey: privateKeyFile,
});

/** Runs asyncua for the tests around it. */
function asyncua(policies, anonymous) {
  const peer = { port: 0, process: undefined };
  beforeAll(async () => {
    const settings = JSON.stringify({
      ...own,
      userCertificate: engineer.certificateFile,
      password,
      policies,
      anonymous,
    });
    peer.process = spawn(
      process.env.TRIMTAB_PYTHON ?? 'python3',
      [join(import.meta.dirname, 'opcua_server.py'), settings],
      {
        stdio: ['pipe', 'pipe', 'inherit'],
      },
    );
    const ended = once(peer.process, 'exit').then(() => ['ended']);
    peer.port = Number(String((await Promise.race([once(peer.process.stdout, 'data'), ended]))[0]));
    if (!peer.port)
      throw new Error('asyncua did not start. Set TRIMTAB_PYTHON to a Python that has it');
    await trustServer(peer.port);
  });
  afterAll(() => {
    peer.process.kill('SIGKILL');
  });
  return peer;
}

describe.each(['SignAndEncrypt', 'Sign'])('asyncua with %s, and no anonymous user', (mode) => {
  const peer = asyncua(
    Object.values(POLICIES).map((policy) => `${policy}_${mode}`),
    false,
  );
  const scan = (written) => openSource(peer.port, { tags: tagsNamed('o2'), ...written }).scan();

  describe.each(Object.keys(POLICIES))('%s', (security) => {
    test.each([
      ['user name', { username: 'ops', password }],
      ['certificate', logInAs(engineer)],
    ])('logs in by %s', async (_, user) => {
      const { fault, values } = await scan({ security, ...user });
      expect([fault, values]).toEqual([undefined, [3.7]]);
    });
  });

  test.each([
    ['a wrong password', { username: 'ops', password: 'wrong' }],
    ['an unknown certificate', logInAs(stranger)],
    ['no log-in', {}],
  ])('says that it refuses %s', async (_, user) => {
    expect((await scan(user)).fault).toMatch(/refused the log-in/);
  });

  test('says that security: none is not on offer', async () => {
    expect((await scan({ security: 'none' })).fault).toMatch(
      /does not offer security none; it offers Basic256Sha256/,
    );
  });
});

describe('asyncua, open to all', () => {
  const peer = asyncua(
    ['NoSecurity', ...Object.values(POLICIES).map((policy) => `${policy}_SignAndEncrypt`)],
    true,
  );
  const tags = tagsNamed('o2', 'total', 'debt', 'running', 'grade', 'failed', 'absent', 'flow');
  let flow = 0;

  describe.each(['poll', 'subscribe'])('in %s mode', (mode) => {
    test.each(['none', ...Object.keys(POLICIES)])(
      'values are exact and follow changes, with security %s',
      async (security) => {
        const source = openSource(peer.port, { security, mode, tags });
        for (let change = 0; change < 3; change++) {
          peer.process.stdin.write(`${++flow}\n`);
          const scan = await scanUntil(source, {
            values: [3.7, 2n ** 63n + 1n, -5, true, '炉温', null, null, flow],
          });
          expect([...scan.quality.values()]).toEqual(['BadSensorFailure', 'BadNodeIdUnknown']);
          expect(Math.abs(scan.clockSkewMs)).toBeLessThan(60_000);
        }
      },
    );

    test('an array element is read', async () => {
      const zone = { address: 'nsu=urn:plant;s=zones', index: 1 };
      expect((await openSource(peer.port, { mode, tags: { zone } }).scan()).values).toEqual([2.5]);
    });

    test('a stopped process gives no values, and a continued one resumes', async () => {
      const source = openSource(peer.port, { mode, tags: tagsNamed('o2'), timeout: '500ms' });
      await scanUntil(source, { values: [3.7] });
      peer.process.kill('SIGSTOP');
      const frozen = await scanUntil(source, { values: [null] }).finally(() =>
        peer.process.kill('SIGCONT'),
      );
      expect(frozen.fault).toMatch(/did not answer in time/);
      await scanUntil(source, { values: [3.7] });
    });
  });

  test('a quiet subscription stays good on keep-alives alone', async () => {
    const source = openSource(peer.port, {
      mode: 'subscribe',
      tags: tagsNamed('o2'),
      timeout: '3s',
    });
    await scanUntil(source, { values: [3.7] });
    const endMs = performance.now() + 6000;
    const faults = new Set();
    await eventually(async () => {
      faults.add((await source.scan()).fault);
      expect(performance.now()).toBeGreaterThan(endMs);
    });
    expect([...faults]).toEqual([undefined]);
  });

  test('browsing finds the variables and the unit', async () => {
    const connector = new Connector(opcuaSourceSchema.parse({ url: urlOf(peer.port) }), place);
    const found = await browseTags(await connector.openSession(), operationLimits(undefined), {
      maxTags: 100,
    });
    await connector.close();
    expect(found.tags[0]).toMatchObject({
      name: 'Boiler.o2',
      address: 'nsu=urn:plant;s=o2',
      type: 'Float',
      unit: '%',
    });
    const names = [
      'o2',
      'total',
      'debt',
      'running',
      'grade',
      'zones[0]',
      'zones[1]',
      'failed',
      'flow',
    ];
    expect(found.tags.map((tag) => tag.name)).toEqual(names.map((name) => `Boiler.${name}`));
  });
});
