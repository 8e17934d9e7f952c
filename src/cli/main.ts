#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { failureText } from './failure-text.js';
import { program } from './program.js';

function fail(error: unknown): never {
  process.stderr.write(`${failureText(error)}\n`);
  process.exit(1);
}

// V8 otherwise grows its nursery to 32 MB under a steady flow of garbage, and never gives it back.
program.hook('preAction', (_, command) => {
  if (command.name() === 'run') setFlagsFromString('--semi-space-growth-factor=1');
});
// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on('error', (error) => (error.code === 'EPIPE' ? process.exit(0) : fail(error)));
process.on('uncaughtException', fail);
await program.parseAsync().catch(fail);
