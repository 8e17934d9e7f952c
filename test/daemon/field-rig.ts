// The built daemon between a Modbus boiler and a broker, for the faults of docs/faults.md.
import { testWorkspace } from '../config/written-config.js';
import { faultyBroker, until } from '../gateway/delivery/rig.js';
import { freeRunningBoiler } from './small-boiler.js';

export const TELEMETRY = 'trimtab/g/sources/plc/telemetry';
export const PLAIN_ASSET = { sample: '100ms', tags: { load: {}, o2: {} } };

export async function fieldSite(keys = {}, every = '50ms') {
  const [broker, plc] = await Promise.all([faultyBroker(), freeRunningBoiler(every)]);
  const config = {
    gateway: 'g',
    web: false,
    mqtt: { url: broker.url },
    sources: { plc: plc.source },
    assets: { boiler: PLAIN_ASSET },
    ...keys,
  };
  const workspace = testWorkspace(config);

  async function run(nodeOptions = []) {
    const { child, printed, ended } = workspace.start(['run'], nodeOptions);
    const logged = (pattern, from = 0) =>
      until(() => {
        if (child.exitCode !== null) throw new Error(`The daemon ended: ${printed.stderr}`);
        return pattern.test(printed.stderr.slice(from));
      });
    await logged(/"Started"/);
    return {
      child,
      printed,
      logged,
      async reload(changes) {
        const from = printed.stderr.length;
        workspace.configure({ ...config, ...changes });
        child.kill('SIGHUP');
        await logged(/"Reloaded"|Not reloaded/, from);
      },
      async stop(signal = 'SIGTERM') {
        child.kill(signal);
        return (await ended).code;
      },
    };
  }
  return {
    broker,
    config,
    plc,
    workspace,
    run,
    status: async () => JSON.parse(await workspace.run('status', '--json')),
    exportedTimes: async () =>
      (await workspace.run('export', 'boiler'))
        .trim()
        .split('\n')
        .slice(1)
        .map((row) => row.split(',')[0]),
  };
}

/** Each `seq` of the boiler's telemetry that these brokers took, live or late, in order. */
export const seqsAt = (...brokers) =>
  [...new Set(brokers.flatMap((each) => each.seqs(TELEMETRY, `${TELEMETRY}/backfill`)))].sort(
    (a, b) => a - b,
  );

/** Waits for `count` more live scans. */
export async function moreScans(broker, count) {
  const before = broker.on(TELEMETRY).length;
  await until(() => broker.on(TELEMETRY).length >= before + count);
}
