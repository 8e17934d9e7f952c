import { UserError } from '../user-error.js';
import type { Column } from './header.js';
import { type Cell, cellText, nameKey, quoted } from './sheet.js';

/** Which numeric codes are good, by what the column is called. */
const GOOD_CODES: [name: RegExp, isGood: (code: number) => boolean][] = [
  // WinCC
  [/validity/, (code) => code === 1],
  // OPC UA: the top two bits are the severity.
  [/status ?code/, (code) => code >>> 30 === 0],
  // OPC DA's 192 and the 128 of Profibus PA share this bit, which bad and uncertain codes lack.
  [/(?:)/, (code) => (code & 0x80) !== 0 && code >= 0 && code <= 0xffff],
];
const GOOD_WORD = /^(good|ok$|true$|valid$|normal$|gut$|好|良好|正常)/;

/** Judges the cells of one quality column. */
export class Quality {
  readonly column: Column;
  readonly #isGoodCode: (code: number) => boolean;
  #hasSeenGood = false;
  #firstBad: { line: number; text: string } | undefined;

  constructor(column: Column) {
    this.column = column;
    const [, isGood] =
      GOOD_CODES.find(([name]) => name.test(nameKey(column.name))) ?? GOOD_CODES[2];
    this.#isGoodCode = isGood;
  }

  /** Why the reading is not to be believed, or undefined if it is good. */
  objection(cell: Cell | undefined, line: number): string | undefined {
    const text = cellText(cell);
    const code = Number(text);
    const isGood =
      text === '' ||
      (Number.isNaN(code) ? GOOD_WORD.test(text.toLowerCase()) : this.#isGoodCode(code));
    this.#hasSeenGood ||= isGood;
    if (isGood) return undefined;
    this.#firstBad ??= { line, text };
    return `${this.column.name} ${text}`;
  }

  /** A column with no good reading most likely counts in another way: 0 is good in some systems. */
  checkUnderstood(sheetName: string): void {
    const bad = this.#firstBad;
    if (this.#hasSeenGood || !bad || /^(bad|uncertain)/i.test(bad.text)) return;
    throw new UserError(
      `${sheetName}:${bad.line}: no reading has a good ${quoted(this.column.name)}; this one has ` +
        `${quoted(bad.text)}. Good is 128 to 255, or the word. Rename the column to Validity if 1 ` +
        'is good, to StatusCode if 0 is good, or to anything else to ignore it.',
    );
  }
}
