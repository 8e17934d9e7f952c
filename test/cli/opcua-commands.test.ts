import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DataType, StatusCodes, VariantArrayType } from 'node-opcua-client';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { browse } from '../../src/cli/browse.js';
import { trust } from '../../src/cli/trust.js';
import { loadConfig } from '../../src/config/load-config.js';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import { Connector } from '../../src/sources/opcua/connector.js';
import { operationLimits } from '../../src/sources/opcua/server-status.js';
import { browseTags } from '../../src/sources/opcua/tag-browser.js';
import { writeCertificate } from '../sources/opcua/certificates.js';
import { faultyLink } from '../sources/opcua/faulty-link.js';
import { startServer, type TestServer } from '../sources/opcua/test-server.js';
import { folder, openSource, place, tagsNamed, urlOf } from '../sources/opcua/test-source.js';

let plant: TestServer;
let twin: TestServer;

beforeAll(async () => {
  plant = await startServer({
    namespaces: ['urn:plant', 'urn:odd;100%'],
    values: { a: 1 },
    serverCapabilities: {
      maxBrowseContinuationPoints: 1,
      operationLimits: { maxNodesPerBrowse: 40, maxNodesPerRead: 500 },
    },
  });
  twin = await startServer({ values: { a: 2 }, ...(await writeCertificate(folder, 'twin')) });
  const namespace = plant.space.getNamespace('urn:plant');
  const { objects } = plant.space.rootFolder;
  const boiler = namespace.addObject({
    nodeId: 's=Boiler',
    browseName: 'Boiler',
    organizedBy: objects,
  });
  const add = (browseName, dataType, value, more = {}, home = namespace) =>
    home.addVariable({
      browseName,
      componentOf: boiler,
      dataType: DataType[dataType],
      value: { dataType, value },
      ...more,
    });
  namespace
    .addAnalogDataItem({
      nodeId: 's=Boiler.炉温',
      browseName: '炉温',
      description: 'Furnace, "rear"',
      componentOf: boiler,
      dataType: 'Float',
      engineeringUnits: { displayName: '°C' },
      engineeringUnitsRange: { low: 0, high: 1500 },
    })
    .setValueFromSource({ dataType: DataType.Float, value: 912.3 });
  add('=1+1', DataType.Int16, 2, { nodeId: 'i=7', description: '@SUM(A1)\u001b[2J' });
  add('101', DataType.Boolean, true, { nodeId: 's=a;b' }, plant.space.getNamespace('urn:odd;100%'));
  add('blob', DataType.ByteString, Buffer.from('a'));
  add('dead', DataType.Double, 0, { nodeId: 'i=8' }).setValueFromSource(
    { dataType: DataType.Null },
    StatusCodes.BadSensorFailure,
  );
  const pair = { dataType: DataType.Double, arrayType: VariantArrayType.Array, value: [5, 6] };
  add('pair', DataType.Double, 0, { nodeId: 'i=9', valueRank: 1, value: pair });
  add('pair[0]', DataType.Double, 7, { nodeId: 'i=10' });
  const loop = namespace.addFolder(objects, { browseName: 'Loop' });
  namespace
    .addFolder(loop, { browseName: 'Inner' })
    .addReference({ referenceType: 'Organizes', nodeId: loop });
  for (const name of ['East', 'West']) {
    const line = namespace.addFolder(objects, { browseName: name });
    for (let cell = 0; cell < 1010; cell++)
      add(`cell${cell}`, DataType.Double, cell, { componentOf: line });
  }
});
afterAll(() => Promise.all([plant.stop(), twin.stop()]));

function writeConfig(sources) {
  const config = join(folder, 'trimtab.yaml');
  writeFileSync(config, JSON.stringify({ gateway: 'plant-a', data: 'data', sources }));
  return config;
}

async function run(command, ...parts) {
  const shown = { stdout: '', stderr: '', error: '' };
  const spies = ['stdout', 'stderr'].map((stream) =>
    vi.spyOn(process[stream], 'write').mockImplementation((text) => {
      shown[stream] += text;
      return true;
    }),
  );
  await command(...parts).catch((error) => {
    shown.error = `${error.name}: ${error.message}`;
  });
  for (const spy of spies) spy.mockRestore();
  return shown;
}

