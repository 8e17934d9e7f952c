import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { readTagList } from '../../src/files/tag-list.js';
import { scratchFile, workbook } from './scratch-files.js';

const flow = { name: 'flow', fields: { address: '400001', type: 'float32', scale: '0.1' } };

test.each([
  ['commas', 'name,address,type,scale,bit\nflow,400001,float32,0.1,\n', 2],
  ['a title', 'PLC 1, boiler\r\n\r\nName;address;type;scale\r\n flow ;400001;float32;0,1\r\n', 4],
  ['padding', '\ufeff"name", "address", "type", "scale"\r"flow", "400001", "float32", "0.1"', 2],
  ['UTF-16', iconv.encode('name\taddress\ttype\tscale\nflow\t400001\tfloat32\t0.1', 'utf-16'), 2],
])('reads a list with %s', async (_, content, line) => {
  expect(await readTagList(scratchFile(content))).toEqual([{ line, ...flow }]);
});

test('finds the list among the sheets of a workbook', async () => {
  const tags = [
    ['name', 'address', 'type', 'scale'],
    ['flow', 400001, 'float32', 0.1],
  ];
  const path = scratchFile(workbook({ notes: [['Read me']], tags }), 'tags.xlsx');
  expect(await readTagList(path)).toEqual([{ line: 2, ...flow }]);
});

test.each([
  ['主汽温度', 'gbk'],
  ['负荷', 'gbk'],
  ['Wärme', 'latin1'],
  ['Größe', 'latin1'],
  ['T °C', 'latin1'],
  ['Température', 'latin1'],
])('reads the name %s in %s', async (name, encoding) => {
  const path = scratchFile(iconv.encode(`name,address\n${name},400001\n`, encoding));
  expect((await readTagList(path))[0].name).toBe(name);
});

test('counts lines through a quoted line break', async () => {
  const rows = await readTagList(scratchFile('name,address,note\na,1,"x\ny"\n\nb,2,\n'));
  expect(rows.map(({ line }) => line)).toEqual([2, 5]);
});

test("maps Kepware's columns to ours", async () => {
  const rows = await readTagList(
    scratchFile(
      'Tag Name,Address,Data Type,Scan Rate,Scaling,Raw Low,Raw High,Scaled Low,Scaled High\n' +
        'level,40001,Word,100,Linear,4000,20000,0,100\n' +
        'trip,40002.3,Boolean,100,,,,,\nbatch,40010.12H,String,100,,,,,\nflow,30001,Float,100,,,,,\n',
    ),
  );
  expect(rows.map(({ fields }) => fields)).toEqual([
    { address: '40001', type: 'uint16', scale: '0.00625', offset: '-25' },
    { address: '40002', type: 'bool', bit: '3' },
    { address: '40010', type: 'string', length: '12', order: 'ABCD' },
    { address: '30001', type: 'float32' },
  ]);
  expect(rows.filter((row) => row.needsSourceOrder).map(({ name }) => name)).toEqual(['flow']);
});

test.each([
  ['name;address;scale;offset\na;1;1.000;−0,5', { scale: '1000', offset: '-0.5' }],
  ['name;address;scale;offset\na;1;1,250;1 000', { scale: '1.25', offset: '1000' }],
  ['name,address,scale,offset\na,1,"1,000",0.5', { scale: '1000', offset: '0.5' }],
  ['name,address,scale\na,1,1.250', { scale: '1.25' }],
  ['No.,name,address,Unit,Remarks\n7,a,1,°C,new', { Unit: '°C' }],
  ['name,address,gain\na,1,10', { gain: '10' }],
  ['Name,Address,Data Type,Scale\na,1,INT16,0.1', { type: 'int16', Scale: '0.1' }],
  [
    'Tag Name,Address,Data Type,Scaling,Raw Low,Raw High,Scaled Low,Scaled High\n' +
      'a,1,Word,Linear,0,"10,000",0.5,100.5',
    { type: 'uint16', scale: '0.01', offset: '0.5' },
  ],
])('keeps the settings of %j, and drops its notes', async (content, fields) => {
  const [row] = await readTagList(scratchFile(content));
  const { address, ...rest } = row.fields;
  expect([address, rest]).toEqual(['1', fields]);
});

test.each([
  ['name,address,scale\na,1,"1,000"\n', /:2: "1,000" may have a decimal mark or/],
  [
    'Name,Address,Data Type,Scaling,Raw Low,Raw High,Scaled Low,Scaled High,scale\n' +
      'a,1,Word,Linear,0,1,0,2,3',
    /:2: "a" has both Scaling and "scale"/,
  ],
  ['Point,Register\na,1\n', /:1: .*lacks name and address; it has "Point", "Register"/],
  ['name,address\na,1\n,2\n', /:3: the tag has no name/],
  ['name,address\na,1\nb,2,5\n', /:3: "5" stands in a column with no header/],
  ['name,address\na,1\n"b,2\nc,3\n', /:3: a quote/],
  ['Tag Name,Address,Data Type\na,40001,BCD\n', /:2: "a" has the data type "BCD"/],
])('refuses %j', async (content, message) => {
  await expect(readTagList(scratchFile(content))).rejects.toThrow(message);
});
