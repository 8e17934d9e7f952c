import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/numerics/random.js';
import { FRAMINGS, range, registerAt, sourceFor, startDevice, word } from './faulty-device.js';

const words = (addresses) => addresses.map((address) => word(address));
const refusing =
  (isRefused, exception = 2) =>
  (request) =>
    isRefused(request) ? request.refusal(exception) : request.reply();

test('reads merge up to the protocol limit, and never cut a value in two', async () => {
  const device = await startDevice();
  const floats = range(100).map((i) => ({ address: `holding:${2 * i}`, type: 'float32' }));
  const coils = range(2001).map((i) => ({ address: `coil:${i}` }));
  await sourceFor(device.url, [...floats, ...coils].reverse()).scan();
  expect(device.takeReads()).toEqual(['0+2000', '2000+1', '0+124', '124+76']);
});

test('a read spans no gap wider than maxGap', async () => {
  const device = await startDevice();
  await sourceFor(device.url, words([0, 3, 7, 8]), { maxGap: 2 }).scan();
  expect(device.takeReads()).toEqual(['0+4', '7+2']);
});

test.each(FRAMINGS)(
  'a read that spans an illegal address is split and remembered, and only illegal tags are bad (%s)',
  async (framing) => {
    const device = await startDevice(framing);
    device.answer = refusing((request) => request.covers(20) || request.covers(45));
    const addresses = [...range(40), ...range(20, 50)];
    const source = sourceFor(device.url, words(addresses));
    const expected = {
      values: addresses.map((address) => (address === 20 ? null : registerAt(1, address))),
      quality: new Map([[20, 'illegal address']]),
    };
    expect(await source.scan()).toEqual(expected);
    device.takeReads();
    expect(await source.scan()).toEqual(expected);
    expect(device.takeReads()).toEqual(['0+20', '21+19', '50+20']);
  },
);

test('an address that becomes legal is read again, and its block is made whole', async () => {
  const device = await startDevice();
  const clock = { nowMs: 0 };
  device.answer = refusing((request) => request.covers(2));
  const source = sourceFor(device.url, words(range(5)), {}, clock);
  await source.scan();
  device.answer = (request) => request.reply();
  clock.nowMs += 5000;
  expect((await source.scan()).values).toEqual(range(5, 1000));
  device.takeReads();
  await source.scan();
  expect(device.takeReads()).toEqual(['0+5']);
});

test('a PLC that refuses everything while it boots costs few reads, and is back at once', async () => {
  const device = await startDevice();
  device.answer = refusing(() => true);
  const source = sourceFor(device.url, words(range(1000)));
  for (const _ of range(15)) {
    expect((await source.scan()).quality.size).toBe(1000);
    expect(device.takeReads().length).toBeLessThan(220);
  }
  device.answer = (request) => request.reply();
  expect((await source.scan()).values).toEqual(range(1000, 1000));
  expect(device.takeReads()).toHaveLength(1 + 8);
});

test('a passing refusal leaves the plan as it was', async () => {
  const device = await startDevice();
  device.answer = refusing(() => device.requests.length === 1);
  const source = sourceFor(device.url, words(range(30)));
  expect((await source.scan()).values).toEqual(range(30, 1000));
  device.answer = (request) => request.reply();
  device.takeReads();
  await source.scan();
  expect(device.takeReads()).toEqual(['0+30']);
});

test('a size limit that the device reports is learned', async () => {
  const device = await startDevice();
  device.answer = refusing((request) => request.count > 32, 3);
  const source = sourceFor(device.url, words(range(70)));
  expect((await source.scan()).values).toEqual(range(70, 1000));
  device.takeReads();
  await source.scan();
  expect(device.takeReads()).toEqual(['0+32', '32+32', '64+6']);
});

test('a device that mishandles block reads works with a block limit and a pause', async () => {
  const device = await startDevice();
  device.answer = (request) => request.reply(Math.min(request.count, 4));
  const unlimited = await sourceFor(device.url, words(range(10))).scan();
  expect(new Set(unlimited.quality.values())).toEqual(new Set(['bad reply']));
  device.takeReads();

  const source = sourceFor(device.url, words(range(10)), { maxBlock: 4, pause: '15ms' });
  await source.scan();
  expect((await source.scan()).values).toEqual(range(10, 1000));
  const gapsMs = device.requests.slice(1).map(({ atMs }, i) => atMs - device.requests[i].atMs);
  expect(Math.min(...gapsMs)).toBeGreaterThanOrEqual(15);
  expect(device.takeReads().slice(3)).toEqual(['0+4', '4+4', '8+2']);
});

test('a block that the device ignores starves no other, and is backed off', async () => {
  const device = await startDevice();
  device.answer = (request) => (request.covers(0) ? undefined : request.reply());
  const source = sourceFor(device.url, words([0, 100, 200]), { timeout: '200ms' });
  for (const _ of range(3)) await source.scan();
  device.takeReads();
  expect(await source.scan()).toEqual({
    values: [null, 1100, 1200],
    quality: new Map([[0, 'timeout']]),
  });
  expect(device.takeReads()).toEqual(['100+1', '200+1']);
});

test.each([
  [1, 'illegal function'],
  [6, 'device busy'],
  [8, 'exception 8'],
])('exception %d makes its block "%s" and splits nothing', async (exception, reason) => {
  const device = await startDevice();
  device.answer = refusing((request) => request.covers(0), exception);
  expect(await sourceFor(device.url, words([0, 1, 100])).scan()).toEqual({
    values: [null, null, 1100],
    quality: new Map([0, 1].map((index) => [index, reason])),
  });
  expect(device.takeReads()).toEqual(['0+2', '100+1']);
});

test.each(range(15, 1))('on random map %d, just the tags on holes end up bad', async (seed) => {
  const random = seededRandom(seed);
  const holes = range(300).filter(() => random() < 0.05);
  const tags = range(80).map(() => [Math.floor(random() * 290), random() < 0.5 ? 1 : 2]);
  const device = await startDevice();
  device.answer = refusing((request) => holes.some(request.covers));
  const source = sourceFor(
    device.url,
    tags.map(([at, size]) => ({ address: `holding:${at}`, type: `uint${16 * size}` })),
  );
  await source.scan();
  const { values, quality } = await source.scan();
  expect(values).toEqual(
    tags.map(([at, size]) => {
      if (holes.includes(at) || holes.includes(at + size - 1)) return null;
      return size === 1 ? 1000 + at : (1000 + at) * 65536 + 1001 + at;
    }),
  );
  expect(quality.size).toBe(values.filter((value) => value === null).length);
});
