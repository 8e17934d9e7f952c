// The whole daemon with a trained monitor on each of 300 cells of 20 tags, sampled every second.
// It runs past the first checkpoint, and reads the daemon's use from Linux's /proc.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import type { Figure } from '../figure.js';
import { startMosquitto } from '../support/mosquitto.js';
import { inWorkspace, type Workspace } from '../support/trimtab.js';

const CELLS = Array.from({ length: 300 }, (_, cell) => `cell${cell}`);
const TAGS = Array.from({ length: 20 }, (_, tag) => `t${tag}`);
/** Enough for each gas to have its full number of units. */
const TRAINING_ROWS = 3200;
const SETTLING_SECONDS = 20;
const MEASURED_SECONDS = 300;
const TICKS_PER_SECOND = 100;

const random = seededRandom(1);
const reading = (): number => 100 + gaussian(random);

export default async function measure(): Promise<Figure[]> {
  const names = CELLS.flatMap((cell) => TAGS.map((tag) => `${cell}.${tag}`));
  const tags = Object.fromEntries(
    names.map((name, at) => [name, { address: 400_001 + 2 * at, type: 'float32' }]),
  );
  const plc = await serveModbus(
    modbusSourceSchema.parse({ url: 'modbus-tcp://127.0.0.1', tags }),
    reading,
    0,
  );
  const broker = await startMosquitto();
  const subscriber = await connectAsync(broker.url);
  const statuses = new Map<string, string>();
  subscriber.on('message', (topic, payload) =>
    statuses.set(topic, JSON.parse(`${payload}`).status),
  );
  const assetOf = (cell: string): object => ({
    sample: '1s',
    tags: Object.fromEntries(TAGS.map((tag) => [tag, { from: `${cell}.${tag}` }])),
    monitors: { all: { tags: [...TAGS] } },
  });
  const config = {
    gateway: 'bench',
    web: false,
    mqtt: { url: broker.url },
    sources: { plc: { url: `modbus-tcp://127.0.0.1:${plc.port}`, every: '1s', tags: 'tags.csv' } },
    assets: Object.fromEntries(CELLS.map((cell) => [cell, assetOf(cell)])),
  };
  try {
    await subscriber.subscribeAsync('trimtab/bench/assets/+/monitors/all');
    return await inWorkspace(config, async (workspace) => {
      const list = names.map((name) => `${name},${tags[name].address},float32`);
      workspace.write('tags.csv', ['name,address,type', ...list].join('\n'));
      await trainCells(workspace, names);
      const figures = await useOf(workspace.start(['run']).child.pid as number);
      const judged = [...statuses.values()].filter(
        (status) => status === 'normal' || status === 'anomalous',
      );
      return [
        { name: 'Cells with a verdict', value: judged.length, atLeast: CELLS.length },
        ...figures,
      ];
    });
  } finally {
    await subscriber.endAsync(true);
    await broker.close();
    await plc.close();
  }
}

async function trainCells(workspace: Workspace, names: readonly string[]): Promise<void> {
  const rows = Array.from({ length: TRAINING_ROWS }, () =>
    names.map(() => reading().toFixed(2)).join(),
  );
  const file = workspace.write('history.csv', [names.join(), ...rows].join('\n'));
  await workspace.run('import', file, '--start', new Date(Date.now() - 86_400_000).toISOString());
  await workspace.run('train');
}

async function useOf(pid: number): Promise<Figure[]> {
  const cpuSeconds = (): number => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .split(') ')[1]
      .split(' ')
      .slice(11);
    return (Number(user) + Number(system)) / TICKS_PER_SECOND;
  };
  const megabytes = (field: string): number => {
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
  };
  await sleep(1000 * SETTLING_SECONDS);
  const before = cpuSeconds();
  await sleep(1000 * MEASURED_SECONDS);
  return [
    {
      name: 'CPU',
      value: (100 * (cpuSeconds() - before)) / MEASURED_SECONDS,
      unit: '% of a core',
      atMost: 10,
    },
    { name: 'Memory at the end', value: megabytes('VmRSS'), unit: 'MB', atMost: 150 },
    { name: 'Memory at its highest', value: megabytes('VmHWM'), unit: 'MB' },
  ];
}
