import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { registerAt, sourceFor, startDevice, word } from './faulty-device.js';

it('gives a whole timeout to a scan that starts just as the last one would have run out', async () => {
  const device = await startDevice();
  const source = sourceFor(device.url, [word(0)], { timeout: '500ms' });
  await source.scan();
  const nextScan = sleep(500);
  await source.scan();
  device.answer = (request, socket) => setTimeout(() => socket.write(request.reply()), 20);
  // Held up until both timers are due.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 550);
  await nextScan;
  expect((await source.scan()).values).toEqual([registerAt(1, 0)]);
});
