// The operator's page in Chromium, against the daemon: a month's trend, and a line of 300 cells.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, Page } from 'playwright-core';
import type { Frame } from '../../src/asset/frame.js';
import { type Config, loadConfig } from '../../src/config/load-config.js';
import type { ModbusSourceConfig } from '../../src/config/modbus-schema.js';
import { quantile } from '../../src/numerics/summary-statistics.js';
import { serveModbus } from '../../src/simulator/modbus-server.js';
import { STEAM_UNIT_TAGS, SteamUnit } from '../../src/simulator/steam-unit.js';
import { importFrames } from '../../src/store/history-import.js';
import type { Figure } from '../figure.js';
import { launchChromium } from '../support/chromium.js';
import { cpuSecondsOf, residentMegabytesOf } from '../support/process-use.js';
import { STEAM_ASSET } from '../support/steam-history.js';
import { inWorkspace, type Workspace } from '../support/trimtab.js';

const DAY_MS = 86_400_000;
const CELLS = 300;
const WATCHED_SECONDS = 20;
const ON_FREE_PORTS = { gateway: 'bench', web: { listen: 0 }, mqtt: { listen: 0 } };

interface Daemon {
  readonly url: string;
  readonly pid: number;
}

const configIn = (workspace: Workspace): Promise<Config> =>
  loadConfig(`${workspace.folder}/trimtab.yaml`);

async function startDaemon(workspace: Workspace): Promise<Daemon> {
  const { child, printed } = workspace.start(['run']);
  while (!printed.stderr.includes('"Started"')) {
    if (child.exitCode !== null) throw new Error(printed.stderr);
    await sleep(50);
  }
  return { url: /"url":"(http.+?)"/.exec(printed.stderr)?.[1] as string, pid: child.pid as number };
}

async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

function* monthOfSteam({
  assets: [{ inputs, sampleMs }],
}: Config): Generator<{ asset: number; frame: Frame }[]> {
  const endMs = Math.floor(Date.now() / 60_000) * 60_000;
  const unit = new SteamUnit(7, endMs - 30 * DAY_MS);
  for (let timeMs = endMs - 30 * DAY_MS; timeMs <= endMs; timeMs += sampleMs) {
    unit.advanceTo(timeMs);
    const values = new Float64Array(inputs.map(({ name }) => Math.fround(unit.read(name))));
    yield [{ asset: 0, frame: { timeMs, values } }];
  }
}

/** A reply to /healthz waits for whatever holds the daemon up, as a scan would. */
async function longestWaitMs(url: string, work: Promise<unknown>): Promise<number> {
  let [isDone, longestMs] = [false, 0];
  const done = work.finally(() => {
    isDone = true;
  });
  while (!isDone) {
    const ask = async (): Promise<string> => (await fetch(`${url}healthz`)).text();
    longestMs = Math.max(longestMs, await millisecondsOf(ask));
    await sleep(5);
  }
  await done;
  return longestMs;
}

/** Looks at each frame that the browser draws. Playwright's own waiting looks too seldom. */
const untilTrue = (page: Page, condition: string): Promise<void> =>
  page.evaluate(
    `new Promise(function look(done) { (${condition}) ? done() : requestAnimationFrame(() => look(done)) })`,
  );

async function showSpan(page: Page, name: string, caption: string): Promise<void> {
  await page.getByRole('button', { name, exact: true }).dispatchEvent('click');
  await untilTrue(page, `document.querySelector('.trends').innerText.includes('${caption}')`);
}

