import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import type { Frame, FrameLayout } from '../../src/asset/frame.js';
import { History } from '../../src/store/history.js';
import { importFrames } from '../../src/store/history-import.js';
import { scratchFolder } from '../files/scratch-files.js';

const HOUR_MS = 3_600_000;
const START_MS = Date.UTC(2026, 0, 1);
const ROOMY = { maxBytes: 1e9, maxAgeMs: 9000 * HOUR_MS };
type Value = number | string | null;

const layoutOf = (froms: string[], sampleMs = 1000, name = 'unit'): FrameLayout => ({
  name,
  sampleMs,
  inputs: froms.map((from) => ({ name: from, from, aggregate: 'mean', lab: false, holdMs: 0 })),
});
const ab = layoutOf(['a', 'b']);

const frameOf = (timeMs: number, ...cells: Value[]): Frame => ({
  timeMs,
  values: Float64Array.from(cells, (cell) => (typeof cell === 'number' ? cell : Number.NaN)),
  texts: new Map(cells.flatMap((cell, slot) => (typeof cell === 'string' ? [[slot, cell]] : []))),
});
const rowsOf = (frames: Iterable<Frame>): Value[][] =>
  Array.from(frames, ({ timeMs, values, texts }) => [
    timeMs,
    ...Array.from(
      values,
      (value, slot) => texts?.get(slot) ?? (Number.isNaN(value) ? null : value),
    ),
  ]);
const noisy = (count: number, fromMs = START_MS, shift = 0): Frame[] =>
  Array.from({ length: count }, (_, i) =>
    frameOf(fromMs + 1000 * i, Math.sin(i) + shift, Math.cos(i)),
  );

function open(folder: string, limits = ROOMY): History {
  const history = History.open(folder, limits);
  onTestFinished(() => history.close());
  return history;
}
function importInto(folder: string, frames: Frame[], layout = ab, limits = ROOMY) {
  const slots = layout.inputs.map((_, slot) => slot);
  return importFrames(
    folder,
    limits,
    [{ layout, slots }],
    [frames.map((frame) => ({ asset: 0, frame }))],
  );
}
function record(history: History, frames: Frame[], layout = ab, every = 200): void {
  frames.forEach((frame, index) => {
    history.append(layout, frame);
    if (index % every !== 0 && index < frames.length - 1) return;
    history.flush();
    history.maintain(frame.timeMs);
  });
}

