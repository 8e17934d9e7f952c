// The whole daemon while its broker is down: what noisy float32 readings cost on the disk.
import { setTimeout as sleep } from 'node:timers/promises';
import type { BufferStatus } from '../../src/store/outbox-status.js';
import type { Figure } from '../figure.js';
import { startMosquitto } from '../support/mosquitto.js';
import { startNoisyDevice } from '../support/noisy-device.js';
import { bytesWrittenBy } from '../support/process-use.js';
import { siteConfig } from '../support/throughput.js';
import { inWorkspace } from '../support/trimtab.js';

const WARM_UP_MS = 5000;
const MEASURED_MS = 25_000;
/** A row and a commit have fixed costs, which put the targets out of reach of small sources. */
const SOURCES = [
  { tags: 100 },
  { tags: 1000, mostAtRest: 5 },
  { tags: 10_000, mostAtRest: 5, mostWritten: 12 },
];

export default async function measure(): Promise<Figure[]> {
  return (await Promise.all(SOURCES.map(measureSource))).flat();
}

async function measureSource({
  tags,
  mostAtRest,
  mostWritten,
}: (typeof SOURCES)[number]): Promise<Figure[]> {
  const [device, broker] = await Promise.all([startNoisyDevice('modbus', tags), startMosquitto()]);
  await broker.close();
  return inWorkspace(undefined, async (workspace) => {
    workspace.configure(siteConfig({ workspace, device, broker, everyMs: 1000 }));
    const pid = workspace.start(['run']).child.pid as number;
    const look = async (): Promise<BufferStatus & { written: number }> => ({
      ...JSON.parse(await workspace.run('status', '--json')).buffer,
      written: bytesWrittenBy(pid),
    });
    const before = await sleep(WARM_UP_MS).then(look);
    const after = await sleep(MEASURED_MS).then(look);
    const values = tags * (after.buffered - before.buffered);
    const restingBytes = after.bytes - before.bytes;
    // All of it is still in the write-ahead log, and will be written once more to the file.
    const writtenBytes = after.written - before.written + restingBytes;
    const name = `${tags.toLocaleString('en')} tags every second`;
    return [
      {
        name: `${name}: at rest`,
        value: restingBytes / values,
        unit: 'bytes a value',
        atMost: mostAtRest,
      },
      {
        name: `${name}: written`,
        value: writtenBytes / values,
        unit: 'bytes a value',
        atMost: mostWritten,
      },
    ];
  }).finally(() => device.close());
}
