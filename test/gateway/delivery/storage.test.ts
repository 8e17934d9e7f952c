import { cpSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { packScan } from '../../../src/publish/packed-scan.js';
import {
  BACKFILL,
  faultyBroker,
  manualClock,
  range,
  START_MS,
  STATUS,
  startRig,
  TELEMETRY,
  tagNamesFor,
  temporaryFolder,
  until,
} from './rig.js';

// Keeps the daemon's own connection within reach, so that SQLite itself can be made full or slow.
const opened = vi.hoisted(() => ({ database: undefined }));
vi.mock('../../../src/store/database.js', async (original) => {
  const real = await original();
  return { ...real, openDatabase: (...args) => (opened.database = real.openDatabase(...args)) };
});

const EVENT_BACKFILL = 'trimtab/g/assets/u/events/backfill';
const DAY_MS = 86_400_000;
const outboxPath = ({ dataFolder }) => join(dataFolder, 'outbox.db');

async function offline(settings = {}) {
  const broker = await faultyBroker({ isDown: true });
  const rig = await startRig({ url: broker.url, ...settings });
  async function reconnect() {
    broker.rules.isDown = false;
    await rig.drained();
  }
  return { ...rig, broker, reconnect };
}

/** What a power cut at this moment would leave. */
function afterPowerCut({ dataFolder }) {
  const copy = temporaryFolder();
  cpSync(dataFolder, copy, { recursive: true });
  return copy;
}

function lock(rig) {
  const other = new Sqlite(outboxPath(rig));
  onTestFinished(() => void other.close());
  other.exec('BEGIN IMMEDIATE');
  return () => other.exec('ROLLBACK');
}

async function scanInGroups(rig, from, to) {
  for (const value of range(from, to)) {
    rig.scan(value);
    if (value % 10 === 0) await sleep(1);
  }
}

function expectOldestDropped(rig, scans, reason) {
  const { produced, delivered, dropped, droppedRanges, epoch } = rig.buffer();
  expect(droppedRanges).toEqual([
    { topic: 'sources/plc/telemetry', epoch, from: 1, to: dropped, reason },
  ]);
  // The last group goes live if it was still waiting for its commit when the broker came back.
  const seqs = [...rig.broker.seqs(BACKFILL), ...rig.broker.seqs(TELEMETRY)];
  expect(seqs).toEqual(range(dropped + 1, scans));
  expect(delivered + dropped).toBe(produced);
}

describe('commits', () => {
  it('come before sending, so that a power cut reuses no seq', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({ url: broker.url });
    let dataFolder: string;
    broker.rules.answer = ({ topic }) => {
      if (topic === TELEMETRY) dataFolder ??= afterPowerCut(rig);
    };
    await rig.connected();
    rig.scan(1);
    await rig.drained();
    await rig.delivery.close();
    const restarted = await startRig({ url: broker.url, dataFolder });
    restarted.scan(2);
    await restarted.drained();
    expect(
      broker
        .json(TELEMETRY, BACKFILL)
        .map(({ seq, values }) => [seq, values.a])
        .sort(),
    ).toEqual([
      [1, 1],
      [1, 1],
      [2, 2],
    ]);
    expect(restarted.buffer().epoch).toBe(rig.buffer().epoch);
  });

  it('reuse no seq after a power cut with the embedded broker either', async () => {
    const rig = await startRig();
    rig.scan(1);
    await sleep(1).then(rig.connected);
    await scanInGroups(rig, 2, 50);
    const restarted = await startRig({ dataFolder: afterPowerCut(rig) });
    const { produced, dropped, epoch } = restarted.buffer();
    expect(produced).toBeGreaterThanOrEqual(50);
    expect([dropped, epoch]).toEqual([produced, rig.buffer().epoch]);
  });

  it('are grouped on a slow card, and never made inside a scan', async () => {
    const broker = await faultyBroker();
    const rig = await startRig({ url: broker.url });
    let commits = 0;
    opened.database.function('slowly', () => {
      commits++;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    });
    opened.database.exec(
      'CREATE TEMP TRIGGER slow AFTER INSERT ON streams BEGIN SELECT slowly(); END',
    );
    await rig.connected();
    const startMs = performance.now();
    for (const value of range(1, 100)) {
      const before = commits;
      rig.scan(value);
      expect(commits).toBe(before);
      await sleep(5);
    }
    await rig.drained();
    expect(commits).toBeGreaterThan(0);
    expect(commits).toBeLessThanOrEqual(1 + (performance.now() - startMs) / 450);
    expect(broker.seqs(TELEMETRY, BACKFILL).sort((a, b) => a - b)).toEqual(range(1, 100));
  });
});

