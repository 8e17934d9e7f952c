// Installs and builds whatever is missing or stale. Plain JavaScript, since it runs on a bare clone.
import { spawnSync } from 'node:child_process';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BUILD_STAMP = 'dist/.built';

const changedAtMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(...words) {
  // Progress goes to stderr, so that stdout holds only the results of the script that follows.
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...words], {
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) process.exit(status ?? 1);
}

// npm itself calls this at the end of an install, with --installed.
const isStale = changedAtMs('node_modules/.package-lock.json') < changedAtMs('package-lock.json');
if (isStale && !process.argv.includes('--installed')) {
  console.error('Installing dependencies. Compiling SQLite can take a minute or two.');
  npm('install', '--no-save', '--include=dev');
}

const sources = readdirSync('src', { recursive: true }).map((name) => join('src', name));
// The page is bundled with its libraries, so a new version of one needs a new build.
const recipes = ['tsconfig.json', 'package-lock.json', 'scripts/build-page.mjs'];
if ([...sources, ...recipes].some((path) => changedAtMs(path) > changedAtMs(BUILD_STAMP))) {
  console.error('Building.');
  rmSync('dist', { recursive: true, force: true });
  npm('run', '--silent', 'build');
  writeFileSync(BUILD_STAMP, '');
}
