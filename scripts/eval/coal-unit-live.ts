// Trains on the coal unit's first 70 %, serves the rest to the daemon over Modbus and OPC UA, and
// holds what arrives from mosquitto against a replay of the same rows.
import { isDeepStrictEqual } from 'node:util';
import { connectAsync } from 'mqtt';
import type { Figure } from '../figure.js';
import { csvOf } from '../support/advice-commands.js';
import { rowsOf } from '../support/advice-score.js';
import { startMosquitto } from '../support/mosquitto.js';
import { coalUnit } from '../support/plant-tables.js';
import { inWorkspace, type Message, payloadsOf, type Workspace } from '../support/trimtab.js';

const TRAINING_SHARE = 0.7;
/** A ten-minute frame every 50 ms. A retained topic keeps only its latest value, so not faster. */
const SPEED = '12000';

export default async function measure(dataFolder: string): Promise<Figure[]> {
  const { table, asset } = coalUnit(dataFolder);
  const plant = {
    ...asset,
    tags: { coal_rate: { formula: '1000 * DGS3 / 1JT66801S' } },
    monitors: { process: { tags: ['1JT66801S', 'DGS3', 'S831', 'S634', 'S833', 'BG3506A'] } },
  };
  const trainingRows = Math.floor(TRAINING_SHARE * table.timesMs.length);
  return inWorkspace({ gateway: 'eval', web: false, assets: { plant } }, async (workspace) => {
    const first = workspace.write('first.csv', csvOf(rowsOf(table, 0, trainingRows)));
    const rest = workspace.write('rest.csv', csvOf(rowsOf(table, trainingRows)));
    await workspace.run('import', first);
    console.log(await workspace.run('train'));
    const replayed = (await workspace.replay(rest)).filter(
      ({ topic }) => !topic.endsWith('/events'),
    );
    const received = await receiveLive(workspace, rest);

    const keyOf = ({ topic, payload }: Message): string => `${topic} ${payload.time}`;
    const live = new Map(received.map((message) => [keyOf(message), message]));
    const same = replayed.filter((message) => isDeepStrictEqual(live.get(keyOf(message)), message));
    const benchmarks = payloadsOf(same, '/guidance').filter(({ status }) => status !== 'none');
    const absent = replayed.filter((message) => !live.has(keyOf(message)));
    return [
      { name: 'Rows served', value: table.timesMs.length - trainingRows },
      { name: 'State, guidance and monitor messages in the replay', value: replayed.length },
      { name: 'Not received from mosquitto', value: absent.length, atMost: 0 },
      {
        name: 'Received, but different in any field',
        value: replayed.length - absent.length - same.length,
        atMost: 0,
      },
      { name: 'Benchmarks received', value: benchmarks.length, atLeast: 1 },
    ];
  });
}

async function receiveLive(workspace: Workspace, file: string): Promise<Message[]> {
  const broker = await startMosquitto();
  const subscriber = await connectAsync(broker.url);
  try {
    const received: Message[] = [];
    const saidGoodbye = new Promise<void>((resolve) => {
      subscriber.on('message', (topic, bytes) => {
        const payload = JSON.parse(bytes.toString());
        received.push({ topic, payload });
        if (payload.online === false) resolve();
      });
    });
    await subscriber.subscribeAsync('trimtab/#', { qos: 1 });
    await workspace.run('demo', '--file', file, '--mqtt', broker.url, '--speed', SPEED);
    await saidGoodbye;
    return received;
  } finally {
    await subscriber.endAsync(true);
    await broker.close();
  }
}
