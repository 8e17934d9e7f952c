import {
  DataType,
  StatusCode,
  StatusCodes,
  VariableIds,
  VariantArrayType,
} from 'node-opcua-client';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { faultyLink } from './faulty-link.js';
import { startServer, type TestServer } from './test-server.js';
import { eventually, openSource, scanUntil, tagsNamed } from './test-source.js';

let plant: TestServer;
beforeAll(async () => {
  plant = await startServer();
});
afterAll(() => plant.stop());

const scalar = (dataType, value) => ({ dataType, arrayType: VariantArrayType.Scalar, value });
const array = (dataType, value) => ({ dataType, arrayType: VariantArrayType.Array, value });

test("a vendor's own status code is bad", async () => {
  plant.set('vendor', 1, { statusCode: StatusCodes.GoodClamped });
  const link = await faultyLink(plant.port);
  const [clamped, vendors] = ['000000000000f03f00003000', '000000000000f03f0000ee8f'];
  link.toClient = (bytes) => Buffer.from(bytes.toString('hex').replace(clamped, vendors), 'hex');
  const scan = await openSource(link.port, { security: 'none', tags: tagsNamed('vendor') }).scan();
  expect(scan).toMatchObject({ values: [null], quality: new Map([[0, 'Bad']]) });
});