describe('a full buffer', () => {
  it('drops the oldest telemetry before any event, counts it, and stays in its bound', async () => {
    const settings = { buffer: { maxSize: '300KB' }, tagNames: tagNamesFor(600) };
    const first = await offline(settings);
    first.event('the oldest message');
    await scanInGroups(first, 1, 500);
    await first.delivery.close();
    expect(statSync(outboxPath(first)).size).toBeLessThan(600_000);
    const rig = await offline({ ...settings, dataFolder: first.dataFolder });
    rig.clock.advance(10_000);
    await until(() => rig.buffer().bytes <= 300_000);
    expect(rig.buffer().fill).toBeGreaterThan(0.5);
    await rig.reconnect();
    expectOldestDropped(rig, 500, 'full');
    expect(rig.broker.seqs(EVENT_BACKFILL)).toEqual([1]);
    expect(rig.broker.json(STATUS)[0].buffer.droppedRanges).toHaveLength(1);
  });

  it('drops the oldest events only when nothing else is left, and stays live', async () => {
    const rig = await offline({ buffer: { maxSize: '100KB' } });
    rig.scan(1);
    for (const _ of range(1, 200)) rig.event('x'.repeat(1000));
    await until(() => rig.buffer().dropped > 0);
    expect(rig.buffer().droppedRanges).toMatchObject([
      { topic: 'sources/plc/telemetry', from: 1, to: 1 },
      { topic: 'assets/u/events', from: 1 },
    ]);
    Object.assign(rig.broker.rules, {
      isDown: false,
      answer: ({ topic }) => (topic === EVENT_BACKFILL ? 135 : 0),
    });
    await rig.connected();
    rig.scan(2);
    await until(() => rig.buffer().delivered === 1);
    expect(rig.broker.seqs(TELEMETRY)).toEqual([2]);
  });

  it('gives its disk space back once it has drained', async () => {
    const rig = await offline({ tagNames: tagNamesFor(2000) });
    for (const value of range(1, 1000)) rig.scan(value);
    await rig.reconnect();
    await until(() => {
      rig.scan(0);
      return opened.database.pragma('page_count', { simple: true }) * 1024 < 5e6;
    });
    await rig.delivery.close();
    expect(statSync(outboxPath(rig)).size).toBeLessThan(5e6);
  });
});

describe('a disk that fails', () => {
  it('makes room by dropping the oldest telemetry when it is full', async () => {
    const rig = await offline({ tagNames: tagNamesFor(600) });
    opened.database.pragma('max_page_count = 600');
    rig.event('the oldest message');
    for (const value of range(1, 400)) {
      rig.scan(value);
      if (value % 5 === 0) await sleep(2);
    }
    await until(() => rig.buffer().dropped > 0 && !rig.buffer().fault);
    await rig.reconnect();
    expectOldestDropped(rig, 400, 'disk');
    expect(rig.broker.seqs(EVENT_BACKFILL)).toEqual([1]);
  });

  it('stays live while nothing can be written, says so once, and then catches up', async () => {
    const rig = await offline();
    const unlock = lock(rig);
    rig.scan(1);
    await until(() => rig.buffer().fault);
    await rig.reconnect();
    rig.scan(2);
    await rig.drained();
    expect([rig.broker.seqs(BACKFILL), rig.broker.seqs(TELEMETRY)]).toEqual([[1], [2]]);
    expect(rig.logs.filter(({ fault }) => fault?.includes('locked'))).toHaveLength(1);
    const cutWhileFailing = afterPowerCut(rig);
    unlock();
    await until(() => !rig.buffer().fault);
    const { epoch } = rig.buffer();
    const recovered = await offline({ dataFolder: afterPowerCut(rig) });
    expect(recovered.buffer()).toMatchObject({ epoch, produced: 2, delivered: 2 });
    // That file never learned of seq 1 and 2, so it must not give them again in the same epoch.
    const behind = await offline({ dataFolder: cutWhileFailing });
    expect(behind.buffer().epoch).not.toBe(epoch);
  });

  it('holds a bounded amount in memory, events longest', async () => {
    const rig = await offline({ tagNames: tagNamesFor(5000) });
    lock(rig);
    rig.event('the oldest message');
    for (const value of range(1, 600)) rig.scan(value);
    await until(() => rig.buffer().bytes < 8.1e6);
    await rig.reconnect();
    expectOldestDropped(rig, 600, 'disk');
    expect(rig.broker.seqs(EVENT_BACKFILL)).toEqual([1]);
  });
});

