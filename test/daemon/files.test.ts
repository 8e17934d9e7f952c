// The commands that an engineer runs on a laptop: no source, no broker and no daemon.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { payloadsOf, Workspace } from '../../scripts/support/trimtab.js';
import { testWorkspace } from '../config/written-config.js';
import { boilerAsset, boilerCsv } from './small-boiler.js';

const configWith = (keys = {}) => ({ gateway: 'g', assets: { boiler: boilerAsset(keys) } });

describe('with a trained boiler', () => {
  const workspace = new Workspace(configWith());
  const stored = () =>
    ['history.db', 'models.db'].map((file) =>
      createHash('sha256')
        .update(readFileSync(join(workspace.folder, 'data', file)))
        .digest('hex'),
    );
  const variant = (keys) => [
    '-c',
    workspace.write('variant.yaml', JSON.stringify(configWith(keys))),
  ];
  let [findings, messages] = ['', []];
  beforeAll(async () => {
    const [header, ...rows] = boilerCsv(0, 1600).trim().split('\n');
    await workspace.run(
      'import',
      workspace.write('past.csv', [header, ...rows.reverse()].join('\n')),
    );
    findings = await workspace.run('train');
    workspace.write('later.csv', boilerCsv(1600, 1900));
    messages = await workspace.replay('later.csv');
  });
  afterAll(() => workspace.remove());

  it('train says what it found', () => {
    expect(findings).toMatch(/1600 frames of 1m, from 2026-01-01T00:00/);
    expect(findings).toMatch(/steady:[\s\S]*benchmark:[\s\S]*200 to 210[\s\S]*monitors\/process:/);
  });

  it('replay prints every topic for every frame, and the best cluster as the benchmark', () => {
    for (const topic of ['state', 'guidance', 'monitors/process']) {
      expect(payloadsOf(messages, `trimtab/g/assets/boiler/${topic}`)).toHaveLength(300);
    }
    const guidance = payloadsOf(messages, '/guidance');
    expect([0, 200].map((frame) => guidance[frame].reason)).toEqual(['unsteady', 'unsteady']);
    expect(guidance[60]).toMatchObject({
      time: '2026-01-02T03:40:00.000Z',
      validUntil: '2026-01-02T03:43:00.000Z',
      status: 'reference',
      condition: { load: [200, 210] },
      objective: { tag: 'rate', benchmark: expect.closeTo(306, 0) },
      levers: { o2: { actual: expect.closeTo(5, 0), target: expect.closeTo(3, 0) } },
    });
    expect(guidance[260].condition).toEqual({ load: [250, 260] });
  });

  it('replay sees no later frame, and changes nothing stored', async () => {
    const before = stored();
    const shorter = await workspace.replay(workspace.write('shorter.csv', boilerCsv(1600, 1700)));
    expect(shorter.length).toBeGreaterThanOrEqual(300);
    expect(shorter).toEqual(messages.slice(0, shorter.length));
    expect(stored()).toEqual(before);
  });

  it('export applies the present formulas and ranges to what was imported', async () => {
    const tags = { load: { range: [0, 210] }, rate: { formula: 'load * 0 + 7' } };
    const lines = (await workspace.run('export', 'boiler', ...variant({ tags })))
      .trim()
      .split('\n');
    const [, load, coal, o2] = boilerCsv(0, 1).split('\n')[1].split(',');
    expect(lines).toHaveLength(1601);
    expect(lines.slice(0, 2)).toEqual([
      'time,load,rate,o2,coal',
      `2026-01-01T00:00:00.000Z,${load},7,${o2},${coal}`,
    ]);
    expect(lines[201]).toMatch(/^2026-01-01T03:20:00.000Z,,,\d/);
  });

  it('a model is not used once its tags mean something else', async () => {
    const changed = variant({ tags: { rate: { formula: 'coal / load' } } });
    const { stdout, stderr } = await workspace.attempt('replay', 'later.csv', ...changed);
    expect(stderr).toMatch(/benchmark model of boiler is not used: .*tag rate/);
    expect(stdout).toContain('"reason":"no model"');
    expect(stdout).not.toContain('"reference"');
  });

  it.each([
    [
      'another sample',
      () => ['train', ...variant({ sample: '5m' })],
      /variant.yaml:1: .*stored with sample: 1m/,
    ],
    [
      'an unknown tag',
      () => ['train', ...variant({ running: 'lod > 1' })],
      /variant.yaml:1: unknown tag lod/,
    ],
    [
      'a wrong key',
      () => ['import', 'later.csv', ...variant({ sampel: 1 })],
      /variant.yaml:1: .*sampel/,
    ],
    ['an unknown asset', () => ['export', 'bolier'], /has no asset bolier. It has boiler/],
    ['a missing file', () => ['replay', 'absent.csv'], /absent.csv/],
    [
      'a missing column',
      () => [
        'replay',
        workspace.write('thin.csv', 'time,load,coal\n2026-02-01T00:00:00Z,200,60\n'),
      ],
      /thin.csv:1: .*o2/,
    ],
    [
      'an unreadable row',
      () => ['import', workspace.write('torn.csv', `${boilerCsv(2000, 2003)}yesterday,1,2,3\n`)],
      /torn.csv:5: /,
    ],
  ])('%s is refused with its place, and nothing changes', async (_fault, words, message) => {
    const before = stored();
    const { code, stdout, stderr } = await workspace.attempt(...words());
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/\n\s+at /);
    expect(stored()).toEqual(before);
  });
});

describe('with nothing stored', () => {
  it('replay says none and learning, and makes no data folder', async () => {
    const workspace = testWorkspace(configWith());
    const rows = workspace.write('rows.csv', 'load,coal,o2\n200,60,3\n20,9,9\n');
    const messages = await workspace.replay(rows, '--start', '2026-05-01T08:00:00+08:00');
    expect(payloadsOf(messages, '/guidance')).toMatchObject([
      { time: '2026-05-01T00:00:00.000Z', status: 'none', reason: 'no model' },
      { time: '2026-05-01T00:01:00.000Z', status: 'none', reason: 'stopped' },
    ]);
    expect(payloadsOf(messages, '/state').map(({ running }) => running)).toEqual([true, false]);
    expect(payloadsOf(messages, '/process').map(({ status }) => status)).toEqual([
      'learning',
      'unknown',
    ]);
    expect(existsSync(join(workspace.folder, 'data'))).toBe(false);
  });

  it('check forecasts the disk that history and an outage take', async () => {
    const tags = { 't{1..1000}': { address: 400001, stride: 2, type: 'float32' } };
    const workspace = testWorkspace({
      gateway: 'g',
      mqtt: { url: 'mqtt://127.0.0.1:1' },
      sources: { plc: { url: 'modbus-tcp://127.0.0.1:1', tags } },
      assets: { 'a{1..100}': { sample: '1s', tags: { x: { from: 't{n}' } } } },
    });
    const said = await workspace.run('check');
    expect(said).toContain('History grows by about 138 MB a day, and holds 28.9d in full');
    expect(said).toContain('the buffer grows by about 348 MB a day, and holds 2.9d in full');
    expect(said).toContain('That comes to 5 GB of disk');
  });

  it('train says how to get history', async () => {
    const { code, stderr } = await testWorkspace(configWith()).attempt('train');
    expect([code, stderr]).toEqual([1, expect.stringMatching(/no history.*trimtab import/)]);
  });
});
