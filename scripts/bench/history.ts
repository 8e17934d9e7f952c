// The history store as the daemon and training use it.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Frame, FrameLayout } from '../../src/asset/frame.js';
import { History } from '../../src/store/history.js';
import { type ImportedFrames, importFrames } from '../../src/store/history-import.js';
import type { Figure } from '../figure.js';

const LIMITS = { maxBytes: 4e9, maxAgeMs: 730 * 86_400_000 };
const START_MS = Date.UTC(2026, 0, 1);
const READ_FRAMES = 1_650_000;
const LIVE_ASSETS = 300;
const LIVE_TAGS = 20;
const LIVE_SECONDS = 2400;

const layoutOf = (name: string, tags: number): FrameLayout => ({
  name,
  sampleMs: 1000,
  inputs: Array.from({ length: tags }, (_, tag) => ({
    name: `t${tag}`,
    from: `t${tag}`,
    aggregate: 'mean',
    lab: false,
    holdMs: 0,
  })),
});

const frameOf = (second: number, tags: number): Frame => ({
  timeMs: START_MS + 1000 * second,
  values: new Float64Array(tags).map((_, tag) => Math.fround(100 + Math.sin(second * (tag + 1)))),
});

function cpuMs(work: () => void): number {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

export default async function measure(): Promise<Figure[]> {
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-bench-'));
  try {
    return [...appending(join(folder, 'live')), ...reading(join(folder, 'imported'))];
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function appending(folder: string): Figure[] {
  const layouts = Array.from({ length: LIVE_ASSETS }, (_, at) => layoutOf(`cell-${at}`, LIVE_TAGS));
  const history = History.open(folder, LIMITS);
  const stepsMs = Array.from({ length: LIVE_SECONDS }, (_, second) => {
    const frame = frameOf(second, LIVE_TAGS);
    return cpuMs(() => {
      for (const layout of layouts) history.append(layout, frame);
      history.flush();
      history.maintain(frame.timeMs);
    });
  });
  let frames = 0;
  const summariesMs = cpuMs(() => {
    for (const layout of layouts) frames += history.summary(layout).frameCount;
  });
  const { bytes } = history.status();
  history.close();
  if (frames !== LIVE_ASSETS * LIVE_SECONDS) throw new Error(`Only ${frames} frames were stored`);
  const name = `${LIVE_ASSETS} assets of ${LIVE_TAGS} tags at 1 s`;
  const meanMs = stepsMs.reduce((sum, ms) => sum + ms) / LIVE_SECONDS;
  return [
    { name: `${name}: CPU each second`, value: meanMs, unit: 'ms' },
    { name: `${name}: CPU in the worst second`, value: Math.max(...stepsMs), unit: 'ms' },
    { name: `${name}: stored for each float32`, value: bytes / frames / LIVE_TAGS, unit: 'bytes' },
    { name: `${name}: CPU for one summary`, value: summariesMs / LIVE_ASSETS, unit: 'ms' },
  ];
}

function reading(folder: string): Figure[] {
  const layout = layoutOf('unit', 12);
  function* batches(): ImportedFrames {
    for (let second = 0; second < READ_FRAMES; second++)
      yield [{ asset: 0, frame: frameOf(second, 12) }];
  }
  importFrames(folder, LIMITS, [{ layout, slots: [...layout.inputs.keys()] }], batches());
  const history = History.read(folder);
  let frames = 0;
  const readMs = cpuMs(() => {
    for (const { values } of history.frames(layout)) if (values[11] > 0) frames++;
  });
  history.close();
  if (frames !== READ_FRAMES) throw new Error(`Only ${frames} frames were read`);
  return [
    { name: `CPU to read ${frames} frames of 12 tags`, value: readMs / 1000, unit: 's', atMost: 2 },
  ];
}
