import { expect, test, vi } from 'vitest';
import { probe } from '../../src/cli/probe.js';
import { startDevice } from '../sources/modbus/faulty-device.js';

async function printed(url, address, options) {
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await probe(url, address, options);
    return write.mock.calls.join('');
  } finally {
    write.mockRestore();
  }
}

test('an address off by one and a wrong word order show among the neighbours', async () => {
  const device = await startDevice();
  device.hold(8, '0000cccd42f6000000000000000000000000');
  const report = await printed(device.url, '400011');
  expect(report.match(/^4\d+/gm)).toEqual(['400010', '400011', '400012']);
  expect(report).toMatch(/400010 \(holding:9\) +ABCD +CDAB +BADC +DCBA\n +float32 +\S+ +123\.4 \*/);
  expect(new Set(device.requests.map(({ code }) => code))).toEqual(new Set([3]));
});

test.each([
  ['cccd42f6', '123.5', '{ address: 400010, type: float32, order: CDAB, unitId: 3 }'],
  ['fb2e0000', '-123.4', '{ address: 400010, type: int16, order: ABCD, scale: 0.1, unitId: 3 }'],
])('%s with --expect %s gives the tag to paste', async (hex, expected, tag) => {
  const device = await startDevice('rtu');
  device.hold(9, hex);
  const report = await printed(device.url, '400011', { expect: expected, unitId: '3' });
  expect(report).toContain(`closest first:\n  ${tag}`);
});

test('illegal neighbours are named, and hide nothing', async () => {
  const device = await startDevice();
  device.hold(10, '42f6cccd');
  device.answer = (request) =>
    request.address === 10 && request.count === 2 ? request.reply() : request.refusal(2);
  const report = await printed(device.url, 'holding:10');
  expect(report).toMatch(/holding:9\).*\n +float32 +\(illegal address\)/);
  expect(report).toMatch(/holding:10\).*\n +float32 +123\.4 \*/);
});

test('coils are listed, from the first', async () => {
  const device = await startDevice();
  expect(await printed(device.url, '000001')).toBe(
    '000001 (coil:0)  false\n000002 (coil:1)  true\n000003 (coil:2)  false\n',
  );
});

test('failures name the cause and the remedy', async () => {
  const device = await startDevice();
  device.answer = (request) => request.refusal(2);
  await expect(probe(device.url, '400005')).rejects.toThrow(/illegal address.*input:4/);
  await expect(probe(device.url, '17')).rejects.toThrow(/^ADDRESS: 17 does not say/);
  await expect(probe(device.url, '40001', { unitId: 'x' })).rejects.toThrow(/^--unit-id: must be/);
  await expect(probe('plc', '40001')).rejects.toThrow(/^URL: must be modbus-tcp/);
  await device.stop();
  await expect(probe(device.url, '40001')).rejects.toThrow(/connection refused/);
});
