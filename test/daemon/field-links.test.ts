// Faults of links and clocks, as the whole gateway meets them.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { DataType, VariableIds } from 'node-opcua-client';
import pino from 'pino';
import { describe, expect, it, onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load-config.js';
import { opcuaSourceSchema } from '../../src/config/opcua-schema.js';
import { Gateway } from '../../src/gateway/gateway.js';
import { serveOpcua } from '../../src/simulator/opcua-server.js';
import { SimulatedClock } from '../../src/simulator/simulated-clock.js';
import { History } from '../../src/store/history.js';
import { ModelStore } from '../../src/store/models.js';
import { range, until } from '../gateway/delivery/rig.js';
import { LIVE_MS, liveBoiler, MINUTE } from '../gateway/live-boiler.js';
import { faultyLink } from '../sources/opcua/faulty-link.js';
import { startServer } from '../sources/opcua/test-server.js';
import { folder, tagsNamed, urlOf } from '../sources/opcua/test-source.js';
import { fieldSite, PLAIN_ASSET, TELEMETRY } from './field-rig.js';

const DCS_TELEMETRY = 'trimtab/g/sources/dcs/telemetry';
const HOUR = 60 * MINUTE;

async function opcuaSite() {
  const dcs = await startServer({ values: { load: 205, o2: 3 } });
  onTestFinished(dcs.stop);
  const link = await faultyLink(dcs.port);
  const sources = (keys = {}) => ({
    dcs: {
      url: urlOf(link.port),
      security: 'none',
      every: '100ms',
      timeout: '10s',
      tags: tagsNamed('load', 'o2'),
      ...keys,
    },
  });
  const site = await fieldSite({ sources: sources() });
  async function nextGoodScan() {
    const sinceIso = new Date().toISOString();
    return until(() =>
      site.broker.json(DCS_TELEMETRY).find(({ time, values }) => time > sinceIso && values.load),
    );
  }
  return { ...site, dcs, link, sources, nextGoodScan };
}

/** The gateway in this process, on a simulated clock. */
async function startGateway({ workspace }, clock) {
  const config = await loadConfig(join(workspace.folder, 'trimtab.yaml'));
  const logs = [];
  const log = pino({}, { write: (line) => logs.push(JSON.parse(line)) });
  const gateway = await Gateway.start(config, clock, log);
  onTestFinished(() => gateway.stop());
  return { config, gateway, logs };
}

function framesStored({ dataFolder, assets }) {
  const history = History.read(dataFolder);
  const { frameCount } = history.summary(assets[0]);
  history.close();
  return frameCount;
}

// Both ends load the OPC UA library and make a key, which is slow on a busy machine.
describe('an OPC UA source', { timeout: 120_000 }, () => {
  it('ends with one session and one socket when its link flaps during reloads', async () => {
    const { dcs, link, sources, run, nextGoodScan } = await opcuaSite();
    const daemon = await run();
    for (const round of range(1, 4)) {
      await nextGoodScan();
      link.state = 'down';
      link.cut();
      const keys = { every: `${100 + round}ms`, mode: round % 2 ? 'poll' : 'subscribe' };
      // A second signal comes while the first reload may still be under way.
      const reloaded = daemon.reload({ sources: sources(keys) });
      daemon.child.kill('SIGHUP');
      await reloaded;
      link.state = 'up';
    }
    await nextGoodScan();
    await until(() => link.openSockets() === 2);
    expect([dcs.server.currentSessionCount, dcs.subscriptions().length]).toEqual([1, 1]);
    expect(await daemon.stop()).toBe(0);
    expect(dcs.server.currentSessionCount).toBe(0);
  });

  it('whose clock is two hours off is dated by the gateway, and status has the skew', async () => {
    const { dcs, run, status, nextGoodScan } = await opcuaSite();
    const wrongTime = () => new Date(Date.now() + 2 * HOUR);
    dcs.pretend(VariableIds.Server_ServerStatus_CurrentTime, DataType.DateTime, wrongTime);
    dcs
      .set('load', 205)
      .setValueFromSource({ dataType: 'Double', value: 205 }, undefined, wrongTime());
    await run();
    const { time } = await nextGoodScan();
    expect(Date.parse(time)).toBeLessThanOrEqual(Date.now());
    expect(Math.round((await status()).sources.dcs.clockSkewMs / MINUTE)).toBe(120);
  });

  it('that freezes withdraws guidance, and nothing is stored or learned', async () => {
    const { shownAfter, clock, config, gateway, read, reload } = await liveBoiler({
      trained: true,
    });
    const source = { security: 'none', every: '1m', timeout: '2s' };
    const tags = tagsNamed('load', 'coal', 'o2');
    const served = opcuaSourceSchema.parse({ url: urlOf(1), tags });
    const dcs = await serveOpcua(served, read, 0, join(folder, 'server'));
    onTestFinished(dcs.close);
    const link = await faultyLink(dcs.port);
    const sources = { dcs: { ...source, url: urlOf(link.port), tags } };
    await reload({ sources });
    await until(async () => (await shownAfter(1, 'guidance')).status === 'reference');
    await clock.advanceBy(1000);
    const storedBefore = framesStored(config);
    // An asset that is taken away is saved.
    const learned = async () => {
      await reload({ sources, assets: {} });
      const models = ModelStore.read(config.dataFolder);
      const checkpoint = models.checkpoint('assets/boiler');
      models.close();
      await reload({ sources });
      return checkpoint;
    };

    link.state = 'frozen';
    expect(await shownAfter(1, 'guidance')).toMatchObject({ status: 'none', reason: 'bad data' });
    expect(gateway.status().sources.dcs).toMatchObject({ healthy: false, badTags: 3 });
    const learnedBefore = await learned();
    expect(await shownAfter(2, 'monitors/process')).toMatchObject({ status: 'unknown' });
    expect(await learned()).toEqual(learnedBefore);
    await clock.advanceBy(1000);
    expect(framesStored(config)).toBe(storedBefore);
  });
});

describe('a gateway', () => {
  it('keeps its heap, its timers and its log small through 1,000 failed connects', async () => {
    let connects = 0;
    // It fails in two ways by turns, so that the log cannot rest on a fault staying the same.
    const device = createServer((socket) => {
      socket.on('error', () => {}).resume();
      if (connects++ % 2) socket.resetAndDestroy();
      else socket.end();
    });
    await once(device.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void device.close());
    const site = await fieldSite();
    const url = `modbus-tcp://127.0.0.1:${device.address().port}`;
    const sources = { plc: { ...site.plc.source, url, every: '100ms' } };
    site.workspace.configure({ ...site.config, sources, telemetry: false });
    const clock = new SimulatedClock(LIVE_MS);
    const { gateway, logs } = await startGateway(site, clock);
    setFlagsFromString('--expose-gc');
    const collect = runInNewContext('gc');
    const heldAfter = async (count) => {
      while (connects < count) await clock.advanceBy(100);
      collect();
      const handles = process.getActiveResourcesInfo().length;
      return { bytes: process.memoryUsage().heapUsed, handles };
    };
    const before = await heldAfter(300);
    const after = await heldAfter(1300);
    expect(after.handles).toBeLessThanOrEqual(before.handles + 5);
    expect(after.bytes - before.bytes).toBeLessThan(2e6);
    expect(gateway.status().sources.plc.healthy).toBe(false);
    const lines = logs.filter(({ source }) => source === 'plc').length;
    expect(lines).toBeGreaterThan(0);
    expect(lines).toBeLessThanOrEqual(1 + (clock.nowMs() - LIVE_MS) / 10_000);
  });

  it.each([
    ['1970', 0],
    ['the year that its system was built', Date.UTC(2023, 5, 1)],
  ])('that boots in %s flags those scans, and purges nothing once set', async (_, bootMs) => {
    const keys = {
      buffer: { maxAge: '1h' },
      history: { maxAge: '1d' },
      assets: { boiler: { ...PLAIN_ASSET, sample: '1s' } },
    };
    const site = await fieldSite(keys, '1s');
    const { broker } = site;
    broker.rules.isDown = true;
    const clock = new SimulatedClock(bootMs + 1000);
    const { config, gateway } = await startGateway(site, clock);
    await clock.advanceBy(19_000);
    expect(gateway.status()).toMatchObject({ clockIsSet: false, sources: { plc: { scans: 20 } } });
    await clock.jumpTo(LIVE_MS);
    await clock.advanceBy(29_000);
    broker.rules.isDown = false;
    const scans = () =>
      broker.json(`${TELEMETRY}/backfill`, TELEMETRY).sort((a, b) => a.seq - b.seq);
    await until(() => scans().length >= 50);
    expect(scans().map(({ clockUnset }) => clockUnset === true)).toEqual(
      range(1, 50).map((seq) => seq <= 20),
    );
    expect(gateway.status()).toMatchObject({ clockIsSet: true, buffer: { dropped: 0 } });
    expect(framesStored(config)).toBeGreaterThanOrEqual(49);
  });

  it('holds no value of a source that a reload has taken away', async () => {
    const { shownAfter, reload } = await liveBoiler({ trained: true });
    expect(await shownAfter(15, 'guidance')).toMatchObject({ status: 'reference' });
    await reload({ sources: {} });
    expect(await shownAfter(1, 'guidance')).toMatchObject({ status: 'none', reason: 'bad data' });
  });
});