function monthsTrend(browser: Browser, sample: string): Promise<Figure[]> {
  const benchmark = { ...STEAM_ASSET.benchmark, release: 'auto' };
  const asset = { ...STEAM_ASSET, benchmark, sample, training: { every: false } };
  return inWorkspace({ ...ON_FREE_PORTS, assets: { unit: asset } }, async (workspace) => {
    const config = await configIn(workspace);
    const [layout] = config.assets;
    const slots = [...layout.inputs.keys()];
    importFrames(config.dataFolder, config.history, [{ layout, slots }], monthOfSteam(config));
    await workspace.run('train');
    const { url, pid } = await startDaemon(workspace);
    const page = await browser.newPage({ locale: 'en', viewport: { width: 1920, height: 1080 } });
    await page.goto(url);
    await page.locator('.trends canvas').first().waitFor();
    const [timesMs, cpuBefore] = [[] as number[], cpuSecondsOf(pid)];
    for (let round = 0; round < 5; round++) {
      timesMs.push(await millisecondsOf(() => showSpan(page, '30 days', 'mean over 6 h')));
      await showSpan(page, '8 h', 'mean over 1 min');
    }
    const cpuMs = (1000 * (cpuSecondsOf(pid) - cpuBefore)) / timesMs.length;
    const legend = await page.locator('.trends').innerText();
    if (!legend.includes('Target band')) throw new Error('The trend shows no advice.');
    await page.close();
    await fetch(`${url}healthz`);
    const heldMs = await longestWaitMs(url, fetch(`${url}api/trend?asset=unit&span=30d`));
    const of = `a month of ${sample} frames of ${STEAM_UNIT_TAGS.length} tags`;
    return [
      {
        name: `From the click to the charts, ${of}: first`,
        value: timesMs[0],
        unit: 'ms',
        atMost: 1000,
      },
      { name: '  median of five', value: quantile(timesMs, 0.5), unit: 'ms', atMost: 1000 },
      { name: "  the daemon's CPU for each", value: cpuMs, unit: 'ms' },
      { name: '  longest wait for the daemon meanwhile', value: heldMs, unit: 'ms', atMost: 100 },
      { name: '  resident memory afterwards', value: residentMegabytesOf(pid), unit: 'MB' },
    ];
  });
}

function lineOfCells(port: number): object {
  const tags = ['voltage', 'bath_temp', 'feed', 'fluoride'];
  const registers = tags.map((tag, index) => [
    `pot{001..${CELLS}}.${tag}`,
    { address: 400_001 + 2 * index, stride: 2 * tags.length, type: 'float32' },
  ]);
  const cell = {
    sample: '1s',
    tags: Object.fromEntries(tags.map((tag) => [tag, { from: `pot{n}.${tag}` }])),
    monitors: { process: { tags, bands: { voltage: { high: 4.5 } } } },
  };
  return {
    ...ON_FREE_PORTS,
    sources: {
      line: { url: `modbus-tcp://127.0.0.1:${port}`, tags: Object.fromEntries(registers) },
    },
    assets: { [`cell-{001..${CELLS}}`]: cell },
  };
}

async function cpuPercentOf(pid: number): Promise<number> {
  const before = cpuSecondsOf(pid);
  await sleep(1000 * WATCHED_SECONDS);
  return (100 * (cpuSecondsOf(pid) - before)) / WATCHED_SECONDS;
}

function overview(browser: Browser): Promise<Figure[]> {
  return inWorkspace(lineOfCells(502), async (workspace) => {
    const read = (tag: string): number => (/^pot(007|212)/.test(tag) ? 5 : 4) + 0.1 * Math.random();
    const plc = await serveModbus(
      (await configIn(workspace)).sources.get('line') as ModbusSourceConfig,
      read,
      0,
    );
    try {
      workspace.configure(lineOfCells(plc.port));
      const { url, pid } = await startDaemon(workspace);
      await sleep(1000 * WATCHED_SECONDS);
      const alone = await cpuPercentOf(pid);
      const page = await browser.newPage({ locale: 'en', viewport: { width: 1920, height: 1080 } });
      const shownMs = await millisecondsOf(async () => {
        await page.goto(url, { waitUntil: 'domcontentloaded' });
        await untilTrue(page, `document.querySelectorAll('.tile, .card a').length === ${CELLS}`);
      });
      const session = await page.context().newCDPSession(page);
      await session.send('Performance.enable', { timeDomain: 'threadTicks' });
      const watched = await cpuPercentOf(pid);
      const { metrics } = await session.send('Performance.getMetrics');
      const busyS = metrics.find(({ name }) => name === 'TaskDuration')?.value ?? Number.NaN;
      return [
        {
          name: `From the address to the overview of ${CELLS} cells`,
          value: shownMs,
          unit: 'ms',
          atMost: 1000,
        },
        {
          name: "  the browser's work each second",
          value: (1000 * busyS) / WATCHED_SECONDS,
          unit: 'ms',
          atMost: 100,
        },
        { name: "  the daemon's CPU with no browser", value: alone, unit: '% of a core' },
        { name: "  the daemon's CPU with one", value: watched, unit: '% of a core' },
      ];
    } finally {
      await plc.close();
    }
  });
}

export default async function measure(): Promise<Figure[]> {
  const browser = await launchChromium();
  try {
    const figures: Figure[] = [];
    for (const sample of ['1m', '1s']) figures.push(...(await monthsTrend(browser, sample)));
    return [...figures, ...(await overview(browser))];
  } finally {
    await browser.close();
  }
}
