#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { failureText } from './failure-text.js';
import { program } from './program.js';

function fail(error: unknown): never {
  process.stderr.write(`${failureText(error)}\n`);
  process.exit(1);
}

// Left alone, V8 grows its nursery to 32 MB and lets garbage pile up to four times the live heap.
// That suits a short command, but a daemon would hold the memory for good.
program.hook('preAction', (_, command) => {
  if (command.name() !== 'run') return;
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=20');
});
// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on('error', (error) => (error.code === 'EPIPE' ? process.exit(0) : fail(error)));
process.on('uncaughtException', fail);
await program.parseAsync().catch(fail);
