// The built daemon when no file of its can grow, which util-linux's prlimit arranges.
import { execFileSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { fieldSite, moreScans, seqsAt, TELEMETRY } from '../daemon/field-rig.js';
import { until } from '../gateway/delivery/rig.js';

const limitFiles = ({ pid }, bytes) =>
  execFileSync('prlimit', [`--pid=${pid}`, `--fsize=${bytes}:`]);
/** Makes the limit hold from before the daemon opens its files. */
const FULL_FROM_THE_START = [
  '--import',
  "data:text/javascript,import{execFileSync}from'node:child_process';" +
    "execFileSync('prlimit',['--pid='+process.pid,'--fsize=0:'])",
];

it('stays live on a full disk, says so, and loses nothing once there is room', async () => {
  const { broker, run, status, exportedTimes } = await fieldSite();
  const daemon = await run();
  await moreScans(broker, 5);
  limitFiles(daemon.child, 0);
  await until(async () => {
    const { buffer, history } = await status();
    return buffer.fault && history.fault;
  });
  const fullAt = new Date().toISOString();
  await moreScans(broker, 20);
  broker.rules.isDown = true;
  broker.cut();
  await until(async () => (await status()).buffer.buffered > 10);
  const freedAt = new Date().toISOString();
  limitFiles(daemon.child, 'unlimited');
  await until(async () => {
    const { buffer, history } = await status();
    return !buffer.fault && !history.fault;
  });
  await daemon.stop('SIGKILL');

  broker.rules.isDown = false;
  await run();
  await moreScans(broker, 5);
  await until(() => seqsAt(broker).length === seqsAt(broker).at(-1));
  expect(new Set(broker.json(TELEMETRY).map(({ epoch }) => epoch)).size).toBe(1);
  const whileFull = (await exportedTimes()).filter((time) => time > fullAt && time < freedAt);
  expect(whileFull.length).toBeGreaterThan(3);
  expect(daemon.printed.stderr.match(/Cannot save the buffer/g)).toHaveLength(1);
});

it('drops the oldest telemetry when the buffer is full, and lists what is missing', async () => {
  const site = await fieldSite({ buffer: { maxSize: '100KB' } });
  const { broker, plc, config, workspace, run, status } = site;
  const copies = Array.from({ length: 200 }, (_, n) => [`copy${n}`, plc.source.tags.coal]);
  const tags = { ...plc.source.tags, ...Object.fromEntries(copies) };
  workspace.configure({ ...config, sources: { plc: { ...plc.source, tags } } });
  broker.rules.isDown = true;
  await run();
  await until(async () => (await status()).buffer.dropped > 0);
  broker.rules.isDown = false;
  await moreScans(broker, 5);
  const { droppedRanges, dropped } = (await status()).buffer;
  expect(droppedRanges).toMatchObject([{ from: 1, to: dropped, reason: 'full' }]);
  await until(() => seqsAt(broker).length === seqsAt(broker).at(-1) - dropped);
  expect(seqsAt(broker)[0]).toBe(dropped + 1);
});

it('names the cause when it cannot write a single byte as it starts', async () => {
  const { workspace, run } = await fieldSite();
  await (await run()).stop();
  const { code, stderr } = await workspace.start(['run'], FULL_FROM_THE_START).ended;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/history.db: .*Check the free space/)]);
});
