// From the Modbus reply that completes a frame to that frame's guidance at a subscriber of
// mosquitto, for the asset of 100 tags at ten frames a second. The daemon trains other assets first.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectAsync } from 'mqtt';
import type { Figure } from '../figure.js';
import { FullAsset } from '../support/full-asset.js';
import { startMosquitto } from '../support/mosquitto.js';
import { PUBLISHED_ROWS, STEAM_ASSET, writeSteamHistory } from '../support/steam-history.js';
import { siteConfig } from '../support/throughput.js';
import { inWorkspace } from '../support/trimtab.js';

const EVERY_MS = 100;
const UNTRAINED = [...'abcdefghi'];
const MESSAGES_AT_REST = 200;
const LONGEST_RUN_MS = 300_000;

export default async function measure(): Promise<Figure[]> {
  const asset = new FullAsset(EVERY_MS);
  const [device, broker] = await Promise.all([asset.serve(), startMosquitto()]);
  const subscriber = await connectAsync(broker.url);
  return inWorkspace(undefined, async (workspace) => {
    const site = siteConfig({ workspace, device, broker, everyMs: EVERY_MS });
    const others = Object.fromEntries(
      UNTRAINED.map((name) => [name, structuredClone(STEAM_ASSET)]),
    );
    workspace.configure({ ...site, assets: { unit: asset.settings, ...others } });
    await workspace.run('import', asset.writeHistory(workspace), '--asset', 'unit');
    await workspace.run('train', '--asset', 'unit');
    const history = writeSteamHistory(workspace, PUBLISHED_ROWS);
    for (const name of UNTRAINED) await workspace.run('import', history, '--asset', name);

    const [trainingMs, restingMs]: number[][] = [[], []];
    await subscriber.subscribeAsync('trimtab/bench/assets/unit/guidance', { qos: 1 });
    const pid = workspace.start(['run']).child.pid as number;
    subscriber.on('message', (_topic, payload) => {
      const arrivedAtMs = performance.timeOrigin + performance.now();
      const frameMs = Date.parse(JSON.parse(String(payload)).time);
      // The clocks of two processes differ by a little. A frame whose scan was missed has no reply.
      const repliedAtMs = asset.repliedAtMs.find((atMs) => atMs > frameMs - 5) ?? frameMs;
      (isTraining(pid) ? trainingMs : restingMs).push(arrivedAtMs - repliedAtMs);
    });
    for (let waitedMs = 0; restingMs.length < MESSAGES_AT_REST; waitedMs += EVERY_MS) {
      if (waitedMs > LONGEST_RUN_MS) throw new Error('Too little guidance came in five minutes');
      await sleep(EVERY_MS);
    }
    return [...figuresOf('While training', trainingMs), ...figuresOf('At rest', restingMs)];
  }).finally(() => Promise.all([subscriber.endAsync(true), device.close(), broker.close()]));
}

function isTraining(pid: number): boolean {
  return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8') !== '';
}

function figuresOf(name: string, delaysMs: readonly number[]): Figure[] {
  const sorted = delaysMs.toSorted((a, b) => a - b);
  const within = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1];
  return [
    { name: `${name}: messages`, value: sorted.length, atLeast: 100 },
    { name: `${name}: half within`, value: within(0.5), unit: 'ms' },
    { name: `${name}: 99 % within`, value: within(0.99), unit: 'ms', atMost: 50 },
  ];
}
