#!/usr/bin/env node
import { failureText } from './failure-text.js';
import { program } from './program.js';

function fail(error: unknown): never {
  process.stderr.write(`${failureText(error)}\n`);
  process.exit(1);
}

program.hook('preAction', async (_, command) => {
  if (command.name() === 'run') (await import('./daemon-memory.js')).keepMemorySmall();
});
// A reader such as `head` may close the pipe once it has seen enough.
process.stdout.on('error', (error) => (error.code === 'EPIPE' ? process.exit(0) : fail(error)));
process.on('uncaughtException', fail);
await program.parseAsync().catch(fail);
