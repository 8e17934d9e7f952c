import { fileURLToPath } from 'node:url';
import { UserError } from '../user-error.js';

const NO_ACCESS = 'Run as a user who may use it, or change its permissions.';
const NO_SPACE = 'Free some space on the disk that holds the data folder.';
const DAMAGED =
  'A file in the data folder is damaged. `trimtab run` sets it aside and starts a new one.';

const REMEDIES = new Map([
  ['ENOENT', 'Check the path.'],
  ['EISDIR', 'Name a file, not a folder.'],
  ['ENOTDIR', 'Check the path.'],
  ['EEXIST', 'Check the path.'],
  ['EACCES', NO_ACCESS],
  ['EPERM', NO_ACCESS],
  ['EROFS', 'Choose a data folder that can be written.'],
  ['ENOSPC', NO_SPACE],
  ['SQLITE_FULL', NO_SPACE],
  ['SQLITE_CANTOPEN', `The data folder cannot be opened. ${NO_ACCESS}`],
  ['SQLITE_READONLY', `The data folder cannot be written. ${NO_ACCESS}`],
  ['SQLITE_BUSY', 'Another command is using the data folder. Try again when it has finished.'],
  ['SQLITE_CORRUPT', DAMAGED],
  ['SQLITE_NOTADB', DAMAGED],
]);

/** The cause and the remedy. A stack trace is shown only when TRIMTAB_DEBUG is set. */
export function failureText(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (process.env.TRIMTAB_DEBUG) return error.stack ?? error.message;
  if (error instanceof UserError) return error.message;
  if (error.message.includes('better_sqlite3.node')) {
    const bindingFolder = fileURLToPath(import.meta.resolve('better-sqlite3'));
    const installFolder = bindingFolder.replace(/[/\\]node_modules[/\\]better-sqlite3.*/, '');
    return `SQLite is not built for this Node. With a C++ compiler, run \`npm rebuild better-sqlite3\` in ${installFolder}`;
  }
  const family = String((error as NodeJS.ErrnoException).code)
    .split('_', 2)
    .join('_');
  const remedy =
    REMEDIES.get(family) ?? 'This is a fault in Trimtab. TRIMTAB_DEBUG=1 shows where it happened.';
  return `${error.message}. ${remedy}`;
}
