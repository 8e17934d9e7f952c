import type { Config } from '../config/load-config.js';
import { pageApi } from '../web/page/api.js';
import type { PlantView } from '../web/page/plant-view.js';
import type { Upkeep } from '../web/page/views.js';
import type { Handler } from '../web/server.js';
import type { Gateway } from './gateway.js';
import { faultsIn, type GatewayStatus } from './status.js';

const HOUR_S = 3600;
/** A younger backlog says more of the broker's pace than of how fast the buffer fills. */
const SHORTEST_TELLING_BACKLOG_S = 60;

function upkeepOf(status: GatewayStatus, config: Config): Upkeep {
  const { buffered, dropped, droppedBy, fill, maxBytes, ageSeconds } = status.buffer;
  const lastsS = Math.min(ageSeconds / fill, config.buffer.maxAge / 1000);
  const canTell = ageSeconds >= SHORTEST_TELLING_BACKLOG_S && !status.broker.embedded;
  return {
    broker: status.broker,
    buffer: {
      buffered,
      dropped: dropped - droppedBy.unkept,
      fill,
      maxBytes,
      heldHours: ageSeconds / HOUR_S,
      hoursLeft: canTell ? Math.max(0, lastsS - ageSeconds) / HOUR_S : undefined,
    },
    history: { bytes: status.history.bytes, maxBytes: config.history.maxBytes },
    faults: faultsIn(status),
    models: Object.entries(status.assets).map(([asset, { lastFrame, ...models }]) => ({
      asset,
      ...models,
    })),
  };
}

function viewOf(gateway: Gateway, hasPassword: boolean): PlantView {
  const { config, nowMs, clockIsSet, stores, plant } = gateway.inside();
  const { live, output, pollers } = plant.inside();
  return {
    gateway: config.gateway,
    nowMs,
    clockIsSet,
    timeZone: config.timezone,
    hasPassword,
    assets: live.assets,
    groups: live.groups.map(({ pipeline }) => pipeline),
    sources: pollers.map(([name, poller]) => ({
      health: { name, ...poller.health() },
      tagNames: poller.source.tagNames,
      latest: poller.latest,
    })),
    upkeep: () => upkeepOf(gateway.status(), config),
    shownOn: (topic) => output.shownOn(topic),
    frames(layout, range) {
      // The frame that made the page ask may still be waiting for its commit.
      stores.history.flush();
      return stores.history.frames(layout, range);
    },
    takeCommand: (root, payload) => gateway.takeCommand(`commands/${root}`, payload),
  };
}

/** The page pulls all that it shows, so the daemon keeps nothing for it. */
export const pageApiFor = (gateway: Gateway, hasPassword: boolean): Handler =>
  pageApi(() => viewOf(gateway, hasPassword));
