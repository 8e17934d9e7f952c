import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { FRAMINGS, range, sourceFor, startDevice, word } from './faulty-device.js';

const SHORT = { timeout: '200ms' };
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });
const openSockets = () =>
  process.getActiveResourcesInfo().filter((kind) => kind === 'TCPSocketWrap');

describe.each(FRAMINGS)('over %s', (framing) => {
  test('a pulled cable turns tags bad, and they recover on a new socket', async () => {
    const device = await startDevice(framing);
    const source = sourceFor(device.url, [word(0)], SHORT);
    await eventually(async () => expect((await source.scan()).values).toEqual([1000]));
    const cut = new Set(device.sockets);
    device.answer = (request, socket) => (cut.has(socket) ? undefined : request.reply());
    expect(await source.scan()).toEqual({
      values: [null],
      quality: new Map([[0, 'timeout']]),
      fault: expect.stringMatching(/^127.0.0.1:\d+: no reply from unit 1\. Check unitId/),
    });
    await eventually(async () => expect((await source.scan()).values).toEqual([1000]));
  });

  test('a PLC that restarts 50 times is resumed each time, and no socket leaks', async () => {
    const device = await startDevice(framing);
    const source = sourceFor(device.url, [word(0)]);
    for (const restart of range(50)) {
      device.registers.set(0, restart);
      expect((await source.scan()).values).toEqual([restart]);
      await device.stop();
      if (restart % 2) expect((await source.scan()).fault).toMatch(/connection refused/);
      await device.start();
    }
    await source.close();
    await eventually(() => expect(openSockets()).toEqual([]));
    expect(device.connections).toBe(50);
  });

  test.each([1, 2, 3])(
    'a reply that is %d requests late is never taken for another',
    async (delay) => {
      const device = await startDevice(framing);
      const source = sourceFor(device.url, [word(0), word(100), word(200)], SHORT);
      // The unit stalls, then works off its queue in order, one reply for each new request.
      const queue = [];
      device.answer = (request) => {
        queue.push(request.reply());
        if (device.requests.length <= delay) return undefined;
        return device.requests.length <= delay + 3 ? queue.shift() : Buffer.concat(queue.splice(0));
      };
      const scans = [];
      do scans.push((await source.scan()).values);
      while (scans.at(-1).includes(null) && scans.length < 30);
      expect(scans.at(-1)).toEqual([1000, 1100, 1200]);
      const wrong = scans.filter((values) =>
        values.some((v, i) => v !== null && v !== 1000 + 100 * i),
      );
      expect(wrong).toEqual([]);
    },
  );

  test('a reply that is split at any byte gives exact values', async () => {
    const device = await startDevice(framing);
    const source = sourceFor(device.url, [word(0), word(1)]);
    for (const cut of range({ tcp: 12, rtu: 8, ascii: 18 }[framing], 1)) {
      device.registers.set(0, cut);
      device.answer = async (request, socket) => {
        socket.write(request.reply().subarray(0, cut));
        await sleep(3);
        socket.write(request.reply().subarray(cut));
      };
      expect((await source.scan()).values).toEqual([cut, 1001]);
    }
  });

  test('a reply that is joined to a copy of itself answers only its own request', async () => {
    const device = await startDevice(framing);
    device.answer = (request) => Buffer.concat([request.reply(), request.reply()]);
    const source = sourceFor(device.url, [word(0), word(100), word(200)]);
    for (const _ of range(2)) expect((await source.scan()).values).toEqual([1000, 1100, 1200]);
  });

  test('one dead unit of ten is backed off, and the rest keep 90 % of their rate', async () => {
    const device = await startDevice(framing);
    const clock = { nowMs: 0 };
    const source = sourceFor(
      device.url,
      range(10, 1).map((id) => word(0, id)),
      SHORT,
      clock,
    );
    let lostMs = 0;
    device.answer = (request) => {
      if (request.unitId !== 4) return request.reply();
      lostMs += 200;
      clock.nowMs += 200;
      return undefined;
    };
    while (clock.nowMs < 12_000) {
      expect(await source.scan()).toEqual({
        values: range(10, 1).map((id) => (id === 4 ? null : 1000 * id)),
        quality: new Map([[3, 'timeout']]),
      });
      clock.nowMs += 100;
    }
    expect(lostMs / clock.nowMs).toBeLessThanOrEqual(0.1);
    device.answer = (request) => request.reply();
    clock.nowMs += 60_000;
    expect((await source.scan()).values[3]).toBe(4000);
  });
});

