import { expect, test } from 'vitest';
import {
  opcuaSourceSchema,
  opcuaTagSchema,
  parseNodeAddress,
} from '../../src/config/opcua-schema.js';

const url = 'opc.tcp://10.0.0.5:4840';
const problems = (written) =>
  opcuaSourceSchema
    .safeParse({ url, ...written })
    .error?.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);

test('a bare source polls each second, with security left to be the strongest', () => {
  expect(opcuaSourceSchema.parse({ url: 'opc.tcp://dcs/UA/Server' })).toEqual({
    protocol: 'opcua',
    url: 'opc.tcp://dcs:4840/UA/Server',
    mode: 'poll',
    everyMs: 1000,
    timeoutMs: 5000,
    tags: [],
  });
});

test.each([
  ['i=2258', 0, 'i=2258'],
  ['ns=3;s="DB1"."a;b=c"', 3, 's="DB1"."a;b=c"'],
  ['nsu=http://plant/a%20b%3Bc%2525;s=炉温', 'http://plant/a%20b;c%25', 's=炉温'],
  ['ns=65535;i=4294967295', 65535, 'i=4294967295'],
])('reads the address %s', (address, namespace, identifier) => {
  expect(parseNodeAddress(address)).toEqual({ namespace, identifier });
});

test.each([
  'Boiler.O2',
  'ns=2',
  'ns=2;s=',
  'ns=65536;i=1',
  'ns=1;i=4294967296',
  'ns=1;i=1.5',
  'ns=1;g=12',
  40001,
])('refuses the address %s', (address) => {
  expect(problems({ tags: { x: { address } } })).toEqual([
    expect.stringMatching(/^tags\.x\.address: must be a node id/),
  ]);
});

test('takes the text cells of a tag list, empty ones too', () => {
  const row = {
    address: 'i=1',
    index: '0',
    scale: ' 0.1',
    offset: '',
    type: 'Float',
    unit: '',
    description: 'O₂',
  };
  expect(opcuaTagSchema.parse(row)).toMatchObject({ index: 0, scale: 0.1, offset: undefined });
  expect(problems({ tags: { x: { ...row, scale: '0,1', index: '-1' } } })).toEqual([
    'tags.x.index: must be a whole number, from 0 up',
    'tags.x.scale: must be a number',
  ]);
});

test('keeps a tag named constructor', () => {
  const tags = JSON.parse('{"constructor": {"address": "i=1"}}');
  expect(opcuaSourceSchema.parse({ url, tags }).tags.map((tag) => tag.name)).toEqual([
    'constructor',
  ]);
});

test.each([
  [
    { url: 'opc.tcp://ops:hunter2@dcs' },
    'url: must not hold a log-in: use the keys username and password',
  ],
  [{ username: 'ops', password: 1234 }, 'password: must be text: put it in quotes'],
  [{ password: 'hunter2' }, 'password: needs username beside it'],
  [{ userCertificate: 'a.pem' }, 'userCertificate: needs userKey beside it'],
  [
    { username: 'ops', password: 'hunter2', userCertificate: 'a', userKey: 'b' },
    'userCertificate: cannot be used with username: choose one way to log in',
  ],
])('refuses a wrong log-in without showing it', (written, problem) => {
  expect(problems(written)).toEqual([problem]);
});
