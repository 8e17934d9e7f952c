import { UserError } from '../user-error.js';
import {
  decimalMarkShownBy,
  kindOfWord,
  parseNumber,
  parseShortDecimal,
  TEXT_MARK,
  unpadded,
  type WordKind,
} from './cell-value.js';
import type { Conventions } from './conventions.js';
import type { Named } from './header.js';
import { type Cell, quoted } from './sheet.js';

// A cell becomes one double, so that rows can be sorted in typed arrays. NaN is an empty cell.

/** The file says that there was no good value, which unlike an empty cell ends a `hold`. */
export const SET_ASIDE = Number.NEGATIVE_INFINITY;
/** Multiples of this stand for words. No measurement is as large. */
export const WORD_UNIT = 2 ** 1000;
/** Apart from 0 and 1, since a frame takes the last of booleans and not their mean. */
export const BOOLEAN_CODES = { false: -WORD_UNIT, true: -2 * WORD_UNIT };

const MAX_WORDS = 100_000;
const MAX_WORD_CHARACTERS = 500;
const MAX_REMEMBERED_KINDS = 1000;
const MAX_REASONS = 20;

/** The distinct texts of all the files read together. */
export class Words {
  readonly #codes = new Map<string, number>();
  readonly #kinds = new Map<string, WordKind | undefined>();
  readonly #texts: string[] = [];
  readonly #needsOtherText: boolean[] = [];

  /** `kindOfWord`, remembered: the same few words fill whole columns. */
  kindOf(text: string): WordKind | undefined {
    if (this.#kinds.has(text)) return this.#kinds.get(text);
    const kind = kindOfWord(text);
    if (this.#kinds.size < MAX_REMEMBERED_KINDS) this.#kinds.set(detached(text), kind);
    return kind;
  }

  /** Undefined when there are too many. */
  codeOf(text: string, needsOtherText: boolean): number | undefined {
    const key = `${Number(needsOtherText)}${text}`;
    if (!this.#codes.has(key) && this.#texts.length < MAX_WORDS) {
      this.#needsOtherText.push(needsOtherText);
      this.#codes.set(detached(key), this.#texts.push(detached(text)) * WORD_UNIT);
    }
    return this.#codes.get(key);
  }

  /** Undefined for a word such as `Bad` in a tag that has no other text. */
  textOf(code: number, isTextTag: boolean): string | undefined {
    const index = code / WORD_UNIT - 1;
    return isTextTag || !this.#needsOtherText[index] ? this.#texts[index] : undefined;
  }
}

/** A slice of a string keeps the whole of it alive. */
export const detached = (text: string): string => structuredClone(text);

export function countIn(counts: Map<string, number>, reason: string, count = 1): void {
  const key = counts.has(reason) || counts.size < MAX_REASONS ? reason : 'others';
  const before = counts.get(key);
  counts.set(before === undefined ? detached(key) : key, (before ?? 0) + count);
}

/** Reads the cells of one tag in one sheet, and keeps count of what they were. */
export class Series {
  /** Or, in a long table, the tag. */
  readonly column: Named;
  readonly sheetName: string;
  numberCount = 0;
  firstNumberLine = 0;
  wordCount = 0;
  firstWord: { readonly line: number; readonly text: string } | undefined;
  readonly setAside = new Map<string, number>();
  /** Set aside too, unless the tag turns out to hold text. */
  readonly doubtfulWords = new Map<string, number>();
  readonly #conventions: Conventions;
  readonly #markCode: number;
  readonly #words: Words;

  constructor(column: Named, sheetName: string, conventions: Conventions, words: Words) {
    this.column = column;
    this.sheetName = sheetName;
    this.#conventions = conventions;
    this.#markCode = conventions.decimalMark.charCodeAt(0);
    this.#words = words;
  }

  read(cell: Cell | undefined, line: number): number {
    if (cell === undefined || cell === '') return Number.NaN;
    const value = typeof cell === 'number' ? cell : parseShortDecimal(cell, this.#markCode);
    return Number.isNaN(value) ? this.#readOther(String(cell), line) : this.#number(value, line);
  }

  #number(value: number, line: number): number {
    if (Math.abs(value) >= WORD_UNIT) return this.skip('infinite');
    if (this.numberCount++ === 0) this.firstNumberLine = line;
    return value;
  }

  skip(reason: string): number {
    countIn(this.setAside, reason);
    return SET_ASIDE;
  }

  #readOther(cell: string, line: number): number {
    const text = unpadded(cell).trim();
    if (text === '') return Number.NaN;
    if (text.startsWith(TEXT_MARK)) return this.#word(cell.trimStart().slice(1), line, false);
    const { decimalMark, isCommaInDoubt } = this.#conventions;
    const spelled = decimalMark === '.' ? Number(text) : Number.NaN;
    if (!Number.isNaN(spelled)) return this.#number(spelled, line);
    const value = /[\d０-９]/.test(text) ? parseNumber(text, decimalMark) : Number.NaN;
    if (!Number.isNaN(value)) {
      if (!isCommaInDoubt || decimalMarkShownBy(text) !== 'either')
        return this.#number(value, line);
      throw this.fault(
        line,
        text,
        'may have a decimal comma or a comma between thousands',
        'Save the file with decimal points and nothing between thousands',
      );
    }
    const kind = this.#words.kindOf(text);
    if (kind === 'true' || kind === 'false') {
      if (this.numberCount++ === 0) this.firstNumberLine = line;
      return BOOLEAN_CODES[kind];
    }
    if (kind === 'no value') return this.skip(text);
    if (kind !== 'almost a number') return this.#word(text, line, kind !== undefined);
    const mark = decimalMark === ',' ? 'comma' : 'point';
    throw this.fault(
      line,
      text,
      `is not a plain number with a decimal ${mark}`,
      'Mend or empty the cell',
    );
  }

  #word(text: string, line: number, isDoubtful: boolean): number {
    if (text.includes('\ufffd') || text.length > MAX_WORD_CHARACTERS) {
      const problem = `is not in the encoding of the rest, or longer than ${MAX_WORD_CHARACTERS} characters`;
      throw this.fault(line, text, problem, 'Mend the cell, or save the file as UTF-8');
    }
    const code = this.#words.codeOf(text, isDoubtful);
    if (code === undefined) {
      throw this.fault(
        line,
        text,
        `is past the limit of ${MAX_WORDS} different texts`,
        'Read only columns of numbers, class names or modes',
      );
    }
    if (isDoubtful) countIn(this.doubtfulWords, text);
    else if (this.wordCount++ === 0) this.firstWord = { line, text: detached(text) };
    return code;
  }

  fault(line: number, text: string, problem: string, remedy: string): UserError {
    return new UserError(
      `${this.sheetName}:${line}: ${quoted(text)} in ${quoted(this.column.name)} ${problem}. ${remedy}.`,
    );
  }
}
