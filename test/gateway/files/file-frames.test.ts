import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvLine } from '../../../src/files/csv-writer.js';
import { layoutOf, MINUTE_MS, readRows } from './read-rows.js';

const at = (clock: string): string => `2024-01-31T${clock}`;
const csv = (header: string, ...rows: string[]): string =>
  `time,${header}\n${rows.map((row) => `${at(row)}\n`).join('')}`;

test('rows in any order fold into the frame that ends at or after them', async () => {
  const layout = layoutOf([
    'a',
    { name: 'top', from: 'a', aggregate: 'max' },
    { name: 'end', from: 'a', aggregate: 'last' },
  ]);
  const content = csv('a', '08:05,', '08:01,2', '08:00:30,7', '08:00,1', '08:00:01,3');
  expect((await readRows([content], [layout])).rows).toEqual([
    [at('08:00'), 1, 1, 1],
    [at('08:01'), 4, 7, 2],
    [at('08:05'), null, null, null],
  ]);
});

test('files merge by tag; at one time the later file wins, unless its cell is empty', async () => {
  const files = [csv('a,b', '08:00,1,1', '08:01,2,2'), csv('a,c', '08:00,,5', '08:01,9,6')];
  expect((await readRows(files, [layoutOf(['a', 'b', 'c'])])).rows).toEqual([
    [at('08:00'), 1, 1, 5],
    [at('08:01'), 9, 2, 6],
  ]);
});

test('frames of assets with different samples come in time order', async () => {
  const layouts = [layoutOf(['a'], 5 * MINUTE_MS, 'slow'), layoutOf(['a'], MINUTE_MS, 'fast')];
  const { rows, assets } = await readRows([csv('a', '08:01,1', '08:04,3', '08:06,5')], layouts);
  expect(rows.map((row, index) => [assets[index], ...row])).toEqual([
    ['fast', at('08:01'), 1],
    ['fast', at('08:04'), 3],
    ['slow', at('08:05'), 2],
    ['fast', at('08:06'), 5],
    ['slow', at('08:10'), 5],
  ]);
});

test('hold carries the last reading until it runs out, a bad value comes, or the files end', async () => {
  const layout = layoutOf([{ name: 'a', holdMs: 2 * MINUTE_MS }, 'b']);
  const content = csv(
    'a,b',
    '07:59:30,3,',
    '08:00,1,1',
    '08:10,2,',
    '08:11,Bad Input,',
    '08:20,4,',
  );
  expect((await readRows([content], [layout])).rows).toEqual([
    [at('08:00'), 2, 1],
    [at('08:01'), 1, null],
    [at('08:02'), 1, null],
    [at('08:10'), 2, null],
    [at('08:11'), null, null],
    [at('08:20'), 4, null],
  ]);
});

test('a lab result counts once however long a trend shows it, and equal results twice', async () => {
  const layout = layoutOf(['a', { name: 'fe', lab: true, aggregate: 'last' }]);
  const results = async (content: string) =>
    (await readRows([content], [layout])).rows.map((row) => row[2]);
  const trend = csv('a,fe', '01:00,1,5', '03:00,1,5', '05:00,1,6', '07:00,1,', '09:00,1,6');
  expect(await results(trend)).toEqual([5, null, 6, null, 6]);
  expect(await results(csv('fe', '01:00,5', '01:10,5', '09:00,5'))).toEqual([5, null, 5]);
});

test('historian words are counted, and are class names only among other text', async () => {
  const content = csv(
    'a,grade,on',
    '08:00,I/O Timeout,None,TRUE',
    '08:01,Bad,Bad,false',
    '08:02,#N/A,Severe, ',
    '08:03,1,NaN,1',
  );
  const { rows, files } = await readRows([content], [layoutOf(['a', 'grade', 'on'])]);
  expect(rows.map((row) => row.slice(1))).toEqual([
    [null, 'None', 1],
    [null, 'Bad', 0],
    [null, 'Severe', null],
    [1, null, 1],
  ]);
  expect(Object.fromEntries(files[0].setAside)).toEqual({
    'I/O Timeout': 1,
    Bad: 1,
    '#N/A': 1,
    NaN: 1,
  });
});

