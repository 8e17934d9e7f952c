// V8's defaults suit a short command. A daemon would hold the memory that they take for good.
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import type { SourceConfig } from '../config/config-schema.js';

/** Holds the objects of a large OPC UA reply, so that they die there and not in the old heap. */
const BUSY_NURSERY_BYTES = 4 * 2 ** 20;
const BUSY_NODES_PER_SECOND = 2000;
/** Loading and connecting would double the nursery several times between two checks. */
const SETTLING_CHECKS = 10;
const CHECK_EVERY_MS = 1000;

let growthFactor: number | undefined;
let nurseryChecks: NodeJS.Timeout | undefined;

/** Call it before the daemon's modules are loaded. */
export function keepMemorySmall(): void {
  // Optimising Node's scanner of CommonJS exports takes 10 MB, which malloc never gives back.
  setFlagsFromString('--turbo-filter=-parseSource');
  // Garbage would otherwise pile up to four times the live heap.
  setFlagsFromString('--heap-growing-percent=20');
  // In so small a nursery, waking other threads costs more than they save, and each keeps memory.
  setFlagsFromString('--no-parallel-scavenge');
  setFlagsFromString('--no-concurrent-array-buffer-sweeping');
  holdNursery();
}

/**
 * The nursery would grow to 32 MB. Its limit cannot be set in a running process, but its growth can
 * be switched on and off. V8 shrinks it again by itself when little is allocated, as in an outage.
 */
export function fitNurseryTo(sources: Iterable<SourceConfig>): void {
  holdNursery();
  const rates = Array.from(sources, ({ protocol, tags, everyMs }) =>
    protocol === 'opcua' ? (1000 * tags.length) / everyMs : 0,
  );
  if (rates.reduce((sum, rate) => sum + rate, 0) < BUSY_NODES_PER_SECOND) return;
  let checks = 0;
  nurseryChecks = setInterval(() => {
    if (++checks >= SETTLING_CHECKS) growBy(Math.round(BUSY_NURSERY_BYTES / nurseryBytes()));
  }, CHECK_EVERY_MS).unref();
}

function holdNursery(): void {
  clearInterval(nurseryChecks);
  growBy(1);
}

/** It takes effect when enough has survived there for V8 to want more room. */
function growBy(factor: number): void {
  if (Math.max(1, factor) === growthFactor) return;
  growthFactor = Math.max(1, factor);
  setFlagsFromString(`--semi-space-growth-factor=${growthFactor}`);
}

function nurseryBytes(): number {
  const nursery = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
  return nursery ? nursery.space_used_size + nursery.space_available_size : Infinity;
}
