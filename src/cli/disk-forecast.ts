import { existsSync, statfsSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AssetDefinition } from '../asset/definition.js';
import { roughDurationText } from '../asset/time-text.js';
import type { Config } from '../config/load-config.js';
import { sizeText } from './size-text.js';

const DAY_MS = 86_400_000;
/** A mean takes a full double in history. In the buffer, a register's reading is shorter. */
const VALUE_BYTES = { history: 8, modbus: 4, opcua: 9 };
const SCAN_BYTES = 30;

interface Store {
  readonly bytesPerMs: number;
  readonly maxBytes: number;
  readonly maxAgeMs: number;
}

const spanMsOf = ({ bytesPerMs, maxBytes, maxAgeMs }: Store): number =>
  Math.min(maxAgeMs, maxBytes / bytesPerMs);

/** Roughly how fast history and the buffer grow, and whether the disk can hold them. */
export function diskForecast(config: Config, liveAssets: readonly AssetDefinition[]): string[] {
  const total = (rates: number[]): number => rates.reduce((sum, rate) => sum + rate, 0);
  const history: Store = {
    ...config.history,
    bytesPerMs: total(
      liveAssets.map(
        ({ inputs, sampleMs }) => (VALUE_BYTES.history * (1 + inputs.length)) / sampleMs,
      ),
    ),
  };
  const scanBytesPerMs = total(
    [...config.sources.values()].map(
      ({ protocol, tags, everyMs }) => (SCAN_BYTES + VALUE_BYTES[protocol] * tags.length) / everyMs,
    ),
  );
  const buffer = ({ maxSize, maxAge }: Config['buffer']): Store => ({
    bytesPerMs: scanBytesPerMs,
    maxBytes: maxSize,
    maxAgeMs: maxAge,
  });
  const { sparkplug, telemetry, mqtt } = config;
  const stores = new Map([['History', history]]);
  if (telemetry && mqtt.url) stores.set('In an outage, the buffer', buffer(config.buffer));
  if (sparkplug && (sparkplug.tags ?? telemetry))
    stores.set("In an outage, Sparkplug's buffer", buffer(sparkplug.buffer));
  const growing = [...stores].filter(([, { bytesPerMs }]) => bytesPerMs > 0);
  if (growing.length === 0) return [];

  const neededBytes = total(growing.map(([, store]) => store.bytesPerMs * spanMsOf(store)));
  const freeBytes = freeBytesAt(config.dataFolder);
  const warning =
    freeBytes < neededBytes
      ? '. Unless much of it is stored already, lower the limits of size'
      : '';
  return [
    ...growing.map(
      ([name, store]) =>
        `${name} grows by about ${sizeText(store.bytesPerMs * DAY_MS)} a day, and holds ` +
        `${roughDurationText(spanMsOf(store))} in full`,
    ),
    `That comes to ${sizeText(neededBytes)} of disk, and ${sizeText(freeBytes)} is free${warning}`,
  ];
}

function freeBytesAt(path: string): number {
  if (!existsSync(path)) return freeBytesAt(dirname(path));
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}
