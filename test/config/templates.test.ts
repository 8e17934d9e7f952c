import { describe, expect, it } from 'vitest';
import { loadWritten } from './written-config.js';

const withTags = (tags) => ({
  gateway: 'g',
  sources: { plc: { url: 'modbus-tcp://127.0.0.1', tags } },
});

describe('a template', () => {
  it('makes a group of assets, each reading its own tags', async () => {
    const cell = {
      tags: { volts: { from: 'pot{n}.v' } },
      monitors: { process: { tags: ['volts'] } },
    };
    const { assets } = await loadWritten({
      gateway: 'g',
      assets: { 'cell-{08..10,spare}': cell, lone: cell },
    });
    expect(assets.map(({ name, group, inputs }) => [name, group, inputs[0].from])).toEqual([
      ['cell-08', 'cell', 'pot08.v'],
      ['cell-09', 'cell', 'pot09.v'],
      ['cell-10', 'cell', 'pot10.v'],
      ['cell-spare', 'cell', 'potspare.v'],
      ['lone', undefined, 'pot{n}.v'],
    ]);
  });

  it('steps an address by the member, whichever are left out', async () => {
    const { sources } = await loadWritten(
      withTags({ 'v{1..2,5}': { address: 400001, stride: 20, type: 'int16' } }),
    );
    expect(sources.get('plc').tags.map(({ name, address }) => `${name}@${address}`)).toEqual([
      'v1@0',
      'v2@20',
      'v5@80',
    ]);
  });

  it.each([
    [{ assets: { 'c{1..3}': { sampel: '1m' } } }, /yaml:4: assets.c1.sampel: unknown key/],
    [{ assets: { 'c{3..1}': {} } }, /yaml:3: .*is written like/],
    [{ assets: { 'c{1..999999999}': {} } }, /over 5000 members/],
    [{ assets: { 'c{1..3}': {}, c2: {} } }, /c2 is given twice/],
    [{ assets: { 'c{1..3}': {}, 'c{4..6}': {} } }, /already makes the group c/],
    [
      withTags({ 'v{1..600}': { address: 40001, stride: 20, type: 'int16' } }),
      /past the end of the table/,
    ],
  ])('is refused with its place: %j', async (config, message) => {
    await expect(loadWritten({ gateway: 'g', ...config })).rejects.toThrow(message);
  });
});