test('any mix of appends, imports, upkeep and restarts reads back as a plain map would', () => {
  const value = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.float({ noNaN: true, noDefaultInfinity: true }),
    fc.integer({ min: -70_000, max: 70_000 }).map((n) => n / 100),
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constant(null),
  );
  const rows = fc.array(fc.tuple(fc.nat(30), value, value), { minLength: 1, maxLength: 20 });
  const step = fc.tuple(fc.constantFrom('live', 'live', 'import'), rows, fc.boolean());
  fc.assert(
    fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
      const folder = scratchFolder();
      const limits = { maxBytes: 1e9, maxAgeMs: HOUR_MS };
      const layers = { live: [] as Value[][], import: [] as Value[][] };
      let history = open(folder, limits);
      for (const [kind, written, restarts] of steps) {
        const inOrder = [...new Map(written.map((row) => [row[0], row])).values()].sort(
          (x, y) => x[0] - y[0],
        );
        const taken = kind === 'live' ? written : inOrder;
        const frames = taken.map(([second, ...cells]) => frameOf(1000 * second, ...cells));
        if (kind === 'import') importInto(folder, frames);
        else for (const frame of frames) history.append(ab, frame);
        layers[kind].push(...taken);
        history.flush();
        if (!restarts) continue;
        for (const nowMs of [0, HOUR_MS / 10]) history.maintain(nowMs);
        history.close();
        history = open(folder, limits);
      }
      const expected = new Map<Value, Value[]>();
      for (const [second, a, b] of [...layers.live, ...layers.import]) {
        const old = expected.get(second);
        expected.set(second, [1000 * Number(second), a ?? old?.[1] ?? null, b ?? old?.[2] ?? null]);
      }
      const all = [...expected.values()].sort((x, y) => Number(x[0]) - Number(y[0]));
      expect(rowsOf(history.frames(ab))).toEqual(all);
      expect(rowsOf(history.frames(ab, { fromMs: 5000, toMs: 20_000 }))).toEqual(
        all.filter(([timeMs]) => Number(timeMs) >= 5000 && Number(timeMs) <= 20_000),
      );
      expect(history.lastValue(ab, 1)).toBe(all.findLast((row) => row[2] !== null)?.[2]);
      expect(history.summary(ab).frameCount).toBeGreaterThanOrEqual(all.length);
      history.close();
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('values of every width come back exactly from blocks', () => {
  const folder = scratchFolder();
  const makers = [
    (i: number) => i % 256,
    (i: number) => (i % 9 === 0 ? null : (i % 255) - 7),
    (i: number) => (i * 37) / 1000,
    (i: number) => (i * 99_991) / 100,
    (i: number) => Math.fround(Math.sin(i)),
    (i: number) => 2 ** 53 + 2 * i,
    (i: number) => (i % 2 ? -0 : 1),
    () => 72.7,
  ];
  const layout = layoutOf(makers.map((_, slot) => `t${slot}`));
  const frames = Array.from({ length: 5000 }, (_, i) =>
    frameOf(START_MS + 1000 * i, ...makers.map((make) => make(i))),
  );
  const history = open(folder);
  record(history, frames, layout);
  expect(rowsOf(history.frames(layout))).toEqual(rowsOf(frames));
  expect(history.summary(layout)).toMatchObject({ frameCount: 5000, firstMs: START_MS });
});

test('reading where there is no history makes no file', () => {
  const folder = scratchFolder();
  const history = History.read(folder);
  expect([...history.frames(ab)]).toEqual([]);
  expect(history.summary(ab)).toMatchObject({ frameCount: 0, withoutHistory: ['a', 'b'] });
  history.close();
  expect(readdirSync(folder)).toEqual([]);
});

test('renaming or adding a tag keeps history; another sample, from or aggregate does not see it', () => {
  const history = open(scratchFolder());
  record(history, [frameOf(1000, 1, 2)]);
  const [a, b] = ab.inputs;
  const renamed = { ...ab, inputs: [{ ...b, name: 'bee' }, ...layoutOf(['c']).inputs, a] };
  expect(rowsOf(history.frames(renamed))).toEqual([[1000, 2, null, 1]]);
  expect(history.summary(renamed)).toMatchObject({ withoutHistory: ['c'], storedOtherwise: [] });

  const stored = { name: 'a', sampleMs: 1000, from: 'a', aggregate: 'mean' };
  for (const changed of [
    { ...ab, sampleMs: 2000, inputs: [a] },
    { ...ab, inputs: [{ ...a, aggregate: 'max' as const }] },
    { ...ab, inputs: [{ ...a, from: 'other' }] },
  ]) {
    expect([...history.frames(changed)]).toEqual([]);
    expect(history.summary(changed).storedOtherwise).toEqual([stored]);
  }
});

test('a reader keeps its snapshot while frames are appended and compacted', () => {
  const history = open(scratchFolder());
  const frames = noisy(6000);
  record(history, frames.slice(0, 2500));
  const reading = history.frames(ab);
  reading.next();
  record(history, frames.slice(2500));
  expect(rowsOf(reading)).toEqual(rowsOf(frames.slice(1, 2500)));
});

test('under a lock frames wait, the oldest are dropped and counted, and the rest are written', () => {
  const folder = scratchFolder();
  const history = open(folder);
  const wide = layoutOf(Array.from({ length: 5000 }, (_, slot) => `t${slot}`));
  const other = new Sqlite(join(folder, 'history.db')).exec('BEGIN IMMEDIATE');
  const values = new Float64Array(5000).fill(0.1);
  const frames = Array.from({ length: 1000 }, (_, i) => ({ timeMs: 1000 * i, values }));
  record(history, frames, wide);
  const { pending, dropped, fault } = history.status();
  expect([pending + dropped, dropped > 0, fault]).toEqual([1000, true, undefined]);
  other.close();
  history.flush();
  expect(history.summary(wide)).toMatchObject({ frameCount: pending, lastMs: 999_000 });
});

test('a full disk is reported, not thrown, and nothing is lost once there is room', () => {
  const history = open(scratchFolder());
  const { database } = history as unknown as { database: Sqlite.Database };
  database.pragma('max_page_count = 1');
  record(history, noisy(3000));
  expect(history.status().fault).toMatch(/disk is full/);
  database.pragma('max_page_count = 100000');
  history.flush();
  expect(history.status()).toMatchObject({ pending: 0, dropped: 0, fault: undefined });
  expect(rowsOf(history.frames(ab))).toEqual(rowsOf(noisy(3000)));
});

test('a corrupt file is named by a reader, and set aside by the daemon', () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'history.db'), 'x'.repeat(5000));
  expect(() => History.read(folder)).toThrow(/history.db is corrupt/);
  expect(open(folder).status().setAsidePath).toBe(join(folder, 'history.db.corrupt-1'));
});

