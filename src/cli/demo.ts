import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/load-config.js';
import { Gateway } from '../gateway/gateway.js';
import { createLog } from '../gateway/log.js';
import { StatusServers } from '../gateway/status-servers.js';
import type { Scenario } from '../simulator/scenario.js';
import { SimulatedClock } from '../simulator/simulated-clock.js';
import { demoBroker, demoWeb } from './demo/addresses.js';
import { type FileDemoOptions, prepareFileDemo } from './demo/file-demo.js';
import { preparePlantDemo } from './demo/plant-demo.js';
import { servePlant } from './demo/serve-plant.js';
import { watchMessages } from './demo/watch-messages.js';
import { stopSignal } from './stop-signal.js';

interface DemoOptions extends Partial<FileDemoOptions> {
  readonly config: string;
  readonly speed?: number;
  readonly minutes?: number;
  readonly mqtt?: string;
  readonly port?: string;
}

/** The real daemon, reading real protocols, with only the plant and the clock simulated. */
export async function demoCommand(plantName: string, options: DemoOptions): Promise<void> {
  const stopped = stopSignal();
  const dataFolder = mkdtempSync(join(tmpdir(), 'trimtab-demo-'));
  // Also when stdout is closed under us, which ends the process at once.
  process.once('exit', () => rmSync(dataFolder, { recursive: true, force: true }));
  const mqtt = await demoBroker(options.mqtt);
  const web = await demoWeb(options.port);
  const { file } = options;
  const { config: prepared, scenario } = await (file
    ? prepareFileDemo({ ...options, file }, dataFolder)
    : preparePlantDemo(plantName, dataFolder));
  const plant = await servePlant(prepared.sources, scenario.read, dataFolder);
  const assets = prepared.assets.map((asset) => ({
    ...asset,
    benchmark: asset.benchmark && { ...asset.benchmark, release: 'auto' as const },
    training: { ...asset.training, everyMs: false as const },
  }));
  // Nothing simulated may reach the data folder, the devices or the broker of a real plant.
  const config: Config = {
    ...prepared,
    assets,
    dataFolder,
    mqtt,
    web,
    sparkplug: undefined,
    sources: plant.sources,
    logLevel: 'warn',
  };
  const clock = new SimulatedClock(scenario.startMs);
  const log = createLog(config.logLevel);
  const gateway = await Gateway.start(config, clock, log);
  const servers = new StatusServers(gateway, log);
  await servers.configure(config);
  const { url } = gateway.status().broker;
  const stopWatching = await watchMessages(options.mqtt ?? url, config);
  // One frame a second.
  const speed = options.speed ?? config.assets[0].sampleMs / 1000;

  for (const [name, source] of config.sources) console.error(`Serving ${name} on ${source.url}`);
  console.error(`Publishing trimtab/${config.gateway}/# on ${url}`);
  if (servers.pageUrl) console.error(`The operator's page is at ${servers.pageUrl}`);
  console.error(`The clock runs ${speed} times as fast as real time. Ctrl-C stops.\n`);
  await play(scenario, clock, speed, (options.minutes ?? Infinity) * 60_000, stopped);

  await stopWatching();
  await servers.close();
  await gateway.stop();
  await plant.close();
}

async function play(
  scenario: Scenario,
  clock: SimulatedClock,
  speed: number,
  lengthMs: number,
  stopped: AbortSignal,
): Promise<void> {
  let playedMs = 0;
  for (const { timeMs, lastsMs, note } of scenario.instants()) {
    const paced = sleep(lastsMs / speed, undefined, { signal: stopped }).catch(() => {});
    if (note) console.error(`(${note})`);
    await clock.jumpTo(timeMs);
    await paced;
    playedMs += lastsMs;
    if (stopped.aborted || playedMs >= lengthMs) return;
  }
}
