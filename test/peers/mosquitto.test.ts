import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startMosquitto } from '../../scripts/support/mosquitto.js';
import { mqttSchema } from '../../src/config/mqtt-schema.js';
import { checkBroker } from '../../src/gateway/delivery/delivery.js';
import {
  BACKFILL,
  range,
  START_MS,
  STATUS,
  startRig,
  subscribe,
  TELEMETRY,
  tagNamesFor,
  temporaryFolder,
  until,
} from '../gateway/delivery/rig.js';

async function mosquitto(settings = []) {
  const broker = await startMosquitto(settings);
  onTestFinished(broker.close);
  return broker;
}

describe('mosquitto', () => {
  it('gets MQTT 5, and after a restart the backlog and the retained topics', async () => {
    const persistent = ['persistence true', `persistence_location ${temporaryFolder()}/`];
    const broker = await mosquitto(persistent);
    const session = { clientId: 'historian', clean: false };
    await (await subscribe(broker.url, 'trimtab/#', session)).client.endAsync();
    const rig = await startRig({ url: broker.url });
    await rig.connected();
    expect(rig.delivery.status().broker.version).toBe('5');
    rig.scan(1);
    await rig.drained();
    await broker.stop();
    await rig.connected(false);
    for (const value of range(2, 500)) rig.scan(value);
    rig.delivery.retain('assets/u/state', { running: true }, START_MS + 180_000);
    await broker.start();
    await rig.drained();
    const historian = await subscribe(broker.url, 'trimtab/#', session);
    await until(() => historian.seqs(BACKFILL).includes(500));
    expect(historian.seqs(TELEMETRY, BACKFILL)).toEqual(range(1, 500));
    const late = await subscribe(broker.url, 'trimtab/g/assets/#', { protocolVersion: 5 });
    await until(() => late.packets.length === 1);
    expect(late.packets[0].properties.messageExpiryInterval).toBeLessThanOrEqual(180);
  });

  it('publishes the will when a twin takes over, and passes on commands', async () => {
    const broker = await mosquitto();
    const operator = await subscribe(broker.url, STATUS);
    await operator.client.publishAsync('trimtab/g/commands/x', 'old', { qos: 1, retain: true });
    const rig = await startRig({ url: broker.url });
    const commands = [];
    rig.delivery.onCommand((_topic, payload) => commands.push(String(payload)));
    await until(() => operator.packets.length === 1);
    await operator.client.publishAsync('trimtab/g/commands/x', Buffer.alloc(1e6), { qos: 1 });
    await operator.client.publishAsync('trimtab/g/commands/x', 'new', { qos: 1 });
    await until(() => commands.length > 0);
    expect(commands).toEqual(['new']);
    await subscribe(broker.url, STATUS, { clientId: 'trimtab-g' });
    await until(() => operator.packets.length === 3);
    expect(operator.json(STATUS).map(({ online }) => online)).toEqual([true, false, true]);
  });

  it.each(['5', '3.1.1'])(
    'keeps commands for a gateway that is away, on MQTT %s',
    async (version) => {
      const broker = await mosquitto();
      const operator = await subscribe(broker.url, STATUS);
      const send = (text) => operator.client.publishAsync('trimtab/g/commands/x', text, { qos: 1 });
      const commands = [];
      for (const [visit, whileAway] of [[], ['a', 'b', 'c'], []].entries()) {
        for (const text of whileAway) await send(text);
        const { delivery } = await startRig({ url: broker.url, mqtt: { version } });
        delivery.onCommand((_topic, payload) => commands.push(String(payload)));
        await until(() => operator.json(STATUS).at(-1)?.online);
        await send(`visit ${visit}`);
        await until(() => commands.includes(`visit ${visit}`));
        await delivery.close();
        await until(() => !operator.json(STATUS).at(-1).online);
      }
      expect(commands).toEqual(['visit 0', 'a', 'b', 'c', 'visit 1', 'visit 2']);
    },
  );

  it('loses nothing that an ACL denies, and sends it once that is mended', async () => {
    const folder = temporaryFolder();
    const [acl, passwords] = [join(folder, 'acl'), join(folder, 'passwords')];
    writeFileSync(acl, `user gateway\ntopic write ${STATUS}\n`);
    execFileSync('mosquitto_passwd', ['-c', '-b', passwords, 'gateway', 'p/w#1']);
    const settings = ['allow_anonymous false', `password_file ${passwords}`, `acl_file ${acl}`];
    const broker = await mosquitto(settings);
    const wrong = mqttSchema.parse({ url: broker.url, username: 'gateway', password: 'wrong' });
    expect(await checkBroker({ gateway: 'g', configFolder: '.', mqtt: wrong })).toMatch(
      /Not authorized. Check mqtt.username/,
    );
    const rig = await startRig({
      url: broker.url,
      mqtt: { username: 'gateway', password: 'p/w#1' },
    });
    await rig.connected();
    for (const value of range(1, 30)) rig.scan(value);
    await until(() => rig.delivery.status().broker.refused.length === 2);
    expect(rig.buffer()).toMatchObject({ buffered: 30, delivered: 0 });
    writeFileSync(acl, 'user gateway\ntopic write trimtab/g/#\n');
    await broker.stop();
    await broker.start();
    await rig.drained();
    expect(rig.buffer()).toMatchObject({ delivered: 30, dropped: 0 });
  });

  it.each([
    ['max_packet_size 4000', { version: 5 }],
    ['max_packet_size 4000', { version: '3.1.1' }],
    ['message_size_limit 4000', { version: 5 }],
    ['message_size_limit 4000', { version: '3.1.1', maxMessageSize: '4KB' }],
  ])('gets every value in parts with %s and %o', async (limit, mqtt) => {
    const broker = await mosquitto([limit]);
    const subscriber = await subscribe(broker.url);
    const rig = await startRig({ url: broker.url, mqtt, tagNames: tagNamesFor(1000) });
    await rig.connected();
    for (const value of range(1, 3)) rig.scan(value);
    await rig.drained();
    const values = () =>
      subscriber
        .json(TELEMETRY, BACKFILL)
        .flatMap(({ seq, values }) => Object.keys(values).map((tag) => `${seq} ${tag}`));
    await until(() => new Set(values()).size === 3000);
    expect(broker.log().match(/as trimtab-g/g).length).toBeLessThan(8);
  });
});

