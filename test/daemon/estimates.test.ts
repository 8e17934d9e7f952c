import { describe, expect, it } from 'vitest';
import { loadConfig } from '../../src/config/load-config.js';
import { fillOrder } from '../../src/gateway/training/training-order.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { History } from '../../src/store/history.js';
import { ModelStore } from '../../src/store/models.js';
import { assetFrom, testWorkspace } from '../config/written-config.js';

const START_MS = Date.UTC(2026, 0, 1);
const softSensors = { purity: { target: 'lab', inputs: ['heat', 'reflux'] } };

/** The lab's column shows each result for ten rows. */
function columnCsv(from, to, { offset = 0, reflux: fixedReflux } = {}) {
  const random = seededRandom(from + 1);
  const lines = ['time,heat,reflux,lab'];
  let lab = 0;
  for (let row = from; row < to; row++) {
    const [heat, reflux] = [50 + gaussian(random), fixedReflux ?? 10 + gaussian(random)];
    if (row % 10 === 0) lab = 90 + 0.5 * reflux - 0.2 * heat + 0.05 * gaussian(random) + offset;
    lines.push([new Date(START_MS + row * 600_000).toISOString(), heat, reflux, lab].join());
  }
  return lines.join('\n');
}

async function trainedColumn(keys) {
  const column = { sample: '10m', softSensors, ...keys };
  const workspace = testWorkspace({ gateway: 'g', assets: { column } });
  await workspace.run('import', workspace.write('past.csv', columnCsv(0, 1200)));
  const findings = await workspace.run('train');
  async function replay(csv) {
    const lines = (await workspace.run('replay', workspace.write('new.csv', csv))).trim();
    const messages = lines.split('\n').map((line) => JSON.parse(line));
    return (name) =>
      messages.filter(({ topic }) => topic.endsWith(`/${name}`)).map(({ payload }) => payload);
  }
  return { workspace, findings, replay };
}

describe('a soft sensor', () => {
  it('counts a held result once, and says when the lab no longer agrees', async () => {
    const { findings, replay } = await trainedColumn({});
    expect(findings).toContain('lab has 120 lab results');
    const sound = await replay(columnCsv(1200, 1500));
    expect(sound('soft-sensors/purity').at(-1).liveError.rmse).toBeLessThan(0.1);
    expect(sound('events')).toEqual([]);
    const drifted = await replay(columnCsv(1200, 1500, { offset: 1 }));
    expect(drifted('events')).toMatchObject([{ kind: 'drifted', estimator: 'purity' }]);
  });

  it('shows nothing of a result before `feedback` has passed', async () => {
    const { replay } = await trainedColumn({
      softSensors: { purity: { ...softSensors.purity, feedback: '4h' } },
    });
    const rows = columnCsv(1200, 1400).split('\n');
    const altered = rows.map((row, at) => (at > 100 ? row.replace(/[^,]+$/, '70') : row));
    const [before, after] = [await replay(rows.join('\n')), await replay(altered.join('\n'))].map(
      (shown) => shown('soft-sensors/purity').map((payload) => JSON.stringify(payload)),
    );
    expect(after.findIndex((payload, at) => payload !== before[at])).toBe(100 + 24);
  });

  it('is a tag for formulas and monitors, but not far outside its training', async () => {
    const { replay, workspace } = await trainedColumn({
      tags: { impurity: { formula: '100 - purity' } },
      monitors: {
        quality: { tags: ['impurity', 'heat'], bands: { impurity: { high: 15.8, better: 'low' } } },
      },
    });
    const lastStatus = async (reflux) =>
      (await replay(columnCsv(1200, 1210, { reflux })))('monitors/quality').at(-1);
    expect(await lastStatus(10)).toMatchObject({ status: 'normal' });
    expect(await lastStatus(7.5)).toMatchObject({ status: 'anomalous', outOfBand: ['impurity'] });
    expect((await lastStatus(-40)).outOfBand).toBeUndefined();
    expect(await workspace.run('export', 'column')).toMatch(/^time,heat,reflux,lab\r?\n/);
  });

  it('is retrained alone, only on new results, and stays rolled back', async () => {
    const { workspace } = await trainedColumn({});
    const { assets, dataFolder } = await loadConfig(`${workspace.folder}/trimtab.yaml`);
    function versionsAfterOrder() {
      const [history, store] = [History.read(dataFolder), ModelStore.open(dataFolder)];
      fillOrder({ asset: assets[0], parts: ['soft-sensors/purity'] }, history, store, 0);
      const versions = store.versions('column').map(({ part, version }) => `${version} ${part}`);
      history.close();
      store.close();
      return versions.sort();
    }
    const first = ['1 frozen', '1 soft-sensors/purity'];
    expect(versionsAfterOrder()).toEqual(first);
    await workspace.run('import', workspace.write('more.csv', columnCsv(1200, 1300)));
    expect(versionsAfterOrder()).toEqual([...first, '2 soft-sensors/purity']);
    expect(await workspace.run('models', 'show')).toMatch(/soft-sensors\/purity:\n.*RMSE/s);
    await workspace.run('models', 'rollback');
    expect(versionsAfterOrder()).toHaveLength(3);
  });

  it('may share a name with its target, and may not rest on an estimate', async () => {
    const same = { lab: { target: 'lab', inputs: ['heat'] } };
    const monitors = { quality: { tags: ['lab'] } };
    expect((await assetFrom({ softSensors: same, monitors })).estimates).toEqual([]);
    await expect(assetFrom({ softSensors, running: 'purity > 1' })).rejects.toThrow(
      /running.*purity is an estimate/,
    );
  });
});

describe('a classifier', () => {
  it.each([{}, { grade: { lab: true } }])('takes every row of a table of cases', async (tags) => {
    const random = seededRandom(3);
    const rows = Array.from({ length: 60 }, (_, row) =>
      row < 30
        ? `${1200 + 20 * gaussian(random)},severe`
        : `${1400 + 20 * gaussian(random)},slight`,
    );
    const classifiers = { slagging: { target: 'grade', inputs: ['softening'] } };
    const workspace = testWorkspace({ gateway: 'g', assets: { boiler: { tags, classifiers } } });
    const start = ['--start', '2026-01-01T00:00:00Z'];
    const cases = workspace.write('cases.csv', ['softening,grade', ...rows].join('\n'));
    await workspace.run('import', cases, ...start);
    expect(await workspace.run('train')).toMatch(/grade has 60 (lab )?results/);
    const ash = workspace.write('ash.csv', 'softening\n1210\n');
    expect(await workspace.run('replay', ash, ...start)).toContain('"class":"severe"');
  });
});
