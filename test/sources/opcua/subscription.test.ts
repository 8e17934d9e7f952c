import { DataType, PublishRequest, ReadRequest, StatusCodes, Variant } from 'node-opcua-client';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startServer, type TestServer } from './test-server.js';
import { eventually, openSource, scanUntil, tagsNamed } from './test-source.js';

let plant: TestServer;
let plantReads = 0;
let publishRequests = 0;
beforeAll(async () => {
  plant = await startServer({ values: { setPoint: 540, flow: 1 } });
  plant.server.on('request', (request) => {
    if (request instanceof PublishRequest) publishRequests++;
    if (request instanceof ReadRequest)
      plantReads += request.nodesToRead.filter(({ nodeId }) => nodeId.namespace > 0).length;
  });
});
afterAll(() => plant.stop());

/** Waits until the values come from the subscription alone. */
async function subscribed(written = {}, context = {}) {
  const source = openSource(
    plant.port,
    { security: 'none', mode: 'subscribe', tags: tagsNamed('setPoint', 'flow'), ...written },
    context,
  );
  await eventually(async () => {
    const before = plantReads;
    expect((await source.scan()).fault).toBeUndefined();
    expect(plantReads).toBe(before);
  });
  return source;
}

test('changes arrive without a read', async () => {
  const source = await subscribed();
  const before = plantReads;
  plant.set('flow', 2);
  await scanUntil(source, { values: [540, 2] });
  expect(plantReads).toBe(before);
});

test('a set-point that holds for an hour stays good', async () => {
  let nowMs = 0;
  const source = await subscribed({ timeout: '30m' }, { elapsedMs: () => nowMs });
  const [subscription] = plant.subscriptions();
  const before = plantReads;
  // Each step is within the silence allowed, and together they are far beyond it.
  while (nowMs < 3_600_000) {
    nowMs += 20 * 60_000;
    const keepAlives = publishRequests;
    await eventually(() => expect(publishRequests).toBeGreaterThan(keepAlives));
    expect((await source.scan()).values[0]).toBe(540);
  }
  expect(plantReads).toBe(before);
  expect(plant.subscriptions()).toEqual([subscription]);
});

test('a subscription that falls silent on a live server is not believed, and is made again', async () => {
  const source = await subscribed({ timeout: '400ms' });
  plant.subscriptions()[0]._stop_timer();
  plant.set('flow', 3);
  await scanUntil(source, { values: [null, null], fault: expect.stringMatching(/gone silent/) });
  await scanUntil(source, { values: [540, 3] });
});

test('a lost notification is noticed, and the subscription is made again', async () => {
  const source = await subscribed();
  plant.subscriptions()[0]._get_next_sequence_number();
  plant.set('flow', 4);
  await scanUntil(source, { values: [null, null], fault: expect.stringMatching(/lost a message/) });
  await scanUntil(source, { values: [540, 4] });
});

test('a value that turns bad and good again is followed', async () => {
  const source = await subscribed();
  plant.set('flow', 5, { statusCode: StatusCodes.BadNoCommunication });
  await scanUntil(source, { values: [540, null], quality: new Map([[1, 'BadNoCommunication']]) });
  plant.set('flow', 5);
  await scanUntil(source, { values: [540, 5] });
});

test('a node that the server samples too slowly is read instead', async () => {
  let value = 1;
  plant.space.getNamespace('urn:plant').addVariable({
    nodeId: 's=slow',
    browseName: 'slow',
    dataType: 'Double',
    minimumSamplingInterval: 600_000,
    value: { get: () => new Variant({ dataType: DataType.Double, value }) },
  });
  const source = openSource(plant.port, {
    security: 'none',
    mode: 'subscribe',
    tags: tagsNamed('slow', 'flow'),
  });
  for (value = 6; value < 9; value++) {
    plant.set('flow', value);
    await scanUntil(source, { values: [value, value] });
  }
});
