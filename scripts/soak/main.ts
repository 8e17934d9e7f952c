// A seeded run of faults against the built daemon. docs/faults.md says what it proves.
import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { type Figure, figureText, meetsTarget } from '../figure.js';
import { type Holdings, waitFor } from './daemon.js';
import { SOURCE_NAMES } from './plant.js';
import { SoakSite } from './site.js';

/** Loading the OPC UA library takes longer than most lives last, so few have it. */
const LIVES_PER_OPCUA_LIFE = 25;
const SHARE_KILLED_WHILE_STARTING = 0.15;
const SHARE_OF_KILLS_ON_ANY_DISK = 0.25;
const MEMORY_SAMPLES = 5;
const CAUGHT_UP_MESSAGES = 20;

const none = (name: string, value: number): Figure => ({ name, value, atMost: 0 });
const some = (name: string, value: number): Figure => ({ name, value, atLeast: 1 });

function report(title: string, figures: readonly Figure[]): void {
  console.log(`\n## ${title}\n${figures.map(figureText).join('\n')}`);
  if (!figures.every(meetsTarget)) process.exitCode = 1;
}

/** Faults hold memory and sockets while they last, so what is left is measured once they end. */
async function holdingsAfterFaults(site: SoakSite, seconds: number): Promise<Holdings[]> {
  const endMs = performance.now() + 1000 * seconds;
  while (performance.now() < endMs) await site.step();
  await site.heal();
  await waitFor('every link to recover', async () => {
    const { sources, broker } = await site.daemon.status();
    const isSound = Object.values(sources).every(({ healthy }) => healthy) && broker.connected;
    return isSound && (await site.buffer()).buffered < CAUGHT_UP_MESSAGES;
  });
  const samples: Holdings[] = [];
  while (samples.length < MEMORY_SAMPLES)
    samples.push(await sleep(200).then(() => site.daemon.holdings()));
  return samples;
}

async function faultsWithNoKill(site: SoakSite, seconds: number): Promise<Figure[]> {
  // Until then the heap grows by the code that is compiled as it gets hot.
  const warm = await holdingsAfterFaults(site, (2 * seconds) / 3);
  const last = await holdingsAfterFaults(site, seconds / 3);
  const low = (key: keyof Holdings, samples = last): number =>
    Math.min(...samples.map((sample) => sample[key]));
  const growth = (key: keyof Holdings): number => low(key) - low(key, warm);
  return [
    { name: 'Live memory', value: low('liveMegabytes'), unit: 'MB' },
    { name: 'Growth of live memory', value: growth('liveMegabytes'), unit: 'MB', atMost: 1.5 },
    { name: 'Resident memory', value: low('residentMegabytes'), unit: 'MB' },
    {
      name: 'Growth of resident memory',
      value: growth('residentMegabytes'),
      unit: 'MB',
      atMost: 10,
    },
    { name: 'Growth of timers', value: growth('timers'), atMost: 4 },
    { name: 'Growth of open files and sockets', value: growth('openFiles'), atMost: 4 },
  ];
}

async function faultsWithKills(site: SoakSite, untilKills: number): Promise<void> {
  for (let life = 1; site.dealt.kills < untilKills; life++) {
    await site.kill();
    site.settings.withOpcua = life % LIVES_PER_OPCUA_LIFE === 0;
    if (site.settings.withOpcua) console.error(`${site.dealt.kills} kills`);
    site.launch();
    if (site.random() < SHARE_KILLED_WHILE_STARTING && site.dealt.kills < untilKills) {
      await sleep(600 * site.random());
      await site.daemon.end('SIGKILL');
      site.dealt.kills++;
      site.launch();
    }
    await site.daemon.started();
    const steps = site.settings.withOpcua ? 10 : 1 + Math.floor(4 * site.random());
    for (let step = 0; step < steps; step++) await site.step();
  }
}

