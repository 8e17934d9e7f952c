import { DataType, VariableIds } from 'node-opcua-client';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { faultyLink } from './faulty-link.js';
import { startServer, type TestServer } from './test-server.js';
import { openSource, scanUntil, tagsNamed } from './test-source.js';

const values = Array.from({ length: 450 }, (_, at) => at);
const names = values.map((value) => `n${value}`);
const written = { security: 'none', tags: tagsNamed(...names) };
let plant: TestServer;
let sizes: number[] = [];

beforeAll(async () => {
  plant = await startServer({
    values: Object.fromEntries(values.map((value) => [names[value], value])),
    serverCapabilities: {
      maxMonitoredItemsPerSubscription: 300,
      operationLimits: { maxNodesPerRead: 100, maxMonitoredItemsPerCall: 100 },
    },
  });
  plant.server.on('request', (request) =>
    sizes.push((request.nodesToRead ?? request.itemsToCreate ?? []).length),
  );
});
afterAll(() => plant.stop());

function hideLimits() {
  for (const limit of ['MaxNodesPerRead', 'MaxMonitoredItemsPerCall']) {
    onTestFinished(
      plant.pretend(
        VariableIds[`Server_ServerCapabilities_OperationLimits_${limit}`],
        DataType.UInt32,
        () => 0,
      ),
    );
  }
}

test.each(['poll', 'subscribe'])(
  'a declared limit of 100 nodes a call is never passed (%s)',
  async (mode) => {
    sizes = [];
    expect((await openSource(plant.port, { ...written, mode }).scan()).values).toEqual(values);
    expect(Math.max(...sizes)).toBe(100);
  },
);

test.each(['poll', 'subscribe'])(
  'an undeclared limit is found in the first scan, and remembered (%s)',
  async (mode) => {
    hideLimits();
    const source = openSource(plant.port, { ...written, mode });
    sizes = [];
    expect((await source.scan()).values).toEqual(values);
    expect(Math.max(...sizes)).toBe(450);
    sizes = [];
    expect((await source.scan()).values).toEqual(values);
    expect(Math.max(...sizes)).toBeLessThanOrEqual(100);
  },
);

test('nodes beyond what the server will watch are read', async () => {
  const source = openSource(plant.port, { ...written, mode: 'subscribe' });
  await source.scan();
  expect(plant.subscriptions()[0].monitoredItemCount).toBe(300);
  onTestFinished(() => void plant.set('n449', 449));
  plant.set('n449', -1);
  expect((await source.scan()).values[449]).toBe(-1);
});

test('a server that hangs up on a large request is asked for less', async () => {
  hideLimits();
  const link = await faultyLink(plant.port);
  link.toServer = (bytes) => (bytes.length > 4000 ? null : bytes);
  await scanUntil(openSource(link.port, written), { values });
  expect(link.connections).toBeGreaterThan(1);
});

test('maxNodesPerRequest is obeyed, down to one', async () => {
  sizes = [];
  const source = openSource(plant.port, {
    ...written,
    tags: tagsNamed('n1', 'n2'),
    maxNodesPerRequest: 1,
  });
  expect((await source.scan()).values).toEqual([1, 2]);
  expect(Math.max(...sizes)).toBe(1);
});
