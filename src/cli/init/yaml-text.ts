import { parse } from 'yaml';

const LINE_WIDTH = 100;
const PLAIN = /^[\p{L}\p{N}_][\p{L}\p{N}_.-]*$/u;

/** Text on one line, as YAML reads it back in any place, and as is safe in a comment. */
export function yamlText(text: string): string {
  if (PLAIN.test(text) && parse(text) === text) return text;
  return JSON.stringify(text).replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\ufffe\uffff]/gu, (character) =>
    character
      .split('')
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
      .join(''),
  );
}

export const yamlList = (names: readonly string[]): string => `[${names.map(yamlText).join(', ')}]`;

/** The loader fills `${NAME}` in from the environment, and refuses the others. */
export function canBeConfigured(name: string): boolean {
  return !/\$\{[A-Za-z_]\w*\}/.test(name) && name !== '__proto__' && name.length <= 256;
}

/** A paragraph as comment lines. A line never breaks inside a quoted name. */
export function comment(paragraph: string, indent = ''): string[] {
  const lines: string[] = [];
  for (const word of paragraph.match(/(?:"(?:\\.|[^"\\])*"| %|\S)+/g) ?? []) {
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + word.length < LINE_WIDTH) lines[last] += ` ${word}`;
    else lines.push(`${indent}# ${word}`);
  }
  return lines;
}