test('a word is refused in a tag that another file gives numbers', async () => {
  const files = [csv('a', '08:00,1'), csv('a', '08:01,manual')];
  await expect(readRows(files, [layoutOf(['a'])])).rejects.toThrow(/:2: "manual" in "a" is not a/);
});

test('with a start, rows follow one sample apart, and files with the same tag follow on', async () => {
  const layouts = [layoutOf(['a', 'b']), layoutOf(['b'], 60 * MINUTE_MS, 'slow')];
  const files = ['a,x\n1,0\n,\n\n3,0\n', 'a\n4\n', 'b\n7\n8\n'];
  const { rows } = await readRows(files, layouts, { start: at('08:00Z') });
  expect(rows).toEqual([
    [at('08:00'), 1, 7],
    [at('08:00'), 7],
    [at('08:01'), null, 8],
    [at('08:02'), 3, null],
    [at('08:03'), 4, null],
    [at('09:00'), 8],
  ]);
  await expect(readRows(files, layouts, { start: 'noon' })).rejects.toThrow(/--start: "noon"/);
});

test('a column matches `from` exactly, then loosely, then the name of the tag', async () => {
  const layout = layoutOf([
    'T',
    't',
    'Flow',
    { name: 'load', from: 'JT1' },
    { name: 'x', from: 'Y' },
  ]);
  const { rows, files } = await readRows([csv('T, FLOW ,load,x,y', '08:00,1,2,3,4,5')], [layout]);
  expect(rows).toEqual([[at('08:00'), 1, null, 2, 3, 5]]);
  expect(files[0].unmatched).toEqual(['x']);
});

test('an export is read back as it was where one tag is made from the column of another', async () => {
  const layout = layoutOf(['load', { name: 'peak', from: 'load', aggregate: 'max' }]);
  expect((await readRows([csv('load,peak', '08:00,1,2')], [layout])).rows).toEqual([
    [at('08:00'), 1, 2],
  ]);
});

test('a column that is only the name of a tag in several assets needs its owner named', async () => {
  const cells = ['c1', 'c2'].map((name) =>
    layoutOf([{ name: 'v', from: `${name}_V` }], MINUTE_MS, name),
  );
  const content = csv('cell,v', '08:00,C2,1', '08:01,c1,2', '08:02,c9,3');
  const utc = { timezone: 'UTC' };
  await expect(readRows([content], cells)).rejects.toThrow(/"c1", "c2".*--asset NAME/);
  expect((await readRows([content], cells, { ...utc, asset: 'c2' })).assets).toEqual([
    'c2',
    'c2',
    'c2',
  ]);
  const { assets, files } = await readRows([content], cells, { ...utc, assetColumn: 'cell' });
  expect(assets).toEqual(['c2', 'c1']);
  expect([...files[0].skipped.keys()]).toEqual([expect.stringContaining('"c9"')]);
  await expect(readRows([content], cells, { ...utc, assetColumn: 'pot' })).rejects.toThrow(
    /no column "pot"/,
  );
  await expect(readRows([content], cells, { ...utc, asset: 'c3' })).rejects.toThrow(
    /not one of the assets/,
  );
});

test('what csvLine writes starts no formula, and reads back the same', async () => {
  const awkward = [
    '=1+1',
    '-x',
    '@a',
    "'",
    ' a ',
    '007',
    '1,5',
    'NaN',
    'true',
    '5 kg',
    'a\r\nb',
    '',
    'a;=b',
  ];
  const text = fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'grapheme' }), fc.string());
  const number = fc.option(fc.double({ min: -1e300, max: 1e300, noNaN: true }).map((n) => n + 0));
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(text, number), { minLength: 1 }), async (cells) => {
      for (const [word] of cells) expect(csvLine([word])).not.toMatch(/^"?[=+\-@\t\r]/);
      const lines = cells.map((row, i) => csvLine([new Date(i * MINUTE_MS).toISOString(), ...row]));
      const content = csvLine(['time', '=text', '101']) + lines.join('');
      const { rows } = await readRows([content], [layoutOf(['=text', '101'])]);
      expect(rows.map((row) => row.slice(1))).toEqual(cells);
    }),
    { seed: 1, numRuns: 200 },
  );
});
