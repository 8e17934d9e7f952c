import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { listFileColumns } from '../../../src/files/file-columns.js';
import { scratchFile, workbook } from '../../files/scratch-files.js';
import { layoutOf, readRows } from './read-rows.js';

const unit = layoutOf(['load', 'o2']);
const [T0, T1] = ['2024-01-31 08:00', '2024-01-31 08:01'];
const EXPECTED = [
  ['2024-01-31T08:00', 1200.5, -3.25],
  ['2024-01-31T08:01', 1210, 4],
];
const timed = (first: string, second: string, name = 'time'): string =>
  `${name},load,o2\n${first},1200.5,-3.25\n${second},1210,4\n`;
const plain = timed(T0, T1);
const long = (header: string, good: string, bad: string): string =>
  `${header}\nload,${T0},1200.5,${good}\nload,${T1},1210,${good}\nload,${T1},0,${bad}\n` +
  `$RT_OFF$,${T1},0,${bad}\no2,${T0},-3.25,${good}\no2,${T1},4,${good}\n`;

const SHAPES = Object.entries({
  plain,
  'no name over the time': timed(T0, T1, ''),
  'CR line ends and no last one': plain.replaceAll('\n', '\r').trim(),
  'a byte-order mark and CRLF': `\ufeff${plain.replaceAll('\n', '\r\n')}`,
  'UTF-16': iconv.encode(plain.replaceAll(',', '\t'), 'utf-16'),
  'decimal commas': `Zeit;load;o2\n${T0};1.200,5;-3,25\n${T1};1.210;4\n`,
  'thousands commas': `time,load,o2\n${T0},"1,200.5",−3.25\n${T1},"1,210",4\n`,
  'a tab at the end of rows only': `time\tload\to2\n${T0}\t1200,5\t-3,25\t\n${T1}\t1210\t4\t\n`,
  'titles and details': `Boiler 1, daily report\nExported,2024-02-01\nInterval,60\n\n${plain}`,
  'padded titles': `Report,,\nFrom,2024-01-31 08:00,\n,,\n${plain},,\n`,
  'comments and a separator hint': `sep=,\n# Exported: today\n${plain}`,
  'a row of units': plain.replace('\n', '\n,MW,%\n'),
  'a row of units with dashes': plain.replace('\n', '\n-,-,-\n'),
  'descriptions above and units below': `,Gross load,Oxygen\n${plain.replace('\n', '\ns,MW,%\n')}`,
  'group names': `Details,Values,\n${plain}`,
  'totals and a repeated header': `${plain}time,load,o2\nTotal,2410.5,0.75\n`,
  'newest first, time last': `o2,load,time\n4,1210,${T1}\n-3.25,1200.5,${T0}\n`,
  'date and time apart':
    'Date,Time,load,o2\n31.01.2024,8:00,1200.5,-3.25\n31.01.2024,8:01,1210,4\n',
  'a second time that is no tag’s': `time,load,checked,o2\n${T0},1200.5,2020-01-01,-3.25\n${T1},1210,2020-01-01,4\n`,
  'a date and a fraction of a day':
    'Date,Time,load,o2\n45322,0.333333,1200.5,-3.25\n45322,0.334028,1210,4\n',
  'a clock with points':
    'Date;Time;load;o2\n31.01.2024;08.00.00;1200,5;-3,25\n31.01.2024;08.01.00;1210;4\n',
  'a date beside Unix times': timed(
    '2024-01-31,1706688000',
    '2024-01-31,1706688060',
    'date,timestamp',
  ),
  'a date beside whole times': timed(`2024-01-31,${T0}`, `2024-01-31,${T1}`, 'date,time'),
  'lettered times for each tag': `Time A,load,Time B,o2\n${T0},1200.5,${T1},4\n${T1},1210,${T0},-3.25\n`,
  'a time for each tag, and remarks': `load Time,load Value,o2 Time,o2 Value,remark\n${T0},1200.5,${T1},4,a\n${T1},1210,${T0},-3.25,b\n`,
  offsets: timed('2024-01-31T13:30:00+05:30', '2024-01-31T03:01:00.000000000-0500'),
  'an offset in the header': timed('2024-01-31 16:00', '2024-01-31 16:01', 'Time (UTC+8)'),
  'month first': timed('1/31/2024 8:00:00 AM', '1/31/2024 8:01:00 AM'),
  'month names': timed('31-Jan-24 08:00:00', '"Jan 31, 2024 8:01"'),
  'Chinese dates': timed('2024年1月31日 上午8:00', '2024/1/31 8:01:00', '时间'),
  'Unix seconds': timed('1706688000', '1706688060', 'save_time'),
  'Unix milliseconds': timed('1706688000000', '1706688060000', 'ts'),
  'Excel days': timed('45322.333333', '45322.334028'),
  'bare digits': timed('20240131080000', '20240131080100'),
  'a time for each tag': `load Time,load ValueY,o2 Time,o2 ValueY\n${T0},1200.5,${T1},4\n${T1},1210,${T0},-3.25\n,,${T1},4\n`,
  'tags over their times': `load,,o2,\n${T0},1200.5,${T0},-3.25\n${T1},1210,${T1},4\n`,
  'a quality for each tag': `time,load,load quality,o2\n${T0},1200.5,Good,-3.25\n${T1},1210,Good,4\n${T1},0,Bad,4\n`,
  'readings with OPC quality': long('TagName,TimeStamp,Value,Quality', '192', '24'),
  'readings with validity': long('VarName,TimeString,VarValue,Validity', '1', '2'),
  'readings with status codes': long('tag,time,value,StatusCode', '0', '0x80000000'),
  'a workbook': workbook({
    notes: [['Read me'], ['Exported today']],
    data: [
      [null, 'A note'],
      ['时间', '机组', null],
      [null, 'load', 'o2'],
      [new Date('2024-01-31T08:01Z'), 1210, '4'],
      ['2024/1/31 8:00:00', 1200.5, -3.25],
    ],
  }),
});

