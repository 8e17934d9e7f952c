import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { Aedes } from 'aedes';
import Database from 'better-sqlite3';
import { expect, it, onTestFinished } from 'vitest';
import { testWorkspace } from '../config/written-config.js';
import { freeRunningBoiler } from '../daemon/small-boiler.js';
import { subscribe, temporaryFolder, until } from '../gateway/delivery/rig.js';

const EXAMPLE = 'examples/central-subscriber.mjs';

async function listen(handle) {
  const server = createServer({ noDelay: true }, handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return { port: server.address().port, url: `mqtt://127.0.0.1:${server.address().port}` };
}

/** The gateways' way to the broker. While it is deaf, messages arrive but are not acknowledged. */
async function uplinkTo(port) {
  const sockets = new Set();
  const link = { state: 'up' };
  const { url } = await listen((near) => {
    if (link.state === 'down') return void near.destroy();
    const far = connect({ port, host: '127.0.0.1', noDelay: true });
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).on('data', (bytes) => link.state === 'up' && near.write(bytes));
    far.on('close', () => near.destroy());
  });
  function set(state) {
    link.state = state;
    if (state === 'down') for (const socket of sockets) socket.destroy();
  }
  onTestFinished(() => set('down'));
  return { url, set };
}

it('accounts for every message of two gateways over an outage, and finds one that is lost', async () => {
  const aedes = await Aedes.createBroker();
  onTestFinished(() => new Promise((resolve) => aedes.close(resolve)));
  const broker = await listen(aedes.handle);
  const uplink = await uplinkTo(broker.port);
  const seen = await subscribe(broker.url, 'trimtab/#');
  const path = `${temporaryFolder()}/plant.db`;
  async function follow() {
    const child = spawn(process.execPath, [EXAMPLE, path, broker.url]);
    onTestFinished(() => void child.kill('SIGKILL'));
    let said = '';
    child.stderr.on('data', (text) => (said += text));
    await until(() => said.includes('Following'));
    return child;
  }
  function audit() {
    const { status, stdout } = spawnSync(process.execPath, [EXAMPLE, path], { encoding: 'utf8' });
    return {
      status,
      streams: stdout
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
    };
  }
  async function runGateway(gateway, keys) {
    const sources = { plc: (await freeRunningBoiler('50ms')).source };
    const mqtt = { url: uplink.url, version: '3.1.1' };
    const workspace = testWorkspace({ gateway, web: false, mqtt, sources, ...keys });
    const topic = `trimtab/${gateway}/sources/plc/telemetry`;
    const buffer = async () => JSON.parse(await workspace.run('status', '--json')).buffer;
    const daemon = workspace.start(['run']);
    await until(() => seen.on(topic).length > 5);
    return { ...daemon, gateway, topic, buffer };
  }

  const first = await follow();
  const gateways = await Promise.all([
    runGateway('keeps'),
    runGateway('drops', { buffer: { maxAge: '1s' } }),
  ]);
  const [keeps, drops] = gateways;
  await seen.client.publishAsync('trimtab/stranger/status', 'not JSON', { qos: 1 });
  await seen.client.publishAsync('trimtab/keeps/commands/assets/nobody', '{}', { qos: 1 });
  await until(() => seen.on('trimtab/keeps/gateway/events').length > 0);
  uplink.set('deaf');
  const acknowledged = seen.on(keeps.topic).length;
  await until(() => seen.on(keeps.topic).length > acknowledged);
  uplink.set('down');
  first.kill('SIGKILL');
  await until(async () => (await drops.buffer()).dropped > 20);
  uplink.set('up');
  for (const { topic } of gateways) await until(() => seen.on(`${topic}/backfill`).length > 0);
  const second = await follow();
  for (const { child, ended, buffer } of gateways) {
    await until(async () => (await buffer()).ageSeconds === 0);
    child.kill('SIGTERM');
    await ended;
  }

  const [kept, dropped] = gateways.map(
    ({ gateway }) => seen.json(`trimtab/${gateway}/status`).at(-1).buffer,
  );
  const streamOf = (topic) => audit().streams.find((stream) => stream.topic === topic);
  await until(() => streamOf(drops.topic).last === dropped.produced && audit().status === 0);
  const seqs = seen.seqs(keeps.topic, `${keeps.topic}/backfill`);
  expect(seqs.length).toBeGreaterThan(new Set(seqs).size);
  expect(streamOf(keeps.topic)).toMatchObject({
    received: kept.produced - 1,
    dropped: 0,
    missing: [],
  });
  expect(streamOf(drops.topic).dropped).toBeGreaterThan(0);
  expect(streamOf(drops.topic).dropped).toBeLessThanOrEqual(dropped.dropped);

  second.kill('SIGKILL');
  await once(second, 'close');
  const database = new Database(path);
  database.exec(`DELETE FROM messages WHERE topic LIKE '%/events';
    DELETE FROM messages WHERE topic = '${keeps.topic}' AND seq = 3;
    UPDATE messages SET parts = 2 WHERE topic = '${keeps.topic}' AND seq = 5`);
  database.close();
  const { status, streams } = audit();
  expect([status, streams.flatMap(({ missing }) => missing).join(' ')]).toEqual([1, '1,1 3,3 5,5']);
});
