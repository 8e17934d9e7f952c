// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the configuration's own syntax
import { readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { checkLiveInputs } from '../../src/config/live-inputs.js';
import { loadConfig } from '../../src/config/load-config.js';
import { assetFrom, loadWritten } from './written-config.js';

const LINES = [
  'gateway: plant-a',
  'sources:',
  '  plc:',
  '    url: modbus-tcp://127.0.0.1:502',
  '    tags:',
  '      1JT: { address: 400001, type: float32 }',
  '      coal: { address: 400003, type: float32 }',
  '      o2: { address: 400005, type: float32 }',
  'assets:',
  '  unit:',
  '    sample: 1m',
  '    tags:',
  '      rate: { formula: 1000 * coal / load }',
  '      load: { from: 1JT }',
  '    benchmark:',
  '      minimize: rate',
  '      conditions: { load: 10 }',
  '      levers: [o2]',
];

/** The message for the configuration above with one line replaced. */
async function faultWith(line, text) {
  try {
    checkLiveInputs(await loadWritten(LINES.with(line - 1, text).join('\n')));
  } catch (error) {
    expect(error.name).toBe('UserError');
    return error.message.replace(/^\S*trimtab\.yaml/gm, 'trimtab.yaml');
  }
  return 'no fault';
}

describe('a configuration', () => {
  it('needs only the gateway, and keeps data beside the file', async () => {
    const config = await loadWritten('gateway: 电厂');
    expect(config).toMatchObject({
      gateway: '电厂',
      assets: [],
      dataFolder: `${config.configFolder}/data`,
    });
  });

  it.each(readdirSync('config').filter((name) => name.endsWith('.yaml')))(
    '%s is valid',
    async (name) => {
      expect(checkLiveInputs(await loadConfig(`config/${name}`))).toEqual([]);
    },
  );

  it('takes a name that is not listed as a source tag, and judges steadiness by the conditions', async () => {
    const [asset] = (await loadWritten(LINES.join('\n'))).assets;
    expect(asset.inputs.map(({ name, from }) => `${name}<${from}`)).toEqual([
      'load<1JT',
      'coal<coal',
      'o2<o2',
    ]);
    expect(asset.steady).toMatchObject({
      windowMs: 600_000,
      tags: [{ tag: 'load', maxStdDev: 'auto' }],
    });
  });

  it('puts each formula after those that it reads', async () => {
    const asset = await assetFrom({
      tags: { c: { formula: 'b + a' }, b: { formula: 'a * 2' }, a: { formula: 'x' } },
    });
    expect(asset.formulas.map(({ name }) => name)).toEqual(['a', 'b', 'c']);
  });

  it.each([
    [1, 'gatewy: a', /trimtab.yaml:1: gatewy: unknown key. The keys here are gateway, data/],
    [
      1,
      'gateway: a\ntelemetry: { deadbands: { o3: 1 } }',
      /:2: telemetry.deadbands.o3: unknown tag/,
    ],
    [1, 'gateway: a/b', /:1: gateway: becomes part of an MQTT topic/],
    [1, 'gateway: ${UNSET}', /:1: UNSET is not set in the environment/],
    [4, '    url: http://127.0.0.1', /:4: sources.plc.url: must start with modbus-tcp:\/\//],
    [
      7,
      '      coal: { address: 400003, typ: float32 }',
      /:7: sources.plc.tags.coal.typ: unknown key/,
    ],
    [8, '      coal: { address: 400005, type: float32 }', /:8: coal is given twice/],
    [8, '      __proto__: { address: 400005 }', /:8: __proto__ cannot be a name/],
    [10, '  "unit#1":', /:10: assets.unit#1: becomes part of an MQTT topic/],
    [11, '    sample: 60', /:11: assets.unit.sample: must be a duration/],
    [11, '    steady: { windw: 5m }', /:11: assets.unit.steady.windw: unknown key/],
    [11, '    steady: { tags: { load: big } }', /:11: assets.unit.steady.tags.load: must be auto/],
    [11, '    training: { every: often }', /:11: assets.unit.training.every: must be a duration/],
    [11, '    running: lod > 80', /:11: unknown tag lod/],
    [11, '    sample: [1m', /:1[12]: not valid YAML/],
    [11, '    running: *on', /:11: this \*alias has no &anchor/],
    [13, '      rate: { formula: coal / }', /:13: assets.unit.tags.rate.formula: is not a formula/],
    [
      13,
      '      rate: { formula: "lag(coal, 90s)" }',
      /:13: .*lag over 90s must be a whole number of frames of 1m/,
    ],
    [
      13,
      '      rate: { formula: coal, from: x }',
      /:13: .*rate.from: does not apply to a formula tag/,
    ],
    [14, '      load: { formula: coal / rate }', /:13: .*cycle: rate → load → rate/],
    [14, '      load: { from: 1JX }', /:14: unknown tag 1JX in asset unit/],
    [14, '      load: { from: 1JT, range: [9, 1] }', /:14: .*range: must be \[lowest, highest\]/],
    [16, '      minimise: rate', /:16: assets.unit.benchmark.minimise: unknown key/],
    [18, '      levers: [o3]', /:18: unknown tag o3/],
    [18, '      levers: o2', /:18: .*levers: must be a list/],
    [18, '      limits: [o2]', /:18: .*limits.0: a limit is one comparison/],
  ])('with line %i as "%s" names the place and the cause', async (line, text, message) => {
    expect(await faultWith(line, text)).toMatch(message);
  });

  it('refuses a tag name that two sources share', async () => {
    const source = {
      url: 'modbus-tcp://127.0.0.1',
      tags: { x: { address: 400001, type: 'int16' } },
    };
    await expect(
      loadWritten({ gateway: 'g', sources: { a: source, b: { ...source } } }),
    ).rejects.toThrow(/sources.b.tags.x: is also a tag of a/);
  });

  it('reads the environment as text, whatever it holds', async () => {
    const secret = 'a: b\n#${OTHER}$&';
    const written =
      'gateway: g\nmqtt:\n  url: mqtt://127.0.0.1:${PORT}\n  password: ${SECRET}\n# ${UNSET}';
    const { mqtt } = await loadWritten(written, { PORT: '1999', SECRET: secret });
    expect(mqtt).toMatchObject({ url: 'mqtt://127.0.0.1:1999', password: secret });
  });

  it.each([
    'mqtt: { url: "mqtt://me:hunter2@127.0.0.1',
    'mqtt: { url: "http://me:hunter2@127.0.0.1" }',
    'mqtt: { url: mqtt://127.0.0.1, password: [hunter2] }',
    'mqtt:\n  password: "a\\qhunter2"',
    'mqtt:\n  password: *hunter2',
    'mqtt:\n  password: |hunter2',
    'mqtt:\n  password: !hunter2',
  ])('keeps the password of %s out of its message', async (text) => {
    const error = await loadWritten(`gateway: g\n${text}`).catch((thrown) => thrown);
    expect(error.message).toMatch(/trimtab.yaml:\d/);
    expect(error.message).not.toContain('hunter2');
  });

  it('keeps the digits of names and addresses as they were written', async () => {
    const written = `${LINES.slice(0, 5).join('\n')}\n      1.10: { address: 00017 }`;
    const [tag] = (await loadWritten(written)).sources.get('plc').tags;
    expect(tag).toMatchObject({ name: '1.10', address: 16 });
  });

  it('reads a tag list, and names its line in a fault', async () => {
    const written = `${LINES.slice(0, 4).join('\n')}\n    tags: tags.csv`;
    const list = 'Name,Address,Type,Unit ID\nflow,400001,float32,7\n';
    const config = await loadWritten(written, {}, { 'tags.csv': list });
    expect(config.sources.get('plc').tags).toMatchObject([{ name: 'flow', address: 0, unitId: 7 }]);
    await expect(
      loadWritten(written, {}, { 'tags.csv': `${list}level,400003,real9,1\n` }),
    ).rejects.toThrow(/tags.csv:3: sources.plc.tags.level.type/);
  });

  it('asks for the word order that a Kepware list leaves out', async () => {
    const written = `${LINES.slice(0, 4).join('\n')}\n    tags: tags.csv`;
    const files = { 'tags.csv': 'Tag Name,Address,Data Type\nflow,400001,Float\n' };
    await expect(loadWritten(written, {}, files)).rejects.toThrow(
      /tags.csv:2: .*word order of flow/,
    );
    const { sources } = await loadWritten(`${written}\n    order: CDAB`, {}, files);
    expect(sources.get('plc').tags).toMatchObject([{ type: 'float32', order: 'CDAB' }]);
  });

  it('lets many assets share settings through an anchor', async () => {
    const cells = Array.from({ length: 400 }, (_, i) => `  c${i}: { <<: *cell, sample: 5s }`);
    const written = ['gateway: g', 'assets:', '  first: &cell { tags: { v: {} } }', ...cells];
    const { assets } = await loadWritten(written.join('\n'));
    expect([assets.length, assets[400].sampleMs, assets[400].tagOrder]).toEqual([401, 5000, ['v']]);
  });

  it('refuses aliases that multiply without end', async () => {
    const levels = Array.from(
      { length: 30 },
      (_, i) => `k${i + 1}: &k${i + 1} [*k${i}, *k${i}, *k${i}]`,
    );
    await expect(loadWritten(['k0: &k0 [x]', ...levels].join('\n'))).rejects.toThrow(/alias/);
  });
});