describe('mosquitto with a private CA', () => {
  async function secureBroker() {
    const folder = temporaryFolder();
    const openssl = (line) =>
      execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
    const make = (name, more = '') =>
      openssl(
        'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 ' +
          `-subj /CN=${name} -keyout ${name}.key -out ${name}.pem${more}`,
      );
    make('ca');
    make('broker', ' -CA ca.pem -CAkey ca.key -addext subjectAltName=DNS:broker.test');
    make('gateway', ' -CA ca.pem -CAkey ca.key');
    make('stranger');
    openssl('pkey -in gateway.key -aes256 -passout pass:sesame -out locked.key');
    const broker = await mosquitto([
      `cafile ${folder}/ca.pem`,
      `certfile ${folder}/broker.pem`,
      `keyfile ${folder}/broker.key`,
      'require_certificate true',
    ]);
    const tls = {
      ca: 'ca.pem',
      cert: 'gateway.pem',
      key: 'gateway.key',
      serverName: 'broker.test',
    };
    return { configFolder: folder, url: broker.url.replace('mqtt', 'mqtts'), tls };
  }

  it('is reached with a client certificate', async () => {
    const { configFolder, url, tls } = await secureBroker();
    const mqtt = { tls: { ...tls, key: 'locked.key', passphrase: 'sesame' } };
    const rig = await startRig({ url, configFolder, mqtt });
    rig.scan(1);
    await rig.drained();
    expect(rig.delivery.status()).toMatchObject({
      broker: { version: '5' },
      buffer: { delivered: 1 },
    });
  });

  it.each([
    ['an unknown CA', { ca: undefined }, /Set mqtt.tls.ca/],
    ['another name', { serverName: undefined }, /Set mqtt.tls.serverName/],
    ['no client certificate', { cert: undefined, key: undefined }, /mqtt.tls.cert|client cert/],
    [
      'an untrusted one',
      { cert: 'stranger.pem', key: 'stranger.key' },
      /mqtt.tls.cert|client cert/,
    ],
    ['the key of another', { key: 'stranger.key' }, /`key` belongs to `cert`/],
    ['no passphrase', { key: 'locked.key' }, /`passphrase` opens it/],
  ])('says what to mend, given %s', async (_, change, remedy) => {
    const { configFolder, url, tls } = await secureBroker();
    const mqtt = mqttSchema.parse({ url, tls: { ...tls, ...change } });
    expect(await checkBroker({ gateway: 'g', configFolder, mqtt })).toMatch(remedy);
  });
});