test('damage to any one page stops no daemon, and is never read as values', () => {
  const sound = scratchFolder();
  const frames = noisy(2500);
  const first = open(sound);
  record(first, frames);
  first.close();
  const bytes = readFileSync(join(sound, 'history.db'));
  const outcomes = new Set();
  for (let at = 0; at < bytes.length; at += 4096) {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'history.db'), Buffer.from(bytes).fill(0xa5, at, at + 4096));
    const history = open(folder);
    history.lastValue(ab, 0);
    history.append(ab, frameOf(0, 1, 2));
    history.flush();
    history.maintain(START_MS);
    expect(history.status().pending).toBe(0);
    let read: Value[][] | string;
    try {
      read = rowsOf(history.frames(ab, { fromMs: START_MS }));
    } catch (error) {
      read = error.message;
    }
    const { setAsidePath } = history.status();
    outcomes.add(setAsidePath ? 'set aside' : typeof read);
    if (typeof read === 'string') expect(read).toMatch(/history.db is corrupt/);
    else expect(read).toEqual(setAsidePath ? [] : rowsOf(frames));
    history.close();
  }
  expect([...outcomes]).toEqual(expect.arrayContaining(['set aside', 'string']));
});

test('room to start again is held while the daemon is stopped, and only then', () => {
  const folder = scratchFolder();
  open(folder).close();
  expect(statSync(join(folder, 'room-to-start')).size).toBe(512 * 1024);
  open(folder);
  expect(readdirSync(folder)).not.toContain('room-to-start');
});

test('over its size, live history is thinned and then dropped; imports and lab results stay', () => {
  const folder = scratchFolder();
  const limits = { ...ROOMY, maxBytes: 400_000 };
  const layout = layoutOf(['a', 'b', 'lab']);
  importInto(folder, noisy(100, 0));
  const history = open(folder, limits);
  const frames = noisy(120_000).map(({ timeMs, values }, i) =>
    frameOf(timeMs, ...values, i % 1000 === 1 ? i : null),
  );
  const live = () => rowsOf(history.frames(layout, { fromMs: START_MS }));

  record(history, frames.slice(0, 25_000), layout, 500);
  expect(
    live()
      .slice(0, 3)
      .map(([timeMs]) => Number(timeMs) - START_MS),
  ).toEqual([0, 1000, 4000]);
  expect(live().filter((row) => row[3] !== null)).toHaveLength(25);

  record(history, frames.slice(25_000), layout, 500);
  expect(history.status().bytes).toBeLessThanOrEqual(limits.maxBytes);
  expect(live()[0][0]).toBeGreaterThan(START_MS);
  expect(live().slice(-5000)).toEqual(rowsOf(frames.slice(-5000)));
  expect([...history.frames(ab, { toMs: START_MS - 1 })]).toHaveLength(100);
});

test('live history keeps a share when the limit is lowered to below the imports', () => {
  const folder = scratchFolder();
  importInto(folder, noisy(100_000, 0));
  const history = open(folder, { ...ROOMY, maxBytes: 1e6 });
  record(history, noisy(3000));
  expect(history.summary(ab).frameCount).toBe(103_000);
});

