// The whole gateway in this process, over real sockets, on a simulated clock.
import { describe, expect, it } from 'vitest';
import { History } from '../../src/store/history.js';
import { boilerPlc, START_MS } from '../daemon/small-boiler.js';
import { until } from './delivery/rig.js';
import { LIVE_MS, liveBoiler, MINUTE, topicOf } from './live-boiler.js';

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

describe('a source that a reload removes', () => {
  it('leaves no value behind', async () => {
    const { reload, shownAfter } = await liveBoiler();
    expect((await shownAfter(2, 'state')).running).toBe(true);
    await reload({ sources: {} });
    expect((await shownAfter(2, 'state')).running).toBe(null);
  });
});
