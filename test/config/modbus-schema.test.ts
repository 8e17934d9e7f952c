import { expect, test } from 'vitest';
import { z } from 'zod';
import { modbusSourceSchema, modbusTagSchema } from '../../src/config/modbus-schema.js';

const source = (keys) => ({
  url: 'modbus-tcp://plc',
  tags: { x: { address: 400001, type: 'float32' } },
  ...keys,
});
const problems = (schema, written) =>
  schema.safeParse(written).error?.issues.map((i) => `${i.path.join('.')}: ${i.message}`);

test.each([
  [400001, 'holding', 0],
  [40001, 'holding', 0],
  ['465536', 'holding', 65535],
  [30010, 'input', 9],
  [100002, 'discrete', 1],
  ['000001', 'coil', 0],
  ['00017', 'coil', 16],
  ['Holding:0', 'holding', 0],
  ['input:0x10', 'input', 16],
])('address %s is %s %d', (written, table, address) => {
  expect(modbusTagSchema.parse({ address: written, type: 'bool' })).toMatchObject({
    table,
    address,
  });
});

test('a row of text means the same as typed values', () => {
  const row = { address: ' 400003', type: 'REAL', order: 'cdab', unitId: '2', scale: '0.1' };
  const typed = { address: 400003, type: 'float32', order: 'CDAB', unitId: 2, scale: 0.1 };
  expect(modbusTagSchema.parse(row)).toEqual(modbusTagSchema.parse(typed));
});

test.each([
  [{ address: 400001, type: 'int16', unit: '2' }, /unit: .*`unitId`/],
  [{ address: 17 }, /^address: 17 does not say which table.*holding:0/],
  [{ address: '4001' }, /^address: 4001 does not say/],
  [{ address: 400000, type: 'int16' }, /^address: 400000 is outside 400001 to 465536/],
  [{ address: 400001.1 }, /^address: .*add `bit`/],
  [{ address: 'coil:65536' }, /^address: .*past the last/],
  [{ address: 465536, type: 'float32' }, /^address: leaves no room/],
  [{ type: 'int16' }, /^address: must be given/],
  [{ address: 400001 }, /^type: must be given/],
  [{ address: 400001, type: 'int' }, /^type: must be one of int16/],
  [{ address: 10001, type: 'int16' }, /^type: must be bool/],
  [{ address: 400001, bit: 16 }, /^bit: .* 0 to 15/],
  [{ address: 400001, bit: 1, type: 'int32' }, /^bit: needs type bool/],
  [{ address: 400001, type: 'string' }, /^length: must be given/],
  [{ address: 400001, type: 'string', length: 251 }, /^length: .* 1 to 250/],
  [{ address: 400001, type: 'int16', scale: '1,5' }, /^scale: must be a number/],
  [{ address: 400001, type: 'int16', unitId: '' }, /^unitId: must be a whole number/],
  [{ address: '00001', scale: 2 }, /^scale: applies to numbers/],
])('tag %j is refused', (tag, message) => {
  expect(problems(modbusTagSchema, tag)).toEqual([expect.stringMatching(message)]);
});

test('tags take the unit and order of their source, and may have any name', () => {
  const tags = JSON.parse(`{
    "constructor": { "address": 400001, "type": "int32" },
    "温度": { "address": 400003, "type": "int32", "unitId": 3, "order": "DCBA" } }`);
  expect(modbusSourceSchema.parse(source({ unitId: 7, order: 'CDAB', tags }))).toMatchObject({
    everyMs: 1000,
    timeoutMs: 1000,
    tags: [
      { name: 'constructor', unitId: 7, order: 'CDAB' },
      { name: '温度', unitId: 3, order: 'DCBA' },
    ],
  });
});

test.each([
  ['modbus-tcp://PLC', { framing: 'tcp', host: 'plc', port: 502 }],
  ['modbus-rtu-tcp://[::1]:4001/', { framing: 'rtu', host: '::1', port: 4001 }],
  ['modbus-rtu:///dev/ttyUSB0', { framing: 'rtu', path: '/dev/ttyUSB0', dataBits: 8 }],
  ['modbus-ascii:///dev/a b', { framing: 'ascii', path: '/dev/a b', dataBits: 7 }],
])('%s names its endpoint', (url, endpoint) => {
  expect(modbusSourceSchema.parse(source({ url })).endpoint).toMatchObject(endpoint);
});

test.each([
  [{ url: 'modbus-rtu://dev/ttyUSB0' }, /^url: must be modbus-tcp/],
  [{ url: 'plc:502' }, /^url: must be modbus-tcp/],
  [{ url: 'modbus-tcp://me:secret@plc' }, /^url: must hold no user or password: Modbus has none$/],
  [{ url: 'modbus-rtu:///dev/x?baud=1200' }, /^url: takes no \?/],
  [{ url: 'modbus-rtu:///dev/x', unitId: 0 }, /^unitId: .*broadcast/],
  [{ baudRate: 9600 }, /^baudRate: applies only to a serial line/],
  [{ maxBlock: 1 }, /^tags.x: takes 2 registers/],
  [{ timeout: '90d' }, /^timeout: must be at most 1m/],
  [{ tags: {} }, /^tags: must list at least one/],
])('source %j is refused', (keys, message) => {
  expect(problems(modbusSourceSchema, source(keys))).toEqual([expect.stringMatching(message)]);
});

test('too many tags are refused before any is checked', () => {
  const tags = Object.fromEntries(Array.from({ length: 100_001 }, (_, i) => [`t${i}`, {}]));
  expect(problems(modbusSourceSchema, source({ tags }))).toEqual([
    expect.stringMatching(/^tags: has 100001 tags/),
  ]);
});

test('every key is described in the JSON Schema', () => {
  const { properties } = z.toJSONSchema(modbusSourceSchema, { io: 'input' });
  const keys = { ...properties, ...properties.tags.additionalProperties.properties };
  expect(keys).toHaveProperty('address');
  expect(Object.keys(keys).filter((key) => !keys[key].description)).toEqual([]);
});
