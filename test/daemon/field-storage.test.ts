// Slow and damaged storage, and reloads in an outage, through the built daemon.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { faultyBroker, range, until } from '../gateway/delivery/rig.js';
import { fieldSite, moreScans, PLAIN_ASSET, seqsAt, TELEMETRY } from './field-rig.js';

const PAGE_BYTES = 4096;

describe('on a card that takes 150 ms to commit', () => {
  it('twenty assets share their commits, and scans keep to the second', async () => {
    const asset = { ...PLAIN_ASSET, sample: '1s' };
    const assets = Object.fromEntries(range(1, 20).map((n) => [`boiler-${n}`, asset]));
    const { broker, run } = await fieldSite({ assets }, '1s');
    const daemon = await run(['--import', new URL('field-slow-card.mjs', import.meta.url).href]);
    await moreScans(broker, 2);
    daemon.printed.stdout = '';
    const startMs = performance.now();
    await moreScans(broker, 5);
    // A commit for each asset would take 3 s a frame, and no five scans would be a second apart.
    await until(() => {
      const times = broker.json(TELEMETRY).map(({ time }) => Date.parse(time));
      return times.at(-1) - times.at(-5) === 4000;
    });
    const commits = daemon.printed.stdout.split('commit').length - 1;
    expect(commits).toBeGreaterThan(0);
    expect(commits).toBeLessThan((4 * (performance.now() - startMs)) / 1000);
  });
});

describe.each([
  ['from its first byte', 0],
  ['behind a sound first page', PAGE_BYTES],
])('a database that is damaged %s', (_, fromByte) => {
  for (const file of ['outbox.db', 'history.db', 'models.db']) {
    it(`is set aside, the log says so, and the daemon starts: ${file}`, async () => {
      const { broker, workspace, run, status, exportedTimes } = await fieldSite();
      const data = join(workspace.folder, 'data');
      const first = await run();
      await moreScans(broker, 5);
      await first.stop();
      const damaged = readFileSync(join(data, file)).fill(0xa5, fromByte);
      writeFileSync(join(data, file), damaged);

      const second = await run();
      await moreScans(broker, 5);
      await second.logged(new RegExp(`"error".*${file}.corrupt-1`));
      const { buffer, history } = await status();
      expect([buffer.fault, history.fault]).toEqual([undefined, undefined]);
      expect(await second.stop()).toBe(0);
      expect(readdirSync(data).filter((name) => /corrupt-\d$/.test(name))).toEqual([
        `${file}.corrupt-1`,
      ]);
      expect(readFileSync(join(data, `${file}.corrupt-1`)).equals(damaged)).toBe(true);
      expect((await exportedTimes()).length).toBeGreaterThan(0);
      const epochs = new Set(broker.json(TELEMETRY).map(({ epoch }) => epoch));
      expect(epochs.size).toBe(file === 'outbox.db' ? 2 : 1);
    });
  }
});

describe('in an outage of the broker', () => {
  it('reloads of the tags, of the broker and of nonsense lose no scan and no frame', async () => {
    const { broker, config, workspace, run, status, exportedTimes } = await fieldSite();
    const daemon = await run();
    await moreScans(broker, 5);
    broker.rules.isDown = true;
    broker.cut();
    await until(async () => (await exportedTimes()).length > 0);
    const storedBefore = await exportedTimes();

    const { plc } = config.sources;
    const sources = { plc: { ...plc, tags: { load: plc.tags.load, o2: plc.tags.o2 } } };
    await daemon.reload({ sources });
    await daemon.reload({ sources, buffer: { maxSize: 'much' } });
    workspace.configure(config);
    const { buffer } = await status();
    const successor = await faultyBroker();
    await daemon.reload({ sources, mqtt: { url: successor.url } });
    await until(() => seqsAt(broker, successor).length > buffer.produced + 5);
    await until(() => seqsAt(broker, successor).length === seqsAt(successor).at(-1));
    const { sources: health, buffer: after } = await status();
    await daemon.stop();

    expect(daemon.printed.stderr.match(/Not reloaded/g)).toHaveLength(1);
    expect([buffer.buffered > 0, after.dropped, health.plc.tags]).toEqual([true, 0, 2]);
    const late = successor.json(`${TELEMETRY}/backfill`).map(({ values }) => Object.keys(values));
    expect([late[0], late.at(-1)]).toEqual([
      ['load', 'coal', 'o2'],
      ['load', 'o2'],
    ]);
    expect((await exportedTimes()).slice(0, storedBefore.length)).toEqual(storedBefore);
  });
});

describe('retained topics', () => {
  it('are sent again to a restarted broker, and cleared for an asset that has gone', async () => {
    // The heartbeat is a minute away, so only the new connection can bring a topic again.
    const assets = { boiler: PLAIN_ASSET, spare: PLAIN_ASSET, old: PLAIN_ASSET };
    const { broker, config, workspace, run } = await fieldSite({ assets });
    const state = (asset) => broker.on(`trimtab/g/assets/${asset}/state`).at(-1);
    const isCleared = (asset) => state(asset)?.retain && state(asset).payload.length === 0;
    const first = await run();
    await until(() => Object.keys(assets).every(state));
    await moreScans(broker, 10);

    broker.rules.isDown = true;
    broker.cut();
    await first.reload({ assets: { boiler: PLAIN_ASSET, spare: PLAIN_ASSET } });
    broker.packets.length = 0;
    broker.rules.isDown = false;
    await until(() => state('boiler')?.retain && state('spare')?.retain && isCleared('old'));
    broker.packets.length = 0;
    broker.cut();
    await until(() => state('boiler')?.retain);

    await first.stop('SIGKILL');
    workspace.configure({ ...config, assets: { boiler: PLAIN_ASSET } });
    await run();
    await until(() => isCleared('spare'));
    expect(JSON.parse(state('boiler').payload)).toMatchObject({ running: true });
  });
});
