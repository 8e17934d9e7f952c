import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { folder } from './test-source.js';

test('the library prints nothing, writes nothing at home, and leaves nothing running', async () => {
  const home = join(folder, 'home');
  mkdirSync(home);
  const script = join(import.meta.dirname, 'whole-process.ts');
  const printed = await promisify(execFile)(process.execPath, ['--import', 'tsx', script, folder], {
    env: { HOME: home },
    timeout: 50_000,
  });
  expect(printed).toEqual({ stdout: '[1,1,null,null]\n', stderr: '' });
  expect(readdirSync(home)).toEqual([]);
});