test('a stale reply joined to the right one is passed over', async () => {
  const device = await startDevice();
  let previous = Buffer.alloc(0);
  device.answer = (request) => {
    const joined = Buffer.concat([previous, request.reply()]);
    previous = request.reply();
    return joined;
  };
  const source = sourceFor(device.url, [word(0), word(100), word(200)]);
  expect((await source.scan()).values).toEqual([1000, 1100, 1200]);
});

test('a gateway that answers exception 11 for ever keeps its link, and the unit can return', async () => {
  const device = await startDevice();
  const clock = { nowMs: 0 };
  device.answer = (request) => (request.unitId === 2 ? request.refusal(11) : request.reply());
  const source = sourceFor(device.url, [word(0, 1), word(0, 2), word(100, 2)], {}, clock);
  const resources = [];
  for (const _ of range(1000)) {
    clock.nowMs += 300_000;
    const { values, quality, fault } = await source.scan();
    expect([values, quality.get(2), fault]).toEqual([
      [1000, null, null],
      'gateway timeout',
      undefined,
    ]);
    resources.push(openSockets().length);
  }
  expect([device.connections, device.requests.length, new Set(resources).size]).toEqual([
    1, 2000, 1,
  ]);
  device.answer = (request) => request.refusal(11);
  expect((await source.scan()).fault).toMatch(/gateway cannot reach any unit/);
  device.answer = (request) => request.reply();
  expect((await source.scan()).values).toEqual([1000, 2000, 2100]);
});

test('a cut line of many units fails after three time-outs, and all return together', async () => {
  const device = await startDevice('rtu');
  const unitIds = range(8, 1);
  const source = sourceFor(
    device.url,
    unitIds.map((id) => word(0, id)),
    SHORT,
  );
  await eventually(async () => expect((await source.scan()).quality.size).toBe(0));
  device.takeReads();
  device.answer = () => undefined;
  const scan = await source.scan();
  expect([scan.quality.size, device.takeReads().length]).toEqual([8, 3]);
  expect(scan.fault).toMatch(/no reply from any unit/);
  device.answer = (request) => request.reply();
  expect((await source.scan()).values).toEqual(unitIds.map((id) => 1000 * id));
});

test('a device that hangs up after every reply is read whole', async () => {
  const device = await startDevice();
  device.answer = (request, socket) => socket.writable && void socket.end(request.reply());
  const source = sourceFor(device.url, [word(0), word(100), word(200)]);
  expect((await source.scan()).values).toEqual([1000, 1100, 1200]);
});

test('a reply that came while this process was held up is no time-out', async () => {
  const device = await startDevice();
  const source = sourceFor(device.url, [word(0)], SHORT);
  device.answer = (request, socket) => {
    socket.write(request.reply());
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 250);
  };
  expect((await source.scan()).values).toEqual([1000]);
});

test('sources with one URL share a connection, and a short scan does not wait for a long one', async () => {
  const device = await startDevice('rtu');
  const slow = sourceFor(
    device.url,
    range(20).map((i) => word(100 * i)),
  );
  const fast = sourceFor(device.url, [word(7)]);
  const slowScan = slow.scan();
  expect((await fast.scan()).values).toEqual([1007]);
  expect(device.takeReads().slice(0, 2)).toEqual(['0+1', '7+1']);
  await fast.close();
  expect((await slowScan).values).toEqual(range(20).map((i) => 1000 + 100 * i));
  expect(device.connections).toBe(1);
});

test.each([
  ['connecting', {}, () => true],
  ['waiting for a reply', {}, (device) => device.requests.length > 0],
  ['pausing', { pause: '1m' }, (device) => device.connections > 0],
])(
  'closing while %s ends the scan with a fault, and leaves no socket',
  async (_, keys, isThere) => {
    const device = await startDevice();
    device.answer = () => undefined;
    const source = sourceFor(device.url, [word(0)], { timeout: '1m', ...keys });
    const scan = source.scan();
    await eventually(() => expect(isThere(device)).toBe(true));
    await source.close();
    expect(await scan).toMatchObject({ values: [null], fault: 'the source is closed' });
    expect((await source.scan()).fault).toBe('the source is closed');
    await eventually(() => expect(openSockets()).toEqual([]));
  },
);

test('a serial device that is missing gives its remedy', async () => {
  const source = sourceFor(`modbus-rtu://${import.meta.dirname}/no-such-tty`, [word(0)]);
  expect((await source.scan()).fault).toMatch(/no-such-tty: No such file.*plugged in/);
});
