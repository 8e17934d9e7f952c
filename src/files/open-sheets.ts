import { stat } from 'node:fs/promises';
import { UserError } from '../user-error.js';
import type { Sheet } from './sheet.js';

/** `expectedNames` settles the encoding of a file with too little text to show it. */
export async function openSheets(
  path: string,
  expectedNames: readonly string[] = [],
): Promise<Sheet[]> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new UserError(`${path} is not a file. Name a CSV or xlsx file.`);
    if (/\.(xls|xlsb|ods|zip|gz|7z|parquet)$/i.test(path)) {
      throw new UserError(`${path} is not CSV or xlsx. Unpack it, or save it as one of those.`);
    }
    if (/\.xls[xm]$/i.test(path)) {
      return await (await import('./workbook.js')).openWorkbook(path, file.size);
    }
    return [await (await import('./text-sheet.js')).openTextSheet(path, file.size, expectedNames)];
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    throw new UserError(
      code === 'ENOENT' ? `${path}: there is no such file.` : `${path} cannot be read (${code}).`,
    );
  }
}
