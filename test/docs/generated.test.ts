import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { generatedFiles } from '../../scripts/schemas/generated-files.js';
import { loadWritten, testWorkspace } from '../config/written-config.js';
import { boilerCsv } from '../daemon/small-boiler.js';

const read = (path) => readFileSync(path, 'utf8');
const ajv = new Ajv({ strict: true, allowUnionTypes: true, allErrors: true });
const validate = ajv.compile(JSON.parse(read('schemas/config.json')));
const faultsIn = (yaml) => (validate(parse(yaml, { merge: true })) ? [] : validate.errors);

describe('generated files', () => {
  it.each([...generatedFiles()])('%s is as `npm run schemas` writes it', (path, text) => {
    expect(read(path)).toBe(text);
  });

  it('are all that schemas/ holds', () => {
    const held = readdirSync('schemas', { recursive: true }).filter((name) => /\./.test(name));
    expect([...generatedFiles().keys()]).toEqual(
      expect.arrayContaining(held.map((name) => `schemas/${name}`)),
    );
  });
});

describe('the schema for editors', () => {
  function expectToFit(path) {
    const [, named] = /^# yaml-language-server: \$schema=(.+)\n/.exec(read(path));
    const schema = read(new URL(named, new URL(path, `file://${process.cwd()}/`)));
    expect(schema).toBe(read('schemas/config.json'));
    expect(faultsIn(read(path))).toEqual([]);
  }

  it.each(readdirSync('config').filter((name) => name.endsWith('.yaml')))(
    'is named by config/%s, and accepts it',
    (name) => expectToFit(`config/${name}`),
  );

  it('is named by what init writes, and accepts it', async () => {
    const workspace = testWorkspace();
    const history = workspace.write('past.csv', boilerCsv(0, 400));
    await workspace.run('init', history, '--minimize', 'coal / load');
    expectToFit(`${workspace.folder}/trimtab.yaml`);
  });

  it('accepts variables, templates, tag lists and short forms, as the loader does', async () => {
    const yaml = `
      gateway: \${NAME}
      logLevel: \${LEVEL}
      history: { maxAge: "\${AGE}" }
      sources:
        listed: { url: "modbus-tcp://\${HOST}", tags: plc.csv }
        dcs: { url: "\${DCS}", security: "\${SECURITY}", tags: dcs.csv }
        line:
          url: modbus-tcp://127.0.0.1
          tags:
            pot{1..3}: { address: 400001, stride: 2, type: Float32 }
      assets:
        cell-{1..3}:
          sample: "{n}m"
          tags: { voltage: { from: "pot{n}" }, load: }
          benchmark:
            minimize: voltage
            conditions: { load: 10 }
            levers: [o2, 101, { tag: feed, step: 1 }]
            exclude: [{ from: 2026-03-01, to: 2026-03-02T08:00+08:00 }]
            price: 0.1`;
    const environment = {
      NAME: 'g',
      LEVEL: 'warn',
      AGE: '9d',
      HOST: '127.0.0.1',
      DCS: 'opc.tcp://127.0.0.1',
      SECURITY: 'none',
    };
    const files = {
      'plc.csv': 'name,address,type\nload,400001,int16',
      'dcs.csv': 'name,address\no2,ns=2;i=1',
    };
    expect((await loadWritten(yaml, environment, files)).assets).toHaveLength(3);
    expect(faultsIn(yaml)).toEqual([]);
  });

  it.each([
    ['sorces: {}', ''],
    ['logLevel: loud', '/logLevel'],
    ['assets: { u: { sample: 5 minutes } }', '/assets/u/sample'],
    ['assets: { u: { tags: { a: { form: b } } } }', '/assets/u/tags/a'],
    ['sources: { s: { url: "opc.tcp://h", baudRate: 9600, tags: a.csv } }', '/sources/s'],
    [
      'sources: { s: { url: "modbus-tcp://h", tags: { a: { type: int16 } } } }',
      '/sources/s/tags/a',
    ],
  ])('refuses %s', (line, instancePath) => {
    expect(faultsIn(`gateway: g\n${line}`)).toContainEqual(
      expect.objectContaining({ instancePath }),
    );
  });
});
