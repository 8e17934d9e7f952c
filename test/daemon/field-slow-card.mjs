// Loaded into the daemon: each commit that wrote something holds the process, as a slow card does.
import Sqlite from 'better-sqlite3';

const COMMIT_MS = 150;
const statements = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
const { run } = statements;
let hasWritten = false;

statements.run = function (...values) {
  const result = run.apply(this, values);
  hasWritten ||= !this.readonly && result.changes > 0;
  if (hasWritten && !this.database.inTransaction) {
    hasWritten = false;
    console.log('commit');
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, COMMIT_MS);
  }
  return result;
};
