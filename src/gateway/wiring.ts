import type { LiveAsset } from './live/live-asset.js';
import type { Wire } from './live/live-frames.js';
import type { Poller } from './poller.js';
import type { Scheduler } from './scheduler.js';

const LONGEST_WAIT_FOR_SCANS_MS = 5000;

/** Feeds each asset from the sources that have its tags, and schedules scans and frames. */
export function wireUp(
  pollers: readonly Poller[],
  assets: readonly LiveAsset[],
  scheduler: Scheduler,
): void {
  const origins = new Map<string, { poller: Poller; tagIndex: number }>();
  for (const poller of pollers) {
    poller.listeners = [];
    for (const [tagIndex, tag] of poller.source.tagNames.entries())
      origins.set(tag, { poller, tagIndex });
    scheduler.every(poller.everyMs, (timeMs) => poller.poll(timeMs));
  }
  for (const asset of assets) {
    const wiresByPoller = new Map<Poller, Wire[]>();
    asset.definition.inputs.forEach(({ from }, slot) => {
      const origin = origins.get(from);
      if (!origin) return;
      const wires = wiresByPoller.get(origin.poller) ?? [];
      wires.push({ tagIndex: origin.tagIndex, slot });
      wiresByPoller.set(origin.poller, wires);
    });
    for (const [poller, wires] of wiresByPoller) {
      poller.listeners.push((timeMs, scan) => asset.frames.addScan(timeMs, scan, wires));
    }
    asset.frames.holdOnly(
      [...wiresByPoller].flatMap(([{ latest }, wires]) => (latest ? { scan: latest, wires } : [])),
    );
    const { sampleMs } = asset.definition;
    const feeders = [...wiresByPoller.keys()];
    scheduler.every(sampleMs, async (timeMs) => {
      const { frames } = asset;
      // The scan that starts at the frame's own time is its last reading.
      await scansOf(feeders, Math.min(sampleMs / 2, LONGEST_WAIT_FOR_SCANS_MS));
      if (!scheduler.isStopped && frames === asset.frames) frames.close(timeMs);
    });
  }
}

function scansOf(pollers: readonly Poller[], waitMs: number): Promise<void> | undefined {
  const underWay = pollers.flatMap((poller) => poller.underWay ?? []);
  if (underWay.length === 0) return undefined;
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, waitMs);
    void Promise.all(underWay).then(() => {
      clearTimeout(timer);
      resolve();
    });
  });
}
