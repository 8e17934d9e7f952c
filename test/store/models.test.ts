import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { ModelStore } from '../../src/store/models.js';
import { testWorkspace } from '../config/written-config.js';

it('never uses a model in which a digit has changed on disk, and keeps the others', () => {
  const { folder } = testWorkspace();
  const provenance = { trainedAtMs: 0, fromMs: 0, toMs: 0, frameCount: 1, automatic: false };
  const store = ModelStore.open(folder);
  for (const target of [3.25, 3.75])
    store.add([{ ...provenance, asset: 'unit', part: 'benchmark', fitKey: '', body: { target } }]);
  store.saveCheckpoints(new Map([['assets/unit', () => ({ target: 3.75 })]]));
  store.close();
  const path = join(folder, 'models.db');
  writeFileSync(path, readFileSync(path, 'latin1').replaceAll('3.75', '7.75'), 'latin1');

  const reader = ModelStore.read(folder);
  expect(() => reader.body(reader.versions('unit')[0])).toThrow(/unit benchmark 2 is damaged/);
  reader.close();
  const discarded = [];
  const daemon = ModelStore.openForDaemon(folder, (name) => discarded.push(name));
  expect(discarded).toEqual(['Version 2 of unit benchmark', 'What assets/unit had learned']);
  expect(daemon.versions('unit').map((each) => daemon.body(each))).toEqual([{ target: 3.25 }]);
  daemon.close();
});
