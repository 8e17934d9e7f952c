import pino from 'pino';
import { onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load-config.js';
import { Gateway } from '../../src/gateway/gateway.js';
import { SimulatedClock } from '../../src/simulator/simulated-clock.js';
import { testWorkspace } from '../config/written-config.js';
import {
  boilerAsset,
  boilerCsv,
  boilerPlc,
  boilerReadings,
  START_MS,
} from '../daemon/small-boiler.js';
import { faultyBroker, until } from './delivery/rig.js';

export const MINUTE = 60_000;
export const LIVE_MS = START_MS + 2000 * MINUTE;
export const topicOf = (name, asset = 'boiler') => `trimtab/g/assets/${asset}/${name}`;

/** A gateway in this process, between a Modbus boiler and a broker, on a simulated clock. */
export async function liveBoiler({ keys = {}, trained = false, every = '1m' } = {}) {
  const clock = new SimulatedClock(LIVE_MS + 1);
  const readings = boilerReadings();
  const plant = { load: 205, extraCoal: 0, isFrozen: false, row: readings(0) };
  const read = (tag) => {
    if (tag === 'load') {
      const row = readings(0, plant.load);
      plant.row = { ...row, coal: plant.isFrozen ? plant.row.coal : row.coal + plant.extraCoal };
    }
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
  async function start() {
    const started = await Gateway.start(config, clock, pino({}, { write() {} }));
    await until(() => started.status().broker.connected);
    return started;
  }
  const gateway = await start();
  let running = gateway;
  onTestFinished(() => running.stop());
  /** Lets frames pass, and gives what the topic shows for the last. */
  async function shownAfter(minutes, name) {
    const endMs = (Math.floor(clock.nowMs() / MINUTE) + minutes) * MINUTE;
    await clock.advanceBy(endMs - clock.nowMs());
    const time = new Date(endMs).toISOString();
    return until(() => broker.json(topicOf(name)).findLast((payload) => payload.time === time));
  }
  async function reload(changes) {
    workspace.configure({ ...written, ...changes });
    await running.reload(await load());
  }
  async function restart() {
    await running.stop();
    running = await start();
  }
  return {
    shownAfter,
    broker,
    clock,
    config,
    gateway,
    plant,
    plc,
    read,
    reload,
    restart,
    workspace,
    written,
  };
}