test('age purges live frames only, and never because the clock stepped', () => {
  const folder = scratchFolder();
  importInto(folder, noisy(10, -HOUR_MS));
  const history = open(folder, { ...ROOMY, maxAgeMs: HOUR_MS });
  record(history, noisy(1200, 0), ab, 60);
  record(history, noisy(1200), ab, 60);
  for (const nowMs of [START_MS + 1e12, 0, START_MS]) history.maintain(nowMs);
  expect(history.summary(ab).frameCount).toBe(2410);

  record(history, noisy(7200, START_MS + HOUR_MS), ab, 60);
  const [oldest] = history.frames(ab, { fromMs: 0 });
  const ageMs = START_MS + 3 * HOUR_MS - oldest.timeMs;
  expect(ageMs).toBeGreaterThanOrEqual(HOUR_MS);
  expect(ageMs).toBeLessThan(1.2 * HOUR_MS);
  expect([...history.frames(ab, { toMs: -1 })]).toHaveLength(10);
});

test('importing again, or with corrected values, does not grow the file', () => {
  const folder = scratchFolder();
  const size = () => statSync(join(folder, 'history.db')).size;
  expect(importInto(folder, noisy(20_000))).toEqual({ changed: true });
  const once = size();
  expect(importInto(folder, noisy(20_000))).toEqual({ changed: false });
  expect(size()).toBe(once);
  importInto(folder, noisy(20_000, START_MS, 5));
  expect(size()).toBeLessThan(1.05 * once);
  expect(rowsOf(open(folder).frames(ab))).toEqual(rowsOf(noisy(20_000, START_MS, 5)));
});

test('a repeated import wins over the one between', () => {
  const folder = scratchFolder();
  const first = [frameOf(1000, 1, 1), frameOf(2000, 2, 2)];
  for (const frames of [first, [frameOf(2000, 9, null)], first]) importInto(folder, frames);
  expect(rowsOf(open(folder).frames(ab))).toEqual(rowsOf(first));
});

test('an import that cannot fit changes nothing', () => {
  const folder = scratchFolder();
  importInto(folder, noisy(10));
  const limits = { ...ROOMY, maxBytes: 1.5e6 };
  expect(() => importInto(folder, noisy(100_000, START_MS, 1), ab, limits)).toThrow(/does not fit/);
  expect(rowsOf(open(folder).frames(ab))).toEqual(rowsOf(noisy(10)));
  expect(statSync(join(folder, 'history.db')).size).toBeLessThan(100_000);
});

test('the daemon writes during an import, and neither sees nor clears its staged blocks', () => {
  const folder = scratchFolder();
  const history = open(folder);
  function* batches() {
    yield noisy(100_000, 0).map((frame) => ({ asset: 0, frame }));
    record(history, noisy(1));
    expect(history.status().bytes).toBeGreaterThan(1e6);
    expect(history.summary(ab).frameCount).toBe(1);
  }
  importFrames(folder, ROOMY, [{ layout: ab, slots: [0, 1] }], batches());
  expect(history.summary(ab).frameCount).toBe(100_001);
});

test('a killed import leaves nothing visible, and upkeep frees its space', () => {
  const folder = scratchFolder();
  const script = `
    import { importFrames } from './src/store/history-import.ts';
    function* batches() {
      for (let i = 0; i < 100000; i++) {
        yield [{ asset: 0, frame: { timeMs: 1000 * i, values: Float64Array.of(Math.sin(i), Math.cos(i)) } }];
      }
      process.kill(process.pid, 'SIGKILL');
    }
    importFrames(...${JSON.stringify([folder, ROOMY, [{ layout: ab, slots: [0, 1] }]])}, batches());`;
  const child = spawnSync(process.execPath, ['--import=tsx', '--input-type=module', '-e', script]);
  expect(child.signal).toBe('SIGKILL');
  const history = open(folder);
  expect(history.status().bytes).toBeGreaterThan(1e6);
  expect([...history.frames(ab)]).toEqual([]);
  while (history.maintain(START_MS));
  expect(history.status().bytes).toBeLessThan(100_000);
});
