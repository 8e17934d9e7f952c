// Reads each public export by its known shape, with none of the product's code or libraries for it.
import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';

/** A null value is one that the file marks as bad. */
export type Reading = readonly [column: string, timeMs: number, value: number | null];

export interface RawExport {
  /** The only settings that the product is given, besides the names of columns. */
  readonly settings: { readonly timezone?: string; readonly dateOrder?: string };
  readonly holdMs?: number;
  readonly sampleMs: number;
  read(path: string): Reading[];
}

const rowsOf = (path: string, encoding: BufferEncoding, separator: string): string[][] =>
  readFileSync(path, encoding)
    .replace('\ufeff', '')
    .split(/\r?\n/)
    .filter(Boolean)
    .map((line) => line.split(separator).map((cell) => cell.replaceAll('"', '')));

const withComma = (text: string): number => Number(text.replace(',', '.'));

function timeMsOf(text: string, order: 'YMD' | 'DMY' | 'MDY', hoursAhead: number): number {
  const [a, b, c, hours, minutes, seconds = '0', fraction = '0'] = text.match(/\d+/g) ?? [];
  const [year, month, day] = { YMD: [a, b, c], DMY: [c, b, a], MDY: [c, a, b] }[order].map(Number);
  const clock = [Number(hours) - hoursAhead, Number(minutes), Number(seconds)];
  return Date.UTC(year, month - 1, day, ...clock) + Math.round(1000 * Number(`.${fraction}`));
}

/** The first sheet, each row by its columns' letters. */
function sheetOf(path: string): Map<string, string | number>[] {
  const parts = unzipSync(readFileSync(path));
  const texts = [...strFromU8(parts['xl/sharedStrings.xml']).matchAll(/<si>(.*?)<\/si>/gs)].map(
    ([, xml]) => xml.replace(/<[^>]*>/g, '').trim(),
  );
  const rows = strFromU8(parts['xl/worksheets/sheet1.xml']).split('<row ').slice(1);
  const cell = /<c r="([A-Z]+)\d+"([^>/]*)>(?:<f[^>]*\/>|<f.*?<\/f>)?<v>(.*?)<\/v>/g;
  return rows.map(
    (xml) =>
      new Map(
        [...xml.matchAll(cell)].map(([, letters, attributes, value]) => [
          letters,
          attributes.includes('t="s"') ? texts[Number(value)] : Number(value),
        ]),
      ),
  );
}

function refineryReadings(path: string): Reading[] {
  const [, upper, lower, ...rows] = sheetOf(path);
  let group = '';
  const names = [...lower].map(([letters, name]) => {
    group = String(upper.get(letters) ?? group);
    // Lab values stand under groups, and process values under their tags.
    return [letters, letters.length === 1 && letters < 'Q' ? `${group} ${name}` : group];
  });
  return rows.flatMap((row) => {
    const time = row.get('B');
    if (time === undefined) return [];
    const timeMs =
      typeof time === 'string'
        ? timeMsOf(time, 'YMD', 8)
        : Date.UTC(1899, 11, 30, -8, 0, Math.round(time * 86_400));
    return names.map(([letters, name]): Reading => [name, timeMs, Number(row.get(letters))]);
  });
}

export const RAW_EXPORTS: Record<string, RawExport> = {
  'archive-long.csv': {
    settings: { timezone: 'America/Los_Angeles' },
    sampleMs: 500,
    read: (path) =>
      rowsOf(path, 'utf8', ',')
        .slice(1)
        .map(([, tag, time, , value]) => [tag, timeMsOf(time, 'YMD', -7), Number(value)]),
  },
  'change-of-value.csv': {
    settings: {},
    holdMs: 1_800_000,
    sampleMs: 60_000,
    read: (path) =>
      rowsOf(path, 'utf8', ',')
        .slice(1)
        .map(([seconds, value]) => ['value', 1000 * Number(seconds), Number(value)]),
  },
  'controller-latin1.csv': {
    settings: { timezone: 'Etc/GMT-1' },
    sampleMs: 60_000,
    read(path) {
      const [names, ...rows] = rowsOf(path, 'latin1', '\t');
      // The last two columns are the controller's own clock.
      const measured = names.slice(1, names.indexOf('Systemzeit'));
      return rows.flatMap(([time, ...cells]) =>
        measured.map((name, at): Reading => [name, timeMsOf(time, 'DMY', 1), withComma(cells[at])]),
      );
    },
  },
  'refinery-zh.xlsx': {
    settings: { timezone: 'Asia/Shanghai' },
    sampleMs: 3_600_000,
    read: refineryReadings,
  },
  'trend-utf16.csv': {
    settings: { timezone: 'UTC' },
    sampleMs: 500,
    read: (path) =>
      rowsOf(path, 'utf16le', ',')
        .slice(1)
        .flatMap((cells) =>
          ['TT6', 'CV3'].map(
            (tag, at): Reading => [
              tag,
              timeMsOf(cells[2 * at], 'MDY', 0),
              Number(cells[2 * at + 1]),
            ],
          ),
        ),
  },
  'weather.xlsx': {
    settings: { timezone: 'Asia/Singapore' },
    sampleMs: 600_000,
    read(path) {
      const [names, ...rows] = sheetOf(path);
      return rows.flatMap((row) =>
        ['B', 'C', 'D'].map(
          (letter): Reading => [
            String(names.get(letter)),
            timeMsOf(String(row.get('A')), 'YMD', 8),
            Number(row.get(letter)),
          ],
        ),
      );
    },
  },
  'wincc-long.csv': {
    settings: { timezone: 'Europe/Madrid', dateOrder: 'DMY' },
    sampleMs: 60_000,
    read: (path) =>
      rowsOf(path, 'utf8', ';')
        .filter(([tag]) => tag.startsWith('IO_'))
        .map(([tag, time, value, validity]) => [
          tag,
          timeMsOf(time, 'DMY', 1),
          validity === '1' ? withComma(value) : null,
        ]),
  },
};
