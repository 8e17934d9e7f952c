import { expect, it, onTestFinished } from 'vitest';
import { startMosquitto } from '../../scripts/support/mosquitto.js';
import { testWorkspace } from '../config/written-config.js';
import { freeRunningBoiler } from '../daemon/small-boiler.js';
import { range, subscribe, until } from '../gateway/delivery/rig.js';

const TELEMETRY = 'trimtab/g/sources/plc/telemetry';

it('leaves no gap in seq when mosquitto stops, the daemon is killed, and both start again', async () => {
  const [broker, plc] = await Promise.all([startMosquitto(), freeRunningBoiler('20ms')]);
  onTestFinished(() => broker.close());
  const workspace = testWorkspace({
    gateway: 'g',
    web: false,
    mqtt: { url: broker.url },
    sources: { plc: plc.source },
  });
  const subscribers = [await subscribe(broker.url)];
  const seqs = () =>
    [...new Set(subscribers.flatMap((each) => each.seqs(TELEMETRY, `${TELEMETRY}/backfill`)))].sort(
      (a, b) => a - b,
    );
  const buffer = async () => JSON.parse(await workspace.run('status', '--json')).buffer;

  const first = workspace.start(['run']);
  await until(() => seqs().length > 20);
  // Held still, so that mosquitto does not die holding a message that it has acknowledged.
  first.child.kill('SIGSTOP');
  await subscribers[0].client.publishAsync('marker', '', { qos: 1 });
  await until(() => subscribers[0].on('marker').length > 0);
  await broker.stop();
  first.child.kill('SIGCONT');
  await until(async () => (await buffer()).buffered > 30);
  const { produced } = await buffer();
  first.child.kill('SIGKILL');
  await first.ended;

  await broker.start();
  subscribers.push(await subscribe(broker.url));
  const second = workspace.start(['run']);
  await until(() => seqs().length > produced + 20 && seqs().length === seqs().at(-1));
  second.child.kill('SIGKILL');
  await until(() => subscribers[1].json('trimtab/g/status').at(-1)?.online === false);
  expect(seqs()).toEqual(range(1, seqs().length));
  expect(subscribers[1].seqs(`${TELEMETRY}/backfill`).length).toBeGreaterThan(30);
});
