import { once } from 'node:events';
import { createServer } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { pino } from 'pino';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { faultyLink } from './faulty-link.js';
import { startServer, type TestServer } from './test-server.js';
import { eventually, openSource, scanUntil, tagsNamed } from './test-source.js';

let plant: TestServer;
/** The same plant after a restart: its namespaces have swapped places, and node b is gone. */
let restarted: TestServer;
beforeAll(async () => {
  plant = await startServer({
    namespaces: ['urn:plant', 'urn:other'],
    values: { a: 1, b: 2, c: 3 },
  });
  restarted = await startServer({
    namespaces: ['urn:other', 'urn:plant'],
    values: { a: 11, c: 13 },
  });
  for (const server of [plant, restarted]) server.set('a', -1, { uri: 'urn:other' });
});
afterAll(() => Promise.all([plant.stop(), restarted.stop()]));

const tags = tagsNamed('a', 'b', 'c');
const good = { values: [1, 2, 3] };
const none = {
  values: [null, null, null],
  quality: new Map([0, 1, 2].map((slot) => [slot, 'no connection'])),
};

describe.each(['poll', 'subscribe'])('in %s mode', (mode) => {
  const written = { security: 'none', mode, tags };

  test('after a restart with one node gone the others resume, and that one when it returns', async () => {
    const link = await faultyLink(plant.port);
    const source = openSource(link.port, written);
    await scanUntil(source, good);
    link.state = 'down';
    link.cut();
    expect(await source.scan()).toMatchObject({
      ...none,
      fault: expect.stringMatching(/closed the connection/),
    });
    Object.assign(link, { state: 'up', serverPort: restarted.port });
    await scanUntil(source, {
      values: [11, null, 13],
      quality: new Map([[1, 'BadNodeIdUnknown']]),
    });
    restarted.set('b', 12);
    await scanUntil(source, { values: [11, 12, 13] });
    restarted.remove('b');
    await scanUntil(source, { values: [11, null, 13] });
  });

  test('when namespace indexes swap, an address by URI never reads the other node', async () => {
    const link = await faultyLink(plant.port);
    const source = openSource(link.port, {
      ...written,
      tags: { ...tagsNamed('a'), byIndex: { address: 'ns=2;s=a' } },
    });
    await scanUntil(source, { values: [1, 1] });
    link.serverPort = restarted.port;
    link.cut();
    const seen = [];
    await eventually(async () => {
      const { values } = await source.scan();
      seen.push(values[0]);
      expect(values).toEqual([11, -1]);
    });
    expect(seen).not.toContain(-1);
  });

  test('a frozen server gives no values from the very next scan, and a thawed one resumes', async () => {
    const link = await faultyLink(plant.port);
    const source = openSource(link.port, { ...written, timeout: '400ms' });
    await scanUntil(source, good);
    link.state = 'frozen';
    for (let scan = 0; scan < 2; scan++) {
      expect(await source.scan()).toMatchObject({
        ...none,
        fault: expect.stringMatching(/did not answer in time/),
      });
    }
    link.state = 'up';
    link.cut();
    await scanUntil(source, good);
  });

  test('a link that flaps through reloads ends with one session and one socket', async () => {
    const server = await startServer({ values: { a: 1, b: 2, c: 3 } });
    onTestFinished(() => server.stop());
    const link = await faultyLink(server.port);
    let source = openSource(link.port, written);
    for (let flap = 0; flap < 12; flap++) {
      await scanUntil(source, good);
      link.cut();
      if (flap % 3 === 0) continue;
      const inFlight = flap % 3 === 1 ? source.scan() : undefined;
      await source.close();
      await inFlight;
      source = openSource(link.port, written);
    }
    await scanUntil(source, good);
    expect(server.server.currentSessionCount).toBe(1);
    await eventually(() => expect(link.openSockets()).toBe(2));
    await source.close();
    expect(server.server.currentSessionCount).toBe(0);
    await eventually(() => expect(link.openSockets()).toBe(0));
  });
});

test('a session that the server forgot is replaced', async () => {
  const source = openSource(plant.port, { security: 'none', tags });
  await scanUntil(source, good);
  for (const session of Object.values(plant.server.engine._sessions)) {
    plant.server.engine.closeSession(session.authenticationToken, true, 'Forcing');
  }
  expect((await source.scan()).fault).toMatch(/BadSession/);
  expect(await source.scan()).toMatchObject(good);
});

test('closing settles a scan that waits on a silent server, and leaves no socket', async () => {
  const link = await faultyLink(plant.port);
  link.state = 'frozen';
  const source = openSource(link.port, { security: 'none', tags, timeout: '1h' });
  const scan = source.scan();
  await eventually(() => expect(link.connections).toBe(1));
  await source.close();
  expect(await scan).toMatchObject({ ...none, fault: expect.stringMatching(/closed/) });
  expect((await source.scan()).fault).toMatch(/closed/);
  await eventually(() => expect(link.openSockets()).toBe(0));
  expect(link.connections).toBe(1);
});

