import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { range, sourceFor, word } from '../sources/modbus/faulty-device.js';

const PYTHON = process.env.TRIMTAB_PYTHON ?? 'python3';
// A pseudo-terminal takes neither parity nor seven bits.
const LINE = { baudRate: 115200, parity: 'none', dataBits: 8 };
const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });

async function start(command, args) {
  const child = spawn(command, args);
  await once(child, 'spawn');
  const exited = once(child, 'close');
  const stop = async () => {
    child.kill();
    await exited;
  };
  onTestFinished(stop);
  return { child, exited, stop };
}

async function startPymodbus(...args) {
  const script = join(import.meta.dirname, 'modbus-device.py');
  const { child, exited, stop } = await start(PYTHON, [script, ...args]);
  let errors = '';
  child.stderr.on('data', (text) => {
    errors += text;
  });
  const [line] = await Promise.race([once(child.stdout, 'data'), exited.then(() => [])]);
  if (!line) throw new Error(`pymodbus did not start: ${errors}`);
  return { port: String(line).trim(), stop };
}

function serialLine(framer) {
  const folder = mkdtempSync(join(tmpdir(), 'trimtab-line-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const ends = [join(folder, 'gateway'), join(folder, 'device')];
  return {
    url: `modbus-${framer}://${ends[0]}`,
    /** Returns what unplugs it. */
    async plugIn() {
      const socat = await start(
        'socat',
        ends.map((end) => `pty,raw,echo=0,link=${end}`),
      );
      await eventually(() => expect(ends.every(existsSync)).toBe(true));
      const device = await startPymodbus(framer, ends[1]);
      return () => Promise.all([device.stop(), socat.stop()]);
    },
  };
}

const CASES = [
  [{ address: 400001, type: 'float32' }, 538.2],
  [{ address: 400003, type: 'float32', order: 'CDAB' }, -0.1],
  [{ address: 400005, type: 'int16', scale: 0.1 }, -123.4],
  [{ address: 400006, type: 'uint64' }, 2n ** 64n - 2n],
  [{ address: 400010, type: 'float64', order: 'CDAB' }, Math.E],
  [{ address: 400014, type: 'string', length: 8 }, 'Boiler 1'],
  [word(18), null],
  [{ address: 400021, bit: 9 }, true],
  [word(21, 1), 1],
  [word(21, 2), 2],
  [{ address: '000001' }, false],
  [{ address: '000010' }, true],
  [{ address: 100003 }, true],
  ...range(300).map((at) => [{ address: `input:${at}`, type: 'uint16' }, at]),
];

async function expectEveryCase(url, keys) {
  const source = sourceFor(
    url,
    CASES.map(([tag]) => tag),
    keys,
  );
  for (const _ of range(2)) {
    expect(await source.scan()).toEqual({
      values: CASES.map(([, value]) => value),
      quality: new Map([[6, 'illegal address']]),
    });
  }
}

test.each([
  ['modbus-tcp', 'socket'],
  ['modbus-rtu-tcp', 'rtu'],
  ['modbus-ascii', 'ascii'],
])('%s reads every table and type from pymodbus over TCP', async (scheme, framer) => {
  const { port } = await startPymodbus(framer);
  await expectEveryCase(`${scheme}://127.0.0.1:${port}`);
});

test.each(['rtu', 'ascii'])('%s reads every table and type on a serial line', async (framer) => {
  const line = serialLine(framer);
  await line.plugIn();
  await expectEveryCase(line.url, LINE);
});

test('two sources share a serial line with a dead unit, and outlast its unplugging', async () => {
  const line = serialLine('rtu');
  const unplug = await line.plugIn();
  const keys = { ...LINE, timeout: '500ms' };
  const first = sourceFor(line.url, [word(21, 9), word(21, 1)], keys);
  const second = sourceFor(line.url, [word(21, 2)], keys);
  const expectBoth = async () =>
    expect(await Promise.all([first.scan(), second.scan()])).toEqual([
      { values: [null, 1], quality: new Map([[0, 'timeout']]) },
      { values: [2], quality: new Map() },
    ]);
  await eventually(expectBoth);
  await unplug();
  await eventually(async () => expect((await second.scan()).fault).toMatch(/No such file/));
  await line.plugIn();
  await eventually(expectBoth);
});
