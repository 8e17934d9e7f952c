import { once } from 'node:events';
import type { Logger } from 'pino';
import { enteredTags } from '../asset/definition.js';
import { checkLiveInputs } from '../config/live-inputs.js';
import { type Config, loadConfig } from '../config/load-config.js';
import { systemClock } from '../gateway/clock.js';
import { Gateway } from '../gateway/gateway.js';
import { createLog } from '../gateway/log.js';
import { StatusServers } from '../gateway/status-servers.js';
import { SystemdNotifier } from '../gateway/systemd.js';
import { fitNurseryTo } from './daemon-memory.js';
import { failureText } from './failure-text.js';
import { stopSignal } from './stop-signal.js';

export async function runCommand(options: { config: string }): Promise<void> {
  const stopped = once(stopSignal(), 'abort');
  const log = createLog('info');
  const systemd = new SystemdNotifier(log);
  // Each reload, and the stop, waits for the start and for the reloads before it.
  let running = start(options.config, log);
  process.on('SIGHUP', () => {
    running = running.then(async (daemon) => {
      await systemd.send('RELOADING=1');
      await reload(daemon, options.config, log);
      await systemd.send('READY=1');
      return daemon;
    });
  });
  const { gateway, servers } = await running;
  await systemd.send('READY=1');
  systemd.feedWatchdog(() => gateway.isScanning);

  await stopped;
  process.removeAllListeners('SIGHUP').on('SIGHUP', () => {});
  await running;
  await systemd.send('STOPPING=1');
  await servers.close();
  await gateway.stop();
  log.info('Stopped');
}

interface Daemon {
  readonly gateway: Gateway;
  readonly servers: StatusServers;
}

async function loadLiveConfig(path: string, log: Logger): Promise<Config> {
  const config = await loadConfig(path);
  fitNurseryTo(config.sources.values());
  for (const asset of checkLiveInputs(config)) {
    if (enteredTags(asset).length === asset.inputs.length) continue;
    log.warn(
      { asset: asset.name },
      'No source has any tag of this asset, so it will have no live values',
    );
  }
  return config;
}

async function start(path: string, log: Logger): Promise<Daemon> {
  const config = await loadLiveConfig(path, log);
  log.level = config.logLevel;
  const gateway = await Gateway.start(config, systemClock, log);
  const servers = new StatusServers(gateway, log);
  await servers.configure(config);
  log.info({ gateway: config.gateway, broker: gateway.status().broker.url }, 'Started');
  return { gateway, servers };
}

async function reload({ gateway, servers }: Daemon, path: string, log: Logger): Promise<void> {
  try {
    const config = await loadLiveConfig(path, log);
    await gateway.reload(config);
    await servers.configure(config);
    log.info('Reloaded');
  } catch (error) {
    log.error(`Not reloaded, so the settings from before stay in force. ${failureText(error)}`);
  }
}
