import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import { createModbusSource } from '../../src/sources/modbus/modbus-source.js';

async function served(tags, plant) {
  const configAt = (port) =>
    modbusSourceSchema.parse({ url: `modbus-tcp://127.0.0.1:${port}`, tags });
  const server = await serveModbus(configAt(1), (name) => plant[name], 0);
  const source = createModbusSource(configAt(server.port));
  onTestFinished(async () => {
    await source.close();
    await server.close();
  });
  return { source, port: server.port };
}

test.each(['ABCD', 'CDAB', 'BADC', 'DCBA'])(
  'every type arrives as served, in %s',
  async (order) => {
    const cases = [
      [{ address: 400001, type: 'int16', scale: 0.1, offset: -40 }, -123.4],
      [{ address: 400002, type: 'uint16' }, 65535],
      [{ address: 400003, type: 'int32' }, -70000],
      [{ address: 400005, type: 'uint32', unitId: 2 }, 4e9],
      [{ address: 400007, type: 'int64' }, -(2 ** 52)],
      [{ address: 400011, type: 'uint64' }, 2 ** 40 + 1],
      [{ address: 300001, type: 'float32' }, 538.2],
      [{ address: 300003, type: 'float64' }, Math.PI],
      [{ address: 300007, type: 'string', length: 9 }, '运行 A'],
      [{ address: 300020, bit: 0 }, true],
      [{ address: 300020, bit: 1 }, false],
      [{ address: 300020, bit: 15 }, true],
      [{ address: '000001' }, false],
      [{ address: '000010' }, true],
      [{ address: 100003 }, true],
    ];
    const { source } = await served(
      Object.fromEntries(cases.map(([tag], i) => [`t${i}`, { ...tag, order }])),
      Object.fromEntries(cases.map(([, value], i) => [`t${i}`, value])),
    );
    expect(await source.scan()).toEqual({ values: cases.map(([, v]) => v), quality: new Map() });
  },
);

test('a tag with no value, or one that does not fit, is bad alone and comes back', async () => {
  const plant = { a: null, b: null, c: 3, d: 70000 };
  const { source } = await served(
    {
      a: { address: 400001, type: 'float32' },
      b: { address: 400003, type: 'int16' },
      c: { address: 400004, type: 'int16' },
      d: { address: 400005, type: 'int16' },
    },
    plant,
  );
  const scan = await source.scan();
  expect(scan.values).toEqual([null, null, 3, null]);
  expect([...scan.quality.values()]).toEqual(['not finite', 'device failure', 'device failure']);
  Object.assign(plant, { a: 1, b: 2, d: 4 });
  expect(await source.scan()).toEqual({ values: [1, 2, 3, 4], quality: new Map() });
});

test.each(['05', '06', '0f', '10', '16', '17'])('write function %s is refused', async (code) => {
  const { port } = await served({ a: { address: 400001, type: 'int16' } }, { a: 1 });
  const socket = connect(port, '127.0.0.1');
  socket.write(Buffer.from(`00070000000601${code}00000001`, 'hex'));
  const [reply] = await once(socket, 'data');
  socket.destroy();
  expect([...reply]).toEqual([0, 7, 0, 0, 0, 3, 1, Number.parseInt(code, 16) | 0x80, 1]);
});