describe.each(['poll', 'subscribe'])('in %s mode', (mode) => {
  /** Rows are a served value, the tag's keys, and the value or reason that must come of it. */
  async function expectReadings(group, rows) {
    const tags = {};
    for (const [at, [served, { statusCode, ...keys }]] of rows.entries()) {
      const name = `${mode}.${group}.${at}`;
      plant.set(name, served, { statusCode });
      tags[name] = { ...tagsNamed(name)[name], ...keys };
    }
    plant.set(`${mode}.${group}`, 0);
    const source = openSource(plant.port, {
      security: 'none',
      mode,
      tags: { ...tags, ...tagsNamed(`${mode}.${group}`) },
    });
    // The first scan of a subscription is read; a later change proves that it has taken over.
    for (const marker of [0, 1, 2]) {
      plant.set(`${mode}.${group}`, marker);
      const scan = await eventually(async () => {
        const scan = await source.scan();
        expect(scan.values.at(-1)).toBe(marker);
        return scan;
      });
      const got = rows.map((_, slot) => scan.values[slot] ?? { reason: scan.quality.get(slot) });
      expect(got).toEqual(rows.map((row) => row[2]));
      expect(scan.quality.size).toBe(scan.values.filter((value) => value === null).length);
    }
  }

  test('each type arrives exactly', () =>
    expectReadings('types', [
      [scalar(DataType.Boolean, false), {}, false],
      [scalar(DataType.SByte, -128), {}, -128],
      [scalar(DataType.UInt32, 4294967295), {}, 4294967295],
      [scalar(DataType.Float, 3.7), {}, 3.7],
      [scalar(DataType.Double, 0.1 + 0.2), {}, 0.1 + 0.2],
      [scalar(DataType.Int64, [0xffffffff, 0xfffffffe]), {}, -2],
      [scalar(DataType.Int64, [0x80000000, 0]), {}, -(2n ** 63n)],
      [scalar(DataType.UInt64, [0x001fffff, 0xffffffff]), {}, Number.MAX_SAFE_INTEGER],
      [scalar(DataType.UInt64, [0x00200000, 1]), {}, 2n ** 53n + 1n],
      [scalar(DataType.UInt64, [0xffffffff, 0xffffffff]), {}, 2n ** 64n - 1n],
      [scalar(DataType.String, '炉温 "high"'), {}, '炉温 "high"'],
      [scalar(DataType.LocalizedText, { text: 'Auto' }), {}, 'Auto'],
      [scalar(DataType.DateTime, new Date(1e12)), {}, '2001-09-09T01:46:40.000Z'],
      [scalar(DataType.Int16, 3), { scale: 0.1 }, 0.3],
      [scalar(DataType.Int16, 3), { scale: '2', offset: '-1' }, 5],
      [scalar(DataType.Double, 273.16), { offset: -273.15 }, 0.01],
      [scalar(DataType.UInt64, [0x00200000, 1]), { offset: 2 }, 2n ** 53n + 3n],
      [array(DataType.Float, [1.1, 2.2, 3.3]), { index: 0 }, 1.1],
      [array(DataType.Float, [1.1, 2.2, 3.3]), { index: 2 }, 3.3],
    ]));

  test('what is not a good value has a reason', () =>
    expectReadings('reasons', [
      [1, { statusCode: StatusCodes.GoodClamped }, 1],
      [1, { statusCode: StatusCode.makeStatusCode(StatusCodes.Good, 'LimitHigh') }, 1],
      [
        1,
        { statusCode: StatusCodes.UncertainLastUsableValue },
        { reason: 'UncertainLastUsableValue' },
      ],
      [
        1,
        { statusCode: StatusCode.makeStatusCode(StatusCodes.BadSensorFailure, 'LimitLow') },
        { reason: 'BadSensorFailure' },
      ],
      [Number.NaN, {}, { reason: 'not finite' }],
      [scalar(DataType.Float, Infinity), {}, { reason: 'not finite' }],
      [1e308, { scale: 10 }, { reason: 'not finite' }],
      [scalar(DataType.String, null), {}, { reason: 'no value' }],
      [scalar(DataType.String, '12'), { scale: 2 }, { reason: 'not a number' }],
      [scalar(DataType.String, 'x'.repeat(5000)), {}, { reason: 'text too long' }],
      [scalar(DataType.String, 'abc'), { index: 1 }, { reason: 'not an array' }],
      [scalar(DataType.ByteString, Buffer.from('a')), {}, { reason: 'unsupported type' }],
      [array(DataType.Double, [1, 2]), {}, { reason: 'an array: set index' }],
      [array(DataType.Double, [1, 2]), { index: 2 }, { reason: 'index out of range' }],
      [1, { address: 'nsu=urn:plant;s=absent' }, { reason: 'BadNodeIdUnknown' }],
      [1, { address: 'nsu=urn:absent;s=a' }, { reason: 'unknown namespace' }],
    ]));

  test('a server clock two hours off is reported, and costs no value', async () => {
    plant.set('skewed', 7);
    onTestFinished(
      plant.pretend(
        VariableIds.Server_ServerStatus_CurrentTime,
        DataType.DateTime,
        () => new Date(Date.now() - 7_200_000),
      ),
    );
    const scan = await openSource(plant.port, {
      security: 'none',
      mode,
      tags: tagsNamed('skewed'),
    }).scan();
    expect(scan.values).toEqual([7]);
    expect(Math.round(scan.clockSkewMs / 60_000)).toBe(-120);
  });

  test('a server that says it is not running gives no values until it is', async () => {
    plant.set('held', 7);
    const source = openSource(plant.port, { security: 'none', mode, tags: tagsNamed('held') });
    await scanUntil(source, { values: [7] });
    const recover = plant.pretend(VariableIds.Server_ServerStatus_State, DataType.Int32, () => 6);
    expect(await source.scan()).toMatchObject({
      values: [null],
      fault: expect.stringMatching(/state is CommunicationFault/),
    });
    recover();
    await scanUntil(source, { values: [7] });
  });

  test('a namespace that the server adds later is found', async () => {
    const uri = `urn:late:${mode}`;
    const source = openSource(plant.port, {
      security: 'none',
      mode,
      tags: { late: { address: `nsu=${uri};s=late` } },
    });
    expect((await source.scan()).quality.get(0)).toBe('unknown namespace');
    plant.space.registerNamespace(uri);
    plant.set('late', 5, { uri });
    await scanUntil(source, { values: [5] });
  });
});
