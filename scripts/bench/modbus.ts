// The whole daemon, buffer on, moving changing Modbus floats to mosquitto, beside Node-RED.
import type { Figure } from '../figure.js';
import { installNodeRed, startNodeRed } from '../support/node-red.js';
import {
  type Load,
  loadName,
  measureUse,
  peerFigures,
  startTrimtab,
  useFigures,
} from '../support/throughput.js';

const TAGS = { protocol: 'modbus', tags: 10_000 } as const;
const USUAL: Load = { ...TAGS, everyMs: 1000, warmUpSeconds: 60, measuredSeconds: 30 };
const FAST: Load = { ...TAGS, everyMs: 100, warmUpSeconds: 12, measuredSeconds: 12 };
const LEAST_RATIO = 2.5;

export default async function measure(): Promise<Figure[]> {
  installNodeRed();
  // At this rate each leaves the machine nearly idle, so they can run at the same time.
  const [usual, usualPeer] = await Promise.all([
    measureUse(startTrimtab, USUAL),
    measureUse(startNodeRed, USUAL),
  ]);
  const fast = await measureUse(startTrimtab, FAST);
  const fastPeer = await measureUse(startNodeRed, FAST);
  const tenfold: Load = { ...USUAL, tags: 10 * USUAL.tags, warmUpSeconds: 15, measuredSeconds: 15 };
  const large = await measureUse(startTrimtab, tenfold);
  const growth = (name: string, value: number): Figure => ({
    name: `Ten times the tags: ${name}`,
    value,
    unit: 'times',
    atMost: 11,
  });
  return [
    ...useFigures(loadName(USUAL), usual, 100),
    ...peerFigures(loadName(USUAL), usual, usualPeer, LEAST_RATIO),
    ...useFigures(loadName(FAST), fast),
    ...peerFigures(loadName(FAST), fast, fastPeer, LEAST_RATIO),
    ...useFigures(loadName(tenfold), large),
    growth('CPU', (10 * large.cpuSeconds) / usual.cpuSeconds),
    growth('memory', large.megabytes / usual.megabytes),
    growth('time to the first message', large.firstMessageSeconds / fast.firstMessageSeconds),
  ];
}