test.each(SHAPES)('reads a file with %s', async (_, content) => {
  expect((await readRows([content], [unit])).rows).toEqual(EXPECTED);
});

test.each([
  ['主汽温度', 'gbk'],
  ['Temperatur [ °C]', 'latin1'],
  ['нагрузка', 'win1251'],
])('finds the column %s in %s', async (name, encoding) => {
  const content = iconv.encode(`time,${name}\n${T0},1\n`, encoding);
  expect((await readRows([content], [layoutOf([name])])).rows).toEqual([['2024-01-31T08:00', 1]]);
});

test('columns with one name are told apart by their groups', async () => {
  const content = `time,feed,,product,\n,sulphur,ron,sulphur,ron\n${T0},188,90,3,89\n`;
  await expect(readRows([content], [layoutOf(['sulphur'])])).rejects.toThrow(
    /:2: 2 columns match "sulphur".*"feed sulphur", "product sulphur"/,
  );
  const { rows } = await readRows([content], [layoutOf(['product sulphur', 'feed ron'])]);
  expect(rows).toEqual([['2024-01-31T08:00', 3, 90]]);
});

test('tags may have numbers for names, and files no header', async () => {
  const numbered = await readRows([`time,101,102\n${T0},1,2\n`], [layoutOf(['102'])]);
  expect(numbered.rows).toEqual([['2024-01-31T08:00', 2]]);
  const content = ' Notes on the data.\n\n  1.5e-001   2\n  3   4\n';
  const bare = await readRows([content], [layoutOf(['column 1'])], { start: `${T0}Z` });
  expect(bare.rows.map(([, value]) => value)).toEqual([0.15, 3]);
});

test('the order of day and month comes from the whole file, or else from dateOrder', async () => {
  const doubtful = `time,load\n${'01/02/2024 08:00,1\n'.repeat(9000)}`;
  const firstTime = async (content: string, dateOrder?: 'DMY' | 'MDY') =>
    (await readRows([content], [unit], { timezone: 'UTC', dateOrder })).rows[0][0];
  expect(await firstTime(`${doubtful}13/02/2024 08:00,1\n`, 'MDY')).toBe('2024-02-01T08:00');
  expect(await firstTime(doubtful, 'MDY')).toBe('2024-01-02T08:00');
  await expect(firstTime(doubtful)).rejects.toThrow(/:2: .*`dateOrder: DMY` or `dateOrder: MDY`/);
});