test('closing in the middle of a log-in leaves no session', async () => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  const source = openSource(server.port, { security: 'none', tags });
  const closed = new Promise((resolve) =>
    server.server.once('create_session', () => resolve(source.close())),
  );
  expect((await source.scan()).fault).toMatch(/closed/);
  await closed;
  expect(server.server.currentSessionCount).toBe(0);
});

test('a session outlasts scans that are further apart than the server waits', async () => {
  const link = await faultyLink(plant.port);
  // The server states its patience, in milliseconds, as a double in the reply to CreateSession.
  const asText = (ms) => Buffer.from(new Float64Array([ms]).buffer).toString('latin1');
  link.toClient = (bytes) =>
    Buffer.from(bytes.toString('latin1').replace(asText(30_000), asText(150)), 'latin1');
  const source = openSource(link.port, { security: 'none', tags, every: '1h' });
  let requests = 0;
  await scanUntil(source, good);
  link.toServer = (bytes) => ++requests && bytes;
  await eventually(() => expect(requests).toBeGreaterThan(5));
  expect(await source.scan()).toMatchObject(good);
  expect(link.connections).toBe(1);
});

test('a link cut at any point of the handshake gives a fault, and then recovers', async () => {
  const link = await faultyLink(plant.port);
  for (let cutAt = 1; ; cutAt++) {
    let replies = 0;
    link.toClient = (bytes) => (++replies === cutAt ? null : bytes);
    const source = openSource(link.port, { security: 'none', tags });
    const scan = await source.scan();
    await scanUntil(source, good);
    const wasCut = scan.fault !== undefined;
    await source.close();
    if (!wasCut) return expect(cutAt).toBeGreaterThan(6);
    expect(scan).toMatchObject({ ...none, fault: expect.stringMatching(/closed the connection/) });
  }
});

test('random bytes in place of any reply give a fault, never a value or a crash', async () => {
  const link = await faultyLink(plant.port);
  const property = fc.asyncProperty(
    fc.integer({ min: 1, max: 9 }),
    fc.integer({ min: 0, max: 28 }),
    fc.uint8Array({ minLength: 8, maxLength: 80 }),
    async (at, kept, noise) => {
      let replies = 0;
      link.toClient = (bytes) => {
        if (++replies !== at) return bytes;
        setImmediate(link.cut);
        link.toServer = () => null;
        return Buffer.concat([
          bytes.subarray(0, kept),
          noise,
          Buffer.alloc(bytes.length, 0xff),
        ]).subarray(0, bytes.length);
      };
      link.toServer = (bytes) => bytes;
      const source = openSource(link.port, { security: 'none', tags });
      const scan = await source.scan();
      await source.close();
      expect(scan).toMatchObject({ ...none, fault: expect.any(String) });
    },
  );
  await fc.assert(property, { seed: 4840, numRuns: 40 });
});

describe('with nothing listening', () => {
  async function closedPort() {
    const server = createServer();
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const { port } = server.address();
    await once(server.close(), 'close');
    return port;
  }

  test('1,000 failed connects give one fault, log nothing, and keep no memory or timer', async () => {
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const lines = [];
    const log = pino({ level: 'trace' }, { write: (line) => lines.push(line) });
    const source = openSource(await closedPort(), { security: 'none', tags }, { log });
    const faults = new Set();
    const heldAfter = async (scans) => {
      for (let scan = 0; scan < scans; scan++) faults.add((await source.scan()).fault);
      collect();
      return {
        bytes: process.memoryUsage().heapUsed,
        handles: process.getActiveResourcesInfo().length,
      };
    };
    const before = await heldAfter(200);
    const after = await heldAfter(800);
    expect([...faults]).toEqual([expect.stringMatching(/refused the connection\. Check the port/)]);
    expect(lines).toEqual([]);
    expect(after.handles).toBeLessThanOrEqual(before.handles + 3);
    expect(after.bytes - before.bytes).toBeLessThan(2e6);
  });

  test('attempts thin out as an outage goes on, to one in five seconds', async () => {
    const link = await faultyLink(plant.port);
    link.state = 'down';
    let nowMs = 0;
    const source = openSource(link.port, { security: 'none', tags }, { elapsedMs: () => nowMs });
    const attemptsUntil = async (endMs) => {
      const before = link.connections;
      for (; nowMs < endMs; nowMs += 100) await source.scan();
      return link.connections - before;
    };
    expect(await attemptsUntil(500)).toBe(5);
    await attemptsUntil(60_000);
    expect(await attemptsUntil(120_000)).toBe(12);
  });
});
