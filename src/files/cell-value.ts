import { nameKey } from './sheet.js';

export type DecimalMark = '.' | ',';

/** What historians and spreadsheets write in place of a value. */
const NO_VALUE = new RegExp(
  `^(${[
    'nan|[-+]nan|[-+]?inf(inity)?|[-+]?∞|-?1\\.#(inf|ind|qnan)|null|\\(null\\)|nil|n/a|n\\.a\\.?',
    '#[a-z/0]+[!?]?|#+|[-–—]+|\\?+|\\*+|\\.|\\\\n|<na>|nat',
    'bad (input|data|total|output|lab data|quality|value)|i/o timeout|no (data|sample|result|value)',
    'no lab data|(\\[-?\\d+\\] )?no good data( for calculation)?|not connect(ed)?|comm fail(ure)?',
    'calc (failed|off|crash|overflow)|pt created|scan off|scan timeout|intf shut|arc off-line',
    '(over|under) range|out of serv(ice)?|unit down|equip fail|invalid (data|float)|tag not found',
    'inp outrange|overflow st|underflow|snapfix|坏点|坏值|无数据',
  ].join('|')})$`,
);
/** These mean no value among numbers, but are names like any other among class names or modes. */
const NO_VALUE_AMONG_NUMBERS =
  /^(bad|error|err|failed|fail|invalid|missing|none|na|nd|shutdown|configure|timeout|uncertain|undefined|offline|pending|tbd|cancell?ed|not (tested|measured)|待测|未测)$/;

const PLAIN_NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const GROUPED = {
  '.': /^[-+]?[1-9]\d{0,2}([, '’])\d{3}(\1\d{3})*(\.\d*)?$/,
  ',': /^[-+]?[1-9]\d{0,2}([. '’])\d{3}(\1\d{3})*(,\d*)?$/,
} as const;

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const [MINUS, ZERO] = [45, 48];

/**
 * The common case of `parseNumber`, at twice the speed of `Number`; NaN for any other. Up to 15
 * digits and their power of ten are exact as doubles, so one division rounds correctly.
 */
export function parseShortDecimal(text: string, markCode: number): number {
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let whole = 0;
  let markAt = -1;
  for (let at = start; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) whole = whole * 10 + (code - ZERO);
    else if (code === markCode && markAt < 0) markAt = at;
    else return Number.NaN;
  }
  const digits = text.length - start - (markAt < 0 ? 0 : 1);
  if (digits === 0 || digits > 15) return Number.NaN;
  const value = markAt < 0 ? whole : whole / POWERS_OF_TEN[text.length - 1 - markAt];
  return start === 1 ? -value : value;
}

/** The number that `text` spells, with or without marks between thousands, or NaN. */
export function parseNumber(text: string, mark: DecimalMark): number {
  let digits = text
    .normalize('NFKC')
    .trim()
    .replace(/^[−–]/, '-')
    .replace(/^([\d.,]+)-$/, '-$1');
  const between = GROUPED[mark].exec(digits)?.[1];
  if (between) digits = digits.replaceAll(between, '');
  if (mark === ',') digits = digits.includes('.') ? '' : digits.replace(',', '.');
  return PLAIN_NUMBER.test(digits) ? Number(digits) : Number.NaN;
}

export function isNumber(text: string): boolean {
  return !Number.isNaN(parseNumber(text, '.')) || !Number.isNaN(parseNumber(text, ','));
}

/** The only decimal mark under which `text` is a number; `either` for `1,234` and `1.234`. */
export function decimalMarkShownBy(text: string): DecimalMark | 'either' | undefined {
  if (!text.includes(',') && !text.includes('.')) return undefined;
  // A file of such cells is searched to its end, so they must be quick.
  if (/^-?[1-9]\d{0,2}[.,]\d{3}$/.test(text)) return 'either';
  const fitsComma = !Number.isNaN(parseNumber(text, ','));
  if (Number.isNaN(parseNumber(text, '.'))) return fitsComma ? ',' : undefined;
  return fitsComma ? 'either' : '.';
}

export type WordKind = 'true' | 'false' | 'no value' | 'no value among numbers' | 'almost a number';

/** What a cell that is not a number stands for. Undefined means plain text. */
export function kindOfWord(text: string): WordKind | undefined {
  const word = nameKey(text);
  if (word === 'true' || word === 'false') return word;
  if (NO_VALUE.test(word)) return 'no value';
  if (NO_VALUE_AMONG_NUMBERS.test(word)) return 'no value among numbers';
  return /^[<>≤≥~≈$€£¥(]?=? ?[-+]?\d+([.,]\d|[ )]?$| ?[%°][cf]?$| [a-z/]{1,4}\d?$)/.test(word)
    ? 'almost a number'
    : undefined;
}

/** As in a spreadsheet, an apostrophe in front marks the rest of a cell as text, just as it is. */
export const TEXT_MARK = "'";

export function withoutTextMark(text: string): string {
  return text.startsWith(TEXT_MARK) ? text.slice(1) : text;
}

/** Fixed-width exports pad text with NULs. */
export function unpadded(text: string): string {
  return text.endsWith('\0') ? text.slice(0, text.indexOf('\0')) : text;
}
