// A model's way from an engineer's laptop to the operators of a running gateway.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { payloadsOf, Workspace } from '../../scripts/support/trimtab.js';
import { gaussian, seededRandom } from '../../src/numerics/random.js';
import { testWorkspace } from '../config/written-config.js';
import { until } from '../gateway/delivery/rig.js';
import { liveBoiler, topicOf } from '../gateway/live-boiler.js';
import { boilerAsset, START_MS } from './small-boiler.js';

const KEYS = { sample: '10m', steady: false, monitors: {} };
const laptopConfig = {
  gateway: 'laptop',
  assets: {
    boiler: boilerAsset({ ...KEYS, tags: { ...boilerAsset().tags, o2: { from: 'Flue O2' } } }),
  },
};

/** Forty days in which each shift holds its own oxygen, and 2.5 % is best. */
function historyCsv() {
  const random = seededRandom(2);
  let held = 3;
  const rows = Array.from({ length: 40 * 144 }, (_, step) => {
    if (step % 24 === 0) held = 3.3 + 0.7 * gaussian(random);
    const [load, o2] = [205 + gaussian(random), held + 0.05 * gaussian(random)];
    const coal = (load * (305.5 + 2 * (o2 - 2.5) ** 2 + 0.3 * gaussian(random))) / 1000;
    return `${new Date(START_MS - step * 600_000).toISOString()},${load},${coal},${o2}`;
  });
  return ['time,load,coal,Flue O2', ...rows].join('\n');
}

describe('models', () => {
  const laptop = new Workspace(laptopConfig);
  const exported = `${laptop.folder}/boiler.json`;
  beforeAll(async () => {
    await laptop.run('import', laptop.write('history.csv', historyCsv()));
    await laptop.run('train');
    await laptop.run('models', 'export', '-o', exported);
  });
  afterAll(() => laptop.remove());

  it('a replay shows the advice of a model that is not yet approved', async () => {
    expect(await laptop.run('models')).toMatch(
      /version 1: .* on 5760 frames.*has advice; not approved/,
    );
    expect(payloadsOf(await laptop.replay('history.csv'), '/guidance').at(-1).status).toBe(
      'advice',
    );
  });

  it('operators get advice only from an approved version, until it is rolled back', async () => {
    const { broker, shownAfter, workspace } = await liveBoiler({ keys: KEYS });
    const models = (...words) => workspace.run('models', ...words);
    const statusNext = async () => (await shownAfter(10, 'guidance')).status;
    const eventsOf = (wanted) =>
      broker.json(topicOf('events')).filter(({ kind }) => kind === wanted);

    expect(await models('import', exported)).toMatch(
      /^o2 was trained from Flue O2, and is read here from o2\nImported as boiler version 1/,
    );
    expect(await shownAfter(10, 'guidance')).toMatchObject({
      status: 'reference',
      missing: expect.stringMatching(/approve/),
    });
    expect(await models('approve')).toMatch(
      /targets at +o2[\s\S]*Operators get advice, from version 1/,
    );
    expect(await statusNext()).toBe('advice');

    await models('import', exported);
    expect(await statusNext()).toBe('advice');
    await until(() => eventsOf('approval').some(({ version }) => version === 2));
    expect(await models('show', 'boiler', '2')).toMatch(
      /Version 2 against version 1, which is in use/,
    );
    expect(await models('approve', 'boiler', '2')).toMatch(/advice, from version 2/);
    expect(await models('rollback')).toMatch(
      /Version 2 .* rolled back. Operators get advice, from version 1/,
    );
    await shownAfter(30, 'guidance');
    expect(await workspace.run('ledger')).toMatch(
      /^asset,kind,period,.*\nboiler,month,2026-01,0\.\d+,/,
    );
    await models('rollback');
    expect(await statusNext()).toBe('none');
  });

  it.each([
    [
      'another sample',
      { sample: '5m' },
      (text) => text,
      /benchmark model does not fit boiler: .*different `sample`/,
    ],
    [
      'other levers',
      { benchmark: { ...boilerAsset().benchmark, levers: ['coal'] } },
      (text) => text,
      /different `levers`/,
    ],
    [
      'an edited file',
      {},
      (text) => text.replace('"frameCount":5760', '"frameCount":5761'),
      /has changed since it was exported/,
    ],
    ['half a file', {}, (text) => text.slice(0, 999), /is not a whole file/],
  ])('an import is refused for %s, with the reason', async (_name, keys, edit, reason) => {
    const gateway = testWorkspace({
      gateway: 'g',
      assets: { boiler: boilerAsset({ ...KEYS, ...keys }) },
    });
    const file = gateway.write('boiler.json', edit(readFileSync(exported, 'utf8')));
    expect(await gateway.attempt('models', 'import', file)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(reason),
    });
    expect(await gateway.run('models')).toMatch(/No models/);
  });
});