test('a decimal comma shown late in the file settles the early rows', async () => {
  const content = `time\tload\n${`${T0}\t1,234\n`.repeat(9000)}`;
  expect((await readRows([`${content}${T1}\t1,5\n`], [unit])).rows[0][1]).toBe(1.234);
  expect((await readRows([`${content}${T1}\t1.5\n`], [unit])).rows[0][1]).toBe(1234);
  await expect(readRows([content], [unit])).rejects.toThrow(/:2: "1,234" in "load" may have/);
});

const berlin = { timezone: 'Europe/Berlin' };
const autumn = (clocks: string[]): string[] => clocks.map((clock, i) => `2024-10-27 ${clock},${i}`);

test.each([
  ['oldest', (rows: string[]) => rows],
  ['newest', (rows: string[]) => rows.toReversed()],
])('the repeated hour is placed by the order of rows, %s first', async (_, arrange) => {
  const lines = arrange(autumn(['01:30', '02:00', '02:30', '02:00', '02:30', '03:00']));
  const { rows } = await readRows([`time,load\n${lines.join('\n')}`], [unit], berlin);
  expect(rows.map(([time, load]) => `${String(time).slice(11)} ${load}`)).toEqual([
    ...['23:30 0', '00:00 1', '00:30 2', '01:00 3', '01:30 4', '02:00 5'],
  ]);
});

test('rows of the repeated hour that could be either are left out and counted', async () => {
  const lines = autumn(['01:30', '02:00', '02:30', '03:00']);
  const { rows, files } = await readRows([`time,load\n${lines.join('\n')}`], [unit], berlin);
  expect(rows.map(([, load]) => load)).toEqual([0, 3]);
  expect([...files[0].skipped.values()]).toEqual([2]);
});

test.each([
  [timed(T0, T1), {}, /:2: .* carries no offset.*`timezone`/],
  [timed('2024-03-31 01:59', '2024-03-31 02:00'), berlin, /:3: .*does not exist.*Etc\/GMT-1/],
  [timed('yesterday', T1), berlin, /:2: "yesterday" is not a time/],
  [timed(T0, '2024-02-30 08:00'), berlin, /:3: "2024-02-30 08:00" is not a time/],
  [timed(T0, '2024-01-31 25:00'), berlin, /:3: .* is not a time/],
  [timed(T0, ''), berlin, /:3: the row has values but no time/],
  [`time,load\nsoon,1\n`, berlin, /:2: "soon" is not a time/],
  [`time,load\nsoon,auto\n${T0},auto\n${T1},auto\n`, berlin, /:2: "soon" is not a time/],
  [`${plain}${T1},1,5,\n`, berlin, /:4: the row has 4 cells, where 3/],
  [`${plain}${T1},1\n`, berlin, /:4: the row has 2 cells, where 3/],
  [`time,load\n${T0},1,5\n${T1},2,5\n`, berlin, /:2: the row has 3 cells, where 2/],
  [`${plain}${T1},"1,2\n${T1},1,2\n`, berlin, /:4: a quote/],
  [`${plain}${T1},"${'1,2\n'.repeat(300_000)}`, berlin, /:4: the row is longer/],
  [plain.replace('1200.5', 'oops'), berlin, /:2: "oops" in "load" is not a number/],
  [plain.replace('1200.5,-3.25', 'oops,oops'), berlin, /:2: "oops" in "load" is not a number/],
  [`time,load\n${T0},12 MW\n${T1},13 MW\n`, berlin, /:2: "12 MW" in "load" is not a plain/],
  [`time,load,load\n${T0},1,2\n`, berlin, /:1: 2 columns match "load"/],
  [`Report\ntime,flow\n${T0},1\n`, berlin, /:2: no column .* Wanted: "load", "o2". Found: "flow"/],
  ['date,hour,load\n2024-01-31,8,1\n', berlin, /:2: "2024-01-31 8" is not a time/],
  [`tag,time,value\nload,${T0},1\nLoad,${T1},2\n`, berlin, /both "load" and "Load"/],
  ['time,load\n', berlin, /:1: there are no rows/],
  ['', berlin, /:1: no column/],
  ['time,load\n0,1\n1,2\n', berlin, /:1: no column holds dates and times.*--start/],
  [long('tag,time,value,Quality', '0', '1'), berlin, /:2: no reading has a good "Quality"/],
  [`time${',x'.repeat(20_000)}\n`, berlin, /:1: has 20001 columns/],
])('refuses unreadable file %#', async (content, options, message) => {
  await expect(readRows([content], [unit], options)).rejects.toThrow(message);
});