describe('trust', () => {
  test('shows both certificates, accepts only the right fingerprint, and a running source follows', async () => {
    const { port } = await faultyLink(plant.port);
    const config = writeConfig({ dcs: { url: urlOf(port) } });
    const source = openSource(port, { tags: tagsNamed('a') });
    const shown = await run(trust, undefined, { config });
    const [sha256, sha1] = [/SHA-256 +(\S+)/, /SHA-1 +(\S+)/].map(
      (pattern) => pattern.exec(shown.stdout)[1],
    );
    expect(shown.stdout).toMatch(/Security +Aes256_Sha256_RsaPss.*client\.der/s);
    expect(shown.error).toMatch(`--fingerprint ${sha256}`);
    for (const fingerprint of ['', sha256.slice(0, 20)]) {
      expect((await run(trust, 'dcs', { config, fingerprint, yes: true })).error).toMatch(
        /^UserError: .*nothing was trusted/,
      );
    }
    expect((await source.scan()).fault).toContain(sha256);
    const fingerprint = sha1.replaceAll(':', '').toLowerCase();
    expect((await run(trust, 'dcs', { config, fingerprint })).stdout).toMatch(/now trusted/);
    expect((await source.scan()).values).toEqual([1]);
    expect(await run(trust, 'dcs', { config })).toMatchObject({
      stdout: expect.stringMatching(/already trusted/),
      error: '',
    });
  });

  test.each([
    [false, null],
    [true, 1],
  ])('a new certificate replaces the old one, unless that is kept (%s)', async (keep, value) => {
    const link = await faultyLink(plant.port);
    const config = writeConfig({ dcs: { url: urlOf(link.port) } });
    await run(trust, 'dcs', { config, yes: true });
    link.serverPort = twin.port;
    expect((await run(trust, 'dcs', { config, yes: true, keep })).stdout).toMatch(
      /NOT the certificate accepted before/,
    );
    expect((await openSource(link.port, { tags: tagsNamed('a') }).scan()).values).toEqual([2]);
    link.serverPort = plant.port;
    expect((await openSource(link.port, { tags: tagsNamed('a') }).scan()).values).toEqual([value]);
  });

  test('says which sources there are', async () => {
    const config = writeConfig({
      east: { url: urlOf(plant.port), security: 'none' },
      west: { url: urlOf(twin.port) },
    });
    expect((await run(trust, undefined, { config })).error).toMatch(
      /several OPC UA sources\. Name one of: east, west/,
    );
    expect((await run(trust, 'north', { config })).error).toMatch(/no OPC UA source called north/);
    expect((await run(trust, 'east', { config })).error).toMatch(/has security: none/);
  });
});

describe('browse', () => {
  const open = (more = {}) =>
    writeConfig({ dcs: { url: urlOf(plant.port), security: 'none', ...more } });
  const from = 'nsu=urn:plant;s=Boiler';

  test('lists a branch with units, as text that a spreadsheet will not run', async () => {
    expect(await run(browse, undefined, { config: open(), from })).toEqual({
      stdout: [
        'name,address,index,type,unit,description',
        '炉温,"nsu=urn:plant;s=Boiler.炉温",,Float,°C,"Furnace, ""rear"""',
        `'=1+1,"nsu=urn:plant;i=7",,Int16,,'@SUM(A1) [2J`,
        `'101,"nsu=urn:odd%3B100%25;s=a;b",,Boolean,,`,
        'dead,"nsu=urn:plant;i=8",,Double,,',
        'pair[0],"nsu=urn:plant;i=9",0,Double,,',
        'pair[1],"nsu=urn:plant;i=9",1,Double,,',
        'pair[0]_2,"nsu=urn:plant;i=10",,Double,,',
        '',
      ].join('\n'),
      stderr: 'Listed 7 tags. Left out 1 structures, long arrays or byte strings.\n',
      error: '',
    });
  });

  test('its list is a configuration as it stands, and every tag reads its own node', async () => {
    await run(browse, 'dcs', { config: open(), from, output: join(folder, 'boiler.csv') });
    const { tags } = (await loadConfig(open({ tags: 'boiler.csv' }))).sources.get('dcs');
    const written = Object.fromEntries(
      tags.map(({ name, address, index }) => [name, { address, index }]),
    );
    const { values } = await openSource(plant.port, { security: 'none', tags: written }).scan();
    expect(
      Object.fromEntries(Object.keys(written).map((name, slot) => [name, values[slot]])),
    ).toEqual({
      炉温: 912.3,
      '=1+1': 2,
      101: true,
      dead: null,
      'pair[0]': 5,
      'pair[1]': 6,
      'pair[0]_2': 7,
    });
    expect(tags.find((tag) => tag.name === '炉温').unit).toBe('°C');
  });

  test("walks long folders and loops within the server's limits, and leaves out the server's own nodes", async () => {
    const { stdout, stderr } = await run(browse, 'dcs', { config: open() });
    expect(stderr).toMatch(/Listed 2028 tags/);
    expect(stdout).toMatch(/^East\.cell1009,.*^West\.cell1009,/ms);
    expect(stdout).not.toMatch(/ServerStatus|EURange/);
    expect(plant.server.currentSessionCount).toBe(0);
  });

  test('stops at its limit', async () => {
    const connector = new Connector(
      opcuaSourceSchema.parse({ url: urlOf(plant.port), security: 'none' }),
      place,
    );
    const browsing = browseTags(await connector.openSession(), operationLimits(undefined), {
      maxTags: 1000,
    });
    await expect(browsing.finally(() => connector.close())).rejects.toThrow(
      /limit of 1000 tags.*--from/,
    );
  });

  test('a failure names its cause, and touches no file', async () => {
    const output = join(folder, 'new.csv');
    const errorOf = async (options, config = open()) =>
      (await run(browse, 'dcs', { config, output, ...options })).error;
    expect(await errorOf({ from: 'Boiler' })).toMatch(/^UserError: --from must be a node id/);
    expect(await errorOf({ from: 'nsu=urn:no;s=a' })).toMatch(
      /^UserError: .*lacks\. It has: .*urn:plant/,
    );
    expect(await errorOf({ from: 'nsu=urn:plant;s=no' })).toMatch(/^UserError: .*BadNodeIdUnknown/);
    expect(await errorOf({}, open({ security: undefined }))).toMatch(
      /^UserError: .*trimtab trust dcs/,
    );
    expect(existsSync(output)).toBe(false);
    writeFileSync(output, 'mine');
    expect(await errorOf({})).toMatch(/exists, and may hold your edits/);
    expect(readFileSync(output, 'utf8')).toBe('mine');
  });
});