describe('a corrupt outbox', () => {
  async function corrupted(damage) {
    const first = await offline({ tagNames: tagNamesFor(500) });
    for (const value of range(1, 50)) first.scan(value);
    await first.delivery.close();
    const bytes = readFileSync(outboxPath(first));
    damage(bytes);
    writeFileSync(outboxPath(first), bytes);
    const rig = await offline({ dataFolder: first.dataFolder });
    return { ...rig, bytes, oldEpoch: first.buffer().epoch };
  }

  it.each([
    ['at the start', (bytes) => bytes.fill(7, 0, 100)],
    ['while it drains', (bytes) => bytes.fill(7, 20 * 4096, 22 * 4096)],
  ])('is set aside when that shows %s, and a new epoch goes on', async (_, damage) => {
    const rig = await corrupted(damage);
    await rig.reconnect();
    await rig.connected();
    rig.scan(1);
    await rig.drained();
    const { epoch, setAside } = rig.buffer();
    expect(epoch).not.toBe(rig.oldEpoch);
    expect(statSync(setAside).size).toBe(rig.bytes.length);
    expect(rig.logs).toContainEqual(expect.objectContaining({ level: 50, path: setAside }));
    expect(rig.broker.json(TELEMETRY)).toMatchObject([{ epoch, seq: 1 }]);
  });

  it('never delivers a value that changed on the disk', async () => {
    const rig = await corrupted((bytes) => {
      bytes[bytes.lastIndexOf(packScan({ values: Array(20).fill(25), quality: new Map() })) + 3] ^=
        1;
    });
    await rig.reconnect();
    expect(rig.buffer()).toMatchObject({ delivered: 49, droppedBy: { corrupt: 1 } });
    for (const { seq, values } of rig.broker.json(BACKFILL)) {
      expect(new Set(Object.values(values))).toEqual(new Set([seq]));
    }
  });

  it('is not what a file from a later version is taken for', async () => {
    const dataFolder = temporaryFolder();
    new Sqlite(outboxPath({ dataFolder })).exec('PRAGMA user_version = 99').close();
    await expect(startRig({ dataFolder })).rejects.toThrow(/format version 99/);
  });
});

describe('age', () => {
  it('drops old telemetry and keeps events, counting across restarts', async () => {
    const settings = { buffer: { maxAge: '1h' } };
    const first = await offline(settings);
    first.event('kept');
    first.scan(1);
    first.clock.advance(2_400_000);
    first.scan(2);
    await first.delivery.close();
    const rig = await offline({ ...settings, dataFolder: first.dataFolder });
    rig.clock.advance(2_400_000);
    await until(() => rig.buffer().dropped > 0);
    expect(rig.buffer().ageSeconds).toBe(4800);
    await rig.reconnect();
    expectOldestDropped(rig, 2, 'age');
    expect(rig.buffer().delivered).toBe(2);
  });

  it('purges nothing when the clock steps, and flags times from before it was set', async () => {
    const rig = await offline({ clock: manualClock(0), buffer: { maxAge: '1d' } });
    for (const stepMs of [START_MS, -400 * DAY_MS, 0]) {
      rig.scan(1);
      await nextTurn();
      rig.clock.step(stepMs);
      rig.clock.advance(60_000);
    }
    expect(rig.buffer().ageSeconds).toBe(180);
    await rig.delivery.close();
    const later = await offline({ dataFolder: rig.dataFolder, buffer: { maxAge: '1d' } });
    await later.reconnect();
    const flags = later.broker.json(BACKFILL).map(({ clockUnset }) => clockUnset);
    expect(flags).toEqual([true, undefined, undefined]);
  });
});
