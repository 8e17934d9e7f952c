// A plant small enough to reason about: two loads, and a crew that burns less with less oxygen.
import { onTestFinished } from 'vitest';
import { modbusSourceSchema } from '../../src/config/modbus-schema.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';

export const START_MS = Date.UTC(2026, 0, 1);
const TAGS = ['load', 'coal', 'o2'];

export function boilerAsset(keys = {}) {
  return {
    sample: '1m',
    tags: { load: { unit: 'MW' }, rate: { formula: '1000 * coal / load' } },
    running: 'load > 50',
    benchmark: { minimize: 'rate', conditions: { load: 10 }, levers: ['o2'] },
    monitors: { process: { tags: TAGS } },
    ...keys,
  };
}

/** Readings for frame after frame. The load changes every 200 frames, and the crew every 50. */
export function boilerReadings(seed = 1) {
  const random = seededRandom(seed);
  return (frame, load = Math.floor(frame / 200) % 2 ? 255 : 205) => {
    const o2 = Math.floor(frame / 50) % 2 ? 5 : 3;
    return {
      load: load + 0.2 * gaussian(random),
      coal: (load * (300 + 2 * o2 + 0.3 * gaussian(random))) / 1000,
      o2: o2 + 0.05 * gaussian(random),
    };
  };
}

export function boilerCsv(from, to, sampleMs = 60_000) {
  const readings = boilerReadings(from + 1);
  const lines = [`time,${TAGS}`];
  for (let frame = from; frame < to; frame++) {
    lines.push(
      `${new Date(START_MS + frame * sampleMs).toISOString()},${Object.values(readings(frame))}`,
    );
  }
  return `${lines.join('\n')}\n`;
}

/** Serves `read` over Modbus, and returns the keys of a source that polls it. */
export async function boilerPlc(read, every, port = 0) {
  const tags = Object.fromEntries(
    TAGS.map((tag, index) => [tag, { address: 400001 + 4 * index, type: 'float64' }]),
  );
  const server = await serveModbus(
    modbusSourceSchema.parse({ url: 'modbus-tcp://127.0.0.1', tags }),
    read,
    port,
  );
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= server.close());
  onTestFinished(close);
  return {
    source: { url: `modbus-tcp://127.0.0.1:${server.port}`, every, timeout: '5s', tags },
    port: server.port,
    close,
  };
}

/** A boiler at one load that moves on by itself each time that it is scanned. */
export function freeRunningBoiler(every) {
  const readings = boilerReadings();
  let [scans, row] = [0, readings(0)];
  return boilerPlc((tag) => {
    if (tag === 'load') row = readings(scans++, 205);
    return row[tag];
  }, every);
}
