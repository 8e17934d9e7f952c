import { isUtf8 } from 'node:buffer';
import iconv from 'iconv-lite';
import { nameKey } from './sheet.js';

const CODE_PAGES = ['windows-1252', 'GBK', 'Big5', 'Shift_JIS', 'EUC-KR', 'windows-1251'] as const;
export type Encoding = 'UTF-8' | 'UTF-16' | (typeof CODE_PAGES)[number];

const SEARCHED_BYTES = 1 << 16;

/**
 * The encoding of a file that starts with `head`. Statistical detectors fail on tables: a header
 * has too few words, and chardet reads a Latin-1 `°C` as Chinese. The expected names say more.
 */
export function encodingOf(head: Buffer, expectedNames: readonly string[]): Encoding {
  const start = head.subarray(0, SEARCHED_BYTES);
  if (start.filter((byte) => byte === 0).length > start.length / 8) return 'UTF-16';
  if (isUtf8(head.subarray(0, head.lastIndexOf('\n') + 1 || undefined))) return 'UTF-8';
  const names = [...new Set(expectedNames.filter((name) => /[^ -~]/.test(name)).map(nameKey))];
  const showingNames = CODE_PAGES.find((codePage) => {
    const text = nameKey(iconv.decode(start, codePage));
    return names.some((name) => text.includes(name));
  });
  // Two Chinese characters make four high bytes in a row, which Latin words do not have.
  return showingNames ?? (/[\x80-\xff]{4}/.test(head.toString('latin1')) ? 'GBK' : 'windows-1252');
}
