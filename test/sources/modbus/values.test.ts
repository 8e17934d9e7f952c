import { expect, test } from 'vitest';
import { seededRandom } from '../../../src/numerics/random.js';
import { FRAMINGS, range, sourceFor, startDevice } from './faulty-device.js';

async function scanOf(hex, tag) {
  const device = await startDevice();
  device.hold(0, hex);
  return sourceFor(device.url, [{ address: 400001, ...tag }]).scan();
}

test.each([
  ['42f6cccd', { type: 'float32' }, 123.4],
  ['cccd42f6', { type: 'float32', order: 'CDAB' }, 123.4],
  ['f642cdcc', { type: 'float32', order: 'BADC' }, 123.4],
  ['cdccf642', { type: 'float32', order: 'DCBA' }, 123.4],
  ['2d18544421fb4009', { type: 'float64', order: 'CDAB' }, Math.PI],
  ['182d4454fb210940', { type: 'float64', order: 'DCBA' }, Math.PI],
  ['fffe', { type: 'int16' }, -2],
  ['fffe', { type: 'uint16', order: 'CDAB' }, 65534],
  ['feff', { type: 'int16', order: 'BADC' }, -2],
  ['fffffffe', { type: 'int32' }, -2],
  ['fffffffe', { type: 'uint32' }, 4294967294],
  ['04d2', { type: 'int16', scale: 0.1 }, 123.4],
  ['753f', { type: 'uint16', scale: 0.01, offset: -273.15 }, 27],
  ['4144cccd', { type: 'float32', scale: 0.1 }, 1.23],
  ['3f8ccccd', { type: 'float32', scale: 100 }, 110],
  ['8000', { bit: 15 }, true],
  ['fffe', { bit: 0 }, false],
  ['0100', { type: 'bool' }, true],
  ['414243200000', { type: 'string', length: 6, order: 'CDAB' }, 'ABC'],
  ['42414443', { type: 'string', length: 3, order: 'BADC' }, 'ABC'],
  ['b043', { type: 'string', length: 2 }, '°C'],
])('%s as %j is %s', async (hex, tag, value) => {
  expect(await scanOf(hex, tag)).toEqual({ values: [value], quality: new Map() });
});

test.each([
  ['ffffffffffffffff', { type: 'uint64' }, 2n ** 64n - 1n],
  ['8000000000000000', { type: 'int64' }, -(2n ** 63n)],
  ['0001000000000020', { type: 'uint64', order: 'CDAB' }, 2n ** 53n + 1n],
  ['0020000000000001', { type: 'uint64', scale: 10, offset: 1 }, 10n * (2n ** 53n + 1n) + 1n],
  ['001fffffffffffff', { type: 'int64' }, Number.MAX_SAFE_INTEGER],
])('a 64-bit counter is delivered exactly: %s as %j', async (hex, tag, value) => {
  expect((await scanOf(hex, tag)).values).toEqual([value]);
});

test.each([
  ['7fc00000', { type: 'float32' }],
  ['7f800000', { type: 'float32', scale: 0.1 }],
  ['ff800000', { type: 'float32', scale: 2 }],
  ['7ff8000000000000', { type: 'float64' }],
  ['7fefffffffffffff', { type: 'float64', scale: 10 }],
])('NaN or infinity is bad quality: %s as %j', async (hex, tag) => {
  expect(await scanOf(hex, tag)).toEqual({ values: [null], quality: new Map([[0, 'not finite']]) });
});

test('scaled integers are what decimal arithmetic gives', async () => {
  const random = seededRandom(5);
  const whole = (limit) => Math.floor(random() * limit);
  const cases = range(3000).map(() => [
    whole(65536),
    1 + whole(999),
    whole(60000) - 30000,
    whole(6),
  ]);
  const device = await startDevice();
  device.registers = new Map(cases.map(([raw], address) => [address, raw]));
  const tags = cases.map(([, scale, offset, decimals], address) => ({
    address: `holding:${address}`,
    type: 'uint16',
    scale: `${scale}e-${decimals}`,
    offset: `${offset}e-${decimals}`,
  }));
  expect((await sourceFor(device.url, tags).scan()).values).toEqual(
    cases.map(([raw, scale, offset, decimals]) => Number(`${raw * scale + offset}e-${decimals}`)),
  );
});

test.each(FRAMINGS)('each table is read with its own function over %s', async (framing) => {
  const device = await startDevice(framing);
  const source = sourceFor(device.url, [
    { address: 400003, type: 'uint16' },
    { address: 300002, type: 'uint16' },
    { address: 100001 },
    { address: '000001' },
    { address: '000010' },
  ]);
  expect((await source.scan()).values).toEqual([1002, 1001, false, false, true]);
  expect(device.requests.map(({ code, address, count }) => [code, address, count])).toEqual([
    [1, 0, 10],
    [2, 0, 1],
    [3, 2, 1],
    [4, 1, 1],
  ]);
});
