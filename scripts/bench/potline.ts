// 300 cells of 20 tags, scanned and monitored every second by the whole daemon, with defaults:
// telemetry through the buffer to mosquitto, history, alerts, the group and checkpoints.
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import { loadConfig } from '../../src/config/load-config.js';
import type { ModbusSourceConfig } from '../../src/config/modbus-schema.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import type { Figure } from '../figure.js';
import { startMosquitto } from '../support/mosquitto.js';
import { cpuSecondsOf, residentMegabytesOf } from '../support/process-use.js';
import { inWorkspace, type Workspace } from '../support/trimtab.js';

const CELLS = 300;
const TAGS = Array.from({ length: 20 }, (_, tag) => `t${tag}`);
const HISTORY_SECONDS = 1500;
const WARM_UP_SECONDS = 90;
/** Long enough for every cell to be checkpointed once. */
const MEASURED_SECONDS = 270;

/** Each cell's tags follow one wandering cause of its own, with noise. */
function makeCells(): (cell: number, tag: number) => number {
  const random = seededRandom(1);
  const causes = new Float64Array(CELLS);
  return (cell, tag) => {
    if (tag === 0) causes[cell] += 0.2 * gaussian(random) - 0.02 * causes[cell];
    return 100 + 10 * tag + ((tag % 5) - 2) * causes[cell] + 0.3 * gaussian(random);
  };
}

function configFor(plcPort: number, brokerUrl: string): object {
  const registers = TAGS.map((tag, index) => [
    `pot{1..${CELLS}}.${tag}`,
    { address: 400_001 + 2 * index, stride: 2 * TAGS.length, type: 'float32' },
  ]);
  const tags = Object.fromEntries(TAGS.map((tag) => [tag, { from: `pot{n}.${tag}` }]));
  return {
    gateway: 'bench',
    web: { listen: '127.0.0.1:0' },
    mqtt: { url: brokerUrl },
    sources: {
      line: { url: `modbus-tcp://127.0.0.1:${plcPort}`, tags: Object.fromEntries(registers) },
    },
    assets: {
      [`cell-{1..${CELLS}}`]: { sample: '1s', tags, monitors: { process: { tags: TAGS } } },
    },
  };
}

async function train(
  workspace: Workspace,
  read: (cell: number, tag: number) => number,
): Promise<void> {
  const file = workspace.write('history.csv', `time,cell,${TAGS}\n`);
  const startMs = Math.floor(Date.now() / 1000 - HISTORY_SECONDS) * 1000;
  for (let second = 0; second < HISTORY_SECONDS; second++) {
    const time = new Date(startMs + 1000 * second).toISOString();
    const rowOf = (cell: number): string =>
      `${time},cell-${cell + 1},${TAGS.map((_, tag) => read(cell, tag).toFixed(3))}\n`;
    appendFileSync(file, Array.from({ length: CELLS }, (_, cell) => rowOf(cell)).join(''));
  }
  await workspace.run('import', file, '--asset-column', 'cell');
  await workspace.run('train');
}

export default async function measure(): Promise<Figure[]> {
  const read = makeCells();
  const broker = await startMosquitto();
  return inWorkspace(configFor(502, broker.url), async (workspace) => {
    const { sources } = await loadConfig(`${workspace.folder}/trimtab.yaml`);
    const readTag = (name: string): number => {
      const [cell, tag] = (name.match(/\d+/g) as string[]).map(Number);
      return read(cell - 1, tag);
    };
    const plc = await serveModbus(sources.get('line') as ModbusSourceConfig, readTag, 0);
    const subscriber = await connectAsync(broker.url);
    try {
      workspace.configure(configFor(plc.port, broker.url));
      await train(workspace, read);
      const verdicts = new Map<string, string>();
      let alerts = 0;
      subscriber.on('message', (topic, bytes) => {
        const { status, kind } = JSON.parse(bytes.toString());
        if (kind === 'raised') alerts++;
        else if (!kind) verdicts.set(topic, status);
      });
      await subscriber.subscribeAsync([
        'trimtab/bench/assets/+/monitors/process',
        'trimtab/bench/+/+/events',
      ]);
      const pid = workspace.start(['run']).child.pid as number;
      await sleep(1000 * WARM_UP_SECONDS);
      const cpuBefore = cpuSecondsOf(pid);
      let mostMegabytes = 0;
      for (let second = 0; second < MEASURED_SECONDS; second++) {
        await sleep(1000);
        mostMegabytes = Math.max(mostMegabytes, residentMegabytesOf(pid));
      }
      const cpuPercent = (100 * (cpuSecondsOf(pid) - cpuBefore)) / MEASURED_SECONDS;
      const status = JSON.parse(await workspace.run('status', '--json'));
      const judged = [...verdicts.values()].filter(
        (each) => each === 'normal' || each === 'anomalous',
      );
      return [
        { name: 'Cells with a verdict at the subscriber', value: judged.length, atLeast: CELLS },
        { name: 'False alerts, from 25 minutes of history', value: alerts },
        { name: 'Scans missed', value: status.sources.line.missedScans, atMost: 0 },
        { name: 'CPU', value: cpuPercent, unit: '% of a core', atMost: 10 },
        { name: 'Most resident memory', value: mostMegabytes, unit: 'MB', atMost: 150 },
      ];
    } finally {
      await subscriber.endAsync(true);
      await plc.close();
    }
  }).finally(() => broker.close());
}