/** Ends production with a backlog waiting, and holds the daemon's counts against what arrives. */
async function closeTheBooks(site: SoakSite): Promise<Figure[]> {
  await site.heal();
  await site.setBroker('down');
  await waitFor('a backlog', async () => (await site.buffer()).buffered >= 10);
  site.settings.isProducing = false;
  await site.reload();
  const closing = await site.buffer();
  await site.heal();
  await waitFor('the backlog to drain', async () => (await site.buffer()).buffered === 0);
  await site.audit.catchUp();
  const { produced, delivered, dropped } = await site.buffer();
  const tally = site.audit.tally(site.unsavedFromMs);
  site.settings.isProducing = true;
  await site.reload();
  const stated = closing.delivered + closing.buffered + closing.dropped;
  const always = [
    { name: 'Produced', value: produced },
    { name: 'Delivered when production ended', value: closing.delivered },
    { name: 'Buffered then', value: closing.buffered },
    { name: 'Dropped then', value: closing.dropped },
    none('Produced, less those three', Math.abs(produced - stated)),
    none('Gaps in seq that no dropped range covers', tally.missing),
    none('Messages that reused a seq', site.audit.counts.reusedSeqs),
  ];
  if (site.endsOnFullDisk) {
    return [
      ...always,
      none('Counted as delivered, beyond those received', Math.max(0, delivered - tally.received)),
      {
        name: 'Gaps from messages in memory at a kill on a full disk',
        value: tally.lostWithMemory,
      },
      { name: 'Epochs', value: tally.epochs },
    ];
  }
  return [
    ...always,
    none('Difference of delivered from those received', Math.abs(delivered - tally.received)),
    none('Difference of dropped from the ranges listed', Math.abs(dropped - tally.dropped)),
    { name: 'Epochs', value: tally.epochs, atMost: 1 },
  ];
}

async function checkValues(site: SoakSite): Promise<Figure[]> {
  site.settings.withOpcua = true;
  site.configure();
  const { checked, counts } = site.audit;
  const inTelemetry = counts.wrongValues;
  for (const name of SOURCE_NAMES) site.audit.checkExport(await site.workspace.run('export', name));
  const places = ['telemetry', 'history'].flatMap((place) =>
    SOURCE_NAMES.map((name) => `${place} of ${name}`),
  );
  return [
    ...places.map((place) => some(`Good values checked in ${place}`, checked.get(place) ?? 0)),
    none('Wrong values marked good in telemetry', inTelemetry),
    none('Wrong values in history', counts.wrongValues - inTelemetry),
  ];
}

async function soak(site: SoakSite, kills: number, calmSeconds: number): Promise<void> {
  site.settings.withOpcua = true;
  site.launch();
  await site.daemon.started();
  report(`Memory over ${calmSeconds} s of faults`, await faultsWithNoKill(site, calmSeconds));
  await faultsWithKills(site, Math.ceil(kills * (1 - SHARE_OF_KILLS_ON_ANY_DISK)));
  report(`Messages after ${site.dealt.kills} kills`, await closeTheBooks(site));
  site.endsOnFullDisk = true;
  await site.restartOnFullDisk();
  await faultsWithKills(site, kills);
  report('Messages after kills on a full disk too', await closeTheBooks(site));
  const exitCode = await site.daemon.end('SIGTERM');
  report('Values', await checkValues(site));
  const { dealt, audit } = site;
  report('The run', [
    { name: 'Kills', value: dealt.kills, atLeast: kills },
    some('Link faults', dealt.link),
    some('Broker faults', dealt.broker),
    some('Full disks', dealt.disk),
    some('Times that commits were seen to fail', dealt.failedCommits),
    some('Reloads', dealt.reloads),
    some('Events received', audit.counts.events),
    some('Messages backfilled', audit.counts.backfilled),
    { name: 'Messages repeated', value: audit.counts.repeats },
    none('Exit code at the last stop', exitCode ?? 1),
    { name: 'Duration', value: Math.round(process.uptime()), unit: 's' },
  ]);
}

const { values } = parseArgs({
  options: {
    seed: { type: 'string', default: String(randomInt(1e6)) },
    kills: { type: 'string', default: '200' },
    seconds: { type: 'string', default: '150' },
    'no-mount': { type: 'boolean', default: false },
  },
});
const [seed, kills, seconds] = [values.seed, values.kills, values.seconds].map(Number);
if (![seed, kills, seconds].every((number) => Number.isInteger(number) && number >= 0)) {
  console.error('Usage: npm run soak -- [--seed N] [--kills N] [--seconds N] [--no-mount]');
  process.exit(2);
}

const site = new SoakSite(seed);
const interrupted = new Promise<never>((_, reject) => {
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => reject(new Error(signal)));
});
try {
  await site.open(!values['no-mount']);
  console.log(
    `Seed ${seed}. The data folder is ${site.disk.isMounted ? 'a' : 'not a'} small tmpfs.`,
  );
  await Promise.race([soak(site, kills, seconds), interrupted]);
} catch (error) {
  console.error(`The soak with seed ${seed} failed. ${(error as Error).message}`);
  process.exitCode = 1;
} finally {
  await site.close();
}
// An interrupted run would otherwise go on dealing faults.
process.exit();
