import { join } from 'node:path';
import { AttributeIds, DataType } from 'node-opcua-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import { serveOpcua } from '../../src/simulator/opcua-server.js';
import type { PlantServer } from '../../src/simulator/served-tags.js';
import { Channel } from '../../src/sources/opcua/channel.js';
import { loadIdentity } from '../../src/sources/opcua/identity.js';
import { folder, openSource, place, trustServer, urlOf } from '../sources/opcua/test-source.js';

const tags = {
  o2: { address: 'nsu=urn:dcs;s=Boiler.O2' },
  load: { address: 'ns=4;i=1001', scale: 0.1, offset: 5 },
  running: { address: 'ns=1;s=a;b=c' },
  grade: { address: 'nsu=urn:a%3Bb;g=09087e75-8e5e-499b-954f-f2a9603db28a' },
  炉温: { address: 'nsu=urn:dcs;b=AQID' },
};
const config = opcuaSourceSchema.parse({ url: urlOf(1), tags });
const plant = new Map<string, number | boolean | string | null>(
  Object.entries({ o2: 3.7, load: 210.3, running: true, grade: 'A', 炉温: null }),
);
const pki = join(folder, 'pki');
let server: PlantServer;

beforeAll(async () => {
  server = await serveOpcua(config, (tag) => plant.get(tag), 0, pki);
});
afterAll(() => server.close());

test('serves each tag at its address, afresh at each read, and null as a bad status', async () => {
  const source = openSource(server.port, { security: 'none', tags });
  const scan = await source.scan();
  expect(scan.fault).toBeUndefined();
  expect(scan.values).toEqual([3.7, 210.3, true, 'A', null]);
  expect([...scan.quality]).toEqual([[4, 'BadSensorFailure']]);
  for (let step = 1; step <= 20; step++) {
    plant.set('炉温', step);
    expect((await source.scan()).values[4]).toBe(step);
  }
});

test('can be read with security', async () => {
  await trustServer(server.port);
  expect((await openSource(server.port, { tags }).scan()).values[0]).toBe(3.7);
});

test('refuses a write', async () => {
  const channel = new Channel(urlOf(server.port), await loadIdentity(place.dataFolder, 'g'));
  await channel.client.connect(urlOf(server.port));
  const session = await channel.client.createSession();
  const status = await session.write({
    nodeId: 'ns=4;i=1001',
    attributeId: AttributeIds.Value,
    value: { value: { dataType: DataType.Double, value: 1 } },
  });
  await channel.close();
  expect(status.name).toBe('BadNotWritable');
});

test('says when its port is taken', async () => {
  await expect(serveOpcua(config, () => 1, server.port, pki)).rejects.toThrow(/which is in use/);
});
