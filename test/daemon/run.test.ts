// The daemon as a process, on the real clock.
import { once } from 'node:events';
import { get } from 'node:http';
import { describe, expect, it } from 'vitest';
import { testWorkspace } from '../config/written-config.js';
import { faultyBroker, range, until } from '../gateway/delivery/rig.js';
import { boilerAsset, freeRunningBoiler } from './small-boiler.js';

const TELEMETRY = 'trimtab/g/sources/plc/telemetry';
const GUIDANCE = 'trimtab/g/assets/boiler/guidance';
const MONITOR = 'trimtab/g/assets/boiler/monitors/process';

async function gatewayWith(keys = {}, every = '20ms') {
  const [broker, plc] = await Promise.all([faultyBroker(), freeRunningBoiler(every)]);
  const config = {
    gateway: 'g',
    web: false,
    mqtt: { url: broker.url },
    sources: { plc: plc.source },
    ...keys,
  };
  const workspace = testWorkspace(config);
  async function run() {
    const daemon = workspace.start(['run']);
    const logged = (text) => until(() => daemon.printed.stderr.includes(text));
    await logged('"Started"');
    return { ...daemon, logged };
  }
  return { broker, plc, config, workspace, run };
}

describe('the daemon', () => {
  it('with no history says what it waits for, trains by itself, and keeps that over a kill', async () => {
    const assets = { boiler: boilerAsset({ sample: '10ms', steady: false }) };
    const { broker, run } = await gatewayWith({ assets }, '10ms');
    const first = await run();
    await until(() => broker.json(GUIDANCE).some(({ waitingFor }) => /frames/.test(waitingFor)));
    await until(() => broker.json(GUIDANCE).some(({ status }) => status === 'reference'));
    await until(() => broker.json(MONITOR).some(({ status }) => status === 'normal'));
    // A tick of upkeep later, the end of the warm-up has been saved.
    const warmAtMs = Date.now();
    await until(() => Date.parse(broker.json(GUIDANCE).at(-1).time) > warmAtMs + 2000);
    first.child.kill('SIGKILL');
    await first.ended;

    const killedAt = new Date().toISOString();
    const since = (topic) => broker.json(topic).filter(({ time }) => time > killedAt);
    await run();
    await until(() => since(GUIDANCE).some(({ status }) => status === 'reference'));
    expect(since(GUIDANCE).map(({ reason }) => reason)).not.toContain('no model');
    expect(since(MONITOR).length).toBeGreaterThan(0);
    expect(since(MONITOR).map(({ status }) => status)).not.toContain('learning');
  });

  it('leaves no gap in seq over an outage, a reload in it, an invalid reload and a kill', async () => {
    const { broker, config, workspace, run } = await gatewayWith();
    const seqs = () =>
      [...new Set(broker.seqs(TELEMETRY, `${TELEMETRY}/backfill`))].sort((a, b) => a - b);
    const buffer = async () => JSON.parse(await workspace.run('status', '--json')).buffer;
    const first = await run();
    await until(() => seqs().length > 5);
    broker.rules.isDown = true;
    broker.cut();
    workspace.configure({ ...config, buffer: { maxSize: '900MB' } });
    first.child.kill('SIGHUP');
    await first.logged('"Reloaded"');
    workspace.configure({ ...config, sorces: {} });
    first.child.kill('SIGHUP');
    await first.logged('sorces: unknown key');
    workspace.configure(config);
    const { produced, buffered, maxBytes } = await buffer();
    expect([buffered > 0, maxBytes]).toEqual([true, 900e6]);
    first.child.kill('SIGKILL');
    await first.ended;

    broker.rules.isDown = false;
    const second = await run();
    await until(() => seqs().length > produced + 20 && seqs().at(-1) - seqs()[0] < seqs().length);
    second.child.kill('SIGTERM');
    expect((await second.ended).code).toBe(0);
    expect(seqs()).toEqual(range(1, seqs().length));
    expect(new Set(broker.json(TELEMETRY).map(({ epoch }) => epoch)).size).toBe(1);
    expect(broker.json('trimtab/g/status').at(-1).online).toBe(false);
  });

  it('refuses a second daemon on its data folder', async () => {
    const { workspace, run } = await gatewayWith();
    await run();
    const { code, stderr } = await workspace.attempt('run');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/another Trimtab daemon/)]);
    expect(await workspace.run('status')).toMatch(/Gateway g is running/);
  });

  it('reports a dead source in status, /healthz, /metrics and check, and logs it once', async () => {
    const { broker, plc, workspace, run } = await gatewayWith({ web: { listen: '127.0.0.1:0' } });
    const daemon = await run();
    const root = `http://127.0.0.1:${/"port":(\d+)/.exec(daemon.printed.stderr)[1]}`;
    await daemon.logged('every tag is good');
    expect(await workspace.run('check', '--connect')).toMatch(
      /plc: connected; 3 of 3.*\nBroker: connected/,
    );
    await plc.close();
    await until(
      () => broker.json(TELEMETRY).filter(({ values }) => values.load === null).length > 20,
    );

    expect(await workspace.run('status')).toMatch(/Source plc: down since .*0 of 3 tags good/);
    const health = await fetch(`${root}/healthz`);
    expect([health.status, await health.json()]).toEqual([
      200,
      { scanning: true, faults: [expect.stringMatching(/^Source plc: /)] },
    ]);
    expect(await (await fetch(`${root}/metrics`)).text()).toContain(
      'trimtab_source_up{source="plc"} 0\n',
    );
    const [foreign] = await once(
      get(`${root}/status`, { headers: { host: 'elsewhere.example' } }),
      'response',
    );
    expect(foreign.resume().statusCode).toBe(403);
    expect(await workspace.attempt('check', '--connect')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Source plc: '),
    });
    await daemon.logged('Source is down');
    expect(daemon.printed.stderr.match(/Source is down/g)).toHaveLength(1);
    expect(daemon.printed.stdout).toBe('');
  });
});

describe('the demo', () => {
  it('shows guidance from a simulated unit, and ends cleanly', async () => {
    const { code, stdout, stderr } = await testWorkspace().attempt(
      'demo',
      '--minutes',
      '10',
      '--speed',
      '600',
    );
    expect(stderr).toMatch(/Serving plc on modbus-tcp:.*\nServing dcs on opc.tcp:/);
    expect(stdout).toMatch(/unit-1\/guidance {2}(reference|advice) at load \d+/);
    expect(stdout).toMatch(/unit-1\/monitors\/process {2}normal/);
    expect(code).toBe(0);
  });
});
