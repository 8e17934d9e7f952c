// The whole gateway in this process, over real sockets, on a simulated clock.
import pino from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load-config.js';
import { Gateway } from '../../src/gateway/gateway.js';
import { SimulatedClock } from '../../src/simulator/simulated-clock.js';
import { History } from '../../src/store/history.js';
import { testWorkspace } from '../config/written-config.js';
import {
  boilerAsset,
  boilerCsv,
  boilerPlc,
  boilerReadings,
  START_MS,
} from '../daemon/small-boiler.js';
import { faultyBroker, until } from './delivery-rig.js';

const MINUTE = 60_000;
const LIVE_MS = START_MS + 2000 * MINUTE;
const topicOf = (name, asset = 'boiler') => `trimtab/g/assets/${asset}/${name}`;

async function liveBoiler({ keys = {}, trained = false, every = '1m' } = {}) {
  const clock = new SimulatedClock(LIVE_MS + 1);
  const readings = boilerReadings();
  const plant = { load: 205, isFrozen: false, row: readings(0) };
  const read = (tag) => {
    if (tag === 'load')
      plant.row = { ...readings(0, plant.load), ...(plant.isFrozen && { coal: plant.row.coal }) };
    return plant.row[tag];
  };
  const [broker, plc] = await Promise.all([faultyBroker(), boilerPlc(read, every)]);
  const written = {
    gateway: 'g',
    mqtt: { url: broker.url },
    sources: { plc: plc.source },
    assets: { boiler: boilerAsset(keys) },
  };
  const workspace = testWorkspace(written);
  const load = () => loadConfig(`${workspace.folder}/trimtab.yaml`);
  if (trained) {
    await workspace.run('import', workspace.write('past.csv', boilerCsv(0, 800)));
    await workspace.run('train');
  }
  const config = await load();
  const gateway = await Gateway.start(config, clock, pino({ level: 'silent' }, { write() {} }));
  onTestFinished(() => gateway.stop());
  await until(() => gateway.status().broker.connected);
  /** Lets frames pass, and gives what the topic shows for the last. */
  async function shownAfter(minutes, name) {
    const endMs = (Math.floor(clock.nowMs() / MINUTE) + minutes) * MINUTE;
    await clock.advanceBy(endMs - clock.nowMs());
    const time = new Date(endMs).toISOString();
    return until(() => broker.json(topicOf(name)).findLast((payload) => payload.time === time));
  }
  async function reload(changes) {
    workspace.configure({ ...written, ...changes });
    await gateway.reload(await load());
  }
  return { shownAfter, broker, clock, config, gateway, plant, plc, read, reload, written };
}

describe('a gateway', () => {
  it('withdraws guidance while its source is dead, stores nothing then, and resumes', async () => {
    const { shownAfter, config, gateway, plc, read } = await liveBoiler({ trained: true });
    expect(await shownAfter(15, 'guidance')).toMatchObject({ status: 'reference' });
    await plc.close();
    expect(await shownAfter(1, 'guidance')).toMatchObject({ status: 'none', reason: 'bad data' });
    expect(await shownAfter(2, 'monitors/process')).toMatchObject({ status: 'unknown' });
    const history = History.read(config.dataFolder);
    expect(history.summary(config.assets[0]).frameCount).toBe(815);
    history.close();

    await boilerPlc(read, '1m', plc.port);
    await until(async () => (await shownAfter(1, 'state')) && gateway.status().sources.plc.healthy);
    expect(await shownAfter(15, 'guidance')).toMatchObject({ status: 'reference' });
  });

  it('stops believing a frozen sensor, and says when the plant stops', async () => {
    const { shownAfter, broker, plant } = await liveBoiler({ trained: true });
    await shownAfter(15, 'state');
    plant.isFrozen = true;
    expect(await shownAfter(60, 'guidance')).toMatchObject({ status: 'none', reason: 'bad data' });
    expect(await shownAfter(1, 'state')).toMatchObject({ frozen: ['coal'] });
    plant.load = 5;
    expect(await shownAfter(1, 'guidance')).toMatchObject({ status: 'none', reason: 'stopped' });
    await until(() => broker.json(topicOf('events')).some(({ kind }) => kind === 'stopped'));
    expect(broker.json(topicOf('events')).filter(({ kind }) => kind === 'frozen')).toMatchObject([
      { tag: 'coal' },
    ]);
  });

  it('publishes an unchanged topic only at the heartbeat', async () => {
    const keys = { sample: '10s', steady: false, benchmark: undefined, monitors: {} };
    const { broker, clock } = await liveBoiler({ keys, every: '10s' });
    for (const count of [1, 2, 3]) {
      await clock.advanceBy(MINUTE);
      await until(() => broker.json(topicOf('state')).length >= count);
    }
    const seconds = broker
      .json(topicOf('state'))
      .map(({ time }) => (Date.parse(time) - LIVE_MS) / 1000);
    expect(seconds).toEqual([10, 70, 130]);
  });

  it('keeps windows over a reload, and clears the topics of an asset that has gone', async () => {
    const { shownAfter, broker, reload, written } = await liveBoiler({ trained: true });
    await shownAfter(15, 'state');
    await reload({ assets: { extra: { tags: { o2: {} } }, ...written.assets } });
    expect(await shownAfter(1, 'state')).toMatchObject({ steady: true });
    await until(() => broker.json(topicOf('state', 'extra')).length > 0);
    await reload({});
    await until(() => broker.on(topicOf('state', 'extra')).at(-1).payload.length === 0);
    expect(broker.connects).toHaveLength(1);
  });

  it('runs on as before when a reload cannot be carried out', async () => {
    const { shownAfter, gateway, reload } = await liveBoiler();
    const url = 'mqtts://127.0.0.1:1';
    await expect(reload({ mqtt: { url, tls: { ca: 'absent.pem' } } })).rejects.toThrow(
      /absent.pem/,
    );
    await expect(reload({ gateway: 'other' })).rejects.toThrow(/needs a restart/);
    expect(await shownAfter(1, 'state')).toMatchObject({ running: true });
    expect(gateway.status().buffer.dropped).toBe(0);
  });

  it('flags a clock set to 1970, and makes no burst or false verdict as it steps', async () => {
    const { shownAfter, broker, clock, config, gateway } = await liveBoiler({ trained: true });
    await shownAfter(15, 'state');
    await clock.jumpTo(MINUTE);
    expect(await shownAfter(15, 'guidance')).toMatchObject({ status: 'reference' });
    expect(gateway.status().clockIsSet).toBe(false);
    const { scans } = gateway.status().sources.plc;
    await clock.jumpTo(LIVE_MS + 100 * MINUTE);
    expect(gateway.status()).toMatchObject({
      clockIsSet: true,
      sources: { plc: { scans: scans + 1, missedScans: 0 } },
    });
    expect(await shownAfter(1, 'state')).toMatchObject({ steady: null });
    expect(broker.json(topicOf('monitors/process')).map(({ status }) => status)).not.toContain(
      'anomalous',
    );
    await clock.advanceBy(1000);
    const history = History.read(config.dataFolder);
    expect([...history.frames(config.assets[0], { fromMs: START_MS })]).toHaveLength(800 + 15 + 2);
    history.close();
  });
});
