// The whole daemon with one asset of 100 Modbus tags, every analytic on, and a frame each second.
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import type { Figure } from '../figure.js';
import { FullAsset } from '../support/full-asset.js';
import { startMosquitto } from '../support/mosquitto.js';
import { bytesWrittenBy, cpuSecondsOf, residentMegabytesOf } from '../support/process-use.js';
import { siteConfig } from '../support/throughput.js';
import { inWorkspace } from '../support/trimtab.js';

const EVERY_MS = 1000;
const WARM_UP_SECONDS = 40;
const MEASURED_SECONDS = 30;

export default async function measure(): Promise<Figure[]> {
  const asset = new FullAsset(EVERY_MS);
  const [device, broker] = await Promise.all([asset.serve(), startMosquitto()]);
  const subscriber = await connectAsync(broker.url);
  return inWorkspace(undefined, async (workspace) => {
    const site = siteConfig({ workspace, device, broker, everyMs: EVERY_MS });
    workspace.configure({ ...site, assets: { unit: asset.settings } });
    await workspace.run('import', asset.writeHistory(workspace));
    await workspace.run('train');
    let [firstScanAtMs, verdicts] = [Infinity, 0];
    subscriber.on('message', (topic, payload) => {
      if (topic.endsWith('/telemetry')) firstScanAtMs = Math.min(firstScanAtMs, performance.now());
      if (topic.includes('/monitors/') && JSON.parse(String(payload)).score !== null) verdicts++;
    });
    await subscriber.subscribeAsync('trimtab/bench/#', { qos: 1 });
    const startedMs = performance.now();
    const pid = workspace.start(['run']).child.pid as number;
    await sleep(1000 * WARM_UP_SECONDS);
    const [cpuBefore, writtenBefore] = [cpuSecondsOf(pid), bytesWrittenBy(pid)];
    let megabytes = 0;
    for (let second = 0; second < MEASURED_SECONDS; second++) {
      await sleep(1000);
      megabytes = Math.max(megabytes, residentMegabytesOf(pid));
    }
    const cpuPercent = (100 * (cpuSecondsOf(pid) - cpuBefore)) / MEASURED_SECONDS;
    const writtenKilobytes = (bytesWrittenBy(pid) - writtenBefore) / MEASURED_SECONDS / 1000;
    const status = JSON.parse(await workspace.run('status', '--json'));
    return [
      { name: 'Models in use', value: Object.keys(status.assets.unit.models).length, atLeast: 6 },
      { name: "Monitor's verdicts at the subscriber", value: verdicts, atLeast: 1 },
      { name: 'Scans missed', value: status.sources.plc.missedScans, atMost: 0 },
      { name: 'CPU', value: cpuPercent, unit: '% of a core', atMost: 1 },
      { name: 'Memory', value: megabytes, unit: 'MB', atMost: 85 },
      { name: 'Written to disk, history included', value: writtenKilobytes, unit: 'kB a second' },
      {
        name: 'From the start to the first scan at the subscriber',
        value: (firstScanAtMs - startedMs) / 1000,
        unit: 's',
        atMost: 1,
      },
    ];
  }).finally(() => Promise.all([subscriber.endAsync(true), device.close(), broker.close()]));
}
