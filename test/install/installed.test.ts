// Trimtab outside its checkout. Each case installs its dependencies and compiles SQLite.
import { execFile, spawn } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { testWorkspace } from '../config/written-config.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));
// `npm run` passes on settings that would point an inner npm back at the checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(local_)?prefix|package_)/.test(name),
  ),
);
const run = (cwd, command, ...words) =>
  promisify(execFile)(command, words, { cwd, env, maxBuffer: 1e8 });

async function expectDemoToRun(cwd, command, ...words) {
  const demo = spawn(command, [...words, 'demo'], { cwd, env });
  onTestFinished(() => void demo.kill());
  let printed = '';
  for (const stream of [demo.stdout, demo.stderr]) stream.on('data', (text) => (printed += text));
  await vi.waitFor(() => expect(printed).toMatch(/guidance +advice/), { timeout: 60_000 });
  const [address] = /http:\/\/\S+[\d/]/.exec(printed);
  const page = await (await fetch(address)).text();
  const parts = [...page.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, path]) => path);
  expect(parts.join()).toContain('.js');
  for (const path of parts) expect((await fetch(new URL(path, address))).status).toBe(200);
}

describe('installed outside the checkout, the demo runs with its page', () => {
  it('from the tarball, globally; and a missing SQLite binding gives its remedy', async () => {
    const { folder } = testWorkspace('gateway: g');
    await run(CHECKOUT, 'npm', 'pack', '--pack-destination', folder);
    const tarball = readdirSync(folder).find((name) => name.endsWith('.tgz'));
    await run(folder, 'npm', 'install', '--global', '--prefix', folder, `./${tarball}`);
    const trimtab = join(folder, 'bin/trimtab');
    await expectDemoToRun(folder, trimtab);

    const installed = join(folder, 'lib/node_modules/trimtab');
    rmSync(join(installed, 'node_modules/better-sqlite3/build'), { recursive: true });
    const { stderr } = await run(folder, trimtab, 'run').catch((failure) => failure);
    expect(stderr).toContain(`\`npm rebuild better-sqlite3\` in ${installed}`);
  });

  it('from a git URL, as a dependency', async () => {
    const workspace = testWorkspace();
    workspace.write('package.json', '{}');
    await run(workspace.folder, 'npm', 'install', `git+${pathToFileURL(CHECKOUT)}`);
    await expectDemoToRun(workspace.folder, join(workspace.folder, 'node_modules/.bin/trimtab'));
  });

  it('from the install script, with no tool for development', async () => {
    const { folder } = testWorkspace();
    await run(folder, 'env', `DESTDIR=${folder}`, join(CHECKOUT, 'scripts/install.sh'));
    const main = join(folder, 'opt/trimtab/dist/cli/main.js');
    await run(folder, 'node', main, 'check', '-c', 'etc/trimtab/trimtab.yaml');
    await expectDemoToRun(folder, 'node', main);
    expect(existsSync(join(folder, 'opt/trimtab/node_modules/typescript'))).toBe(false);
  });
});