test('sheets that follow one another are joined, and those that overlap are refused', async () => {
  const sheet = (...times: string[]) => [['time', 'load'], ...times.map((time) => [time, 1])];
  const months = workbook({ early: sheet(T0), late: sheet(T1) });
  expect((await readRows([months], [unit])).rows).toHaveLength(2);
  const units = workbook({ one: sheet(T0, T1), two: sheet(T0, T1) });
  await expect(readRows([units], [unit])).rejects.toThrow(
    /\[two\]:1: .*\[one\] give the same tags/,
  );
});

test('lists the columns of a file with no configuration', async () => {
  const wide = `time,load,mode\n,MW,\n${T0},1,auto\n${T1},2,auto\n`;
  expect(await listFileColumns(scratchFile(wide))).toEqual({
    columns: [
      { name: 'load', aliases: ['MW'], isNumeric: true },
      { name: 'mode', aliases: [], isNumeric: false },
    ],
    hasTimes: true,
    stepMs: 60_000,
  });
  const { columns } = await listFileColumns(scratchFile(long('tag,time,value,quality', '', '')));
  expect(columns.map(({ name }) => name)).toEqual(['load', '$RT_OFF$', 'o2']);
});

test('passes over the totals of a table of cases, but not a class of that name', async () => {
  const layouts = [layoutOf(['grade', 'heat'])];
  const options = { start: '2024-01-31T08:00Z' };
  const named = 'sample,heat,grade\nS-1,10,good\nS-2,20,poor\nTotal,30,\n';
  expect((await readRows([named], layouts, options)).rows).toHaveLength(2);
  const { rows } = await readRows(['grade,heat\ngood,10\naverage,20\n'], layouts, options);
  expect(rows[1]).toEqual(['2024-01-31T08:01', 'average', 20]);
});

test("reads a tag's name that is padded with NULs", async () => {
  const padded = long('Tag,Time,Value,Quality', '192', '0').replace('load,', 'load\0\0,');
  expect((await readRows([padded], [unit])).rows).toEqual(EXPECTED);
});

test.each([
  ['2024-01-31 09:00 CET', undefined, '2024-01-31T08:00'],
  ['Wed, 31 Jan 2024 08:00:00 GMT', undefined, '2024-01-31T08:00'],
  ['31-Jan-24 2:00:00 AM CST', 'America/Chicago', '2024-01-31T08:00'],
  ['2024-01-31 16:00 CST', 'Asia/Shanghai', '2024-01-31T08:00'],
  ['2024-11-03 01:30 EST', 'America/New_York', '2024-11-03T06:30'],
  ['2024-11-03 01:30 EDT', 'America/New_York', '2024-11-03T05:30'],
])('reads %s under the zone %s', async (time, timezone, expected) => {
  const { rows } = await readRows([`time,load,o2\n"${time}",1,2\n`], [unit], { timezone });
  expect(rows).toEqual([[expected, 1, 2]]);
});

test("refuses an abbreviation that is not the configured zone's", async () => {
  await expect(readRows([timed(`${T0} CST`, `${T1} CST`)], [unit])).rejects.toThrow(
    /:2: CST is the name of several zones. Set `timezone`/,
  );
});

test("dates a lab's result by its sampling, and passes over one that is pending", async () => {
  const report = `Date,Sampled,purity\n2024-01-31 12:00,${T0},99.5\n2024-01-31 13:00,${T1},pending\n`;
  const { rows } = await readRows([report], [layoutOf([{ name: 'purity', lab: true }])]);
  expect(rows).toEqual([
    ['2024-01-31T08:00', 99.5],
    ['2024-01-31T08:01', null],
  ]);
});

test('never averages two cases of one day, and takes `bad` for a class', async () => {
  const layouts = [layoutOf(['heat', { name: 'grade', isClass: true }])];
  const cases = 'date,heat,grade\n2024-01-31,10,bad\n2024-01-31,20,none\n';
  await expect(readRows([cases], layouts)).rejects.toThrow(/:3: .*same date as line 2.*--start/);
  expect((await readRows([cases], layouts, { start: '2024-01-31T08:00Z' })).rows).toEqual([
    ['2024-01-31T08:00', 10, 'bad'],
    ['2024-01-31T08:01', 20, 'none'],
  ]);
});
