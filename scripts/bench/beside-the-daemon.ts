// Scans every 100 ms while a large import, and then the training that it sets off, run beside.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import type { Figure } from '../figure.js';
import { startMosquitto } from '../support/mosquitto.js';
import { PUBLISHED_ROWS, STEAM_ASSET, writeSteamHistory } from '../support/steam-history.js';
import { inWorkspace } from '../support/trimtab.js';

const SCAN_MS = 100;
const LONGEST_RUN_MS = 600_000;

export default async function measure(): Promise<Figure[]> {
  const tags = { level: { address: 400_001, type: 'float32' } };
  const askedAtMs: number[] = [];
  const read = (): number => askedAtMs.push(Date.now());
  const plc = await serveModbus(
    modbusSourceSchema.parse({ url: 'modbus-tcp://127.0.0.1', tags }),
    read,
    0,
  );
  const broker = await startMosquitto();
  const subscriber = await connectAsync(broker.url);
  const config = {
    gateway: 'bench',
    web: false,
    mqtt: { url: broker.url },
    sources: { plc: { url: `modbus-tcp://127.0.0.1:${plc.port}`, every: `${SCAN_MS}ms`, tags } },
    assets: { tank: { sample: `${SCAN_MS}ms`, tags: { level: {} } }, unit: STEAM_ASSET },
  };
  try {
    let isTrained = false;
    subscriber.on('message', () => {
      isTrained = true;
    });
    await subscriber.subscribeAsync('trimtab/bench/assets/unit/events');
    return await inWorkspace(config, async (workspace) => {
      const file = writeSteamHistory(workspace, 10 * PUBLISHED_ROWS);
      workspace.start(['run']);
      await waitFor(() => askedAtMs.length > 20);
      askedAtMs.length = 0;
      await workspace.run('import', file);
      await waitFor(() => isTrained);
      const instants = new Set(askedAtMs.map((timeMs) => Math.floor(timeMs / SCAN_MS)));
      const due = Math.max(...instants) - Math.min(...instants) + 1;
      return [
        {
          name: `Scans due while ${10 * PUBLISHED_ROWS} rows were imported and trained on`,
          value: due,
        },
        { name: 'Scans missed', value: due - instants.size, atMost: 0 },
        {
          name: 'Latest start of a scan, as the device saw it',
          value: Math.max(...askedAtMs.map((ms) => ms % SCAN_MS)),
          unit: 'ms',
        },
      ];
    });
  } finally {
    await subscriber.endAsync(true);
    await broker.close();
    await plc.close();
  }
}

async function waitFor(condition: () => boolean): Promise<void> {
  for (let waitedMs = 0; !condition(); waitedMs += SCAN_MS) {
    if (waitedMs > LONGEST_RUN_MS) throw new Error('The daemon did not get there in ten minutes');
    await sleep(SCAN_MS);
  }
}
