import { distance } from 'fastest-levenshtein';
import type { InputTag } from '../../asset/frame.js';
import { nameKey, quoted, quotedList } from '../../files/sheet.js';
import { UserError } from '../../user-error.js';
import type { FileSummary } from './file-summary.js';

export interface AssetInFiles {
  readonly name: string;
  readonly inputCount: number;
  readonly presentCount: number;
  /** Absent from the files, and with no lab, stored history or live source to come from. */
  readonly unsupplied: readonly InputTag[];
}

/** Files may each hold part of an asset. But one that nearly fits was most likely meant to. */
export function refuseLikelyOmission(asset: AssetInFiles, files: readonly FileSummary[]): void {
  const { name, inputCount, presentCount, unsupplied } = asset;
  const remedies =
    'add the file that has it to the command, or import without it by adding --partial. ' +
    'Nothing was changed.';
  for (const input of unsupplied) {
    for (const { headerPlace, unmatched } of files) {
      const near = unmatched.find((column) => isNearMiss(column, input));
      if (near === undefined) continue;
      throw new UserError(
        `${headerPlace}: there is no column ${quoted(input.from)}, which ${name} reads. ` +
          `If ${quoted(near)} is meant, set the tag's \`from\` to that. Otherwise ${remedies}`,
      );
    }
  }
  if (unsupplied.length === 0 || 2 * presentCount <= inputCount) return;
  const [fullest] = files.toSorted((a, b) => b.matched.length - a.matched.length);
  const missing = quotedList([...new Set(unsupplied.map(({ from }) => from))]);
  throw new UserError(
    `${fullest.headerPlace}: there is no column ${missing}, which ${name} reads. ` +
      `Mend the name, ${remedies}`,
  );
}

function isNearMiss(column: string, { from, name }: InputTag): boolean {
  const bare = (text: string): string =>
    nameKey(text).replace(/(?<=.)[[(].*[\])]$|[^\p{L}\d]/gu, '');
  const found = bare(column);
  return [from, name].map(bare).some((wanted) => {
    if (found === wanted) return true;
    // TT101 and TT102 are two sensors, not a slip of the pen.
    if (found.replace(/\d+/g, '0') === wanted.replace(/\d+/g, '0')) return false;
    const isShuffled = [...found].sort().join('') === [...wanted].sort().join('');
    const allowed = wanted.length < 4 ? 0 : wanted.length >= 8 || isShuffled ? 2 : 1;
    return distance(found, wanted) <= allowed;
  });
}
